"""An examination holds the patient, every stack and the long-axis cines, and reads pixels only on demand."""

import numpy as np
import pytest

from cardiacmr.errors import InputError
from cardiacmr.io import instance_uids, is_cardiac, read_examination

from .rewriting import as_series, change, long_axis, pixels_of, save


def together(images):
    return change(images, StudyInstanceUID="1.2", FrameOfReferenceUID="1.3")


def test_every_stack_and_long_axis_cine_is_found_in_one_space(short, lge, tmp_path):
    view = as_series(long_axis(short.slices()[:1]), 4, SeriesDescription="", NominalInterval=920)
    moved = as_series(long_axis(short.slices()[:1]), 9, SeriesDescription="cine 4ch", ImageType=["ORIGINAL", "PRIMARY", "M_FFE"])
    together(images := short.images() + lge.images() + view + moved)
    change(moved, FrameOfReferenceUID="1.4")
    found = read_examination(save(images, tmp_path))
    (cine,), (scar,), (along,) = found.cines, found.lge_stacks, found.long_axis_cines
    assert (found.patient, found.pick("cine"), found.pick("scar"), scar.space) == (short.study.patient, cine, scar, cine.space)
    short.assert_same(study := cine.read("cine"))
    assert study.source.series_numbers == {1, 2, 4, 9}
    assert instance_uids(study)[1][0] == images[1].SOPInstanceUID
    assert (along.key, along.shape, along.times_ms, along.cycle_ms) == ("4", (12, 56, 64), short.study.times_ms, 920)
    across, down = np.reshape(view[0].ImageOrientationPatient, (2, 3))
    expected = view[0].ImagePositionPatient + 2.5 * (3 * across + 5 * down)
    np.testing.assert_allclose(along.geometry.voxel_to_lps[:3] @ [3, 5, 0, 1], expected, atol=1e-3)
    assert np.array_equal(along.read().pixels[:, 0], [pixels_of(image) for image in view])


def test_pixels_are_read_only_on_demand(lge, tmp_path):
    images = lge.images()
    images[3].PixelData = images[3].PixelData[:100]
    stack = read_examination(save(images, tmp_path)).pick("scar")
    with pytest.raises(InputError, match="damaged"):
        stack.read("scar")


def test_the_siemens_examination(data_folder):
    found = read_examination(data_folder / "examination/siemens.zip")
    assert [each.numbers for each in found.cines] == [(7001, 8001, 9001, 10001, 11001, 12001)]
    assert {view.key: view.cycle_ms for view in found.long_axis_cines[:3]} == {"14001": 876, "16001": 924, "17001": 975}


@pytest.mark.parametrize(
    ("age", "born", "years"),
    [("045Y", "19000101", 45), ("018M", "", 1.5), ("", "19600102", 39), ("000Y", "19600101", 40)]
    + [("", born, None) for born in ("", "00000000", "19000101", "20000101")],
)
def test_the_age_is_the_stated_one_or_follows_from_real_dates(lge, age, born, years, tmp_path):
    patient = read_examination(save(change(lge.images()[:1], PatientAge=age, PatientBirthDate=born), tmp_path)).patient
    assert patient.age_years == years


@pytest.mark.parametrize("name", ["t1_mprage", "3D PSIR", "FLAIR"])
def test_a_brain_scan_is_not_cardiac_though_it_is_inverted(lge, name, tmp_path):
    images = change(lge.images(), SeriesDescription=name, BodyPartExamined=None, ImageOrientationPatient=[1, 0, 0, 0, 1, 0])
    for index, image in enumerate(images):
        image.ImagePositionPatient = [0, 0, 10 * index]
    assert not is_cardiac(save(images, tmp_path))


def test_a_gated_stack_in_the_short_axis_is_cardiac_without_a_name(short, lge, tmp_path):
    unnamed = {"SeriesDescription": None, "BodyPartExamined": None}
    assert is_cardiac(save(change(short.images(), **unnamed), tmp_path / "cine"))
    assert is_cardiac(save(change(lge.images(), **unnamed, TriggerTime=600), tmp_path / "lge"))
    assert not is_cardiac(tmp_path / "nothing")
