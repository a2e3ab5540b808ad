import csv
import json
from collections import Counter, defaultdict
from dataclasses import replace

import nibabel as nib
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from measure.shapes import TAPER, beating, cine, codes, places, polar_grid, restored, rings, scar, study_of

from cardiacmr.phantom import cine_phantom as make_cine
from cardiacmr.study import Geometry, Study

CYCLE = 0.7 + 0.3 * np.cos(2 * np.pi * np.arange(16) / 16)


@pytest.fixture
def labels():
    return beating(CYCLE)


def flags(results):
    return codes(results) - {"segments_unknown"}


def opened(image, degrees):
    image[(image == 2) & (polar_grid()[1] < degrees)] = 0


@pytest.mark.parametrize(
    "options", [{"ef_percent": 20, "edv_ml": 300}, {"ef_percent": 78, "wall_mm": 18}, {"slice_mm": 5, "slices": 22}]
)
def test_true_labels_of_ill_hearts_raise_no_flag(options):
    made = make_cine(phases=12, shape=(128, 144), **options)
    assert cine(made.labels, made.study)["warnings"] == []


@pytest.mark.parametrize("flips", [(), (2,)])
def test_a_ring_may_open_at_the_base_but_not_below(labels, flips):
    opened(labels[3, 1], 120)
    opened(labels[5, 5], 40)
    opened(labels[6, 1], 220)
    study, labels, _ = restored(study_of(labels), labels, (), flips)
    results = cine(labels, study)
    assert places(results, "broken_ring") == [(3 if flips else 5, 5)]
    assert places(results, "open_base") == [(7 if flips else 1, 6)]


def test_a_fault_in_every_phase_is_told_once_at_end_diastole(labels):
    labels[:, 4] = 0
    assert places(cine(np.roll(labels, 3, 0)), "gap_in_stack") == [(4, 3)]


def test_a_basal_slice_that_appears_for_one_phase_is_a_jump(labels):
    assert flags(cine(labels)) == set()
    labels[4, 0] = labels[4, 1]
    assert places(cine(labels), "volume_jump") == [(0, 4)]


def test_the_end_of_a_prospectively_gated_series_is_no_jump(cine_phantom):
    study = replace(cine_phantom.study, pixels=cine_phantom.study.pixels[:16], times_ms=cine_phantom.study.times_ms[:16])
    results = cine(cine_phantom.labels[:16], study)
    assert [(w["code"], w["level"]) for w in results["warnings"]] == [("late_diastole_missing", "note")]
    assert results["lv_peak_filling_rate_ml_per_s"] == pytest.approx(325, rel=0.05)


@pytest.mark.parametrize("wall_mm", [5, 16])
def test_muscle_that_shrinks_or_swells_is_flagged(labels, wall_mm):
    labels[8] = rings(TAPER * CYCLE[8] ** 0.5, wall_mm)
    assert [phase for _, phase in places(cine(labels), "myocardium_not_constant")] == [8]


def test_a_shifted_slice_is_flagged_but_a_tilted_axis_is_not(labels):
    tilted = np.stack([np.roll(labels[:, index], 3 * index - 12, -1) for index in range(9)], 1)
    assert flags(cine(tilted)) == set()
    labels[:, 4] = np.roll(labels[:, 4], 13, -1)
    assert places(cine(labels), "misaligned_slice") == [(4, 0)]
    assert {warning["level"] for warning in cine(labels)["warnings"]} == {"note"}, "a shift changes no volume"


def test_an_outermost_contour_on_another_structure_is_flagged(labels):
    labels[:, 1] = np.roll(labels[:, 1], 14, -2)
    assert places(cine(labels), "misaligned_slice") == [(1, 0)]
    labels[:, 7] = np.roll(labels[:, 7], 30, -1)
    assert [(w["slice"], w["level"]) for w in cine(labels)["warnings"] if w["code"] == "misaligned_slice"] == [(7, "check")]


@pytest.mark.parametrize("flips", [(), (2,)])
def test_a_stack_is_flagged_only_at_the_end_where_it_stops_short(flips):
    made = make_cine(phases=2, shape=(128, 144))
    study, labels, _ = restored(made.study, made.labels, (), flips)
    used = np.flatnonzero((labels[0] == 1).any((1, 2)))

    def flagged(start, stop):
        part = np.s_[:, used[0] + start : used[-1] + 1 - stop]
        results = cine(labels[part], replace(study, pixels=study.pixels[part]))
        return [end for w in results["warnings"] for end in ("base", "apex") if f"ventricle's {end}" in w["text"]]

    assert flagged(0, 0) == [], "a stack may begin and end with the ventricle"
    assert (flagged(3, 0), flagged(0, 3))[:: -1 if flips else 1] == (["apex"], ["base"])


def test_a_scar_stack_without_its_base_is_flagged_but_measured(labels):
    assert places(scar(labels[:1, 1:]), "incomplete_coverage") == []
    assert places(scar(labels[:1, 4:]), "incomplete_coverage") == [(0, 0)]


def test_a_wide_last_slice_of_a_tapering_ventricle_lacks_the_apex_only_if_it_stays_wide_in_systole():
    distance_mm = np.hypot(*np.indices((100, 100)) - 50)
    radii_mm = np.array([30, 32, 32, 32, 31, 30, 28, 25, 19])[:, None, None]
    diastole = np.uint8(np.where(distance_mm < radii_mm, 1, 2 * (distance_mm < radii_mm + 8)))
    systole = np.concatenate([diastole[2:], diastole[-1:], diastole[-1:]])
    for measure, labels, expected in ((scar, diastole[None], []), (cine, np.stack([diastole, systole]), [(8, 0)])):
        results = measure(labels, study_of(labels, Geometry.from_spacing(1, 1, 10)))
        assert places(results, "incomplete_coverage") == expected


def test_a_right_ventricle_cut_by_the_image_edge_is_flagged(labels):
    labels[:, 2:5, 40:60, 4:12] = 5
    assert flags(cine(labels)) == {"implausible_value", "stroke_volumes_differ"}, "its volume is small and still"
    assert places(cine(labels[..., 8:]), "rv_cut_by_image_edge") == [(2, 0)]


@pytest.mark.parametrize(("shares", "shift"), [(CYCLE, 4), ([1, 0.4], 1)])
def test_a_slice_that_beats_out_of_step_is_flagged(shares, shift):
    labels = beating(shares)
    labels[:, 4] = np.roll(labels[:, 4], shift, 0)
    assert [index for index, _ in places(cine(labels), "slices_out_of_step")] == [4]


def test_a_contraction_that_runs_along_the_ventricle_is_in_step(labels):
    delayed = np.stack([np.roll(labels[:, index], index // 2, 0) for index in range(9)], 1)
    assert "slices_out_of_step" not in codes(cine(delayed))


@pytest.mark.parametrize("offset", [0, 2000])
def test_images_of_the_other_task_are_flagged_whatever_their_grey_scale(cine_phantom, lge_phantom, offset):
    for made, right, wrong in ((cine_phantom, cine, scar), (lge_phantom, scar, cine)):
        study = Study(made.study.pixels[:1] * 0.5 + offset, made.study.geometry)
        assert "wrong_contrast" not in codes(right(made.labels[:1], study))
        assert "wrong_contrast" in codes(wrong(made.labels[:1], study))


def test_a_cavity_full_of_papillary_muscle_does_not_look_like_late_enhancement(cine_phantom):
    labels, pixels = cine_phantom.labels[:1], cine_phantom.study.pixels[:1].astype(float)
    muscle, blood = (np.median(pixels[labels == label]) for label in (2, 1))
    pixels[(labels == 1) & (np.indices(labels.shape)[-1] % 4 > 0)] = muscle + 0.1 * (blood - muscle)
    pixels += np.random.default_rng(0).normal(0, 0.02 * blood, pixels.shape)
    assert "wrong_contrast" not in codes(cine(labels, Study(pixels, cine_phantom.study.geometry)))


def test_a_ventricle_cut_by_the_image_edge_is_flagged(labels):
    assert places(cine(labels[..., 20:]), "cut_by_image_edge") == [(2, 0)]


def test_a_stray_stroke_of_cavity_is_flagged(labels):
    labels[8, 6, 2:10, 2:10] = 1
    assert places(cine(labels), "scattered_cavity") == [(6, 8)]


def test_a_wrong_spacing_gives_implausible_values(labels):
    assert "implausible_value" in codes(cine(labels, study_of(labels, Geometry.from_spacing(1, 1, 1))))


@given(
    st.integers(0, 2**32),
    st.tuples(st.integers(1, 12), st.integers(1, 5), st.integers(1, 24), st.integers(1, 24)),
    st.floats(0, 1),
)
def test_any_labels_give_plain_json_whose_warnings_point_into_the_study(seed, shape, density):
    generator = np.random.default_rng(seed)
    labels = (generator.integers(1, 6, shape) * (generator.random(shape) < density)).astype(np.uint8)
    labels[-1, 0, 0, 0] = 1
    study = study_of(labels, Geometry(np.diag([2.0, 3.0, 8.0, 1.0])), times_ms=tuple(40.0 * np.arange(shape[0])), cycle_ms=500)
    scarred = np.where(labels[-1:] == 1, np.uint8(3), labels[-1:])
    for results in (cine(labels, study, papillary="mass"), scar(scarred, study_of(scarred, study.geometry))):
        assert json.loads(json.dumps(results, allow_nan=False)) == results
        assert all(w["slice"] in (None, *range(shape[1])) and w["phase"] in (None, *range(shape[0])) for w in results["warnings"])


def test_acdc_experts_labels_give_the_published_volumes_and_few_flags(data_folder):
    with (data_folder / "acdc/cases.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["split"] == "train"]
    raised, found_short = Counter(), 0
    strains = defaultdict(list)
    for row in rows:
        images = [nib.load(path) for path in sorted((data_folder / "acdc" / row["case"]).glob("*_gt.nii.gz"))]
        labels = np.uint8([0, 5, 2, 1])[np.stack([np.asarray(image.dataobj).T for image in images])]
        results = cine(labels, study_of(labels, Geometry.from_spacing(*images[0].header.get_zooms())))
        for key in ("edv_ml", "esv_ml", "mass_g", "ef_percent"):
            assert results[f"lv_{key}"] == pytest.approx(float(row[key]), abs=0.02)
        assert results["slice_order"] != "apex_to_base"
        strains[row["group"]].append(results["lv_circumferential_strain_percent"])
        raised.update({warning["code"] for warning in results["warnings"] if warning["level"] == "check"})
        first = np.flatnonzero((labels[0] == 1).any((1, 2)))[0] + round(20 / results["slice_spacing_mm"])
        short = cine(labels[:, first:], study_of(labels[:, first:], Geometry.from_spacing(*images[0].header.get_zooms())))
        found_short += "incomplete_coverage" in codes(short)
    assert 0 < raised.pop("stroke_volumes_differ") <= 0.12 * len(rows)
    assert raised.pop("off_axis") == 2, "patients 081 and 094, whose cavities drift by 27° and 33°"
    assert max(strains["NOR"]) < -15 < -12 < min(strains["DCM"]), "the healthy and the dilated part"
    assert raised.total() <= 0.1 * len(rows), raised
    assert found_short >= 0.85 * len(rows)
