"""From a late-enhancement stack's pixels to each class's probability."""

from dataclasses import replace

import numpy as np

from cardiacmr.errors import InputError
from cardiacmr.imaging.cores import on_all_cores
from cardiacmr.imaging.intensity import normalise, without_padding
from cardiacmr.imaging.symmetry import canonical
from cardiacmr.imaging.window import Window
from cardiacmr.networks.locator import Extent, diameter_mm, locate, magnification_for
from cardiacmr.networks.runner import Ensemble, size_for
from cardiacmr.study import Geometry, Label, Study, wall_of

PIXEL_MM = 1.15
GREY_FIELD_MM = 110.4  # the field whose grey levels set the scale, and the smallest window
MARGIN_MM = 10.0
LARGEST_MM = 220.0
VARIANTS = 8
NO_HEART = "No left ventricle was found. Give a short-axis late-enhancement stack of the heart, or contours of its myocardium."


def locate_ventricle(study: Study, contours: np.ndarray | None) -> tuple[Study, Extent]:
    """The study, magnified where its heart is a child's, and the left ventricle's extent in its canonical arrangement."""
    stored = canonical(study.pixels[0])
    pixel_mm = stored.pair(study.geometry.pixel_mm)
    if contours is not None:
        left = stored.apply(wall_of(contours) | (contours == Label.CAVITY.value))
        extent, across_mm = Extent.of(left, pixel_mm), diameter_mm(left, pixel_mm)
    elif place := locate(stored.apply(study.pixels[0]), pixel_mm, study.geometry.slice_mm):
        extent, across_mm = place.left, place.diameter_mm
    else:
        raise InputError(NO_HEART)
    times = magnification_for(across_mm)
    geometry = Geometry(np.diag([times, times, times, 1]) @ study.geometry.voxel_to_lps, study.geometry.oriented)
    return replace(study, geometry=geometry), replace(extent, side_mm=extent.side_mm * times)


def class_maps(study: Study, extent: Extent, contours: np.ndarray | None, ensemble: Ensemble) -> np.ndarray:
    """The probability of background and of each label up to MVO: (class, slice, row, column)."""
    stored = canonical(study.pixels[0])
    pixels, pixel_mm = without_padding(stored.apply(study.pixels[0])), stored.pair(study.geometry.pixel_mm)
    given = np.zeros(pixels.shape, np.int8)
    if contours is not None:
        given = stored.apply(wall_of(contours).astype(np.int8) - (contours == Label.CAVITY.value))
    side_mm = np.clip(extent.side_mm + 2 * MARGIN_MM, GREY_FIELD_MM - PIXEL_MM, LARGEST_MM)
    window = Window(extent.centre, size_for(side_mm, PIXEL_MM), PIXEL_MM, (pixels.shape[1], pixels.shape[2]), pixel_mm)
    inputs = np.stack([normalise(window.cut(pixels), window.grey_levels(pixels, GREY_FIELD_MM)), window.cut(given)])[:, None]
    mean = np.mean(list(on_all_cores(lambda variant: ensemble.probabilities(inputs, variant)[:, 0], range(VARIANTS))), 0)
    maps = np.zeros((len(mean), *study.pixels.shape[1:]), np.float32)
    stored.apply(maps)[(..., *window.box)] = window.restore(mean)
    return maps
