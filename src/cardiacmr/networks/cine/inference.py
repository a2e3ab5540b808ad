"""From a cine's pixels to each class's probability, in a window around the heart."""

import numpy as np

from cardiacmr.errors import InputError
from cardiacmr.imaging.cores import on_all_cores
from cardiacmr.imaging.intensity import normalise, without_padding
from cardiacmr.imaging.window import Window
from cardiacmr.networks.cine.anatomy import CAVITY, MUSCLE, cavity_areas, is_base_first
from cardiacmr.networks.locator import Extent, locate, magnification_for
from cardiacmr.networks.runner import Ensemble, size_for
from cardiacmr.networks.shapes import presence_of
from cardiacmr.study import Progress

PIXEL_MM = 1.4
GREY_FIELD_MM = 179.2  # the width of the region whose grey levels set the normalisation
MARGIN_MM = 18.0
MIN_WINDOW_MM, MAX_WINDOW_MM = 150.0, 240.0
PASSES, MAX_VARIANTS = 16, 8  # network runs per study: the fewer its phases, the more augmented variants each gets
BASE_VARIANTS = 3  # further runs on the basal half of a whole heartbeat's ED and ES
MAX_PARALLEL_PAIRS = 4  # each pair of phases takes about 70 MB
NO_HEART = "No left ventricle was found. Check that this is a bright-blood short-axis cine, or place a seed in the LV cavity."


def heart_window(
    pixels: np.ndarray, pixel_mm: tuple[float, float], slice_mm: float, near: tuple[float, float] | None
) -> tuple[Window, float]:
    """A window that holds both ventricles in every phase, and its magnification. The window's millimetres are magnified too."""
    phases = sorted({0, len(pixels) // 3, 2 * len(pixels) // 3})  # one of them is diastolic, wherever the cycle starts
    places = list(filter(None, on_all_cores(lambda t: locate(without_padding(pixels[t]), pixel_mm, slice_mm, near), phases)))
    if places:
        widest = max((place.both for place in places), key=lambda extent: extent.side_mm)
        magnification = magnification_for(max(place.diameter_mm for place in places))
    elif near is None:
        raise InputError(NO_HEART)
    else:
        widest, magnification = Extent(near, MIN_WINDOW_MM), 1.0
    side_mm = np.clip(widest.side_mm * magnification + 2 * MARGIN_MM, MIN_WINDOW_MM, MAX_WINDOW_MM)
    magnified_mm = pixel_mm[0] * magnification, pixel_mm[1] * magnification
    shape = pixels.shape[2], pixels.shape[3]
    return Window(widest.centre, size_for(side_mm, PIXEL_MM), PIXEL_MM, shape, magnified_mm), magnification


def network_images(pixels: np.ndarray, window: Window) -> np.ndarray:
    """The window of every image, all normalised alike: (phase, slice, row, column)."""
    levels = window.grey_levels(pixels[:: max(len(pixels) // 4, 1)], GREY_FIELD_MM)
    return np.stack(list(on_all_cores(lambda phase: normalise(window.cut(phase), levels), pixels)))


def class_maps(images: np.ndarray, ensemble: Ensemble, progress: Progress) -> np.ndarray:
    """Probabilities of LV cavity, myocardium and RV cavity: (phase, class, slice, row, column)."""
    count = len(images)
    variants = int(np.clip(PASSES // count, 1, MAX_VARIANTS))
    jobs = [(pair, variant) for pair in opposite_phases(count) for variant in range(variants)]

    def predict(job: tuple[list[int], int]) -> np.ndarray:
        return ensemble.probabilities(images[job[0]][None], job[1])[1:].swapaxes(0, 1)

    maps, runs = np.empty((count, 3, *images.shape[1:]), np.float32), np.zeros(count, np.float32)
    for done, ((pair, _), found) in enumerate(zip(jobs, on_all_cores(predict, jobs, MAX_PARALLEL_PAIRS), strict=True), 1):
        for phase, probabilities in zip(pair, found, strict=True):
            maps[phase] = maps[phase] + probabilities if runs[phase] else probabilities
            runs[phase] += 1
        progress(0.1 + 0.8 * done / len(jobs), "Segmenting")
    maps[runs > 1] /= runs[runs > 1].reshape(-1, 1, 1, 1, 1)
    return maps


def ed_and_es(maps: np.ndarray) -> list[int]:
    """The phases of the largest and the smallest LV cavity."""
    volumes = cavity_areas(maps).sum(1)
    return [int(volumes.argmax()), int(volumes.argmin())]


def refine_base(maps: np.ndarray, images: np.ndarray, ensemble: Ensemble, lv_presence: float) -> None:
    """Judge the basal half of ED and ES again, in place, as two phases alone are: as a pair, and in several variants."""
    ends = ed_and_es(maps)
    left = presence_of(maps[ends, CAVITY] + maps[ends, MUSCLE]) > lv_presence
    if not left.any():
        return
    (first, last), count = np.flatnonzero(left.any(0))[[0, -1]], left.shape[1]
    middle = (first + last) // 2
    start, stop = (
        (max(first - 1, 0), middle) if is_base_first(left, cavity_areas(maps[ends])) else (middle + 1, min(last + 2, count))
    )
    seen = slice(max(start - 1, 0), stop + 1)  # with their neighbours
    runs = on_all_cores(lambda variant: ensemble.probabilities(images[ends, seen][None], variant), range(1, BASE_VARIANTS + 1))
    found = np.sum(list(runs), 0)[1:, :, start - seen.start : stop - seen.start].swapaxes(0, 1)
    maps[ends, :, start:stop] = (maps[ends, :, start:stop] + found) / (BASE_VARIANTS + 1)


def opposite_phases(count: int) -> list[list[int]]:
    """The phases in pairs half a heartbeat apart. What contracts between the two is ventricle, and what fills is atrium."""
    return [sorted({phase, phase + count // 2}) for phase in range((count + 1) // 2)]
