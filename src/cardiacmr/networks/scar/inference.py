"""From a late-enhancement stack's pixels to each class's probability."""

import numpy as np

from cardiacmr.errors import InputError
from cardiacmr.imaging.intensity import normalise
from cardiacmr.networks.locator import Extent, diameter_mm, locate, magnification_for
from cardiacmr.networks.runner import Ensemble, size_for
from cardiacmr.networks.scar.stack import Stack
from cardiacmr.study import Label, wall_of

PIXEL_MM = 1.15
GREY_FIELD_MM = 110.4  # the field whose grey levels set the scale, and the smallest window
MARGIN_MM = 10.0
LARGEST_MM = 220.0
VARIANTS = 8
OWN_WEIGHT = 0.6  # of contours that a network drew, against 1 for given ones
NO_HEART = "No left ventricle was found. Give a short-axis late-enhancement stack of the heart, or contours of its myocardium."


class Field:
    """The window around the left ventricle, in a `stack` that is magnified where the heart is a child's."""

    def __init__(self, stack: Stack, contours: np.ndarray | None) -> None:
        if contours is not None:
            left = wall_of(contours) | (contours == Label.CAVITY.value)
            extent, across_mm = Extent.of(left, stack.pixel_mm), diameter_mm(left, stack.pixel_mm)
        elif place := locate(stack.pixels, stack.pixel_mm, stack.slice_mm):
            extent, across_mm = place.left, place.diameter_mm
        else:
            raise InputError(NO_HEART)
        times = magnification_for(across_mm)
        side_mm = np.clip(extent.side_mm * times + 2 * MARGIN_MM, GREY_FIELD_MM - PIXEL_MM, LARGEST_MM)
        self.stack = stack.magnified(times)
        self._window = self.stack.window(extent.centre, size_for(side_mm, PIXEL_MM), PIXEL_MM)
        self.box = (slice(None), *self._window.box)
        self._images = normalise(self._window.cut(stack.pixels), self._window.grey_levels(stack.pixels, GREY_FIELD_MM))

    def class_maps(self, ensemble: Ensemble, contours: np.ndarray | None, weight: float = 1) -> np.ndarray:
        """The probability of background and of each label up to MVO, in `box`: (class, slice, row, column)."""
        told = np.zeros_like(self._images)
        if contours is not None:
            told = weight * self._window.cut(wall_of(contours).astype(np.int8) - (contours == Label.CAVITY.value))
        inputs = np.stack([self._images, told])[:, None]
        return self._window.restore(ensemble.averaged(inputs, VARIANTS)[:, 0])

    def uncropped(self, inside: np.ndarray) -> np.ndarray:
        """What lies in `box`, with zeros around it."""
        whole = np.zeros(self.stack.pixels.shape, inside.dtype)
        whole[self.box] = inside
        return whole
