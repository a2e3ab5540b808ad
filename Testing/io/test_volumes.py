"""NIfTI and NRRD input, and label files."""

import gzip
from dataclasses import replace

import nibabel
import nrrd
import numpy as np
import pytest
import SimpleITK
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from cardiacmr.errors import InputError
from cardiacmr.io import read_labels, read_study, write_labels
from cardiacmr.study import Geometry, Study

FLIP = np.diag([-1, -1, 1, 1])


def nifti(path, pixels, study, *, units=("mm", "msec"), scale=1.0, **fields):
    affine = np.diag([scale, scale, scale, 1]) @ FLIP @ study.geometry.voxel_to_lps
    image = nibabel.Nifti1Image(pixels.T if len(pixels) > 1 else pixels[0].T, affine)
    image.header.set_xyzt_units(*units)
    data = image.to_bytes()
    header = nibabel.Nifti1Header(data[:348])
    for key, value in fields.items():
        header[key] = value
    path.parent.mkdir(parents=True, exist_ok=True)
    data = header.binaryblock + data[348:]
    path.write_bytes(gzip.compress(data, 1) if path.suffix == ".gz" else data)
    return path


def sform(matrix):
    return dict(zip(("srow_x", "srow_y", "srow_z"), matrix, strict=False))


@pytest.mark.parametrize(
    ("units", "scale", "step"), [(("mm", "msec"), 1, 75), (("meter", "sec"), 1e-3, 0.075), (("micron", "usec"), 1e3, 75e3)]
)
def test_4d_nifti_in_any_units(cine, units, scale, step, tmp_path):
    pixdim = [1, 2.5 * scale, 2.5 * scale, 14 * scale, step, 1, 1, 1]
    study = read_study(nifti(tmp_path / "a.nii.gz", cine.study.pixels, cine.study, units=units, scale=scale, pixdim=pixdim))
    cine.assert_same(study)
    assert study.geometry.oriented
    assert study.times_ms == pytest.approx(cine.study.times_ms)


def test_a_time_step_of_one_is_no_timing(cine, tmp_path):
    assert read_study(nifti(tmp_path / "a.nii", cine.study.pixels, cine.study, units=("mm", "sec"))).times_ms is None


def test_nifti_2_big_endian_and_scaled(lge, tmp_path):
    image = nibabel.Nifti2Image(
        lge.study.pixels[0].T / 4, FLIP @ lge.study.geometry.voxel_to_lps, nibabel.Nifti2Header(endianness=">")
    )
    image.set_data_dtype(np.int16)
    nibabel.save(image, tmp_path / "a.nii")
    study = lge.read(tmp_path / "a.nii")
    lge.assert_same(replace(study, pixels=study.pixels * 4), atol=0.1)


def test_several_files_are_phases_in_argument_order(cine, tmp_path):
    paths = [nifti(tmp_path / f"{99 - phase}.nii", pixels[None], cine.study) for phase, pixels in enumerate(cine.study.pixels)]
    cine.assert_same(read_study(paths))
    nifti(paths[1], cine.study.pixels[:1], cine.study, scale=1.1)
    with pytest.raises(InputError, match="not on the first file's voxel grid"):
        read_study(paths)


def test_a_unit_sform_yields_to_pixdim_and_has_no_orientation(lge, tmp_path):
    geometry = lge.read(nifti(tmp_path / "a.nii", lge.study.pixels, lge.study, **sform(FLIP))).geometry
    assert (*geometry.pixel_mm, geometry.slice_mm, geometry.oriented) == (2.5, 2.5, pytest.approx(14), False)


def test_a_unit_pixdim_yields_to_the_sform_and_no_sform_to_the_qform(lge, tmp_path):
    lge.assert_same(lge.read(nifti(tmp_path / "a.nii", lge.study.pixels, lge.study, pixdim=np.ones(8))))
    lge.assert_same(lge.read(nifti(tmp_path / "a.nii", lge.study.pixels, lge.study, sform_code=0, qform_code=1)))


def test_a_slightly_skewed_sform_is_squared_up(lge, tmp_path):
    matrix = FLIP @ lge.study.geometry.voxel_to_lps
    matrix[:3, 0] += 0.002 * matrix[:3, 1]
    geometry = lge.read(nifti(tmp_path / "a.nii", lge.study.pixels, lge.study, **sform(matrix))).geometry
    assert geometry.voxel_ml == pytest.approx(lge.study.geometry.voxel_ml, rel=1e-4)
    assert geometry.voxel_to_lps[:3, 0] @ geometry.voxel_to_lps[:3, 1] == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"pixdim": [1, 2.5, 2.5, 8, 1, 1, 1, 1]}, "two voxel sizes"),
        ({"pixdim": np.zeros(8), "sform_code": 0}, "no voxel size"),
        ({"pixdim": np.ones(8), **sform(FLIP)}, "true spacing"),
        ({"xyzt_units": 1}, "true spacing"),
        ({"pixdim": [1, 10, 1.5, 1.5, 1, 1, 1, 1], "sform_code": 0}, "third axis"),
        ({"dim": [4, 2000, 2000, 400, 200, 1, 1, 1]}, "too large"),
        ({"datatype": 128}, "grey-level"),
    ],
)
def test_a_header_that_cannot_be_trusted_is_refused(lge, fields, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        lge.read(nifti(tmp_path / "a.nii", lge.study.pixels, lge.study, **fields))


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_values_that_are_not_finite_are_refused(lge, value, tmp_path):
    pixels = lge.study.pixels.astype(np.float32)
    pixels[0, 2, 5, 5] = value
    with pytest.raises(InputError, match=r"slice 3, phase 1 .* NaN"):
        lge.read(nifti(tmp_path / "a.nii", pixels, lge.study))


def test_labels_given_as_images_and_a_cine_given_to_scar_are_refused(cine, small_cine, tmp_path):
    with pytest.raises(InputError, match="holds labels"):
        read_study(nifti(tmp_path / "a.nii", small_cine.labels, cine.study))
    with pytest.raises(InputError, match="cine study"):
        read_study(nifti(tmp_path / "a.nii", cine.study.pixels, cine.study), task="scar")


def slicer_nrrd(path, study, *, list_first=True, scale=1.0, **fields):
    matrix = FLIP @ study.geometry.voxel_to_lps * scale
    order = [3, 0, 1, 2] if list_first else [0, 1, 2, 3]
    header = {
        "space": "right-anterior-superior",
        "kinds": np.array(["domain"] * 3 + ["list"])[order].tolist(),
        "space directions": np.vstack([matrix[:3, :3].T, [np.nan] * 3])[order],
        "space origin": matrix[:3, 3],
    }
    nrrd.write(str(path), study.pixels.T.transpose(order), header | fields, compression_level=1)
    return path


@pytest.mark.parametrize("list_first", [True, False])
def test_4d_nrrd_as_slicer_writes_it(cine, list_first, tmp_path):
    timing = {
        "MultiVolume.FrameLabels": ",".join(map(str, cine.study.times_ms)),
        "MultiVolume.FrameIdentifyingDICOMTagName": "TriggerTime",
    }
    cine.assert_same(study := read_study(slicer_nrrd(tmp_path / "a.seq.nrrd", cine.study, list_first=list_first, **timing)))
    assert study.times_ms == cine.study.times_ms


@pytest.mark.parametrize(("step", "known"), [(0.075, True), (1, False)])
def test_a_slicer_sequence_gives_its_index_as_times_unless_it_only_counts(cine, step, known, tmp_path):
    index = {"units": ["", "", "", "s"], "axis 3 index values": " ".join(str(phase * step) for phase in range(12))}
    study = read_study(slicer_nrrd(tmp_path / "a.seq.nrrd", cine.study, list_first=False, **index))
    assert study.times_ms == (pytest.approx(cine.study.times_ms) if known else None)


def test_nrrd_in_centimetres(cine, tmp_path):
    cine.assert_same(read_study(slicer_nrrd(tmp_path / "ä.nrrd", cine.study, scale=0.1, **{"space units": ["cm"] * 3})))


@pytest.mark.parametrize("join", [SimpleITK.JoinSeries, SimpleITK.Compose])
def test_4d_nrrd_as_simpleitk_writes_it(cine, join, tmp_path):
    phases = [SimpleITK.ReadImage(nifti(tmp_path / "a.nii", pixels[None], cine.study)) for pixels in cine.study.pixels]
    SimpleITK.WriteImage(join(phases), tmp_path / "a.nrrd")
    cine.assert_same(read_study(tmp_path / "a.nrrd"))


@pytest.mark.parametrize("name", ["a.nii", "a.nii.gz", "a.nrrd"])
def test_a_cut_volume_is_named(cine, name, tmp_path):
    path = slicer_nrrd(tmp_path / name, cine.study) if "nrrd" in name else nifti(tmp_path / name, cine.study.pixels, cine.study)
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(InputError, match=f"'{name}' is damaged"):
        read_study(path)


def test_a_huge_nrrd_is_refused_from_its_header(tmp_path):
    (tmp_path / "a.nrrd").write_text("NRRD0004\ntype: uchar\ndimension: 3\nsizes: 9000 9000 9000\nencoding: raw\n\n0")
    with pytest.raises(InputError, match="too large"):
        read_study(tmp_path / "a.nrrd")


def test_an_acdc_folder_gives_its_whole_cycle_or_else_its_frames_in_order(cine, small_cine, tmp_path):
    for phase in (1, 10, 2):
        nifti(tmp_path / f"p1_frame{phase}.nii.gz", cine.study.pixels[[phase]], cine.study)
        nifti(tmp_path / f"p1_frame{phase}_gt.nii.gz", small_cine.labels[[phase]], cine.study)
    (tmp_path / "Info.cfg").write_text("ED: 1\nHeight: 184.0\nWeight: 95.0\n")
    study = read_study(tmp_path)
    assert np.array_equal(study.pixels, cine.study.pixels[[1, 2, 10]])
    assert (study.patient.height_cm, study.patient.weight_kg) == (184, 95)
    nifti(tmp_path / "p1_4d.nii.gz", cine.study.pixels, cine.study)
    cine.assert_same(read_study(tmp_path))
    nifti(tmp_path / "p2_4d.nii.gz", cine.study.pixels, cine.study)
    with pytest.raises(InputError, match="Name the one to analyse"):
        read_study(tmp_path)


def test_emidec_has_its_true_spacing_and_labels_that_pair_by_index(data_folder):
    for folder in sorted((data_folder / "emidec").glob("Case_*"))[::4]:
        study, path = read_study(folder, task="scar"), next(folder.glob("Contours/*"))
        assert study.geometry.slice_mm >= 5
        assert not study.geometry.oriented
        assert np.array_equal(read_labels(path, study)[0].T, nibabel.load(path).get_fdata())


def test_acdc_labels_need_a_map(data_folder):
    for folder in sorted((data_folder / "acdc").glob("patient*"))[::10]:
        study, paths = read_study(folder), sorted(folder.glob("*_gt.nii.gz"))
        assert set(np.unique(read_labels(paths, study, label_map={1: 5, 2: 2, 3: 1}))) == {0, 1, 2, 5}
        with pytest.raises(InputError, match="not ringed"):
            read_labels(paths, study)


@given(
    angles=st.tuples(*[st.sampled_from([0, 90, 180]) | st.floats(-180, 180)] * 3),
    mirror=st.sampled_from([1, -1]),
    phases=st.integers(1, 3),
)
def test_written_labels_lie_where_nibabel_and_itk_expect(tmp_path_factory, angles, mirror, phases):
    matrix = np.eye(4)
    matrix[:3] = np.c_[Rotation.from_euler("xyz", angles, degrees=True).as_matrix() * [1.2, 1.7, 8 * mirror], [5, -60, 7]]
    labels = np.random.default_rng(0).integers(0, 6, (phases, 4, 5, 6), np.uint8)
    (path,) = write_labels(tmp_path_factory.getbasetemp() / "labels.nii.gz", labels, Study(labels, Geometry(matrix)))
    image = nibabel.load(path)
    assert np.array_equal(np.asarray(image.dataobj).T, labels if phases > 1 else labels[0])
    np.testing.assert_allclose(FLIP @ image.get_sform(), matrix, atol=1e-5)
    np.testing.assert_allclose(FLIP @ image.get_qform(), matrix, atol=1e-2)
    point = SimpleITK.ReadImage(path).TransformIndexToPhysicalPoint([3, 2, 1, 0][: image.ndim])
    np.testing.assert_allclose(point[:3], matrix[:3] @ [3, 2, 1, 1], atol=1e-2)


@pytest.mark.parametrize("name", ["labels.nii.gz", "labels.seg.nrrd"])
def test_labels_come_back_as_they_were_written(cine, small_cine, name, tmp_path):
    assert np.array_equal(
        read_labels(write_labels(tmp_path / name, small_cine.labels, cine.study), cine.study), small_cine.labels
    )


def test_float_labels_pair_by_index_whatever_their_header(lge, small_lge, tmp_path):
    path = nifti(tmp_path / "a.nii", small_lge.labels * np.float32(1.00001), lge.study, pixdim=np.zeros(8), sform_code=0)
    assert np.array_equal(read_labels(path, lge.study), small_lge.labels)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda labels: labels[:, 1:], "do not fit"),
        (lambda labels: np.concatenate([labels, labels]), "do not fit"),
        (lambda labels: labels * 0.7, "whole numbers"),
        (lambda labels: labels * 50, "unknown values: 50"),
        (lambda labels: np.array([0, 3, 2, 2, 2, 1], np.uint8)[labels], "not ringed"),
    ],
)
def test_labels_that_would_mislead_are_refused(lge, small_lge, spoil, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        read_labels(nifti(tmp_path / "a.nii", spoil(small_lge.labels), lge.study), lge.study)


def test_labels_on_a_mirrored_grid_are_refused(lge, small_lge, tmp_path):
    mirrored = replace(lge.study, geometry=Geometry(lge.study.geometry.voxel_to_lps * [1, -1, 1, 1]))
    with pytest.raises(InputError, match="run another way"):
        read_labels(nifti(tmp_path / "a.nii", small_lge.labels[:, :, ::-1], mirrored), lge.study)


def test_a_cropped_layered_and_renumbered_segmentation_is_read_by_name(lge, small_lge, tmp_path):
    labels = np.where(small_lge.labels > 3, 0, small_lge.labels)
    layers = np.concatenate([np.array([0, 2, 1, 1], np.uint8)[labels], labels == 3])[:, :, 2:, 1:]
    fields, matrix = {}, lge.study.geometry.voxel_to_lps
    for index, (name, layer, value) in enumerate([("scar", 1, 1), ("Myocardium", 0, 1), ("LV cavity", 0, 2)]):
        entry = {"ID": f"Segment_{index}", "Name": name, "Layer": layer, "LabelValue": value}
        fields |= {f"Segment{index}_{key}": str(value) for key, value in entry.items()}
    drawn = replace(lge.study, pixels=layers, geometry=Geometry(np.c_[matrix[:, :3], matrix @ [1, 2, 0, 1]]))
    assert np.array_equal(read_labels(slicer_nrrd(tmp_path / "a.seg.nrrd", drawn, **fields), lge.study), labels)
    with pytest.raises(InputError, match="does not fit"):
        read_labels(slicer_nrrd(tmp_path / "a.seg.nrrd", drawn, scale=0.8, **fields), lge.study)
    with pytest.raises(InputError, match=r"'Segment_1' .* is unknown"):
        read_labels(slicer_nrrd(tmp_path / "a.seg.nrrd", drawn, **fields | {"Segment1_Name": "Segment_1"}), lge.study)


def test_files_named_as_ed_and_es_must_share_their_grid(cine, tmp_path):
    paths = [
        nifti(tmp_path / f"p_{name}.nii", cine.study.pixels[:1], cine.study, scale=scale)
        for name, scale in (("ED", 1), ("ES", 1.1))
    ]
    with pytest.raises(InputError, match="voxel grid"):
        read_study(paths)


def test_label_files_in_a_shells_order_are_refused(cine, tmp_path):
    study = replace(cine.study, pixels=cine.study.pixels[[0] * 11])
    paths = [nifti(tmp_path / f"frame{n}.nii", np.zeros_like(study.pixels[:1], np.uint8), study) for n in range(11)]
    assert read_labels(paths, study).shape == study.pixels.shape
    with pytest.raises(InputError, match="time order"):
        read_labels(sorted(paths), study)
