"""Tao's method: Otsu's threshold over myocardium and blood pool together, false-acceptance removal, then region growing."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from skimage.filters import threshold_otsu

from cardiacmr.imaging.regions import IN_PLANE
from cardiacmr.scar.clean_up import infarct_labels
from cardiacmr.scar.thresholds import at_threshold
from cardiacmr.scar.wall import Wall
from cardiacmr.study import Progress, Segmentation, scar_of

GROWING_SD = 2


@dataclass(frozen=True)
class Parameters:
    region_growing: bool = True


def segment(wall: Wall, *, parameters: Parameters, progress: Progress) -> Segmentation:
    myocardium, enhancement = wall.myocardium, wall.levels.enhancement
    values = enhancement[myocardium.mask | myocardium.cavity]
    threshold = float(threshold_otsu(np.clip(values, *np.percentile(values, (0.5, 99.5)))))
    if not parameters.region_growing:
        return at_threshold(wall, threshold, "otsu")
    accepted = scar_of(myocardium.cropped(infarct_labels(wall, enhancement > threshold)))
    return at_threshold(wall, threshold, "otsu", _grown(wall, accepted) & ~accepted | (enhancement > threshold))


def _grown(wall: Wall, scar: np.ndarray) -> np.ndarray:
    """The scar with the voxels connected to it that lie 2 SD above their slice's healthy muscle."""
    healthy, bright = wall.myocardium.mask & ~scar, scar.copy()
    for index in np.flatnonzero(scar.any((1, 2)) & healthy.any((1, 2))):
        image = wall.levels.enhancement[index]
        bright[index] |= healthy[index] & (image > image[healthy[index]].mean() + GROWING_SD * image[healthy[index]].std())
    return ndimage.binary_propagation(scar, IN_PLANE, bright)
