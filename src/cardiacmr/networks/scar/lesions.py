"""From the networks' probabilities to lesions: whether the heart has any, where each one ends, and its MVO."""

import numpy as np
from scipy import ndimage, special

from cardiacmr.networks.scar.stack import Stack
from cardiacmr.results.warnings import networks as warn
from cardiacmr.study import Label, Notice, scar_of, wall_of

POSSIBLE_FROM, LIKELY_FROM, EVIDENT_FROM = 0.3, 0.53, 0.55
LEAST_LESION_ML, LEAST_IN_HEART_ML, CLEAR_ML = 0.05, 0.4, 2.5  # of evidence
PEAK_PERCENTILE, SCAR_SHARE_OF_PEAK = 85, 0.58
DETAIL_PIXELS, DETAIL_LOGITS = 0.7, 5.0  # a pixel that outshines its neighbours as blood does muscle gains this much
MVO_PEAK_FROM, MVO_SHARE_OF_PEAK = 0.4, 0.3
LEAST_POSSIBLE_ML, LEAST_LIKELY_ML = 3.0, 0.6  # of what was not labelled, for a flag


def _evidence_ml(probability: np.ndarray, voxel_ml: float) -> np.ndarray:
    """Each voxel's volume, counted from 0 at `EVIDENT_FROM` to 1 at certainty."""
    return np.asarray(np.maximum(probability - EVIDENT_FROM, 0) / (1 - EVIDENT_FROM) * voxel_ml)


def lesion_chances(contours: np.ndarray, opinions: list[np.ndarray]) -> np.ndarray:
    """Each myocardial voxel's probability of scar, and of MVO, as the mean over the networks' class maps."""
    wall = wall_of(contours)
    chances = np.zeros((2, *wall.shape), np.float32)
    for maps in opinions:
        muscle, scar, mvo = maps[Label.MYOCARDIUM :, wall]
        chances[:, wall] += np.array([scar + mvo, mvo]) / (muscle + scar + mvo + 1e-6) / len(opinions)
    return chances


def with_lesions(contours: np.ndarray, chances: np.ndarray, stack: Stack) -> np.ndarray:
    """The contours' labels with scar and MVO inside their myocardium. A heart with too little evidence has no scar.

    Each lesion ends at a share of its own peak, so that a faint one keeps its size.
    """
    probability, core = chances
    labels = contours.copy()
    possible = probability > POSSIBLE_FROM
    regions, _ = ndimage.label(possible, np.ones((3, 3, 3)))
    region, probability, core = regions[possible], probability[possible], core[possible]
    evidence_ml = np.bincount(region, _evidence_ml(probability, stack.voxel_ml))
    if evidence_ml.sum() < LEAST_IN_HEART_ML:
        return labels
    # The networks blur a lesion that is a pixel or two thick. The image's own detail restores its edge, but not in dark MVO.
    detail = _detail(stack, contours)[possible] * (1 - core / probability)
    sharpened = special.expit(special.logit(probability) + DETAIL_LOGITS * detail)
    least = np.ones(len(evidence_ml))
    for lesion in np.flatnonzero(evidence_ml >= LEAST_LESION_ML):
        least[lesion] = SCAR_SHARE_OF_PEAK * np.percentile(probability[region == lesion], PEAK_PERCENTILE)
    scar = sharpened > least[region]
    peak = core[scar].max(initial=0)
    mvo = scar & (core > MVO_SHARE_OF_PEAK * peak) & (peak > MVO_PEAK_FROM)
    labels[possible] = np.select([mvo, scar], [Label.MVO, Label.SCAR], Label.MYOCARDIUM)
    return labels


def _detail(stack: Stack, contours: np.ndarray) -> np.ndarray:
    """How far each pixel outshines its neighbours, up to 1 for the contrast between blood and dark muscle."""
    pixels = stack.pixels.astype(np.float32)
    muscle, blood = stack.muscle_and_blood(contours) if (contours == Label.CAVITY.value).any() else (0, 0)
    if blood <= muscle:
        return np.zeros_like(pixels)
    return np.asarray(np.clip((pixels - ndimage.gaussian_filter(pixels, DETAIL_PIXELS, axes=(1, 2))) / (blood - muscle), -1, 1))


def doubts(labels: np.ndarray, probability: np.ndarray, voxel_ml: float) -> tuple[Notice, ...]:
    """A flag where "scar" or "no scar" was a close decision."""
    possible_ml = (probability > POSSIBLE_FROM).sum((1, 2)) * voxel_ml
    if (scar := scar_of(labels)).any():
        close, kind = _evidence_ml(probability[scar], voxel_ml).sum() < CLEAR_ML, warn.SMALL_SCAR
    else:
        likely_ml = np.count_nonzero(probability > LIKELY_FROM) * voxel_ml
        close, kind = possible_ml.sum() >= LEAST_POSSIBLE_ML or likely_ml >= LEAST_LIKELY_ML, warn.POSSIBLE_SCAR
    return (kind(slice=int(possible_ml.argmax())),) if close else ()
