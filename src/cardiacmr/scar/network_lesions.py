"""From the network's probabilities to lesions: whether the heart has any scar, and MVO only beside scar."""

import numpy as np
from scipy import ndimage

from cardiacmr.study import Geometry, Label, wall_of

SCAR_FROM = 0.45
MVO_FROM = 0.35
SURE = 0.8
LEAST_SURE_ML = 0.4  # of scar that the network is sure of, in one lesion, for the heart to have any
LEAST_LESION_ML = 0.1


def with_lesions(contours: np.ndarray, maps: np.ndarray, geometry: Geometry) -> tuple[np.ndarray, np.ndarray]:
    """The contours' labels with scar and MVO inside their myocardium, and each myocardial voxel's probability of scar."""
    wall = wall_of(contours)
    muscle, scar, mvo = maps[Label.MYOCARDIUM :, wall]
    probability, core = np.zeros((2, *wall.shape), np.float32)
    probability[wall], core[wall] = np.array([scar + mvo, mvo]) / (muscle + scar + mvo + 1e-6)
    labels = np.where(wall, Label.MYOCARDIUM, contours).astype(np.uint8)
    lesions, count = ndimage.label(probability > SCAR_FROM, np.ones((3, 3, 3)))
    sizes, sure = (
        np.bincount(lesions[part], minlength=count + 1) * geometry.voxel_ml for part in (lesions > 0, probability > SURE)
    )
    if sure.max() >= LEAST_SURE_ML:
        kept = ((sizes >= LEAST_LESION_ML) & (sure > 0))[lesions]
        labels[kept] = Label.SCAR
        labels[kept & (core > MVO_FROM)] = Label.MVO
    return labels, probability
