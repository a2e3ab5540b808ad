"""Series that are not one whole beat, and ventricles that disagree."""

from dataclasses import replace

import numpy as np
import pytest
from measure.shapes import beating, cine, codes, places, polar_grid, study_of

from cardiacmr import CineOptions, Share
from cardiacmr.measure import measure_cine
from cardiacmr.results.warnings.reading import STRESS_CINE
from cardiacmr.study import Notice, Segmentation

CYCLE = 0.7 + 0.3 * np.cos(2 * np.pi * np.arange(12) / 12)
FILLING = "lv_peak_filling_rate_ml_per_s"


def timed(shares, cycle_ms, first_ms=0.0, **options):
    labels = beating(shares)[:, 1:]
    return cine(labels, study_of(labels, times_ms=tuple(first_ms + 70.0 * np.arange(len(labels))), cycle_ms=cycle_ms), **options)


def levels(results):
    return {warning["code"]: warning["level"] for warning in results["warnings"] if warning["code"] != "segments_unknown"}


def test_of_several_beats_the_typical_one_is_measured():
    shares = np.concatenate([1.1 * CYCLE**0.8, CYCLE, 0.9 * CYCLE**1.2])
    results = timed(shares, 840)
    assert (results["ed_phase"] in (11, 12), results["es_phase"], levels(results)["several_beats"]) == (True, 18, "note")
    assert results["lv_ef_percent"] == pytest.approx(62, abs=1.5)
    assert timed(shares, 840, ed_phase=0)["es_phase"] == 6


def test_two_beats_in_one_gated_cycle_double_the_heart_rate():
    results = timed(np.tile(CYCLE, 2), 1680)
    assert (results["heart_rate_per_min"], levels(results)) == (pytest.approx(60_000 / 840), {"several_beats": "check"})


@pytest.mark.parametrize("start", range(0, 12, 3))
def test_one_beat_is_one_wherever_it_starts_and_whatever_one_image_shows(start):
    shares = np.roll(CYCLE, start)
    assert levels(timed(shares, None)) == {}
    shares[(start + 10) % 12] = 0.4
    assert "several_beats" not in codes(timed(shares, 840))


def test_an_untimed_cycle_closes_only_where_its_curve_does(cine_phantom):
    def measured(order):
        study = replace(cine_phantom.study, pixels=cine_phantom.study.pixels[order], cycle_ms=None)
        return cine(cine_phantom.labels[order], replace(study, times_ms=study.times_ms[: len(order)]))

    true = cine(cine_phantom.labels, cine_phantom.study)[FILLING]
    for start in (9, 10, 11):
        assert measured(np.roll(range(20), start))[FILLING] == pytest.approx(true, rel=0.01)
    short = measured(np.arange(12))
    assert (short[FILLING], levels(short)) == (pytest.approx(true, rel=0.05), {"late_diastole_missing": "note"})


def test_a_series_that_may_miss_end_diastole_is_a_check():
    assert levels(timed(CYCLE[:11], 1000)) == {"late_diastole_missing": "note"}
    assert levels(timed(CYCLE[2:], 1000, first_ms=140)) == {"partial_cycle": "check"}


def with_rv(shares, widths):
    """Beside the LV, boxes of 0.5 mL a slice for each pixel of their width."""
    labels = np.pad(beating(shares), ((0, 0), (0, 0), (0, 0), (45, 0)))
    for image, width in zip(labels, np.rint(widths).astype(int), strict=True):
        image[1:7, 25:75, 55 - width : 55] = 5
    return labels


def test_stroke_volumes_are_a_check_only_when_far_apart():
    assert levels(cine(with_rv([1, 0.4], [35, 20]))) == {}
    assert levels(cine(with_rv([1, 0.4], [35, 30]))) == {"stroke_volumes_differ": "check"}


def test_the_rv_has_flags_of_its_own():
    labels = with_rv([1, 0.4], [35, 15])
    labels[1, 3][labels[1, 3] == 5] = 0
    assert places(cine(labels), "rv_gap_in_stack") == [(3, 1)]
    widths = 35 * CYCLE
    assert levels(cine(with_rv(CYCLE, widths))) == {}
    assert "rv_phases_apart" in codes(cine(with_rv(CYCLE, np.roll(widths, 3))))
    apart = with_rv(CYCLE, np.roll(widths, 3))
    assert "rv_phases_apart" in codes(cine(apart, rv_ed_phase=3, rv_es_phase=9)), "any edit in Slicer fixes the phases"
    assert "rv_phases_apart" not in codes(cine(apart, rv_ed_phase=0, rv_es_phase=6))
    widths[3] += 10
    assert [phase for _, phase in places(cine(with_rv(CYCLE, widths)), "rv_volume_jump")] == [3]


def test_an_rv_base_that_rises_in_systole_says_what_is_at_stake():
    labels = with_rv([1, 0.4], [36, 15])
    labels[1, 0, 25:75, 19:55] = 5
    (warning,) = (each for each in cine(labels)["warnings"] if each["code"] == "rv_uncertain_base")
    assert (warning["slice"], warning["phase"]) == (0, 1)
    assert "Without this slice, RV EF would be 58% instead of 42%" in warning["text"]
    assert "rv_uncertain_base" not in codes(cine(labels, shares=(Share("rv", 1, 0, 1),)))


@pytest.mark.parametrize(
    ("share", "doubted"), [(Share("lv", 1, 0, 0.5), False), (Share("lv", 0, 0, 0.5), True), (Share("rv", 1, 0, 0.5), True)]
)
def test_a_methods_doubt_about_the_base_ends_where_the_reader_sets_its_share(share, doubted):
    labels = with_rv([1, 0.4], [36, 15])[:, 1:]
    found = Segmentation(labels, "network", {}, (Notice("uncertain_base", "It may end elsewhere.", 0, 1, "check"),))
    assert ("uncertain_base" in codes(measure_cine(study_of(labels), found, CineOptions(shares=(share,))))) == doubted


def test_a_half_ringed_lv_base_says_what_is_at_stake_over_a_whole_beat():
    labels = beating(CYCLE)[:, 1:]
    labels[6, 0][(labels[6, 0] == 2) & (polar_grid()[1] < 160)] = 0
    (warning,) = (each for each in cine(labels)["warnings"] if each["code"] == "uncertain_base")
    assert (warning["slice"], warning["phase"]) == (0, 6)
    assert "Without this slice, LV EF would be 68% instead of 60%" in warning["text"]


def test_a_basal_crescent_is_neither_scattered_nor_misaligned():
    labels = beating([1, 0.5])
    radius, angle = polar_grid()
    labels[0, 0] = np.select([radius < 21, radius < 25, radius < 32], [0, 1, 2]) * (angle < 130)
    assert not {"scattered_cavity", "misaligned_slice"} & codes(cine(labels))


def test_an_rv_that_takes_in_the_atrium_is_a_check():
    labels = with_rv([1, 0.4], [30, 12])
    labels[1, 1, 25:75, 18:55] = 5
    assert places(cine(labels), "rv_includes_atrium") == [(1, 1)]


def test_an_endocardium_through_the_septum_is_a_check_near_the_base_too():
    labels = with_rv([1, 0.4], [35, 20])
    labels[0, 2, 42:58, 55:95] = 1
    assert places(cine(labels), "septum_crossed") == [(2, 0)]


@pytest.mark.parametrize(("drift_mm", "flagged"), [(2, False), (6, True)])
def test_an_off_axis_stack_is_a_check(drift_mm, flagged):
    labels = np.pad(beating([1, 0.4]), ((0, 0), (0, 0), (0, 0), (0, 60)))
    labels = np.stack([np.roll(labels[:, k], drift_mm * k, -1) for k in range(labels.shape[1])], 1)
    assert ("off_axis" in codes(cine(labels))) == flagged


def test_an_rv_that_is_drawn_in_systole_alone_has_no_edv():
    labels = with_rv([1, 0.4], [35, 15])
    whole = cine(labels)
    labels[0][labels[0] == 5] = 0
    assert (cine(labels)["rv_edv_ml"], cine(labels)["rv_esv_ml"]) == (None, whole["rv_esv_ml"])


def test_contours_that_end_before_the_apex_are_flagged_in_a_whole_stack():
    labels = beating([1, 0.4])
    assert "incomplete_coverage" not in codes(cine(labels))
    labels[:, 6:] = 0
    assert places(cine(labels), "incomplete_coverage") == [(5, 0)]


def test_a_stress_cine_has_no_normal_ranges():
    labels = beating([1, 0.4])
    at_rest, under_stress = (
        cine(labels, study_of(labels, warnings=each), age_years=50, sex="male") for each in ((), (STRESS_CINE(),))
    )
    assert (bool(at_rest["normal_ranges"]), under_stress["normal_ranges"]) == (True, None)
    assert "stress" in under_stress["normal_ranges_note"]
