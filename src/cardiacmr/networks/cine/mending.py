"""Judging each image with its neighbours in phase and slice, and mending a spoilt one from them.

Probabilities, `maps`, are (phase, class, slice, row, column), and are changed in place.
"""

import numpy as np

from cardiacmr.networks.cine.anatomy import CAVITY, MUSCLE, RV

VENTRICLES = {"LV": slice(CAVITY, MUSCLE + 1), "RV": slice(RV, RV + 1)}
WIDEST_SEAM = 1.5  # times a quick step between phases
ARTEFACT_FROM = 3.0  # times the usual departure of a slice's grey levels from those of the phases on both sides
LEAST_ARTEFACT = 0.005  # of the grey range, on average over the middle of the window
HALF_TRUSTED = 0.12  # the share of an image's pool that lies outside what the phases on both sides of it span
SMALLEST_POOL = 12.0  # in samples, below which a share is noise
SMOOTHING = np.array([-3, 12, 17, 12, -3]) / 35  # Savitzky-Golay: it keeps the height of end diastole and end systole
SPOILT_BELOW = 0.45  # of the smaller of the areas on the slices to either side


def ends_meet(images: np.ndarray) -> bool:
    """Whether the last phase is about as like the first as the phases in between are like each other."""
    sample = images[..., ::4, ::4]
    steps = np.abs(sample - np.roll(sample, 1, 0)).mean((1, 2, 3))
    return bool(steps[0] <= WIDEST_SEAM * np.percentile(steps[1:], 80))


def _neighbours(count: int, closed: bool) -> tuple[np.ndarray, np.ndarray]:
    """The phases before and after each. Unless the cycle is known to be `closed`, its ends look two phases inwards instead."""
    before, after = (np.arange(count) - 1) % count, (np.arange(count) + 1) % count
    if not closed:
        before[0], after[-1] = 2, count - 3
    return before, after


def _departures(images: np.ndarray, closed: bool) -> tuple[np.ndarray, np.ndarray]:
    """Per (phase, slice), the sum of what lies outside the range of both neighbouring phases, and whether that is a local peak.

    A spoilt image makes its neighbours look a little odd too, so only peaks count.
    """
    before, after = _neighbours(len(images), closed)
    low, high = np.minimum(images[before], images[after]), np.maximum(images[before], images[after])
    outside = np.abs(images - np.clip(images, low, high)).sum((2, 3))
    if not closed:
        outside[[0, -1]] /= 2  # the wall's own motion is part of it there
    return outside, outside >= np.maximum(outside[before], outside[after])


def mend_images(images: np.ndarray, *, closed: bool) -> np.ndarray:
    """Replace an image that has an artefact by the mean of the phases beside it, lest it mislead the network on others too.

    The images are (phase, slice, row, column), and are changed in place. Returns the (phase, slice) that were replaced.
    """
    edge = images.shape[-1] // 6
    outside, peaks = _departures(images[..., edge:-edge:2, edge:-edge:2], closed)
    if not closed:
        outside[[0, -1]] /= 2  # the first image after a trigger is often brighter
    spoilt = peaks & (outside > ARTEFACT_FROM * np.median(outside, 0)) & (outside > LEAST_ARTEFACT * (images.shape[-1] / 3) ** 2)
    (before, after), (phases, slices) = _neighbours(len(images), closed), np.nonzero(spoilt)
    images[phases, slices] = (images[before[phases], slices] + images[after[phases], slices]) / 2
    return spoilt


def mend_in_time(maps: np.ndarray, *, closed: bool) -> np.ndarray:
    """Replace what breaks with both neighbouring phases, and even out the rest. Returns the (phase, slice) that were replaced."""
    count = len(maps)
    neighbours, smoothing = _neighbours(count, closed), _smoothing(count, closed)
    mended = np.zeros((count, maps.shape[2]), bool)
    for classes in VENTRICLES.values():
        pools = maps[:, classes.start, :, ::3, ::3]
        (outside, peaks), areas = _departures(pools, closed), pools.sum((2, 3))
        share = outside / (np.maximum(*(areas[side] for side in neighbours)) + SMALLEST_POOL)
        distrust = peaks * (1 - 1 / (1 + (share / HALF_TRUSTED) ** 4))
        mended |= distrust > 0.5
        for k in np.flatnonzero(pools.max((0, 2, 3)) > 0.1):
            mixing = np.diag(1 - distrust[:, k])
            for side in neighbours:
                mixing[np.arange(count), side] += distrust[:, k] / 2
            images = maps[:, classes, k]
            images[:] = ((smoothing @ mixing).astype(np.float32) @ images.reshape(count, -1)).reshape(images.shape)
    return mended


def _smoothing(count: int, closed: bool) -> np.ndarray:
    identity = np.eye(count)
    matrix = sum((weight * np.roll(identity, shift, 1) for shift, weight in enumerate(SMOOTHING, -2)), 0 * identity)
    if not closed:
        matrix[[0, 1, -2, -1]] = identity[[0, 1, -2, -1]]
    return matrix


def mend_in_stack(maps: np.ndarray) -> list[tuple[str, int, int]]:
    """Fill a slice that lacks a ventricle which lies on both sides of it. Returns each as (ventricle, phase, slice)."""
    mended = []
    for side, classes in VENTRICLES.items():
        areas = (maps[:, classes, :, ::2, ::2].sum(1) > 0.5).sum((2, 3))
        around = np.minimum(areas[:, :-2], areas[:, 2:])
        spoilt = (areas[:, 1:-1] < SPOILT_BELOW * around) & (around > areas.max(1, keepdims=True) / 3)
        for phase, k in (np.argwhere(spoilt) + np.array([0, 1])).tolist():
            maps[phase, classes, k] = (maps[phase, classes, k - 1] + maps[phase, classes, k + 1]) / 2
            mended.append((side, phase, k))
    return mended
