"""Reading and writing label images."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from cardiacmr.errors import InputError, Option
from cardiacmr.io.folder.staging import staged
from cardiacmr.io.formats.nifti import write_nifti
from cardiacmr.io.formats.nrrd import flatten_segmentation, write_segmentation
from cardiacmr.io.formats.volume_file import NIFTI_SUFFIXES, Volume, has_suffix
from cardiacmr.io.read.files import Paths, damaged, existing, quoted
from cardiacmr.io.read.volumes.acquisitions import sorted_as_text
from cardiacmr.io.read.volumes.assembly import read_volume
from cardiacmr.measure.checks.label_scheme import SCHEME, check_scheme
from cardiacmr.results.warnings.reading import FILES_OUT_OF_ORDER
from cardiacmr.study import Label, Study

_SEGMENTATION = ".seg.nrrd"
_SAME_DIRECTION_COSINE = 0.99


def read_labels(path: Paths, study: Study, *, label_map: Mapping[int, int] | None = None) -> np.ndarray:
    """Labels as uint8 in the shape of the study's pixels, from one file or a file for each phase.

    They pair with the pixels by voxel index, after undoing any swap or flip of axes that their header shows.
    `label_map` takes each of the file's values but 0 to a `Label`, or to 0 to drop it.
    """
    if label_map and not set(label_map.values()) <= {0, *Label}:
        raise InputError(f"The label map gives a value that is no label. Map to 0 or to {SCHEME}.")
    paths = existing(path)
    if sorted_as_text([each.name for each in paths]) and FILES_OUT_OF_ORDER() not in study.warnings:
        raise InputError("The label files are not in the order of the numbers in their names. Give them in time order.")
    labels = np.concatenate([_read(each, study, label_map) for each in paths])
    if len(labels) != len(study.pixels):
        raise _shape_error(labels.shape, study)
    check_scheme(labels)
    return labels


def _read(path: Path, study: Study, label_map: Mapping[int, int] | None) -> np.ndarray:
    if not has_suffix(path):
        raise InputError(*quoted(path.name), " is not a label image. Give a NIfTI (.nii, .nii.gz) or NRRD (.nrrd) file.")
    volume = read_volume(path)
    if "Segment0_ID" in volume.fields:
        try:
            return flatten_segmentation(volume, study, label_map)[None]
        except InputError:
            raise
        except (ValueError, IndexError) as error:
            raise damaged(path.name) from error
    voxels = _reoriented(volume, study)
    if voxels.shape[1:] != study.pixels.shape[1:]:
        raise _shape_error(voxels.shape, study)
    return _mapped(voxels, label_map or {label.value: label.value for label in Label})


def _reoriented(volume: Volume, study: Study) -> np.ndarray:
    """The voxels with their axes in the study's order and directions.

    Axes are swapped or flipped only if the result lies at the study's position. Otherwise the directions are placeholders.
    """
    ours, theirs = study.geometry.voxel_to_lps[:3], volume.geometry.voxel_to_lps[:3]
    directions = [matrix[:, :3] / np.linalg.norm(matrix[:, :3], axis=0) for matrix in (ours, theirs)]
    rotation = np.linalg.solve(*directions)
    axes = np.abs(rotation).argmax(axis=1)  # the file's axis for each of the study's
    flipped = rotation[range(3), axes] < 0
    if volume.geometry_fault or (axes.tolist() == [0, 1, 2] and not flipped.any()):
        return volume.voxels
    corner = np.zeros(3)
    corner[axes] = flipped * (np.array(volume.shape[:0:-1])[axes] - 1)
    origins = [theirs[:, 3] + steps @ corner for steps in (theirs[:, :3], directions[1])]  # an sform may count in voxels
    in_place = any(np.abs(np.linalg.solve(ours[:, :3], origin - ours[:, 3])).max() < 0.5 for origin in origins)
    if in_place and len(set(axes)) == 3 and np.abs(rotation).max(axis=1).min() > _SAME_DIRECTION_COSINE:
        voxels = volume.voxels.transpose(0, *(3 - axes[::-1]))
        return np.flip(voxels, tuple(3 - np.flatnonzero(flipped)))
    if study.geometry.oriented and volume.geometry.oriented:
        raise InputError(
            "The labels do not fit the image: their rows, columns or slices run another way, and their header puts them "
            "elsewhere. Give the image file that they were drawn on, or resample them to this study's grid."
        )
    return volume.voxels


def _shape_error(shape: tuple[int, ...], study: Study) -> InputError:
    theirs, ours = (" x ".join(map(str, each[::-1])) for each in (shape, study.pixels.shape))
    return InputError(
        f"The labels do not fit the image: they have {theirs} voxels (columns, rows, slices, phases) and it has {ours}. "
        "Give labels that were drawn on this study."
    )


def _mapped(voxels: np.ndarray, label_map: Mapping[int, int]) -> np.ndarray:
    drawn = voxels != 0
    values, inverse = np.unique(voxels[drawn], return_inverse=True)
    if not np.isfinite(values).all() or np.abs(values - values.round()).max(initial=0) > 0.01:
        raise InputError("The labels are not whole numbers. Give a label image, resampled only by the nearest neighbour.")
    whole = [round(value) for value in values.tolist()]
    if unknown := sorted(set(whole) - {0, *label_map}):
        raise InputError(
            f"The labels hold unknown values: {', '.join(map(str, unknown[:6]))}. The scheme is {SCHEME}. Use ",
            Option("--label-map"),
            " to say what each of the file's values means, with 0 for background.",
        )
    labels = np.zeros(voxels.shape, np.uint8)
    labels[drawn] = np.array([label_map.get(value, 0) for value in whole], np.uint8)[inverse]
    return labels


def write_labels(path: Path | str, labels: np.ndarray, study: Study) -> list[Path]:
    """Write labels as .nii.gz, .nii or .seg.nrrd, replacing earlier files only with whole ones, and return the files.

    A .seg.nrrd file holds one phase, so several phases give `NAME_phase00.seg.nrrd` and so on.
    """
    path, labels = Path(path), np.asarray(labels, np.uint8).reshape(study.pixels.shape)
    if not has_suffix(path, (*NIFTI_SUFFIXES, _SEGMENTATION)):
        raise InputError("Labels cannot be saved as ", *quoted(path.name), ". End the name in .nii.gz or .seg.nrrd.")
    with staged(path.parent) as stage:
        if has_suffix(path, NIFTI_SUFFIXES):
            write_nifti(stage.folder / path.name, labels, study)
        else:
            for phase, volume in enumerate(labels):
                name = f"{path.name[: -len(_SEGMENTATION)]}_phase{phase:02d}{_SEGMENTATION}" if len(labels) > 1 else path.name
                write_segmentation(stage.folder / name, volume, study.geometry)
        return stage.commit()
