"""The phantom's long-axis views show its valves where it says that they are."""

import numpy as np
import pytest
from scipy import ndimage

from cardiacmr import phantom
from cardiacmr.io import read_examination
from cardiacmr.measure import measure_cine, measure_scar
from cardiacmr.options import CineOptions, ScarOptions
from cardiacmr.study import Segmentation

IMAGING = {"shape": (80, 80), "pixel_mm": 2.0, "rotation_deg": 40.0}


@pytest.fixture(scope="module")
def made():
    return phantom.examination_phantom(phases=5, **IMAGING)


def voxels(study, points_mm):
    return np.linalg.inv(study.geometry.voxel_to_lps)[:3] @ np.c_[points_mm, np.ones(len(points_mm))].T


def test_the_hinges_lie_in_their_views_between_blood_and_muscle(made):
    for view in made[0].long_axis:
        for image, hinges in zip(view.study.pixels[:, 0], view.mitral_mm, strict=True):
            columns, rows, off_plane = voxels(view.study, hinges)
            inside, outside = (ndimage.map_coordinates(image, [rows + 2, columns + step], order=1) for step in ([2, -2], [-2, 2]))
            assert off_plane == pytest.approx(0, abs=1e-6)
            assert (inside > 2 * outside).all()


def test_the_valves_descend_in_the_stacks_own_space(made):
    cine, four = made[0], made[0].long_axis[0]
    for hinges in (four.tricuspid_mm, *(view.mitral_mm for view in cine.long_axis)):
        assert voxels(cine.study, hinges[cine.ed_phase])[2] == pytest.approx(10.5)
        assert voxels(cine.study, hinges[cine.es_phase])[2] == pytest.approx(9.5)


def test_only_the_infarct_thickens_poorly_and_the_volumes_stay_true():
    cine, lge = phantom.examination_phantom(phases=3, shape=(100, 100), pixel_mm=1.2, slices=24, slice_mm=5)
    thickening = measure_cine(cine.study, Segmentation(cine.labels, "true"), CineOptions())["segment_thickening_percent"]
    scarred = measure_scar(lge.study, Segmentation(lge.labels, "true"), ScarOptions())["segment_scar_percent"]
    assert all(percent > 35 for percent, scar in zip(thickening, scarred, strict=True) if not scar)
    assert max(thickening[6:8]) < 15 < min(scarred[6:8])
    assert cine.lv_discs_ml[cine.es_phase] == pytest.approx(cine.lv_esv_ml, rel=0.01)
    assert np.count_nonzero(cine.labels[cine.es_phase] == 2) * cine.study.geometry.voxel_ml == pytest.approx(
        cine.myocardium_ml, rel=0.02
    )


def test_the_examination_is_read_as_it_was_written(made, tmp_path):
    cine, lge = made
    phantom.write_examination(cine, lge, tmp_path)
    found = read_examination(tmp_path)
    read = [found.pick("cine").read("cine"), found.pick("scar").read("scar"), *(view.read() for view in found.long_axis_cines)]
    for study, true in zip(read, [cine.study, lge.study, *(view.study for view in cine.long_axis)], strict=True):
        assert np.array_equal(study.pixels, true.pixels)
        np.testing.assert_allclose(study.geometry.voxel_to_lps[:, [0, 1, 3]], true.geometry.voxel_to_lps[:, [0, 1, 3]], atol=1e-3)
    assert np.array_equal(lge.labels[0] == 1, cine.labels[0] == 1)
