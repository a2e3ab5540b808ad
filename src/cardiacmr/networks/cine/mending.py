"""Judging each image with its neighbours in phase and slice, and mending a spoilt one from them.

Probabilities are (phase, class, slice, row, column), and are changed in place.
"""

import numpy as np

from cardiacmr.networks.cine.anatomy import CAVITY, MUSCLE, RV

VENTRICLES = {"LV": slice(CAVITY, MUSCLE + 1), "RV": slice(RV, RV + 1)}
HALF_TRUSTED = 0.12  # the share of an image's pool that lies outside what the phases on both sides of it span
SMALLEST_POOL = 12.0  # in samples, below which a share is noise
SMOOTHING = np.array([-3, 12, 17, 12, -3]) / 35  # Savitzky-Golay: it keeps the height of end diastole and end systole
SPOILT_BELOW = 0.45  # of the smaller of the areas on the slices to either side


def mend_in_time(maps: np.ndarray, *, closed: bool) -> np.ndarray:
    """Replace what breaks with both neighbouring phases, and even out the rest. Returns the (phase, slice) that were replaced.

    Unless the cycle is known to be `closed`, its first and last phases are not neighbours.
    """
    count = len(maps)
    phases = np.arange(count)
    before, after = (phases - 1) % count, (phases + 1) % count
    if not closed:
        before[0], after[-1] = 2, count - 3
    smoothing = _smoothing(count, closed)
    mended = np.zeros((count, maps.shape[2]), bool)
    for classes in VENTRICLES.values():
        pools = maps[:, classes.start, :, ::3, ::3]
        low, high = np.minimum(pools[before], pools[after]), np.maximum(pools[before], pools[after])
        outside = np.abs(pools - np.clip(pools, low, high)).sum((2, 3)) / (high.sum((2, 3)) + SMALLEST_POOL)
        if not closed:
            outside[[0, -1]] /= 2  # the wall's own motion is part of it there
        distrust = 1 - 1 / (1 + (outside / HALF_TRUSTED) ** 4)
        distrust *= outside >= np.maximum(outside[before], outside[after])  # a spoilt image makes its neighbours look odd too
        mended |= distrust > 0.5
        for k in np.flatnonzero(pools.max((0, 2, 3)) > 0.1):
            mixing = np.diag(1 - distrust[:, k])
            for side in (before, after):
                mixing[phases, side] += distrust[:, k] / 2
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
