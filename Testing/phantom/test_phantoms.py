import numpy as np
import pydicom
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

from cardiacmr import phantom
from cardiacmr.io import read_study
from cardiacmr.study import wall_of


@settings(max_examples=8)
@given(st.floats(80, 320), st.floats(15, 80), st.floats(6, 20), st.floats(0, 360))
def test_the_labels_hold_the_volumes_that_were_asked_for(edv_ml, ef_percent, wall_mm, rotation_deg):
    build = {"edv_ml": edv_ml, "ef_percent": ef_percent, "wall_mm": wall_mm, "rotation_deg": rotation_deg}
    made = phantom.cine_phantom(phases=2, shortening_mm=10, **build)  # both valve planes lie between slices
    voxel_ml = made.study.geometry.voxel_ml
    assert (made.lv_edv_ml, made.lv_ef_percent) == pytest.approx((edv_ml, ef_percent))
    assert (made.labels == 1).sum((1, 2, 3)) * voxel_ml == pytest.approx(made.lv_volumes_ml, rel=0.025)
    assert wall_of(made.labels).sum((1, 2, 3)) * voxel_ml == pytest.approx([made.myocardium_ml] * 2, rel=0.02)


def test_the_base_descends_between_slices_without_a_ventricle(cine_phantom):
    present = cine_phantom.labels.any((2, 3))
    assert not present[:, [0, -1]].any()
    assert present[cine_phantom.ed_phase, -2]
    assert not present[cine_phantom.es_phase, -2]


def test_the_heart_is_the_same_wherever_the_slices_cut_it():
    first, second = (phantom.cine_phantom(phases=12, shape=(40, 40), pixel_mm=3, shift_mm=shift) for shift in (0, 4))
    assert first.shapes == second.shapes
    assert first.lv_discs_ml != second.lv_discs_ml
    radii = [shape.cavity_mm for shape in first.shapes]
    assert np.argsort(radii).tolist() == np.argsort(first.lv_volumes_ml).tolist()


def test_both_ventricles_eject_about_the_same(cine_phantom):
    assert np.ptp(cine_phantom.rv_volumes_ml) == pytest.approx(np.ptp(cine_phantom.lv_volumes_ml), rel=0.1)


def test_the_heart_lies_as_in_a_patient():
    made = phantom.lge_phantom(rotation_deg=137, centre_mm=(30, 10))
    to_lps = made.study.geometry.voxel_to_lps
    centre, anterior, inferior = ((to_lps @ [*voxel, 1])[:3] for voxel in (made.seed, *made.rv_insertions))
    right = (to_lps @ [*np.argwhere(made.labels[0, made.seed[2]] == 5).mean(0)[::-1], made.seed[2], 1])[:3]
    assert np.sign(-to_lps[:3, 2]).tolist() == [1, -1, -1], "the apex points left, forwards and down"
    assert anterior[2] > inferior[2] + 30
    assert (right - centre)[:2].max() < 0, "the RV lies to the right and in front"
    assert made.labels[(0, *made.seed[::-1])] == 1


def test_the_picture_agrees_with_the_labels(cine_phantom):
    dark = phantom.cine_phantom(phases=1, dark_blood=True)
    for made, sign in ((cine_phantom, 1), (dark, -1)):
        pixels, labels = made.study.pixels[0], made.labels[0]
        blood, muscle = np.median(pixels[labels == 1]), np.median(pixels[labels == 2])
        looks_like_blood = sign * (pixels - (blood + muscle) / 2) > 0
        assert looks_like_blood[(labels == 1) & ~made.papillary[0]].mean() > 0.97
        assert looks_like_blood[labels == 2].mean() < 0.06


def test_a_seed_repeats_its_phantom_and_another_does_not(lge_phantom):
    assert np.array_equal(phantom.lge_phantom().study.pixels, lge_phantom.study.pixels)
    assert not np.array_equal(phantom.lge_phantom(seed=1).study.pixels, lge_phantom.study.pixels)


@pytest.mark.parametrize("percent", [1, 2, 5, 30])
def test_scar_is_sized_to_a_share_of_the_muscle(percent):
    assert phantom.lge_phantom(scar_percent=percent).scar_percent == pytest.approx(percent, abs=0.15)


def test_scar_is_bright_and_its_mvo_dark():
    made = phantom.lge_phantom(mvo=True)
    muscle, scar, mvo = (np.median(made.study.pixels[made.labels == value]) for value in (2, 3, 4))
    assert scar > 4 * muscle
    assert mvo < scar / 2
    assert 0 < made.mvo_mass_g < made.scar_mass_g / 2


def test_only_an_infarct_touches_the_cavity(lge_phantom):
    stripe = phantom.lge_phantom(scar="midwall")
    beside_cavity = ndimage.binary_dilation(stripe.labels == 1, axes=(2, 3))
    assert stripe.scar_percent > 3
    assert not (stripe.labels[beside_cavity] == 3).any()
    assert (lge_phantom.labels[beside_cavity] == 3).any()
    assert phantom.lge_phantom(scar="none").scar_mass_g == 0


def test_only_the_phase_sensitive_image_is_signed(lge_phantom):
    assert lge_phantom.study.pixels.min() < 0 <= phantom.lge_phantom(magnitude=True).study.pixels.min()


@pytest.mark.parametrize("task", ["cine", "scar"])
def test_dicom_files_read_back_as_the_same_study(task, tmp_path):
    options = {"shape": (96, 112), "rotation_deg": 25}
    study = (phantom.cine_phantom(phases=3, **options) if task == "cine" else phantom.lge_phantom(**options)).study
    paths = phantom.write_dicom(study, tmp_path / "new", task=task)
    assert len({pydicom.dcmread(path).SOPInstanceUID for path in paths}) == np.prod(study.pixels.shape[:2])
    read = read_study(tmp_path / "new", task=task)
    assert np.array_equal(read.pixels, study.pixels)
    assert read.geometry.voxel_to_lps == pytest.approx(study.geometry.voxel_to_lps, abs=1e-3)
    assert (read.times_ms, read.cycle_ms, read.patient.height_cm, read.warnings) == (study.times_ms, study.cycle_ms, 175, ())
