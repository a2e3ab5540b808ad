"""The voxel grid of a stack, and the way between it and each image's own pixels."""

from collections.abc import Sequence

import numpy as np

from cardiacmr.errors import InputError
from cardiacmr.io.dicom.headers import Frame
from cardiacmr.io.files import printable
from cardiacmr.study import Geometry, Notice

# Departures from even spacing, as shares of the distance between slices.
_MISSING, _UNEVEN, _NOTABLE = 0.5, 0.25, 0.05


def grid_of(slices: Sequence[Frame], normal: np.ndarray) -> tuple[Geometry, tuple[int, int], list[Notice]]:
    """Geometry and image shape from one image per slice, given in order along `normal`."""
    middle = slices[len(slices) // 2]
    positions = np.array([frame.plane[:3, 3] for frame in slices])
    step, notices = _spacing(slices, positions @ normal)
    alike = [
        frame.shape == middle.shape and np.allclose(frame.plane[:3, :2], middle.plane[:3, :2], atol=0.002) for frame in slices
    ]
    matrix = middle.plane.copy()
    local = (positions - matrix[:3, 3]) @ np.linalg.inv(matrix[:3, :3]).T
    shifts = local[alike, :2]
    usual = shifts[np.abs(shifts - np.median(shifts, axis=0)).sum(axis=1).argmin()]
    matrix[:3, 3] += matrix[:3, :3] @ [*usual, local[0, 2]]
    matrix[:3, 2] *= np.copysign(step, local[-1, 2] - local[0, 2])
    for index, same in enumerate(alike):
        if not same or np.abs(local[index, :2] - usual).max() > 0.5:
            text = "This slice's field of view differs from the stack's. It was moved onto the stack's grid by its position."
            notices.append(Notice("slice_aligned", text, index))
    return Geometry(matrix), middle.shape, notices


def _spacing(slices: Sequence[Frame], depths: np.ndarray) -> tuple[float, list[Notice]]:
    gaps = np.diff(depths)
    usual = np.sort(gaps)[(len(gaps) - 1) // 2]
    departures = gaps / usual - 1
    worst = int(np.abs(departures).argmax())
    if abs(departures[worst]) > _UNEVEN:
        cause = "A slice is missing" if departures[worst] > _MISSING else "The slices are unevenly spaced"
        before, after = (printable(frame.file.name) for frame in slices[worst : worst + 2])
        raise InputError(
            f"{cause}: slices {worst} and {worst + 1} (counting from 0; files '{before}' and '{after}') lie {gaps[worst]:.1f} mm "
            f"apart, and the others {usual:.1f} mm. Export the whole stack again, or list its series with --series."
        )
    text = f"The slices lie {gaps.min():.1f} to {gaps.max():.1f} mm apart. Volumes use the mean, {gaps.mean():.1f} mm."
    return float(gaps.mean()), [Notice("slices_uneven", text)] if abs(departures[worst]) > _NOTABLE else []


def _mapping(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """2 x 3, from the target's (column, row, 1) to the source's (column, row)."""
    return (np.linalg.inv(source) @ target)[:2, [0, 1, 3]]


def lies_on(frame: Frame, plane: np.ndarray, shape: tuple[int, ...]) -> bool:
    """Whether the image's pixels are this grid's, to within half a pixel."""
    departure = np.abs(_mapping(frame.plane, plane) - np.eye(2, 3)) @ [shape[1], shape[0], 1]
    return frame.shape == shape and bool(departure.max() < 0.5)


def resample(images: np.ndarray, source: np.ndarray, target: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Move images (..., row, column) between two grids in one plane, by the nearest pixel. Edges are continued."""
    rows, columns = np.indices(shape)
    columns, rows = np.floor(np.tensordot(_mapping(source, target), [columns, rows, np.ones(shape)], 1) + 0.5).astype(int)
    return images[..., rows.clip(0, images.shape[-2] - 1), columns.clip(0, images.shape[-1] - 1)]
