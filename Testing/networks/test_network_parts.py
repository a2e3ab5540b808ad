import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from cardiacmr.errors import InputError
from cardiacmr.imaging.intensity import without_padding
from cardiacmr.imaging.symmetry import Symmetry, canonical
from cardiacmr.imaging.window import Window
from cardiacmr.networks.cine.checks import doubts
from cardiacmr.networks.cine.inference import opposite_phases
from cardiacmr.networks.cine.presence import slices_inside
from cardiacmr.networks.scar import lesions
from cardiacmr.networks.shapes import check_bright_blood, left_ventricle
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


@given(st.integers(10, 16), generators)
def test_no_other_spell_of_phases_fits_a_slice_better(count, random):
    presence = random.random((count, 1))
    spells = [np.roll(np.arange(count) < length, start) for length in range(count + 1) for start in range(count)]
    best = max((presence[spell] - 0.5).sum() for spell in spells)
    assert (presence[slices_inside(presence, 0.5)] - 0.5).sum() == pytest.approx(best)


@given(st.integers(1, 60))
def test_every_phase_is_paired_with_one_half_a_heartbeat_away(count):
    pairs = opposite_phases(count)
    assert {phase for pair in pairs for phase in pair} == set(range(count))
    assert sum(map(len, pairs)) <= count + 1
    assert all(pair[-1] - pair[0] == count // 2 for pair in pairs)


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


def test_blood_must_be_brighter_than_muscle_but_not_than_scar():
    labels = np.repeat([1, 2], 10)
    check_bright_blood(np.repeat([50, 10, 90], [10, 4, 6]), labels, 0.1)
    with pytest.raises(InputError, match="hardly brighter"):
        check_bright_blood(np.repeat([15, 10, 90], [10, 4, 6]), labels, 0.1)


def test_a_doubtful_basal_slice_is_flagged_at_its_slice_and_phase():
    presence, cavity, discs = np.full((2, 3), 0.95), np.ones((2, 3, 4, 4)), np.array([[9.0, 9, 9], [5, 5, 5]])
    assert doubts(presence, cavity, discs) == ()
    presence[1, 2] = 0.65
    assert [(n.code, n.slice, n.phase) for n in doubts(presence, cavity, discs)] == [("uncertain_base", 2, 1)]


@given(generators)
def test_lesions_lie_inside_the_myocardium(random):
    contours = random.integers(0, 3, (3, 16, 16)).astype(np.uint8)
    labels, _ = lesions.with_lesions(contours, random.random((5, 3, 16, 16)), Geometry.from_spacing(2, 2, 10), 0.2)
    assert np.array_equal(wall_of(labels), contours == Label.MYOCARDIUM)
    assert np.array_equal(labels == Label.CAVITY, contours == Label.CAVITY)


def lesions_in_a_square(chance, side=12, core=0.0, least_ml=0.2):
    maps, geometry = np.zeros((5, 3, 16, 16)), Geometry.from_spacing(2, 2, 10)
    maps[Label.MVO, 1, 0, :3] = core * np.array([1, 0.5, 0.1])
    maps[Label.SCAR, 1, :side, :side] = chance - maps[Label.MVO, 1, :side, :side]
    maps[Label.MYOCARDIUM] = 1 - maps.sum(0)
    labels, probability = lesions.with_lesions(np.full((3, 16, 16), Label.MYOCARDIUM), maps, geometry, least_ml)
    return labels, [notice.slice for notice in lesions.doubts(labels, probability, geometry)]


@pytest.mark.parametrize(
    ("chance", "side", "labelled", "flagged"),
    [(0.05, 12, False, []), (0.5, 12, False, [1]), (0.7, 12, True, [1]), (0.95, 4, True, [1]), (0.95, 12, True, [])],
    ids=["none", "possible", "faint", "small", "clear"],
)
def test_a_close_decision_on_scar_is_flagged_either_way(chance, side, labelled, flagged):
    labels, slices = lesions_in_a_square(chance, side)
    assert (labels == Label.SCAR).any() == labelled
    assert slices == flagged


def test_a_lesion_too_small_for_given_contours_is_still_flagged():
    labels, slices = lesions_in_a_square(0.99, 4, least_ml=lesions.LEAST_IN_GIVEN_ML)
    assert not (labels == Label.SCAR).any()
    assert slices == [1]


@pytest.mark.parametrize(("core", "voxels"), [(0.35, 0), (0.45, 2), (0.9, 2)])
def test_mvo_needs_a_sure_voxel_and_reaches_as_far_as_a_share_of_it(core, voxels):
    assert np.count_nonzero(lesions_in_a_square(0.95, core=core)[0] == Label.MVO) == voxels
