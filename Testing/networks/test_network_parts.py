import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from cardiacmr.cine.network.checks import doubts
from cardiacmr.cine.network.presence import slices_inside
from cardiacmr.imaging.intensity import without_padding
from cardiacmr.imaging.network_shapes import left_ventricle
from cardiacmr.imaging.symmetry import Symmetry, canonical
from cardiacmr.imaging.window import Window
from cardiacmr.scar import network_lesions
from cardiacmr.study import Geometry, Label, wall_of

symmetries = st.builds(Symmetry, st.booleans(), st.booleans(), st.booleans(), st.booleans())
generators = st.integers(0, 1000).map(np.random.default_rng)


@given(symmetries, generators)
def test_every_way_of_storing_a_stack_has_one_canonical_form(symmetry, random):
    stack = random.random((4, 5, 6))
    stored = symmetry.apply(stack)
    assert np.array_equal(canonical(3 * stored - 7).apply(stored), canonical(stack).apply(stack))
    assert np.array_equal(symmetry.undo(stored), stack)
    assert stored[symmetry.index((1, 3, 2), stack.shape)] == stack[1, 3, 2]


@given(st.floats(1.0, 2.2), st.floats(1.0, 2.2), st.floats(50, 70))
def test_a_window_keeps_positions_on_the_way_in_and_out(row_mm, column_mm, centre):
    ramp = np.add.outer(np.arange(120.0), 2 * np.arange(130.0))
    window = Window((centre, 64.2), 48, 1.4, ramp.shape, (row_mm, column_mm))
    cut = window.cut(ramp)
    assert cut.mean() == pytest.approx(centre + 2 * 64.2, abs=0.1)
    assert np.abs(window.restore(cut) - ramp[window.box])[3:-3, 3:-3].max() < 0.3


def test_padding_far_below_the_image_is_raised_and_a_dark_background_is_not():
    image = np.random.default_rng(0).uniform(0, 500, (3, 20, 20))
    assert without_padding(np.pad(image + 2000, 2)).min() >= 2000
    assert without_padding(np.pad(image, 2)).min() == 0


@given(generators)
def test_a_slice_enters_and_leaves_the_ventricle_once_in_a_heartbeat(random):
    inside = slices_inside(random.random((20, 6)), 0.5)
    assert ((inside != np.roll(inside, 1, 0)).sum(0) <= 2).all()


def test_one_doubtful_phase_does_not_drop_a_slice():
    presence = np.full((20, 1), 0.95)
    presence[5:10], presence[15] = 0.05, 0.4
    assert np.flatnonzero(~slices_inside(presence, 0.55)).tolist() == [5, 6, 7, 8, 9]


@given(generators)
def test_any_probabilities_give_at_most_one_cavity_a_slice(random):
    cavity, muscle = ndimage.gaussian_filter(random.random((2, 4, 24, 24)), (0, 0, 1, 1)) * 0.53
    labels = left_ventricle(cavity, muscle, np.array([True, True, True, False]))
    assert all(ndimage.label(plane == Label.CAVITY)[1] <= 1 for plane in labels)
    assert labels.any()
    assert not labels[3].any()


def test_a_doubtful_basal_slice_is_flagged_at_its_slice_and_phase():
    presence, cavity, discs = np.full((2, 3), 0.95), np.ones((2, 3, 4, 4)), np.array([[9.0, 9, 9], [5, 5, 5]])
    assert doubts(presence, cavity, discs) == ()
    presence[1, 2] = 0.65
    assert [(n.code, n.slice, n.phase) for n in doubts(presence, cavity, discs)] == [("uncertain_base", 2, 1)]


@given(generators)
def test_lesions_lie_inside_the_myocardium(random):
    contours = random.integers(0, 3, (3, 16, 16)).astype(np.uint8)
    labels, _ = network_lesions.with_lesions(contours, random.random((5, 3, 16, 16)), Geometry.from_spacing(2, 2, 10))
    assert np.array_equal(wall_of(labels), contours == Label.MYOCARDIUM)
    assert np.array_equal(labels == Label.CAVITY, contours == Label.CAVITY)


@pytest.mark.parametrize(("chance", "labelled", "flagged"), [(0.05, False, []), (0.5, False, [1]), (0.95, True, [])])
def test_a_faint_lesion_is_flagged_and_a_clear_one_labelled(chance, labelled, flagged):
    maps, geometry = np.zeros((5, 3, 16, 16)), Geometry.from_spacing(2, 2, 10)
    maps[Label.SCAR, 1, 4:10, 4:10] = chance
    maps[Label.MYOCARDIUM] = 1 - maps[Label.SCAR]
    labels, probability = network_lesions.with_lesions(np.full((3, 16, 16), Label.MYOCARDIUM), maps, geometry)
    assert (labels == Label.SCAR).any() == labelled
    assert [notice.slice for notice in network_lesions.doubts(labels, probability, geometry)] == flagged
