"""From enhanced voxels to an infarct: false-positive removal, and microvascular obstruction (MVO)."""

import numpy as np
from scipy import ndimage

from cardiacmr.imaging.regions import IN_PLANE
from cardiacmr.scar.myocardium import WITH_CORNERS, Myocardium, region_sums
from cardiacmr.scar.obstruction import obstruction
from cardiacmr.scar.wall import Wall

SMALLEST_SCAR_ML = 0.15
SUBENDOCARDIUM_MM = 2.0
SMOOTHING_MM = 1.0


def infarct_labels(wall: Wall, enhanced: np.ndarray) -> np.ndarray:
    """The study's labels, with those enhanced voxels as scar that have the pattern of an infarct, and its dark cores as MVO."""
    myocardium = wall.myocardium
    scar = _without_epicardial_rim(myocardium, enhanced & wall.zone)
    mvo = obstruction(myocardium, wall.levels.enhancement, scar) & wall.zone
    scar = (myocardium.smoothed(scar | mvo, SMOOTHING_MM) > 0.5) | mvo
    regions, _ = ndimage.label(scar, WITH_CORNERS)
    subendocardial = myocardium.from_endocardium_mm <= max(SUBENDOCARDIUM_MM, *myocardium.pixel_mm)
    scar = (region_sums(regions, subendocardial) > 0) & (myocardium.volumes_ml(regions) >= SMALLEST_SCAR_ML)
    return myocardium.labels(scar, mvo & scar)


def _without_epicardial_rim(myocardium: Myocardium, enhanced: np.ndarray) -> np.ndarray:
    """Fat and RV blood blur into the outermost voxels, which therefore count only beside enhancement deeper in."""
    deeper = enhanced & ndimage.binary_erosion(myocardium.mask | myocardium.cavity, IN_PLANE)
    return enhanced & ndimage.binary_dilation(deeper, IN_PLANE)
