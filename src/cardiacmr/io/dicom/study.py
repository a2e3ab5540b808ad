"""DICOM files to a `Study`."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cardiacmr.errors import InputError
from cardiacmr.io import limits
from cardiacmr.io.dicom.choice import choose, series_numbers
from cardiacmr.io.dicom.grid import grid_of, lies_on, resample
from cardiacmr.io.dicom.headers import Frame
from cardiacmr.io.dicom.phases import arrange
from cardiacmr.io.dicom.pixels import decode
from cardiacmr.io.dicom.stacks import Stack, find_stacks
from cardiacmr.io.files import Opener
from cardiacmr.study import Geometry, Patient, Study, Task


@dataclass(frozen=True)
class Source:
    """`Study.source` of a DICOM study: its images by slice and then phase."""

    slices: list[list[Frame]]


def stacks_of(frames: Sequence[Frame]) -> list[Stack]:
    """The stacks in one patient's images."""
    patients = {(frame.text("PatientID"), frame.text("PatientName").rstrip("^ ").upper()) for frame in frames}
    if len(patients) > 1:
        raise InputError(
            f"The input holds images of {len(patients)} patients. Put each patient in a folder of their own; "
            "'cardiacmr batch' analyses a folder of such folders."
        )
    return find_stacks(frames)


def study_of(frames: Sequence[Frame], opener: Opener, task: Task, series: str | None) -> Study:
    stacks = stacks_of(frames)
    if (numbers := series_numbers(series)) and numbers <= {number for stack in stacks for number in stack.numbers}:
        stacks, series = find_stacks([frame for frame in frames if frame.number("SeriesNumber") in numbers]), None
    stack, notices = choose(stacks, task, series)
    phases = arrange(stack.slices, moving=task == "cine" and stack.kind != "unknown")
    geometry, shape, aligned = grid_of([run[0] for run in phases.slices], stack.first.normal)
    for each in {frame.shape for run in phases.slices for frame in run}:
        limits.check_shape(len(phases.slices[0]), len(phases.slices), *each)
    return Study(
        pixels=_pixels(phases.slices, geometry, shape, opener),
        geometry=geometry,
        times_ms=phases.times_ms,
        cycle_ms=phases.cycle_ms,
        patient=_patient(stack.first),
        warnings=(*notices, *phases.notices, *aligned),
        source=Source(phases.slices),
    )


def slice_plane(geometry: Geometry, index: int) -> np.ndarray:
    """The stack's grid with its origin in this slice."""
    plane = geometry.voxel_to_lps.copy()
    plane[:, 3] += index * plane[:, 2]
    return plane


def _pixels(slices: Sequence[Sequence[Frame]], geometry: Geometry, shape: tuple[int, int], opener: Opener) -> np.ndarray:
    places = defaultdict(list)
    for index, run in enumerate(slices):
        for phase, frame in enumerate(run):
            places[frame].append((phase, index))
    planes = [slice_plane(geometry, index) for index in range(len(slices))]
    pixels = np.empty((len(slices[0]), len(slices), *shape), np.uint8)
    for count, (frame, image) in enumerate(decode(list(places), opener)):
        if not np.can_cast(image.dtype, pixels.dtype):
            wider = np.promote_types(image.dtype, pixels.dtype)
            pixels = pixels.astype(wider) if count else np.empty(pixels.shape, wider)
        for place in places[frame]:
            plane = planes[place[1]]
            pixels[place] = image if lies_on(frame, plane, shape) else resample(image, frame.plane, plane, shape)
    return pixels


def _patient(frame: Frame) -> Patient:
    height, weight = frame.number("PatientSize") or 0, frame.number("PatientWeight") or 0
    height = height * 100 if height < 3 else height  # metres by the standard, but often typed in centimetres
    return Patient(
        name=frame.text("PatientName"),
        id=frame.text("PatientID"),
        study_date=frame.text("StudyDate"),
        sex=frame.text("PatientSex") if frame.text("PatientSex") in {"M", "F", "O"} else "",
        height_cm=round(height, 1) if 30 <= height <= 260 else None,
        weight_kg=weight if 1 < weight <= 400 else None,
    )
