from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from measure.shapes import TAPER, cine, codes, polar_grid, restored, rings, scar, study_of

from cardiacmr.errors import InputError
from cardiacmr.measure.conventions import transmurality_bins
from cardiacmr.measure.table import rows_of, slice_columns
from cardiacmr.phantom import lge_phantom as make_lge
from cardiacmr.study import Geometry

WALLS = {"anterior": 270, "septal": 180, "inferior": 90, "lateral": 0}
"""In the textbook view, from the apex: degrees from the picture's right towards its bottom."""
CLOCK = [270, 210, 150, 90, 30, 330] * 2 + list(WALLS.values())
RADII = np.array([0, 26, 26, 25, 24, 23, 21, 18, 15, 11, 0.0])
INSERTIONS = ((34, 22, 4), (34, 77, 4))


def textbook_heart(segment):
    """Base first, RV on the picture's left, with transmural scar in the middle half of one segment."""
    labels, (distance, angle) = rings(RADII), polar_grid()
    labels[(labels == 0) & (distance < RADII[:, None, None] * 1.8) & (np.abs(angle - 180) < 60)] = 5
    third = 1 + 3 * ((segment - 1) // 6)
    part = labels[third : third + 3]
    part[(part == 2) & (np.abs((angle - CLOCK[segment - 1] + 180) % 360 - 180) < (15 if segment <= 12 else 22.5))] = 3
    towards_apex, towards_lateral = np.array([0.6, -0.6, -0.53]), np.array([0.707, 0.707, 0])
    matrix = np.eye(4)
    matrix[:3, :3] = np.column_stack([towards_lateral, np.cross(towards_lateral, towards_apex), 10 * towards_apex])
    assert matrix[2, 1] < 0, "rows run towards the feet"
    return study_of(labels[None], Geometry(matrix)), labels[None]


def scarred(results):
    return [number for number, share in enumerate(results["segment_scar_percent"], start=1) if share > 5]


def unoriented(study):
    return replace(study, geometry=Geometry.from_spacing(*study.geometry.pixel_mm[::-1], study.geometry.slice_mm))


@pytest.mark.parametrize("segment", range(1, 17))
def test_scar_is_found_in_its_textbook_segment(segment):
    study, labels = textbook_heart(segment)
    for results in (scar(labels, study), scar(labels, unoriented(study), rv_insertions=INSERTIONS)):
        assert scarred(results) == [segment]
        assert results["segment_scar_percent"][segment - 1] == pytest.approx(50, abs=4)
        assert results["segment_transmurality_percent"][segment - 1] == pytest.approx(50, abs=4)


@pytest.mark.parametrize("transpose", [False, True])
@pytest.mark.parametrize("flips", [(), (0,), (1,), (2,), (0, 1), (0, 2), (1, 2), (0, 1, 2)])
def test_numbering_does_not_depend_on_how_the_image_is_stored(flips, transpose):
    for segment in (3, 16):
        study, labels, points = restored(*textbook_heart(segment), INSERTIONS, flips, transpose)
        without_rv = labels % 5
        assert scarred(scar(labels, study)) == [segment]
        assert scarred(scar(without_rv, study, rv_insertions=points[:1])) == [segment]
        assert scarred(scar(labels, unoriented(study), rv_insertions=points[:1])) == [segment]
        assert scarred(scar(without_rv, unoriented(study), rv_insertions=points)) == [segment]


@given(st.integers(1, 16), st.floats(0, 360))
def test_numbering_follows_the_phantom_at_any_rotation(segment, rotation_deg):
    made = make_lge(segment=segment, transmurality=1, rotation_deg=rotation_deg, shape=(100, 110), centre_mm=(0, 0))
    for insertions in ((), made.rv_insertions):
        shares = np.array(scar(made.labels, made.study, rv_insertions=insertions)["segment_scar_percent"])
        assert shares[segment - 1] > 85
        assert np.delete(shares, segment - 1).max() < 15


def test_a_thick_wall_that_does_not_thicken_shows_in_its_own_segment():
    study, labels = textbook_heart(11)
    distance, angle = polar_grid()
    phases = np.stack([labels[0], rings(0.7 * RADII, 12)])
    for phase, radii in zip(phases, (RADII, 0.7 * RADII), strict=True):
        beyond = distance - radii[4:7, None, None]
        phase[4:7][(beyond > 0) & (beyond < 16) & (angle < 60)] = 2
    results = cine(phases, study_of(phases, study.geometry))
    others = np.arange(16) != 10
    assert results["segment_thickness_ed_mm"] == pytest.approx(np.where(others, 8, 16), abs=0.6)
    assert results["segment_thickening_percent"] == pytest.approx(np.where(others, 50, 0), abs=8)
    assert results["wall_thickness_max_mm"] == pytest.approx(16, abs=0.6)


@pytest.mark.parametrize("lack", ["orientation", "rv", "second point", "slices", "usual side"])
def test_without_an_anchor_there_are_no_segments_and_a_warning_says_why(lack):
    study, labels = textbook_heart(8)
    mirrored = replace(study, geometry=Geometry(np.diag([-1, 1, 1, 1]) @ study.geometry.voxel_to_lps))
    results, words = {
        "orientation": lambda: (scar(labels, unoriented(study)), "orientation"),
        "rv": lambda: (scar(labels % 5, study), "--rv-insertion"),
        "second point": lambda: (scar(labels % 5, unoriented(study), rv_insertions=INSERTIONS[:1]), "one point"),
        "slices": lambda: (scar(labels[:, 4:6], study_of(labels[:, 4:6], study.geometry)), "three or more"),
        "usual side": lambda: (scar(labels, mirrored), "mirrored"),
    }[lack]()
    assert results["segment_scar_percent"] is results["segment_transmurality_bin"] is results["rv_insertion_source"] is None
    assert np.max(results["map_transmurality_percent"]) == 100
    assert any(words in warning["text"] for warning in results["warnings"] if warning["code"] == "segments_unknown")


def test_a_mirrored_heart_is_numbered_from_given_points():
    study, labels = textbook_heart(9)
    mirrored = replace(study, geometry=Geometry(np.diag([-1, 1, 1, 1]) @ study.geometry.voxel_to_lps))
    assert scarred(scar(labels, mirrored, rv_insertions=INSERTIONS)) == [9]


def test_patient_coordinates_tell_the_apex_where_the_shape_does_not():
    labels = rings([20, 21, 22, 22])[None]
    study = study_of(labels, textbook_heart(1)[0].geometry)
    assert scar(labels, study)["slice_order"] == "base_to_apex"
    assert scar(rings([22] * 4)[None])["slice_order"] is None


@pytest.mark.parametrize(
    ("points", "cause"),
    [(INSERTIONS[::-1], "inferior one"), (INSERTIONS[:1] * 2, "0° apart"), (((50, 50, 4),), "mm from the middle")],
)
def test_insertion_points_that_cannot_be_right_are_refused(points, cause):
    study, labels = textbook_heart(8)
    with pytest.raises(InputError, match=cause):
        scar(labels, study, rv_insertions=points)


@pytest.mark.parametrize(("share", "grade"), [(0.0, 0), (0.15, 1), (0.4, 2), (0.6, 3), (1.0, 4)])
def test_transmurality_is_the_scars_share_of_the_chord(share, grade):
    pixel_mm = (0.5, 0.8)
    labels = rings(TAPER, 10, pixel_mm)[None]
    labels[(labels == 2) & (polar_grid(pixel_mm)[0] < TAPER[:, None, None] + 10 * share)] = 3
    study = study_of(labels, Geometry.from_spacing(0.8, 0.5, 10))
    results = scar(labels, study, rv_insertions=((42, 44, 3), (42, 154, 3)))
    radii = TAPER[1:-1]
    by_area = 100 * ((radii + 10 * share) ** 2 - radii**2).sum() / ((radii + 10) ** 2 - radii**2).sum()
    assert results["segment_transmurality_percent"] == pytest.approx([100 * share] * 16, abs=2)
    assert results["segment_transmurality_bin"] == [grade] * 16
    assert results["segments_over_half_count"] == 16 * (grade > 2)
    assert results["scar_percent"] == pytest.approx(by_area, abs=0.5)
    assert np.shape(results["map_transmurality_percent"]) == (7, 120)


def test_a_bin_includes_its_upper_edge():
    assert transmurality_bins(np.array([0, 0.01, 25, 25.01, 50, 75, 75.01, 100])).tolist() == [0, 1, 1, 2, 2, 3, 4, 4]


def test_mass_includes_scar_and_scar_includes_mvo():
    labels = np.zeros((1, 3, 40, 40), np.uint8)
    labels[0, :2, 5:25, 5:25] = 2
    labels[0, 1, 5:15, 5:25] = 3
    labels[0, 1, 5:10, 5:25] = 4
    grey_zone = np.zeros(labels.shape, bool)
    grey_zone[0, 0, 3:7, 5:25] = True
    results = scar(labels, grey_zone=grey_zone)
    expected = {"lv_mass_g": 8.4, "scar_mass_g": 2.1, "scar_percent": 25, "mvo_mass_g": 1.05, "mvo_percent": 12.5}
    assert {key: results[key] for key in expected} == pytest.approx(expected)
    assert results["grey_zone_percent"] == pytest.approx(5)
    assert results["slice_scar_percent"] == [0, 50, None]
    assert sum(results["slice_mvo_mass_g"]) == pytest.approx(1.05)
    assert [column.texts for column in slice_columns(results) if column.unit == "%"] == [["0.0", "50.0", "n/a"]]
    assert {row.key: row.text for row in rows_of(scar(labels))}["grey_zone_mass_g"] == "n/a"


def test_a_ring_alone_is_measured_like_one_with_its_cavity(lge_phantom):
    whole = scar(lge_phantom.labels, lge_phantom.study)
    ring = scar(lge_phantom.labels * (lge_phantom.labels != 1), lge_phantom.study)
    assert whole["scar_mass_g"] == ring["scar_mass_g"] == pytest.approx(lge_phantom.scar_mass_g)
    assert ring["segment_transmurality_percent"] == pytest.approx(whole["segment_transmurality_percent"], abs=4)
    assert codes(whole) == codes(ring) == set()


def test_scar_needs_muscle_and_a_single_phase():
    labels = rings()[None]
    with pytest.raises(InputError, match="no myocardium"):
        scar(labels % 2)
    with pytest.raises(InputError, match="one image per slice"):
        scar(np.concatenate([labels, labels]))
