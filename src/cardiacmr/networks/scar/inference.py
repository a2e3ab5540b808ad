"""From a late-enhancement stack's pixels to each class's probability."""

import numpy as np

from cardiacmr.errors import InputError
from cardiacmr.imaging.cores import on_all_cores
from cardiacmr.imaging.intensity import normalise, without_padding
from cardiacmr.imaging.symmetry import canonical
from cardiacmr.imaging.window import Window
from cardiacmr.networks.locator import Extent, locate
from cardiacmr.networks.runner import Ensemble, size_for
from cardiacmr.study import Label, Progress, Study, wall_of

PIXEL_MM = 1.15
GREY_FIELD_MM = 110.4  # the field whose grey levels set the scale, and the smallest window
MARGIN_MM = 10.0
LARGEST_MM = 220.0
VARIANTS = 8
NO_HEART = "No left ventricle was found. Give a short-axis late-enhancement stack of the heart, or contours of its myocardium."


def class_maps(study: Study, contours: np.ndarray | None, ensemble: Ensemble, progress: Progress) -> np.ndarray:
    """The probability of background and of each label up to MVO: (class, slice, row, column)."""
    progress(0, "Finding the heart")
    stored = canonical(study.pixels[0])
    pixels = without_padding(stored.apply(study.pixels[0]))
    pixel_mm, slice_mm = stored.pair(study.geometry.pixel_mm), study.geometry.slice_mm
    if contours is None:
        given, extent = np.zeros(pixels.shape, np.int8), locate(pixels, pixel_mm, slice_mm, with_rv=False)
    else:
        given = stored.apply(wall_of(contours).astype(np.int8) - (contours == Label.CAVITY))
        extent = Extent.of(given != 0, pixel_mm)
    if extent is None:
        raise InputError(NO_HEART)
    side_mm = np.clip(extent.side_mm + 2 * MARGIN_MM, GREY_FIELD_MM - PIXEL_MM, LARGEST_MM)
    window = Window(extent.centre, size_for(side_mm, PIXEL_MM), PIXEL_MM, (pixels.shape[1], pixels.shape[2]), pixel_mm)
    inputs = np.stack([normalise(window.cut(pixels), window.grey_levels(pixels, GREY_FIELD_MM)), window.cut(given)])
    progress(0.2, "Segmenting")
    mean = np.mean(list(on_all_cores(lambda variant: ensemble.probabilities(inputs[:, None], variant)[:, 0], range(VARIANTS))), 0)
    maps = np.zeros((len(mean), *study.pixels.shape[1:]), np.float32)
    stored.apply(maps)[(..., *window.box)] = window.restore(mean)
    return maps
