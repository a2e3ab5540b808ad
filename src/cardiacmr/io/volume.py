"""What NIfTI and NRRD files have in common."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from cardiacmr.study import Geometry

NIFTI_SUFFIXES, NRRD_SUFFIXES = (".nii", ".nii.gz"), (".nrrd",)
LPS_TO_RAS = np.diag([-1.0, -1.0, 1.0, 1.0])  # and back


@dataclass(frozen=True, eq=False)
class Volume:
    """A file's voxels as (phase, slice, row, column).

    Attributes:
        doubt: why the geometry cannot be trusted, if so. Labels pair by index, so it matters only for images.
        fields: an NRRD file's key-value pairs.
    """

    voxels: np.ndarray
    geometry: Geometry
    times_ms: tuple[float, ...] | None = None
    doubt: str = ""
    fields: Mapping[str, str] = field(default_factory=dict)


def has_suffix(path: Path, suffixes: tuple[str, ...] = NIFTI_SUFFIXES + NRRD_SUFFIXES) -> bool:
    return path.name.lower().endswith(suffixes)


def nearest_rotation(axes: np.ndarray) -> np.ndarray:
    """The orthonormal matrix closest to these unit columns."""
    left, _, right = np.linalg.svd(axes)
    return left @ right


def geometry_of(directions: np.ndarray, spacing_mm: np.ndarray, origin_mm: np.ndarray) -> Geometry:
    """A grid from LPS directions as columns. Rounding errors in them are removed; a true shear is kept."""
    if np.abs(directions.T @ directions - np.eye(3)).max() < 0.02:
        directions = nearest_rotation(directions)
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = directions * spacing_mm, origin_mm
    return Geometry(matrix, oriented=bool(np.abs(directions - directions.round()).max() > 1e-6))


def credible_times(times_ms: Sequence[float] | np.ndarray) -> tuple[float, ...] | None:
    """Phase times, unless they are the mere indices that writers put where they know no better."""
    times = np.asarray(times_ms, float)
    credible = len(times) > 4 and (np.diff(times) > 0).all() and 260 < np.ptp(times) < 2500
    return tuple(times.tolist()) if credible else None
