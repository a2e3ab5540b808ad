import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from cardiacmr.cine.steps.circles import Circles, best_chain
from cardiacmr.cine.steps.extent import best_runs


@given(st.lists(st.integers(-5, 3), min_size=1, max_size=12), st.data())
def test_no_run_through_the_middle_has_more_evidence_than_the_chosen_one(gains, data):
    middle = data.draw(st.integers(0, len(gains) - 1))
    best = max(sum(gains[first:end]) for first in range(middle + 1) for end in range(middle + 1, len(gains) + 1))
    assert np.dot(best_runs(np.array([gains]), middle)[0], gains) == best


def test_a_chain_skips_a_bad_slice_and_leaves_out_a_clearer_lone_pool():
    centres_mm = np.tile([[0.0, 0.0], [90.0, 0.0]], (6, 1, 1))
    gains = np.array([[-9, 3, 3, -9, 3, 3], [-9, -9, 8, -9, -9, -9]], float).T
    total, (slices, circles) = best_chain(Circles(centres_mm, np.full((6, 2), 20.0), gains), gains)
    assert (total, slices.tolist(), circles.tolist()) == (10, [1, 2, 4, 5], [0] * 4)
