"""Inward motion and the wall-motion scores."""

import numpy as np
import pytest
from measure.shapes import TAPER, beating, cine, polar_grid, restored, rings, study_of

from cardiacmr.measure.cine.motion_scores import motion_score

ANGLE = polar_grid()[1]
INSERTIONS = ((80, 50, 3), (35, 76, 3))  # at 0° and 120°


def scores_with(systolic_sector, shift=0, flips=()):
    """A heart that contracts well, but for segment 11 and the rest of its wall."""
    systole = np.where((ANGLE >= 175) & (ANGLE < 245), systolic_sector, beating([0.45])[0])
    labels = np.stack([rings(), np.roll(systole, shift, -1)])
    study, labels, insertions = restored(study_of(labels), labels, INSERTIONS, flips)
    return cine(labels, study, rv_insertions=insertions)


@pytest.mark.parametrize(("shift", "flips"), [(0, ()), (6, (2,)), (-6, (0,))])
def test_the_heart_s_translation_is_no_wall_motion(shift, flips):
    results = scores_with(beating([0.45])[0], shift, flips)
    assert results["segment_wall_motion"] == ["normal"] * 16
    assert results["segment_inward_motion_mm"][6:12] == pytest.approx([20.5 * (1 - 0.45**0.5)] * 6, abs=1)  # a pixel


@pytest.mark.parametrize(("radii_mm", "score"), [(TAPER, "akinetic"), (1.25 * TAPER, "dyskinetic")])
def test_a_wall_that_stays_or_bulges_is_scored_and_the_opposite_one_is_not(radii_mm, score):
    scores = scores_with(rings(radii_mm), shift=4)["segment_wall_motion"]
    assert (scores[10], scores[7]) == (score, "normal")


def test_an_apex_that_closes_has_moved_inward():
    labels = beating([1, 0.45])
    labels[1, 7] = 2 * (labels[1, 7] > 0)
    assert min(cine(labels, rv_insertions=INSERTIONS)["segment_inward_motion_mm"][12:]) > 7


@pytest.mark.parametrize(
    ("ed_mm", "es_mm", "inward_mm", "score"),
    [(8, 12, 7, "normal"), (4, 5.05, 5, "normal"), (8, 7.7, 8, "hypokinetic"), (8, 9.5, 3, "hypokinetic"), (8, np.nan, 5, None)],
)
def test_a_segment_is_normal_only_if_it_thickens_and_moves(ed_mm, es_mm, inward_mm, score):
    assert motion_score(7, ed_mm, es_mm, inward_mm, 20) == score


def test_the_basal_septum_may_move_less_but_must_thicken():
    assert [motion_score(2, 8, es_mm, 3, 25) for es_mm in (10, 8)] == ["normal", "hypokinetic"]


@pytest.mark.parametrize("phase", [0, 1])
def test_a_gap_in_one_phases_basal_ring_leaves_each_segment_on_its_own_muscle(phase):
    labels = np.stack([rings(), np.concatenate([beating([0.45])[0, :4], rings()[4:]])])
    base = int(np.flatnonzero((labels[0] == 1).any((1, 2)))[0])
    opened = labels.copy()
    opened[:, base][(labels[:, base] == 2) & (ANGLE < 30)] = 0
    with_gap = np.stack([opened[0], labels[1]] if phase == 0 else [labels[0], opened[1]])
    alike_in_both = opened if phase == 0 else labels
    expected, found = (
        cine(each, rv_insertions=INSERTIONS)["segment_thickening_percent"][6:] for each in (alike_in_both, with_gap)
    )
    assert found == pytest.approx(expected)
