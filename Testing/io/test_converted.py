"""NIfTI and NRRD as dcm2niix, SimpleITK and Slicer write them give the clean study, or are refused."""

import itertools
import json
from dataclasses import replace

import nibabel
import numpy as np
import pytest

from cardiacmr.errors import InputError
from cardiacmr.io import is_cardiac, read_examination, read_labels, read_study, write_labels
from cardiacmr.study import Geometry, Study

from .rewriting import codes
from .test_volumes import FLIP, nifti, slicer_nrrd

DCM2NIIX = {"descrip": b"TE=1.5;Time=120000.000"}


def from_slice(study, index, step=1):
    matrix = study.geometry.voxel_to_lps
    return replace(study, geometry=Geometry(np.c_[matrix[:, :2], step * matrix[:, 2], matrix @ [0, 0, index, 1]]))


@pytest.mark.parametrize("sign", ["description", "sidecar"])
def test_the_repetition_time_is_not_taken_for_the_step_between_phases(cine, sign, tmp_path):
    fields = DCM2NIIX if sign == "description" else {}
    (tmp_path / "a.json").write_text(json.dumps({} if fields else {"ConversionSoftware": "dcm2niix"}))
    study = read_study(nifti(tmp_path / "a.nii", cine.study.pixels, cine.study, pixdim=[1, 2.5, 2.5, 14, 50, 1, 1, 1], **fields))
    assert (study.times_ms, codes(study)) == (None, ["no_timing"])


def test_a_file_per_trigger_time_is_one_cine_as_a_folder_or_as_a_shell_lists_it(cine, tmp_path):
    for phase, pixels in enumerate(cine.study.pixels):
        nifti(tmp_path / f"301_sBTFE{f'_t{75 * phase}' if phase else ''}.nii", pixels[None], cine.study, **DCM2NIIX)
    for given in (tmp_path, sorted(tmp_path.iterdir())):
        cine.assert_same(study := read_study(given))
        assert study.times_ms == cine.study.times_ms
    (tmp_path / "301_sBTFE_t300.nii").unlink()
    assert codes(read_study(tmp_path)) == ["phases_uneven"]


def test_slices_with_trigger_times_of_their_own_come_in_files_of_some_slices_each(cine, tmp_path):
    nifti(tmp_path / "a.nii", cine.study.pixels[:1], cine.study)
    for phase, first in itertools.product(range(1, 12), (0, 1)):
        pixels = cine.study.pixels[[phase], first::2]
        nifti(tmp_path / f"a_t{(74 + 2 * first) * phase}.nii", pixels, from_slice(cine.study, first, 2))
    cine.assert_same(study := read_study(tmp_path))
    assert study.times_ms == cine.study.times_ms


def test_numbered_phases_are_in_order_in_a_folder_and_doubted_as_a_shell_lists_them(cine, tmp_path):
    for phase, pixels in enumerate(cine.study.pixels):
        nifti(tmp_path / f"cine_{phase}.nii", pixels[None], cine.study)
    cine.assert_same(read_study(tmp_path))
    assert codes(read_study(sorted(tmp_path.iterdir()))) == ["phase_order_unknown"]


@pytest.mark.parametrize("names", [[f"{9 - n}_cine_b{n}" for n in range(8)], [f"cine{letter}" for letter in ["", *"abcdefg"]]])
def test_a_file_per_slice_is_one_stack_unless_one_is_missing(cine, names, tmp_path):
    paths = [
        nifti(tmp_path / f"{name}.nii", cine.study.pixels[:, [n]], from_slice(cine.study, n)) for n, name in enumerate(names)
    ]
    cine.assert_same(read_study(tmp_path))
    cine.assert_same(read_study(paths[::-1]))
    with pytest.raises(InputError, match="not a stack"):
        read_study(paths[0])
    paths[3].unlink()
    with pytest.raises(InputError, match="A slice is missing"):
        read_study(tmp_path)


def test_a_converted_examination_gives_each_task_its_stack(cine, lge, tmp_path):
    across = replace(cine.study, geometry=Geometry(cine.study.geometry.voxel_to_lps[:, [0, 2, 1, 3]] * [1, 2.5 / 14, 2.4, 1]))
    nifti(tmp_path / "Doe_localizer_1.nii", lge.study.pixels[:, :3], across, **DCM2NIIX)
    nifti(tmp_path / "Doe_cine_4ch_2.nii", cine.study.pixels[:, :1], across, **DCM2NIIX)
    nifti(tmp_path / "Doe_cine_3.nii", cine.study.pixels, cine.study, **DCM2NIIX)
    for index in range(8):
        pixels, place = lge.study.pixels[:, [index]], from_slice(lge.study, index)
        nifti(tmp_path / f"Doe_DE_MAG_{10 + 2 * index}.nii", pixels[:, :, ::-1], place, **DCM2NIIX)
        nifti(tmp_path / f"Doe_DE_PSIR_{11 + 2 * index}.nii", pixels, place, **DCM2NIIX)
    cine.assert_same(study := cine.read(tmp_path))
    assert not any("Doe" in notice.text for notice in study.warnings)
    lge.assert_same(lge.read(tmp_path))
    assert [view.shape for view in read_examination(tmp_path).long_axis_cines] == [(12, 56, 64)]


@pytest.mark.parametrize(
    ("fold", "cause"),
    [
        (lambda pixels: pixels.reshape(1, -1, 56, 64), "stacked as if"),
        (lambda pixels: pixels.swapaxes(0, 1).reshape(1, -1, 56, 64), "stacked as if"),
        (lambda pixels: pixels[None, :, 3], "phases of one slice"),
        (lambda pixels: pixels.swapaxes(0, 1), "phases of one slice"),
    ],
    ids=["phase by phase", "slice by slice", "one slice", "axes exchanged"],
)
def test_a_volume_whose_third_axis_is_time_is_refused(cine, fold, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        read_study(nifti(tmp_path / "a.nii", fold(cine.study.pixels), cine.study))


@pytest.mark.parametrize("oriented", [True, False])
def test_labels_are_put_back_from_every_turn_and_reversal(lge, small_lge, oriented, tmp_path):
    study = lge.study if oriented else replace(lge.study, geometry=Geometry.from_spacing(2.5, 2.5, 14))
    image = nibabel.load(*write_labels(tmp_path / "labels.nii", small_lge.labels, study))
    for axes, signs in itertools.product(itertools.permutations(range(3)), itertools.product((1, -1), repeat=3)):
        nibabel.save(image.as_reoriented(np.c_[axes, signs]), tmp_path / "turned.nii")
        assert np.array_equal(read_labels(tmp_path / "turned.nii", study), small_lge.labels)


def test_a_placeholder_affine_does_not_turn_labels(lge, small_lge, tmp_path):
    nibabel.save(nibabel.Nifti1Image(small_lge.labels[0].T, np.eye(4)), tmp_path / "a.nii")
    for geometry in (lge.study.geometry, Geometry.from_spacing(2.5, 2.5, 14)):
        assert np.array_equal(read_labels(tmp_path / "a.nii", replace(lge.study, geometry=geometry)), small_lge.labels)


def test_a_segmentation_whose_slices_slicer_reversed_is_put_back(lge, small_lge, tmp_path):
    (path,) = write_labels(tmp_path / "a.seg.nrrd", small_lge.labels[:, ::-1], from_slice(lge.study, 7, -1))
    assert np.array_equal(read_labels(path, lge.study), small_lge.labels)


@pytest.mark.parametrize("kind", ["time", "domain", None])
@pytest.mark.parametrize("first", [True, False])
def test_an_nrrd_axis_without_a_direction_is_time(cine, kind, first, tmp_path):
    order = slice(None, None, -1 if first else 1)
    timing = {"spacings": [np.nan, np.nan, np.nan, 75][order], "units": ["", "", "", "ms"][order]}
    path = slicer_nrrd(tmp_path / "a.nrrd", cine.study, list_first=first, **timing)
    data = path.read_bytes()
    path.write_bytes(data.replace(b"list", kind.encode(), 1) if kind else data.replace(b"kinds: ", b"#", 1))
    cine.assert_same(study := read_study(path))
    assert study.times_ms == cine.study.times_ms


def test_an_nrrd_whose_space_has_time_is_turned_to_lps(cine, tmp_path):
    matrix = FLIP @ cine.study.geometry.voxel_to_lps
    fields = {"space directions": np.c_[matrix[:, :3], [0, 0, 0, 75]].T, "space origin": [*matrix[:3, 3], 0]}
    fields |= {"space": "right-anterior-superior-time", "kinds": ["domain"] * 4, "space units": ["mm", "mm", "mm", "ms"]}
    cine.assert_same(study := read_study(slicer_nrrd(tmp_path / "a.nrrd", cine.study, list_first=False, **fields)))
    assert study.times_ms == pytest.approx(cine.study.times_ms)


@pytest.mark.parametrize(
    ("text", "values", "lost"),
    [
        ("Height: 172,5\r\nWeight: 70,5\r\n", (172.5, 70.5, None, ""), []),
        ("\ufeffheight = 1.72 m\nWeight:70kg\nAge: 61\nSex: Female", (172, 70, 61, "F"), []),
        ("Height:\nWeight: 70", (None, 70, None, ""), []),
        ("Height: 5'8\nWeight: 154 lb", (None, None, None, ""), ["height", "weight"]),
    ],
)
def test_the_values_in_info_cfg_are_read_or_said_to_be_lost(lge, text, values, lost, tmp_path):
    nifti(tmp_path / "a.nii", lge.study.pixels, lge.study)
    (tmp_path / "Info.cfg").write_bytes(text.encode())
    study = lge.read(tmp_path)
    assert (study.patient.height_cm, study.patient.weight_kg, study.patient.age_years, study.patient.sex) == values
    assert [notice.text.split()[1] for notice in study.warnings] == lost


@pytest.mark.parametrize(
    ("spacing", "shape", "step_s", "cardiac"),
    [
        ((1.5, 1.5, 10), (30, 10), 1, True),
        ((3, 3, 3), (100, 36), 2, False),
        ((1.8, 1.8, 6), (60, 20), 1.5, False),
        ((1, 1, 1), (1, 176), 1, False),
        ((0.9, 0.9, 5), (1, 24), 1, False),
    ],
    ids=["ACDC", "fMRI", "brain perfusion", "MPRAGE", "FLAIR"],
)
def test_only_a_volume_with_a_cines_shape_is_cardiac(spacing, shape, step_s, cardiac, tmp_path):
    study = Study(np.zeros((*shape, 8, 8), np.int16), Geometry.from_spacing(*spacing))
    path = nifti(tmp_path / "a.nii", study.pixels, study, units=("mm", "sec"), pixdim=[1, *spacing, step_s, 1, 1, 1])
    assert is_cardiac(path) == cardiac
