"""The default method: a compact U-Net for cavity, myocardium, scar and MVO, which can also be told the contours."""

from dataclasses import dataclass

import numpy as np

from cardiacmr.errors import InputError
from cardiacmr.imaging.cores import on_all_cores
from cardiacmr.imaging.intensity import normalise, without_padding
from cardiacmr.imaging.network import Network, size_for
from cardiacmr.imaging.network_locator import Extent, locate
from cardiacmr.imaging.network_shapes import check_bright_blood, left_ventricle, presence_of
from cardiacmr.imaging.symmetry import canonical
from cardiacmr.imaging.window import Window
from cardiacmr.scar.network_lesions import LEAST_IN_GIVEN_ML, LEAST_IN_OWN_ML, doubts, with_lesions
from cardiacmr.study import Label, Progress, Segmentation, Study, wall_of

PIXEL_MM = 1.15
GREY_FIELD_MM = 110.4  # the field whose grey levels set the scale, and the smallest window
MARGIN_MM = 10.0
LARGEST_MM = 220.0
TURNS = 8
PRESENT_FROM, LEAST_CERTAINTY = 0.6, 0.88
LEAST_CONTRAST = 0.06  # half of the faintest study in the public data
LEAST_MUSCLE_ML = 5.0
NO_HEART = "No left ventricle was found. Give a short-axis late-enhancement stack of the heart, or contours of its myocardium."


@dataclass(frozen=True)
class Parameters:
    """The network has no settings."""


def find_contours(study: Study, progress: Progress) -> np.ndarray:
    """Cavity and myocardium, as labels of the shape of the study's pixels."""
    return _contours(study, _class_maps(study, None, progress))[None]


def segment(study: Study, contours: np.ndarray | None, progress: Progress) -> Segmentation:
    """Scar and MVO inside the given contours, or inside the network's own."""
    maps = _class_maps(study, None if contours is None else contours[0], progress)
    outline = _contours(study, maps) if contours is None else contours[0]
    labels, probability = with_lesions(outline, maps, study.geometry, LEAST_IN_OWN_ML if contours is None else LEAST_IN_GIVEN_ML)
    warnings = doubts(labels, probability, study.geometry)
    return Segmentation(labels[None], "network", warnings=warnings, scar_probability=probability[None])


def _class_maps(study: Study, contours: np.ndarray | None, progress: Progress) -> np.ndarray:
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
    network = Network("scar", slice_mm)
    mean = np.mean(list(on_all_cores(lambda turn: network.opinion(inputs[:, None], turn)[:, 0], range(TURNS))), 0)
    maps = np.zeros((len(mean), *study.pixels.shape[1:]), np.float32)
    stored.apply(maps)[(..., *window.box)] = window.restore(mean)
    return maps


def _contours(study: Study, maps: np.ndarray) -> np.ndarray:
    cavity, wall = maps[Label.CAVITY], maps[Label.MYOCARDIUM :].sum(0)
    labels = left_ventricle(cavity, wall, presence_of(cavity + wall) > PRESENT_FROM)
    enough = np.count_nonzero(labels == Label.MYOCARDIUM) * study.geometry.voxel_ml >= LEAST_MUSCLE_ML
    if not enough or not (labels == Label.CAVITY).any() or (cavity + wall)[labels > 0].mean() < LEAST_CERTAINTY:
        raise InputError(NO_HEART)
    check_bright_blood(study.pixels[0], labels, LEAST_CONTRAST)
    return labels
