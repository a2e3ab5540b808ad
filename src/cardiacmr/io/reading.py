"""Any input to a `Study`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from cardiacmr.errors import InputError
from cardiacmr.io.checks import checked
from cardiacmr.io.files import File, Opener, Paths, existing, is_zip, list_files, printable
from cardiacmr.io.volume import has_suffix
from cardiacmr.io.volumes import images_among, patient_in, study_of_volumes
from cardiacmr.study import Study, Task

if TYPE_CHECKING:
    from cardiacmr.io.dicom.choice import Series


def read_study(paths: Paths, *, task: Task = "cine", series: str | None = None) -> Study:
    """Read the short-axis stack that the task needs. Raises `InputError` for input that cannot be trusted.

    Args:
        paths: DICOM folders, zips or files in any order; a NIfTI or NRRD file; a 3D file for each phase, in order;
            or a patient folder of ACDC or EMIDEC.
        series: which DICOM series to take: a key from `list_series`, a description, a UID, or numbers such as "5,6,7".
    """
    inputs = existing(paths)
    volumes = [path for path in inputs if path.is_file() and has_suffix(path)]
    if volumes and len(volumes) < len(inputs):
        raise InputError("The input mixes NIfTI or NRRD files with others. Give the files of one study in one format.")
    return checked(study_of_volumes(volumes) if volumes else _search(inputs, task, series), task)


def list_series(paths: Paths) -> "list[Series]":
    """The stacks in DICOM folders, zips or files, from the headers alone. Other input has none."""
    from cardiacmr.io.dicom.choice import describe
    from cardiacmr.io.dicom.headers import read_frames
    from cardiacmr.io.dicom.study import stacks_of

    with Opener() as opener:
        return list(describe(stacks_of(read_frames(list_files(existing(paths), opener), opener))).values())


def _search(inputs: Sequence[Path], task: Task, series: str | None) -> Study:
    from cardiacmr.io.dicom.headers import read_frames
    from cardiacmr.io.dicom.study import study_of

    with Opener() as opener:
        files = list_files(inputs, opener)
        if frames := read_frames(files, opener):
            return study_of(frames, opener, task, series)
    if images := images_among(files):
        return replace(study_of_volumes(images), patient=patient_in(inputs[0]))
    if zips := [file.path for file in files if not file.member and is_zip(file.path)]:
        return _search(zips, task, series)
    raise InputError(_nothing_in(inputs[0], files))


def _nothing_in(first: Path, files: Sequence[File]) -> str:
    name = printable(first.name)
    if not files:
        return f"'{name}' is empty. Give the folder or zip that holds the study's images."
    if any(file.member and has_suffix(Path(file.name), (".nii", ".nii.gz", ".nrrd", ".zip")) for file in files):
        return f"'{name}' holds no DICOM images, and other files are not read from a zip. Unpack it first."
    return (
        f"'{name}' holds no image that can be analysed. Give DICOM MR images with their positions and pixel spacing, "
        "or a NIfTI (.nii, .nii.gz) or NRRD (.nrrd) file."
    )
