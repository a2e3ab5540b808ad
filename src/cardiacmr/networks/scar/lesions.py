"""From the network's probabilities to lesions: whether the heart has any scar, and MVO only beside scar."""

import numpy as np
from scipy import ndimage

from cardiacmr.results.warnings import networks as warn
from cardiacmr.study import Geometry, Label, Notice, scar_of, wall_of

SCAR_FROM, EVIDENT_FROM = 0.53, 0.65
LEAST_LESION_ML = 0.02  # of evidence, like the next three
LEAST_IN_OWN_ML, LEAST_IN_GIVEN_ML = 0.2, 0.75  # in given contours the network is surer, of artefacts too
CLEAR_ML = 2.5
LARGE_ML = 2.0  # of likely scar: a faint lesion of this size counts, whereas artefacts are small
MVO_PEAK_FROM, MVO_SHARE_OF_PEAK = 0.4, 0.3
POSSIBLE_FROM, LEAST_POSSIBLE_ML, LEAST_LIKELY_ML = 0.3, 3.0, 0.6  # of what was not labelled, for a flag


def _evidence_ml(probability: np.ndarray, geometry: Geometry) -> np.ndarray:
    """Each voxel's volume, counted from 0 at `EVIDENT_FROM` to 1 at certainty."""
    return np.asarray(np.maximum(probability - EVIDENT_FROM, 0) / (1 - EVIDENT_FROM) * geometry.voxel_ml)


def with_lesions(contours: np.ndarray, maps: np.ndarray, geometry: Geometry, least_ml: float) -> tuple[np.ndarray, np.ndarray]:
    """The contours' labels with scar and MVO inside their myocardium, and each myocardial voxel's probability of scar.

    A heart with less evidence than `least_ml` has no scar, unless it is large.
    """
    wall = wall_of(contours)
    muscle, scar, mvo = maps[Label.MYOCARDIUM :, wall]
    probability, core = np.zeros((2, *wall.shape), np.float32)
    probability[wall], core[wall] = np.array([scar + mvo, mvo]) / (muscle + scar + mvo + 1e-6)
    labels = np.where(wall, Label.MYOCARDIUM, contours).astype(np.uint8)
    likely = probability > SCAR_FROM
    lesions, _ = ndimage.label(likely, np.ones((3, 3, 3)))
    evidence_ml = np.bincount(lesions[likely], _evidence_ml(probability[likely], geometry), minlength=1)
    if evidence_ml.sum() >= least_ml or np.count_nonzero(likely) * geometry.voxel_ml >= LARGE_ML:
        kept = (evidence_ml >= LEAST_LESION_ML)[lesions]
        labels[kept] = Label.SCAR
        if (peak := core[kept].max(initial=0)) > MVO_PEAK_FROM:
            labels[kept & (core > MVO_SHARE_OF_PEAK * peak)] = Label.MVO
    return labels, probability


def doubts(labels: np.ndarray, probability: np.ndarray, geometry: Geometry) -> tuple[Notice, ...]:
    """A flag where "scar" or "no scar" was a close decision."""
    possible_ml = (probability > POSSIBLE_FROM).sum((1, 2)) * geometry.voxel_ml
    if (scar := scar_of(labels)).any():
        close, kind = _evidence_ml(probability[scar], geometry).sum() < CLEAR_ML, warn.SMALL_SCAR
    else:
        likely_ml = np.count_nonzero(probability > SCAR_FROM) * geometry.voxel_ml
        close, kind = possible_ml.sum() >= LEAST_POSSIBLE_ML or likely_ml >= LEAST_LIKELY_ML, warn.POSSIBLE_SCAR
    return (kind(slice=int(possible_ml.argmax())),) if close else ()
