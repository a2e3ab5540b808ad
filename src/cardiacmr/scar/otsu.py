"""Tao's method: Otsu's threshold over myocardium and blood pool together, false-acceptance removal, then region growing."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from skimage.filters import threshold_otsu

from cardiacmr.scar.heart import SIDES
from cardiacmr.scar.presence import Survey
from cardiacmr.scar.rules import infarct_labels
from cardiacmr.scar.thresholds import at_threshold
from cardiacmr.study import Progress, Segmentation, scar_of

GROWING_SD = 2


@dataclass(frozen=True)
class Parameters:
    region_growing: bool = True


def segment(survey: Survey, *, parameters: Parameters, progress: Progress) -> Segmentation:
    heart, enhancement = survey.heart, survey.levels.enhancement
    values = enhancement[heart.wall | heart.cavity]
    threshold = float(threshold_otsu(np.clip(values, *np.percentile(values, (0.5, 99.5)))))
    if not parameters.region_growing:
        return at_threshold(survey, threshold, "otsu")
    accepted = scar_of(heart.cropped(infarct_labels(survey, enhancement > threshold)))
    return at_threshold(survey, threshold, "otsu", _grown(survey, accepted) & ~accepted | (enhancement > threshold))


def _grown(survey: Survey, scar: np.ndarray) -> np.ndarray:
    """The scar with the voxels connected to it that lie 2 SD above their slice's healthy muscle."""
    healthy, bright = survey.heart.wall & ~scar, scar.copy()
    for index in np.flatnonzero(scar.any((1, 2)) & healthy.any((1, 2))):
        image = survey.levels.enhancement[index]
        bright[index] |= healthy[index] & (image > image[healthy[index]].mean() + GROWING_SD * image[healthy[index]].std())
    return ndimage.binary_propagation(scar, SIDES, bright)
