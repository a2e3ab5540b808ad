"""Finding the heart anywhere in the field of view, with a small network on coarse pixels."""

from dataclasses import dataclass

import numpy as np

from cardiacmr.imaging.intensity import normalise, without_padding
from cardiacmr.imaging.window import Window
from cardiacmr.networks.runner import Ensemble, size_for
from cardiacmr.networks.shapes import heaviest_region

PIXEL_MM = 4.0
LEAST_FIELD_MM, MOST_FIELD_MM = 192.0, 1024.0
NEAR_MM = 30.0  # how far from a seed the ventricle may be seen


@dataclass(frozen=True)
class Extent:
    """The middle of a structure's bounding box as (row, column) of the image, and the box's longer side."""

    centre: tuple[float, float]
    side_mm: float

    @classmethod
    def of(cls, mask: np.ndarray, pixel_mm: tuple[float, float]) -> "Extent":
        """The extent of a (slice, row, column) mask that is not empty."""
        ends = np.array([np.flatnonzero(mask.any(axes))[[0, -1]] for axes in ((0, 2), (0, 1))])
        return cls((float(ends[0].mean()), float(ends[1].mean())), float(((np.ptp(ends, axis=1) + 1) * pixel_mm).max()))


def locate(
    stack: np.ndarray, pixel_mm: tuple[float, float], slice_mm: float, *, with_rv: bool, near: tuple[float, float] | None = None
) -> Extent | None:
    """The extent of the left ventricle, or of both, over all slices. With `near`, a (row, column), only one there counts."""
    shape = stack.shape[1], stack.shape[2]
    field_mm = np.clip(max(np.multiply(shape, pixel_mm)), LEAST_FIELD_MM, MOST_FIELD_MM)
    window = Window(((shape[0] - 1) / 2, (shape[1] - 1) / 2), size_for(field_mm, PIXEL_MM), PIXEL_MM, shape, pixel_mm)
    stack = without_padding(stack)
    coarse = normalise(window.cut(stack), window.grey_levels(stack, window.size * PIXEL_MM))[None, None]
    ensemble = Ensemble("locator", slice_mm)
    _, left, right = np.mean([ensemble.probabilities(coarse, variant)[:, 0] for variant in range(2)], 0)
    rows, columns = window.positions(0), window.positions(1)
    weight = left
    if near is not None:
        weight = left * (np.hypot((rows[:, None] - near[0]) * pixel_mm[0], (columns - near[1]) * pixel_mm[1]) < NEAR_MM)
    found = heaviest_region(left > 0.4, weight)
    if not found.any():
        return None
    if with_rv:
        found = heaviest_region(left + right > 0.4, found)
    extent = Extent.of(found, (PIXEL_MM, PIXEL_MM))
    row, column = (
        float(np.interp(at, np.arange(window.size), along)) for at, along in zip(extent.centre, (rows, columns), strict=True)
    )
    return Extent((row, column), extent.side_mm)
