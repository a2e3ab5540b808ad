"""The Gaussian mixture threshold: where two Gaussians that are fitted to the myocardium's grey levels cross."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from cardiacmr.scar.thresholds import at_threshold
from cardiacmr.scar.wall import Wall
from cardiacmr.study import Progress, Segmentation

ITERATIONS = 30


@dataclass(frozen=True)
class Parameters:
    """The method has no settings."""


def segment(wall: Wall, *, parameters: Parameters, progress: Progress) -> Segmentation:
    values = wall.levels.enhancement[wall.myocardium.middle]
    return at_threshold(wall, crossing(np.minimum(values, wall.peak), wall.peak / 2), "gmm")


def crossing(values: np.ndarray, start: float) -> float:
    """Fits by expectation-maximisation, from a split of the values at `start`, which stands where there is no second class.

    The two share one variance. A scar class with its own grows wide, and takes in the tail of the healthy one.
    """
    threshold, bright = start, (values > start).astype(float)
    for _ in range(ITERATIONS):
        if not 2 <= bright.sum() <= len(values) - 2:
            return start
        low, high = np.average(values, weights=1 - bright), np.average(values, weights=bright)
        variance = np.mean((1 - bright) * (values - low) ** 2 + bright * (values - high) ** 2)
        slope = (high - low) / max(variance, 1e-6)
        threshold = float((low + high) / 2 - logit(bright.mean()) / slope)
        if not low < threshold < high:
            return start
        bright = expit(slope * (values - threshold))
    return threshold
