"""NIfTI and NRRD files to a `Study`, and the image files of a patient folder."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from cardiacmr.errors import InputError
from cardiacmr.io import limits
from cardiacmr.io.files import File, printable
from cardiacmr.io.nifti import read_nifti
from cardiacmr.io.nrrd import read_nrrd
from cardiacmr.io.volume import NIFTI_SUFFIXES, Volume, has_suffix
from cardiacmr.study import Patient, Study

_NOT_AN_IMAGE = re.compile(
    r"(^|/)contours/|(_gt|\.seg|(^|/)(labels|papillary|grey_zone|scar_probability))\.n[^/]*$", re.IGNORECASE
)
_PHASE = re.compile(r"(.*)_(?:frame(\d+)|(ed|es))\.nii(?:\.gz)?", re.IGNORECASE)


def read_volume(path: Path) -> Volume:
    return read_nifti(path) if has_suffix(path, NIFTI_SUFFIXES) else read_nrrd(path)


def study_of_volumes(paths: Sequence[Path]) -> Study:
    """One 3D or 4D file, or a 3D file for each phase."""
    volumes: list[Volume] = []
    for path in paths:
        volumes.append(volume := read_volume(path))
        first, name = volumes[0], printable(path.name)
        if volume.doubt:
            raise InputError(f"The file '{name}' {volume.doubt}. Write the true spacing into it.")
        if len(paths) == 1:
            return Study(
                np.ascontiguousarray(volume.voxels, volume.voxels.dtype.newbyteorder("=")), volume.geometry, volume.times_ms
            )
        if len(volume.voxels) > 1:
            raise InputError(f"The file '{name}' has several phases. Give it alone, or give one 3D file for each phase.")
        apart = np.abs(volume.geometry.voxel_to_lps - first.geometry.voxel_to_lps)
        if volume.voxels.shape != first.voxels.shape or (apart > [0.01, 0.01, 0.01, 0.5]).any():
            raise InputError(f"The file '{name}' is not on the first file's voxel grid. Give the phases of one study.")
        limits.check_shape(len(paths), *volume.voxels.shape[1:])
    return Study(np.concatenate([volume.voxels for volume in volumes]), volumes[0].geometry)


def images_among(files: Sequence[File]) -> list[Path]:
    """The image file, or the phases' files in order, of a folder laid out as ACDC's and EMIDEC's are."""
    images = [file for file in files if not file.member and has_suffix(Path(file.name)) and not _NOT_AN_IMAGE.search(file.name)]
    phases = {file: match for file in images if (match := _PHASE.fullmatch(file.name))}
    others = [file for file in images if file not in phases]
    stems = {match[1] for match in phases.values()}
    if len(others) == 1 and all(others[0].name.startswith(f"{stem}_4d.") for stem in stems):
        return [others[0].path]
    if others or len(stems) > 1:
        names = ", ".join(printable(file.name) for file in images[:4])
        raise InputError(
            f"The folder holds {len(images)} image files ({names}). Name the one to analyse, or each phase's file in order; "
            "'cardiacmr batch' analyses a folder of studies."
        )
    return [file.path for file in sorted(phases, key=lambda file: (int(phases[file][2] or 0), file.name.lower()))]


def patient_in(folder: Path) -> Patient:
    """Height and weight from the Info.cfg of an ACDC patient folder."""
    info = folder / "Info.cfg"
    pairs = (
        re.findall(r"^(Height|Weight): *(\d+\.?\d*)\s*$", info.read_text("ascii", "replace"), re.MULTILINE)
        if info.is_file()
        else []
    )
    values = {key: float(value) for key, value in pairs}
    return Patient(height_cm=values.get("Height") or None, weight_kg=values.get("Weight") or None)
