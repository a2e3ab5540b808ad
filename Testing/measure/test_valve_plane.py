"""One valve plane per ventricle: decided once, stored, moved by the reader and applied once."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from measure.shapes import codes, restored

from cardiacmr import CineOptions, InputError, Segmentation, Share, ValvePoint, write_analysis
from cardiacmr.cine.steps.base_slices import with_valve_planes
from cardiacmr.editing.slices import with_share
from cardiacmr.io import write_labels
from cardiacmr.measure import measure_cine
from cardiacmr.measure.cine.shares import cut_at_valve_planes, valve_planes_of
from cardiacmr.phantom import cine_phantom
from cardiacmr.pipeline.read_folder import given_segmentation, read_stack_folder
from cardiacmr.results.analysis import Analysis

SMALL = {"shape": (56, 72), "pixel_mm": 2.0, "centre_mm": (20, 0)}
PHASES, HEIGHTS = 12, np.arange(14)


@cache
def heart():
    """The phantom, whose slices run from the apex, and its labels as a method's result."""
    made = cine_phantom(phases=PHASES, slices=14, slices_above_base=3, shift_mm=4, long_axis=True, **SMALL)
    return made, with_valve_planes(made.study, Segmentation(made.labels, "dp"))


def measured(segmentation=None, **options):
    return measure_cine(heart()[0].study, segmentation or heart()[1], CineOptions(**options))


def discs(segmentation, **options):
    cut = cut_at_valve_planes(heart()[0].study, segmentation, CineOptions(**options))
    return [(cut.heart.discs_ml(side) * cut.shares[side]).tolist() for side in ("lv", "rv")]


def top(phase):
    return int(np.flatnonzero((heart()[1].labels[phase] == 1).any((1, 2)))[-1])


@pytest.mark.parametrize("shift_mm", [0, 4, 8])
def test_a_volume_is_the_sum_of_the_visible_contours_by_shares_of_at_most_one(shift_mm):
    made = cine_phantom(phases=PHASES, shift_mm=shift_mm, **SMALL)
    found = with_valve_planes(made.study, Segmentation(made.labels, "dp"))
    results = measure_cine(made.study, found, CineOptions())
    shares = np.array(results["lv_slice_shares"])
    assert 0 <= shares.min() <= shares.max() <= 1
    seen_ml = ((found.labels == 1).sum((2, 3)) * shares).sum(1) * made.study.geometry.voxel_ml
    assert results["lv_volumes_ml"] == pytest.approx(seen_ml)
    assert seen_ml == pytest.approx(made.lv_volumes_ml, abs=0.05 * max(made.lv_volumes_ml))
    assert codes(results) == {"base_fitted"}


def test_a_method_s_flickering_base_is_mended_and_a_reader_s_is_kept():
    made = heart()[0]
    labels, base = made.labels.copy(), top(0) - 1
    labels[1, base:] = 0
    assert with_valve_planes(made.study, Segmentation(labels, "dp")).labels[1, base].any()
    assert not with_valve_planes(made.study, Segmentation(labels, "dp", edited=True)).labels[1, base].any()
    assert np.array_equal(with_valve_planes(made.study, Segmentation(labels, "dp", {"published": True})).labels, labels)


def test_two_phases_count_as_drawn():
    made = heart()[0]
    study, labels = replace(made.study, pixels=made.study.pixels[[0, 5]], times_ms=None), made.labels[[0, 5]]
    found = with_valve_planes(study, Segmentation(labels, "dp"))
    assert np.array_equal(found.labels, labels)
    assert np.all(np.equal(measure_cine(study, found, CineOptions())["lv_slice_shares"], 1))


def test_an_erased_contour_stays_erased_and_one_drawn_past_the_plane_counts_in_its_phase_alone():
    found, before = heart()[1], measured()["lv_volumes_ml"]
    labels = found.labels.copy()
    labels[0, top(0)], labels[5, top(5) + 1] = 0, labels[0, top(5)]
    changes = np.subtract(measured(replace(found, labels=labels))["lv_volumes_ml"], before)
    assert np.sign(changes).tolist() == [-1, 0, 0, 0, 0, 1, *[0] * 6]


shares = st.builds(
    Share, st.sampled_from(["lv", "rv"]), st.integers(0, 11), st.integers(8, 12), st.sampled_from([0, 0.3, 0.8, 1])
)


@settings(max_examples=20)
@given(st.lists(shares, min_size=1, max_size=4), st.lists(st.integers(0, 11), max_size=2, unique=True), st.data())
def test_corrections_give_the_same_numbers_in_any_order_and_are_taken_back_exactly(chosen, marked, data):
    made, automatic = heart()
    corrections = [*chosen, *(point for phase in marked for point in made.valve_points(phase) if point.valve == "mitral")]

    def options_of(some):
        return {
            name: tuple(each for each in some if isinstance(each, kind))
            for name, kind in (("shares", Share), ("valve_points", ValvePoint))
        }

    shuffled, found = data.draw(st.permutations(corrections)), automatic
    for count in (1, len(shuffled) // 2, len(shuffled)):  # each step leaves its borrowed contours in the labels
        found = with_valve_planes(made.study, found, CineOptions(**options_of(shuffled[:count])))
    assert discs(found, **options_of(shuffled)) == discs(automatic, **options_of(corrections))
    assert discs(found, **options_of(corrections[1:])) == discs(automatic, **options_of(corrections[1:]))
    assert discs(found) == discs(automatic)


@given(st.lists(st.sampled_from([0, 1]), max_size=6), st.sampled_from([0, 1]))
def test_in_and_out_are_exact_inverses(clicks, last):
    before = (Share("lv", 0, 9, 0.4), Share("rv", 0, 9, 0))
    for click in clicks:
        before = with_share(before, Share("lv", 0, 9, click), HEIGHTS, undoes=True)
    after = with_share(before, Share("lv", 0, 9, last), HEIGHTS, undoes=True)
    if set(after) != set(before):  # otherwise the button is disabled
        assert set(with_share(after, Share("lv", 0, 9, 1 - last), HEIGHTS, undoes=True)) == set(before)


def test_a_share_holds_in_its_phase_and_spares_the_other_end_of_the_beat():
    before, index = measured(), top(5) + 1
    options = {"shares": (Share("lv", before["es_phase"], index, 0.3),)}
    found = with_valve_planes(heart()[0].study, heart()[1], CineOptions(**options))
    after = measured(found, **options)
    assert (found.labels[before["es_phase"], index] == 1).any()
    assert (after["lv_slice_shares"][before["es_phase"]][index], after["lv_edv_ml"]) == (0.3, before["lv_edv_ml"])
    assert measured(found) == before


@pytest.mark.parametrize("flips", [(), (0, 2)])
def test_a_tilted_plane_is_given_in_patient_coordinates_and_cuts_two_slices(flips):
    made = heart()[0]
    voxels = [[36, 28, top(0) - 1], [56, 28, top(0)], [46, 18, top(0) - 0.5], [46, 38, top(0) - 0.5]]
    places = np.array([(made.study.geometry.voxel_to_lps @ [*voxel, 1])[:3] for voxel in voxels])
    options = CineOptions(valve_points=tuple(ValvePoint("mitral", 0, *place) for place in places))
    study, labels, _ = restored(made.study, heart()[1].labels, (), flips)
    found = replace(heart()[1], labels=labels)
    point, normal = valve_planes_of(study, found, options)["lv"][0]
    assert (places - point) @ normal == pytest.approx(0, abs=0.4)
    assert normal @ made.study.geometry.voxel_to_lps[:3, 2] < 0
    assert sum(0 < share < 1 for share in measure_cine(study, found, options)["lv_slice_shares"][0]) == 2


def test_one_point_makes_no_plane():
    results = measured(valve_points=heart()[0].valve_points(0)[:1])
    assert (results["lv_volumes_ml"], "one_hinge" in codes(results)) == (measured()["lv_volumes_ml"], True)


def test_the_planes_survive_a_results_folder_and_a_copy_of_its_labels(tmp_path):
    made, found = heart()
    write_analysis(Analysis("cine", made.study, found, measured()), tmp_path / "out")
    (tmp_path / "copy.nii.gz").write_bytes((tmp_path / "out/labels.nii.gz").read_bytes())
    assert discs(read_stack_folder(tmp_path / "out", made.study).segmentation) == discs(found)
    assert discs(given_segmentation([tmp_path / "copy.nii.gz"], made.study, None, None)) == discs(found)


def test_stored_planes_that_do_not_fit_are_refused():
    with pytest.raises(InputError, match="do not fit"):
        measured(replace(heart()[1], parameters={"valve_planes": {"lv": [1], "rv": [1], "contraction": [0]}}))


def test_labels_without_their_header_take_the_planes_of_the_results_that_they_correct(tmp_path):
    made, found = heart()
    write_analysis(Analysis("cine", made.study, found, measured()), tmp_path / "out")
    write_labels(tmp_path / "corrected.nii.gz", found.labels, made.study)
    write_labels(tmp_path / "anew.nii.gz", np.roll(found.labels, 1, -1), made.study)
    corrected, anew = (
        given_segmentation([tmp_path / f"{name}.nii.gz"], made.study, None, tmp_path / "out") for name in ("corrected", "anew")
    )
    assert (discs(corrected), anew.parameters) == (discs(found), {})


def test_a_folders_own_labels_keep_its_planes_in_another_scheme_and_damaged_ones_can_be_replaced(tmp_path):
    made, found = heart()
    write_analysis(Analysis("cine", made.study, found, measured()), tmp_path)
    write_labels(tmp_path / "labels.nii.gz", 10 * found.labels, made.study)
    own = given_segmentation([tmp_path / "labels.nii.gz"], made.study, {10: 1, 20: 2, 50: 5}, None)
    assert discs(own) == discs(found)
    (tmp_path / "labels.nii.gz").write_bytes(b"cut short")
    write_labels(tmp_path / "good.nii.gz", found.labels, made.study)
    assert np.array_equal(given_segmentation([tmp_path / "good.nii.gz"], made.study, None, tmp_path).labels, found.labels)


def test_a_slice_that_is_out_at_es_stays_in_at_ed_where_only_those_are_contoured():
    made = cine_phantom(phases=PHASES, ef_percent=35, shortening_mm=4, **SMALL)
    labels = made.labels * np.isin(np.arange(PHASES), (made.ed_phase, made.es_phase))[:, None, None, None]
    out = Share("lv", made.es_phase, int(np.flatnonzero((labels[made.es_phase] == 1).any((1, 2)))[-1]), 0)
    before, after = (
        measure_cine(made.study, Segmentation(labels, "", edited=True), CineOptions(shares=each)) for each in ((), (out,))
    )
    assert (after["lv_edv_ml"], after["lv_esv_ml"] < before["lv_esv_ml"]) == (before["lv_edv_ml"], True)


def test_a_correction_in_diastole_leaves_a_check_of_the_systolic_base_open():
    made, es = heart()[0], heart()[0].es_phase
    labels = made.labels.copy()
    labels[es, top(es) :] = labels[es, top(es) - 1]
    for shares in ((), (Share("lv", 0, top(0) - 2, 1),)):
        assert "uncertain_base" in codes(measured(Segmentation(labels, "", edited=True), es_phase=es, shares=shares))
