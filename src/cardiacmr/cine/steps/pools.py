"""Round pools that could be the LV cavity, and the evidence for each. The locator and the long axis both choose from them."""

from dataclasses import dataclass

import numpy as np

from cardiacmr.imaging.polar import Polar, sample_at
from cardiacmr.imaging.window import Window

POOLS_PER_SLICE = 24


@dataclass(frozen=True, eq=False)
class Pools:
    """Arrays (slice, pool). `centres` end in (row, column) of the image, and `roundness` is the circle score."""

    centres: np.ndarray
    radii_mm: np.ndarray
    roundness: np.ndarray


def round_pools(scores: np.ndarray, radii_mm: np.ndarray, window: Window) -> Pools:
    """Each slice's highest local peaks of the circle scores (slice, radius, row, column) of a window."""
    highest = scores
    for axis in (1, 2, 3):
        source = np.moveaxis(highest, axis, 0)
        highest = highest.copy()
        target = np.moveaxis(highest, axis, 0)
        np.maximum(target[1:], source[:-1], out=target[1:])
        np.maximum(target[:-1], source[1:], out=target[:-1])
    chosen = np.zeros((len(scores), POOLS_PER_SLICE), np.intp)
    for index, (score, is_peak) in enumerate(zip(scores, scores == highest, strict=True)):
        peaks = np.flatnonzero(is_peak)
        chosen[index] = np.resize(peaks[np.argsort(-score.take(peaks))], POOLS_PER_SLICE)
    sizes, rows, columns = np.unravel_index(chosen, scores.shape[1:])
    centres = np.stack([window.positions(0)[rows], window.positions(1)[columns]], -1)
    return Pools(centres, radii_mm[sizes], np.take_along_axis(scores.reshape(len(scores), -1), chosen, 1))


def shape_evidence(pools: Pools) -> np.ndarray:
    """Log odds from roundness, less for pools as small as the aorta."""
    return 9 * pools.roundness + 3 * np.log(np.minimum(pools.radii_mm / 20, 1))


def wall_evidence(images: np.ndarray, pools: Pools, pixel_mm: tuple[float, float]) -> np.ndarray:
    """Log odds, about 0 for a doubtful pool, that each is even and bright, in a wall of one grey level that is not lung.

    This tells the left ventricle from the aorta, the stomach and the right ventricle, whose walls are thin.
    """
    polar = Polar(pools.centres, pixel_mm, rays=24, steps=20, step_mm=1.5)
    rim = np.repeat(pools.radii_mm[..., None], polar.rays, -1)
    inner = np.concatenate([polar.points(share * rim) for share in (0.2, 0.4, 0.6)], -2)
    low, blood = np.percentile(sample_at(images, inner[..., 0], inner[..., 1]), (10, 75), axis=-1)
    outside = polar.sample(images[:, None], start_mm=rim)
    muscle = np.median(outside[..., :6].min(-1), -1)
    contrast = np.maximum(blood - muscle, 1e-6)
    levels = (outside - muscle[..., None, None]) / contrast[..., None, None]
    thick = np.minimum((np.abs(levels[..., :10]) < 0.2).sum(-1), 4).mean(-1) / 4
    ends = (np.abs(levels[..., 4:16]) > 0.25).any(-1).mean(-1)
    darker_beyond = (levels[..., 4:] < -0.1).mean((-1, -2))
    uneven = np.minimum((blood - low) / contrast, 1)
    return np.where(blood > muscle, 10 * thick + 2 * ends + 4 * darker_beyond - 3 * uneven - 7.5, -20)
