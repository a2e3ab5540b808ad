"""Assembling one `Volume` from NIfTI or NRRD files that each hold some of its phases or slices."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cardiacmr.errors import InputError
from cardiacmr.io.formats.nifti import read_nifti
from cardiacmr.io.formats.nrrd import read_nrrd
from cardiacmr.io.formats.volume_file import NIFTI_SUFFIXES, Volume, credible_times, has_suffix, stem_of
from cardiacmr.io.read import limits
from cardiacmr.io.read.files import file_error, quoted
from cardiacmr.io.read.grouping import grouped
from cardiacmr.io.read.spacing import even_spacing, phase_gaps
from cardiacmr.results.warnings import reading
from cardiacmr.study import Geometry

TRIGGER = re.compile(r"_t(\d+)(?=(?:_[a-z]+)*$)")
"""dcm2niix writes a Philips cine as a file per trigger time, in milliseconds, and leaves a time of 0 out of the name."""
SAME_SLICE_MM = 1.0


class _Image(NamedTuple):
    """One 2D image in a file, with the number of the run that the file belongs to."""

    depth_mm: float
    run: int
    file: Volume
    phase: int
    slice: int


def read_volume(path: Path) -> Volume:
    return read_nifti(path) if has_suffix(path, NIFTI_SUFFIXES) else read_nrrd(path)


def trigger_ms(volume: Volume) -> int:
    match = TRIGGER.search(stem_of(volume.name))
    return int(match[1]) if match else 0


def same_grid(a: Volume, b: Volume) -> bool:
    apart = np.abs(a.geometry.voxel_to_lps - b.geometry.voxel_to_lps)
    return a.shape[1:] == b.shape[1:] and not (apart > [0.01, 0.01, 0.01, 0.5]).any()


def aligned_in_plane(a: Volume, b: Volume) -> bool:
    """Whether the slices of two volumes lie straight above one another, in a known orientation."""
    if not (a.geometry.oriented and b.geometry.oriented) or a.shape[2:] != b.shape[2:]:
        return False
    ours, theirs = a.geometry.voxel_to_lps[:3], b.geometry.voxel_to_lps[:3]
    shift = np.linalg.pinv(ours[:, :2]) @ (theirs[:, 3] - ours[:, 3])
    return np.allclose(ours[:, :2], theirs[:, :2], atol=0.002) and bool(np.abs(shift).max() < 0.5)


def as_phases(parts: Sequence[Volume]) -> Volume:
    """Join 3D files on one grid as phases, in the order given."""
    first = parts[0]
    if len(parts) == 1:
        return first
    for part in parts:
        if part.shape[0] > 1:
            raise file_error(part.name, "has several phases. Give it alone, or give one 3D file for each phase.")
        if not same_grid(first, part):
            raise file_error(part.name, "is not on the first file's voxel grid. Give the phases of one study.")
    shape = (len(parts), *first.shape[1:])
    limits.check_shape(*shape)
    whole = replace(first, shape=shape, read=lambda: np.concatenate([part.read() for part in parts]))
    return _with_times(whole, [trigger_ms(part) for part in parts])


def as_stack(runs: Sequence[Sequence[Volume]]) -> Volume:
    """Stack files by position. Each run is one acquisition's files in time order; a later run replaces an earlier one."""
    parts = [part for run in runs for part in run]
    reference = max(parts, key=lambda part: part.shape[1])
    elsewhere = [part for part in parts if not same_grid(reference, part)]
    if len(runs) == 1 and not (elsewhere and all(aligned_in_plane(reference, part) for part in elsewhere)):
        return as_phases(parts)  # it refuses files on other grids
    matrix = reference.geometry.voxel_to_lps.copy()
    normal = reference.normal * np.sign(reference.normal @ matrix[:3, 2])
    images = [
        _Image(depth, number, part, phase, index)
        for number, run in enumerate(runs)
        for part in run
        for index, depth in enumerate(part.depths_along(normal))
        for phase in range(part.shape[0])
    ]
    by_depth = grouped(images, lambda image: None, lambda a, b: abs(a.depth_mm - b.depth_mm) < SAME_SLICE_MM)
    by_depth.sort(key=lambda group: group[0].depth_mm)
    slices = [[image for image in group if image.run == group[-1].run] for group in by_depth]
    repeated = [reading.SLICE_REPEATED(slice=n) for n, group in enumerate(by_depth) if len(slices[n]) < len(group)]
    names = [each[0].file.name for each in slices]
    if len({len(each) for each in slices}) > 1:
        fewest, most = min(slices, key=len), max(slices, key=len)
        raise InputError(
            f"The slices have different numbers of phases: {len(fewest)} in ",
            *quoted(fewest[0].file.name),
            f" and {len(most)} in ",
            *quoted(most[0].file.name),
            ". Give the DICOM images, whose trigger times allow the phases to be matched.",
        )
    depths = np.array([group[0].depth_mm for group in by_depth])
    step, uneven = even_spacing(depths, names) if len(depths) > 1 else (reference.geometry.slice_mm, [])
    matrix[:3, 2:] = np.c_[step * normal, matrix[:3, 3] + (depths[0] - normal @ matrix[:3, 3]) * normal]
    shape = (len(slices[0]), len(slices), *reference.shape[2:])
    limits.check_shape(*shape)

    def read() -> np.ndarray:
        voxels = {part: part.read() for part in parts}
        return np.stack([[voxels[image.file][image.phase, image.slice] for image in each] for each in slices], axis=1)

    whole = replace(
        reference, shape=shape, geometry=Geometry(matrix), read=read, notices=(*reference.notices, *repeated, *uneven)
    )
    triggers_ms = [[trigger_ms(image.file) for image in each] for each in slices]
    return _with_times(whole, np.median(triggers_ms, axis=0).tolist())


def _with_times(volume: Volume, triggers_ms: Sequence[float]) -> Volume:
    if not (times := credible_times(triggers_ms)):
        return volume
    uneven = (reading.PHASES_UNEVEN(),) if phase_gaps(np.array(times)) else ()
    return replace(volume, times_ms=times, notices=volume.notices + uneven)
