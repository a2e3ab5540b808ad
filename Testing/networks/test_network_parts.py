import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from cardiacmr.errors import InputError
from cardiacmr.imaging.intensity import without_padding
from cardiacmr.imaging.symmetry import Symmetry, canonical
from cardiacmr.imaging.window import Window
from cardiacmr.networks.cine.anatomy import lv_slices, up_to_base
from cardiacmr.networks.cine.checks import uncertain_end_slices
from cardiacmr.networks.cine.inference import opposite_phases
from cardiacmr.networks.cine.outliers import cycle_closes, interpolate_images, interpolate_phases, interpolate_slices
from cardiacmr.networks.locator import magnification_for
from cardiacmr.networks.scar import lesions
from cardiacmr.networks.scar.stack import LgeStack
from cardiacmr.networks.shapes import check_bright_blood, left_ventricle
from cardiacmr.networks.thresholds import CineThresholds, LesionThresholds
from cardiacmr.study import Label, scar_of, wall_of

CINE, LESIONS = CineThresholds.read(), LesionThresholds.read()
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


def beating_maps(phases=20, slices=3):
    radius = 20 + 5 * np.cos(np.arange(phases) * 2 * np.pi / 20)
    pool = 1 / (1 + np.exp(2 * (np.hypot(*np.indices((64, 64)) - 32) - radius[:, None, None])))
    return np.tile(pool[:, None, None], (1, 3, slices, 1, 1)).astype(np.float32)


@given(st.integers(1, 18), st.floats(0, 0.6), st.booleans())
def test_an_outlier_frame_is_interpolated_from_its_phases_and_no_other_changes(phase, left, closed):
    clean = beating_maps()
    maps = clean.copy()
    maps[phase, :, 1] *= left
    assert np.argwhere(interpolate_phases(maps, closed=closed)).tolist() == [[phase, 1]]
    assert maps.sum((3, 4)) == pytest.approx(clean.sum((3, 4)), rel=0.07)


@pytest.mark.parametrize("closed", [True, False])
@pytest.mark.parametrize("phase", [0, 19])
def test_a_blank_first_or_last_image_is_interpolated(phase, closed):
    maps = beating_maps()
    maps[phase, :, 1] = 0
    assert np.argwhere(interpolate_phases(maps, closed=closed)).tolist() == [[phase, 1]]
    assert maps[phase, 0, 1].sum() == pytest.approx(maps[phase, 0, 0].sum(), rel=0.02 if closed else 0.15)


def test_the_ends_of_part_of_a_heartbeat_are_not_neighbours():
    clean = beating_maps(11)
    assert cycle_closes(beating_maps()[:, 0])
    assert not cycle_closes(clean[:, 0])
    maps = clean.copy()
    assert not interpolate_phases(maps, closed=False).any()
    assert maps.sum((3, 4)) == pytest.approx(clean.sum((3, 4)), rel=0.005)


@given(st.integers(0, 19), generators)
def test_a_ghosted_phase_is_replaced_before_the_network_sees_it(phase, random):
    clean = beating_maps()[:, 0] + random.normal(0, 0.02, (20, 3, 64, 64))
    images = clean.copy()
    assert not interpolate_images(images, closed=True).any()
    images[phase] = 0.6 * images[phase] + 0.4 * np.roll(images[phase], 12, -1)
    assert np.argwhere(interpolate_images(images, closed=True)).tolist() == [[phase, k] for k in range(3)]
    assert np.abs(images - clean)[phase].mean() < 0.05


@pytest.mark.parametrize("order", [1, -1])
def test_the_rv_may_pass_the_lvs_apex_but_not_its_base(order):
    areas = np.array([[0, 0, 20, 18, 12, 4, 0]])[:, ::order]
    assert up_to_base(areas > 0, areas)[0, ::order].tolist() == [False, False, True, True, True, True, True]


def test_a_slice_without_the_rv_between_two_that_have_it_is_interpolated():
    maps = beating_maps(2)
    maps[1, 2, 1] = maps[0, 2, 2] = 0
    assert interpolate_slices(maps) == [("RV", 1, 1)]
    assert np.array_equal(maps[1], beating_maps(2)[1])


@given(st.floats(25, 120))
def test_only_a_heart_smaller_than_an_adults_is_magnified(diameter_mm):
    times = magnification_for(diameter_mm)
    assert times == 1 if diameter_mm >= 56 else 56 <= times * diameter_mm <= 70.01


@given(st.integers(1, 60))
def test_every_phase_is_paired_with_one_half_a_heartbeat_away(count):
    pairs = opposite_phases(count)
    assert {phase for pair in pairs for phase in pair} == set(range(count))
    assert sum(map(len, pairs)) <= count + 1
    assert all(pair[-1] - pair[0] == count // 2 for pair in pairs)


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


def test_a_doubtful_basal_slice_is_flagged_with_what_is_at_stake():
    presence, discs = np.full((2, 3), 0.95), np.array([[10.0, 10, 10], [6, 6, 0]])
    assert list(uncertain_end_slices("lv", presence, discs, discs, CINE)) == []
    presence[1, 2] = 0.6
    assert list(uncertain_end_slices("lv", presence, discs, np.full((2, 3), 0.3), CINE)) == []
    (notice,) = uncertain_end_slices("lv", presence, discs, np.full((2, 3), 6), CINE)
    assert (notice.code, notice.slice, notice.phase) == ("uncertain_base", 2, 1)
    assert "With this slice, LV EF would be 40% instead of 60%." in notice.text
    (notice,) = uncertain_end_slices("rv", presence[1:], discs[:1], discs[:1], CINE)
    assert "Without this slice, RV volume would be 20 mL instead of 30 mL." in notice.text


def stack_of(pixels):
    return LgeStack(pixels, (2.0, 2.0), 10.0, Symmetry(False, False, False, False))


@given(generators)
def test_lesions_lie_inside_the_myocardium(random):
    contours = random.integers(0, 3, (3, 16, 16)).astype(np.uint8)
    probabilities = lesions.lesion_probabilities(contours, [random.random((5, 3, 16, 16)) for _ in range(2)])
    labels = lesions.with_lesions(
        contours, probabilities, stack_of(random.random(contours.shape) + (contours == Label.CAVITY)), LESIONS
    )
    assert scar_of(labels).any()
    assert np.array_equal(wall_of(labels), contours == Label.MYOCARDIUM)
    assert np.array_equal(labels == Label.CAVITY, contours == Label.CAVITY)


def lesions_in_a_wall(probability, core=0.0, glow=0.0, enhanced=False):
    """The middle of three slices has these probabilities and grey levels. The last one holds the blood."""
    probabilities, pixels, contours = np.zeros((2, 3, 16, 16)), np.zeros((3, 16, 16)), np.full((3, 16, 16), Label.MYOCARDIUM)
    probabilities[0, 1], probabilities[1, 1, 0, :3] = probability, core * np.array([1, 0.5, 0.1])
    pixels[1], pixels[2], contours[2] = glow, 1, Label.CAVITY
    stack = stack_of(pixels)
    labels = lesions.with_lesions(contours, probabilities, stack, LESIONS, enhanced)
    return labels[1], [notice.slice for notice in lesions.uncertainty_warnings(labels, probabilities[0], stack.voxel_ml, LESIONS)]


def square(side):
    return np.pad(np.ones((side, side)), (0, 16 - side))


@pytest.mark.parametrize(
    ("chance", "side", "labelled", "flagged"),
    [(0.05, 12, False, []), (0.5, 12, False, [1]), (0.7, 12, True, [1]), (0.95, 4, True, [1]), (0.95, 12, True, [])],
    ids=["none", "possible", "faint", "small", "clear"],
)
def test_a_close_decision_on_scar_is_flagged_either_way(chance, side, labelled, flagged):
    labels, slices = lesions_in_a_wall(chance * square(side))
    assert np.array_equal(labels == Label.SCAR, labelled * square(side))
    assert slices == flagged


def test_a_possible_lesion_is_labelled_and_flagged_where_a_second_reading_finds_it_too():
    labels, slices = lesions_in_a_wall(0.5 * square(12), enhanced=True)
    assert np.array_equal(labels == Label.SCAR, square(12))
    assert slices == [1]
    assert not scar_of(lesions_in_a_wall(0.05 * square(12), enhanced=True)[0]).any()


@pytest.mark.parametrize(("peak", "flagged"), [(0.6, True), (0.9, False)])
def test_each_region_of_mvo_needs_a_likely_voxel_and_indistinct_mvo_is_flagged(peak, flagged):
    contours, probabilities = np.full((3, 16, 16), Label.MYOCARDIUM), np.zeros((2, 3, 16, 16))
    probabilities[0, 1], probabilities[1, 1, 2, 2], probabilities[1, 1, 9, 9] = 0.95, peak, 0.35
    labels = lesions.with_lesions(contours, probabilities, stack_of(np.zeros(contours.shape)), LESIONS)
    assert np.argwhere(labels == Label.MVO).tolist() == [[1, 2, 2]]
    assert bool(lesions.uncertain_mvo_warnings(labels, probabilities[1])) == flagged


def test_a_faint_lesion_is_as_large_as_a_clear_one_of_its_shape():
    shape = ndimage.gaussian_filter(square(12), 1.5)
    faint, clear = (lesions_in_a_wall(peak * shape)[0] for peak in (0.68, 1))
    assert (faint == Label.SCAR).any()
    assert np.array_equal(faint, clear)


def test_a_thin_lesion_that_the_networks_blur_ends_where_its_grey_levels_do():
    line = np.zeros((16, 16))
    line[8] = 1
    blurred = np.maximum(0.9 * line, 0.55 * ndimage.binary_dilation(line))
    assert np.count_nonzero(lesions_in_a_wall(blurred)[0] == Label.SCAR) == 3 * 16
    assert np.array_equal(lesions_in_a_wall(blurred, glow=line)[0] == Label.SCAR, line)


@pytest.mark.parametrize(("core", "voxels"), [(0.35, 0), (0.45, 2), (0.9, 2)])
def test_mvo_needs_a_sure_voxel_and_reaches_as_far_as_a_share_of_it(core, voxels):
    assert np.count_nonzero(lesions_in_a_wall(0.95 * square(12), core)[0] == Label.MVO) == voxels


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(("phases", "counts_at_es"), [(2, False), (20, True)])
def test_a_doubtful_basal_slice_is_left_out_at_es_only_where_slices_count_wholly(order, phases, counts_at_es):
    maps = beating_maps(slices=4)[:: 20 // phases] * np.array([1, 1, 0.8, 0.3], np.float32)[:, None, None]
    presence = np.tile([0.8, 0.97, 0.97, 0.8], (phases, 1))
    left = lv_slices(maps[:, :, ::order], presence[:, ::order], CINE)[:, ::order]
    assert left[0].all()
    assert left[phases // 2].tolist() == [counts_at_es, True, True, True]
