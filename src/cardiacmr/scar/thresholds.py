"""Segmenting at one grey level: a method's, under the rules for an infarct, or the reader's own, without them."""

import numpy as np

from cardiacmr.errors import InputError
from cardiacmr.scar.heart import Heart
from cardiacmr.scar.levels import Levels
from cardiacmr.scar.obstruction import obstruction
from cardiacmr.scar.presence import Survey
from cardiacmr.scar.rules import infarct_labels
from cardiacmr.study import Segmentation


def at_threshold(survey: Survey, threshold: float, method: str, enhanced: np.ndarray | None = None) -> Segmentation:
    """The infarct above a threshold of enhancement, or among the voxels that a method has grown from it."""
    labels = infarct_labels(survey, survey.levels.enhancement > threshold if enhanced is None else enhanced)
    return Segmentation(labels, method, survey.levels.described(threshold))


def at_own_threshold(heart: Heart, levels: Levels, threshold: float, method: str) -> Segmentation:
    """All myocardium at or above a grey level is scar, and the dark cores in it are MVO."""
    if not np.isfinite(threshold):
        raise InputError(f"The threshold must be a grey level of the image, not {threshold}.")
    scar = heart.wall & (heart.pixels >= threshold)
    labels = heart.labels(scar, obstruction(heart, levels.enhancement, scar))
    return Segmentation(labels, method, {"threshold": float(threshold), "threshold_set_by_reader": True})
