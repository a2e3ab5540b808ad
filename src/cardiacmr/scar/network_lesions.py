"""From the network's probabilities to lesions: whether the heart has any scar, and MVO only beside scar."""

import numpy as np
from scipy import ndimage

from cardiacmr.study import Geometry, Label, Notice, scar_of, wall_of

SCAR_FROM = 0.48
MVO_FROM = 0.3
LEAST_FOR_HEART_ML, LEAST_FOR_LESION_ML = 0.5, 0.05
"""Of evidence: a lesion's volume, with each voxel counted from 0 at `SCAR_FROM` to 1 at certainty."""
POSSIBLE_FROM, LEAST_POSSIBLE_ML = 0.3, 0.6


def with_lesions(contours: np.ndarray, maps: np.ndarray, geometry: Geometry) -> tuple[np.ndarray, np.ndarray]:
    """The contours' labels with scar and MVO inside their myocardium, and each myocardial voxel's probability of scar."""
    wall = wall_of(contours)
    muscle, scar, mvo = maps[Label.MYOCARDIUM :, wall]
    probability, core = np.zeros((2, *wall.shape), np.float32)
    probability[wall], core[wall] = np.array([scar + mvo, mvo]) / (muscle + scar + mvo + 1e-6)
    labels = np.where(wall, Label.MYOCARDIUM, contours).astype(np.uint8)
    likely = probability > SCAR_FROM
    lesions, _ = ndimage.label(likely, np.ones((3, 3, 3)))
    weights = (probability[likely] - SCAR_FROM) / (1 - SCAR_FROM) * geometry.voxel_ml
    evidence_ml = np.bincount(lesions[likely], weights, minlength=1)
    if evidence_ml.max() >= LEAST_FOR_HEART_ML:
        kept = (evidence_ml >= LEAST_FOR_LESION_ML)[lesions]
        labels[kept] = Label.SCAR
        labels[kept & (core > MVO_FROM)] = Label.MVO
    return labels, probability


def doubts(labels: np.ndarray, probability: np.ndarray, geometry: Geometry) -> tuple[Notice, ...]:
    """A flag where "no scar" was a close decision."""
    possible_ml = (probability > POSSIBLE_FROM).sum((1, 2)) * geometry.voxel_ml
    if scar_of(labels).any() or possible_ml.sum() < LEAST_POSSIBLE_ML:
        return ()
    text = "No scar was labelled, but part of the wall on this slice may be enhanced. Look at it."
    return (Notice("uncertain_scar", text, int(possible_ml.argmax())),)
