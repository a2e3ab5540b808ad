"""From enhanced voxels to an infarct: false-positive removal, and microvascular obstruction (MVO)."""

import numpy as np
from scipy import ndimage

from cardiacmr.scar.heart import IN_PLANE, SIDES, Heart, region_sums
from cardiacmr.scar.obstruction import obstruction
from cardiacmr.scar.presence import Survey

SMALLEST_SCAR_ML = 0.15
SUBENDOCARDIUM_MM = 2.0
SMOOTHING_MM = 1.0


def infarct_labels(survey: Survey, enhanced: np.ndarray) -> np.ndarray:
    """The study's labels, with those enhanced voxels as scar that have the pattern of an infarct, and its dark cores as MVO."""
    heart = survey.heart
    scar = _without_epicardial_rim(heart, enhanced & survey.zone)
    mvo = obstruction(heart, survey.levels.enhancement, scar) & survey.zone
    scar = (heart.smoothed(scar | mvo, SMOOTHING_MM) > 0.5) | mvo
    regions, _ = ndimage.label(scar, IN_PLANE)
    subendocardial = heart.from_endocardium_mm <= max(SUBENDOCARDIUM_MM, *heart.pixel_mm)
    scar = (region_sums(regions, subendocardial) > 0) & (heart.volumes_ml(regions) >= SMALLEST_SCAR_ML)
    return heart.labels(scar, mvo & scar)


def _without_epicardial_rim(heart: Heart, enhanced: np.ndarray) -> np.ndarray:
    """Fat and RV blood blur into the outermost voxels, which therefore count only beside enhancement deeper in."""
    deeper = enhanced & ndimage.binary_erosion(heart.wall | heart.cavity, SIDES)
    return enhanced & ndimage.binary_dilation(deeper, SIDES)
