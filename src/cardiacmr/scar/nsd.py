"""Scar is what lies n standard deviations above remote muscle."""

from dataclasses import dataclass

import numpy as np

from cardiacmr.options import ScarOptions
from cardiacmr.scar.heart import Heart
from cardiacmr.scar.thresholds import at_own_threshold
from cardiacmr.study import Progress, Segmentation, Study


@dataclass(frozen=True)
class Parameters:
    n: float = 5.0


def segment(
    study: Study, *, contours: np.ndarray, options: ScarOptions, parameters: Parameters, progress: Progress
) -> Segmentation:
    heart = Heart(study, contours, options.remote)
    return at_own_threshold(heart, heart.remote.mean() + parameters.n * heart.remote.std(), "nsd")
