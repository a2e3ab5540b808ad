"""Finding the heart anywhere in the field of view, with a small network on coarse pixels.

The networks know adults. A smaller heart is magnified for them, by taking its pixels to be larger than they are.
"""

from dataclasses import dataclass

import numpy as np

from cardiacmr.imaging.intensity import normalise
from cardiacmr.imaging.window import Window
from cardiacmr.networks.runner import Ensemble, size_for
from cardiacmr.networks.shapes import heaviest_region

PIXEL_MM = 4.0
LEAST_FIELD_MM, MOST_FIELD_MM = 192.0, 1024.0
NEAR_MM = 30.0  # how far from a seed the ventricle may be seen
SMALL_ADULT_MM, USUAL_ADULT_MM = 56.0, 70.0  # across the left ventricle's epicardium, at its widest
SECOND_LOOK = 1.7  # the magnification with which a heart that seems small, or absent, is looked for again
MOST_MAGNIFICATION = 2.4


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


@dataclass(frozen=True)
class Location:
    """The left ventricle, both ventricles, the left one's diameter, and the probability with which it was seen."""

    left: Extent
    both: Extent
    diameter_mm: float
    certainty: float


def diameter_mm(mask: np.ndarray, pixel_mm: tuple[float, float]) -> float:
    """Of the disc that is as large as the widest slice of a mask, or of probabilities."""
    return float(2 * np.sqrt(mask.sum((1, 2)).max() * np.prod(pixel_mm) / np.pi))


def magnification_for(diameter_mm: float) -> float:
    """1 for an adult. From three quarters of a small adult's size down, a heart is brought to the usual size."""
    wanted_mm = np.interp(diameter_mm, [0.75 * SMALL_ADULT_MM, SMALL_ADULT_MM], [USUAL_ADULT_MM, SMALL_ADULT_MM])
    return float(np.clip(wanted_mm / diameter_mm, 1, MOST_MAGNIFICATION))


def locate(
    stack: np.ndarray, pixel_mm: tuple[float, float], slice_mm: float, near: tuple[float, float] | None = None
) -> Location | None:
    """Where the heart lies, over all slices of a stack without padding. With `near`, a (row, column), only one there counts."""
    first = _look(stack, pixel_mm, slice_mm, near, 1)
    if first and first.diameter_mm >= SMALL_ADULT_MM:
        return first
    looks = filter(None, (first, _look(stack, pixel_mm, slice_mm, near, SECOND_LOOK)))
    return max(looks, key=lambda look: look.certainty, default=None)


def _look(
    stack: np.ndarray, pixel_mm: tuple[float, float], slice_mm: float, near: tuple[float, float] | None, magnification: float
) -> Location | None:
    shape, step_mm = (stack.shape[1], stack.shape[2]), PIXEL_MM / magnification
    field_mm = np.clip(max(np.multiply(shape, pixel_mm)) * magnification, LEAST_FIELD_MM, MOST_FIELD_MM)
    window = Window(((shape[0] - 1) / 2, (shape[1] - 1) / 2), size_for(field_mm, PIXEL_MM), step_mm, shape, pixel_mm)
    coarse = normalise(window.cut(stack), window.grey_levels(stack, window.size * step_mm))[None, None]
    ensemble = Ensemble("locator", slice_mm * magnification)
    _, left, right = np.mean([ensemble.probabilities(coarse, variant)[:, 0] for variant in range(2)], 0)
    rows, columns = window.positions(0), window.positions(1)
    weight = left
    if near is not None:
        weight = left * (np.hypot((rows[:, None] - near[0]) * pixel_mm[0], (columns - near[1]) * pixel_mm[1]) < NEAR_MM)
    found = heaviest_region(left > 0.4, weight)
    if not found.any():
        return None

    def extent_of(mask: np.ndarray) -> Extent:
        extent = Extent.of(mask, (step_mm, step_mm))
        row, column = (np.interp(at, np.arange(window.size), on) for at, on in zip(extent.centre, (rows, columns), strict=True))
        return Extent((float(row), float(column)), extent.side_mm)

    both = heaviest_region(left + right > 0.4, found)
    return Location(extent_of(found), extent_of(both), diameter_mm(found, (step_mm, step_mm)), float(left[found].mean()))
