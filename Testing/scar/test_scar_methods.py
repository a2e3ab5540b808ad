"""What every paper's method must do."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scar.hearts import METHODS, THRESHOLDS, checks, heart, overlap, percent, scar_dice, scarred_slices, segmented

from cardiacmr.errors import InputError
from cardiacmr.study import Geometry, Label, scar_of, wall_of

every_method = pytest.mark.parametrize("method", METHODS)


@every_method
@pytest.mark.parametrize("magnitude", [False, True])
def test_an_infarct_and_its_dark_core_are_found(method, magnitude):
    phantom = heart(mvo=True, magnitude=magnitude)
    found = segmented(phantom, method)
    assert scar_dice(found, phantom) > 0.87
    assert overlap(found.labels == Label.MVO, phantom.labels == Label.MVO) > 0.8
    assert np.array_equal(wall_of(found.labels), wall_of(phantom.labels))
    assert not checks(found)
    assert json.loads(json.dumps(found.parameters, allow_nan=False)) == found.parameters


@every_method
def test_an_infarct_without_a_dark_core_has_no_mvo(method):
    assert not (segmented(heart(), method).labels == Label.MVO).any()


@every_method
@pytest.mark.parametrize("imaging", [{}, {"magnitude": True}, {"noise": 0}, {"noise": 0.12, "shading": 0.3}])
def test_a_healthy_heart_has_no_scar_no_grey_zone_and_no_warning(method, imaging):
    found = segmented(heart(scar="none", **imaging), method)
    assert not scar_of(found.labels).any()
    assert not found.grey_zone.any()
    assert not checks(found)


@every_method
@pytest.mark.parametrize("size", [1, 2, 5])
def test_a_small_infarct_survives(method, size):
    phantom = heart(scar_percent=size)
    assert scar_dice(segmented(phantom, method), phantom) > 0.75


@every_method
@pytest.mark.parametrize(("extent_deg", "transmurality"), [(280, 1.0), (360, 0.4)])
def test_scar_in_most_of_every_ring_is_not_taken_for_remote_muscle(method, extent_deg, transmurality):
    phantom = heart(extent_deg=extent_deg, transmurality=transmurality, levels=(0, 1))
    assert scar_dice(segmented(phantom, method), phantom) > 0.88


@pytest.mark.parametrize("method", THRESHOLDS)
@pytest.mark.parametrize("extent_deg", [110, 360])
def test_a_threshold_labels_a_mid_wall_stripe_and_finds_no_mvo_inside_it(method, extent_deg):
    phantom = heart(scar="midwall", extent_deg=extent_deg)
    found = segmented(phantom, method)
    assert scar_dice(found, phantom) > 0.75
    assert scarred_slices(found) == scarred_slices(phantom)
    assert not (found.labels == Label.MVO).any()


@every_method
def test_the_methods_for_infarcts_alone_say_so(method):
    notes = {notice.code for notice in segmented(heart(scar="midwall"), method).warnings if notice.level == "note"}
    assert notes == ({"infarcts_only"} if method in ("hmrf", "bayes") else set())


@pytest.mark.parametrize("method", [*METHODS, "network"])
@pytest.mark.parametrize("share_of_blood", [0.6, 0.8, 1.2])
@pytest.mark.parametrize("magnitude", [False, True])
def test_a_wall_that_enhances_throughout_is_flagged_or_refused(method, share_of_blood, magnitude):
    phantom = heart(scar="none", magnitude=magnitude)
    pixels, wall = phantom.study.pixels, wall_of(phantom.labels)
    rise = share_of_blood * (np.median(pixels[phantom.labels == Label.CAVITY]) - np.median(pixels[wall]))
    try:
        said = " ".join(notice.text for notice in segmented(phantom, method, pixels=pixels + rise * wall).warnings)
    except InputError as error:
        said = str(error)
    assert "amyloidosis" in said


@given(
    method=st.sampled_from(METHODS),
    scale=st.floats(1e-4, 1e3),
    offset=st.floats(-5e3, 5e3),
    margins=st.tuples(st.integers(0, 90), st.integers(0, 90)),
)
def test_scale_offset_and_position_change_nothing(method, scale, offset, margins):
    phantom, padding = heart(mvo=True), ((0, 0), (0, 0), (margins[0], 0), (0, margins[1]))
    pixels = np.pad(phantom.study.pixels.astype(float), padding) * scale + offset
    plain = segmented(phantom, method)
    moved = segmented(phantom, method, pixels=pixels, contours=np.pad(phantom.labels, padding))
    assert np.array_equal(moved.labels, np.pad(plain.labels, padding))
    assert np.array_equal(moved.grey_zone, np.pad(plain.grey_zone, padding))
    if "threshold" in plain.parameters:
        assert (moved.parameters["threshold"] - offset) / scale == pytest.approx(plain.parameters["threshold"], rel=1e-5)


@every_method
def test_the_slice_order_and_a_quarter_turn_hardly_matter(method):
    phantom = heart(mvo=True)

    least = 0.95 if method == "bayes" else 0.98  # a dictionary's atoms have a direction

    def turned(array):
        return np.rot90(array[:, ::-1], axes=(2, 3))

    found = segmented(phantom, method, pixels=turned(phantom.study.pixels), contours=turned(phantom.labels))
    assert overlap(scar_of(found.labels), turned(scar_of(segmented(phantom, method).labels))) > least


@every_method
def test_oblong_pixels_give_the_same_amount_of_scar(method):
    phantom = heart()
    study = replace(phantom.study, pixels=phantom.study.pixels.repeat(2, 3), geometry=Geometry.from_spacing(0.75, 1.5, 10))
    found = segmented(replace(phantom, study=study, labels=phantom.labels.repeat(2, 3)), method)
    assert percent(found.labels) == pytest.approx(percent(segmented(phantom, method).labels), rel=0.06)


@every_method
def test_a_single_slice_at_the_edge_of_its_image_is_segmented(method):
    phantom = heart()
    rows, columns = np.argwhere(wall_of(phantom.labels[0, 5])).min(0)
    part = np.s_[:, 5:6, rows:, columns:]
    found = segmented(phantom, method, pixels=phantom.study.pixels[part], contours=phantom.labels[part])
    assert overlap(scar_of(found.labels), scar_of(phantom.labels[part])) > 0.85


@every_method
def test_scar_is_found_in_an_open_ring_that_has_no_cavity(method):
    phantom = heart()
    contours = np.where(wall_of(phantom.labels), phantom.labels, 0)
    rows = np.flatnonzero((contours[0, 5] > 0).any(1))
    contours[0, 5, rows[-6:]] = 0
    found = segmented(phantom, method, contours=contours)
    assert overlap(scar_of(found.labels[0, 5]), scar_of(contours[0, 5])) > 0.8


def test_the_networks_contours_serve_where_none_are_given():
    pytest.importorskip("onnxruntime")
    from cardiacmr.options import ScarOptions
    from cardiacmr.scar import segment_scar

    phantom = heart()
    assert scar_dice(segment_scar(phantom.study, ScarOptions(method="fwhm")), phantom) > 0.6


def test_the_network_gets_a_grey_zone_with_its_core_and_remote_region():
    pytest.importorskip("onnxruntime")
    found = segmented(heart(), "network")
    assert found.grey_zone.any()
    assert overlap(found.core, scar_of(heart().labels)) > 0.85
    assert not (found.core & found.grey_zone).any()
    assert set(heart().labels[found.remote]) == {Label.MYOCARDIUM}
