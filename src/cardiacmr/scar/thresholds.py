"""Segmenting at one grey level: a method's, under the rules for an infarct, or the reader's own, without them."""

import numpy as np

from cardiacmr.errors import InputError
from cardiacmr.scar.clean_up import infarct_labels
from cardiacmr.scar.obstruction import obstruction
from cardiacmr.scar.wall import Wall
from cardiacmr.study import Segmentation

OWN_THRESHOLD = "threshold"
"""The method that results name where the reader set the threshold."""


def at_threshold(wall: Wall, threshold: float, method: str, enhanced: np.ndarray | None = None) -> Segmentation:
    """The infarct above a threshold of enhancement, or among the voxels that a method has grown from it."""
    labels = infarct_labels(wall, wall.levels.enhancement > threshold if enhanced is None else enhanced)
    return Segmentation(labels, method, wall.levels.described(threshold))


def at_own_threshold(wall: Wall, threshold: float) -> Segmentation:
    """All myocardium at or above a grey level is scar, and the dark cores in it are MVO."""
    if not np.isfinite(threshold):
        raise InputError(f"The threshold must be a grey level of the image, not {threshold}.")
    myocardium = wall.myocardium
    scar = myocardium.mask & (myocardium.pixels >= threshold)
    labels = myocardium.labels(scar, obstruction(myocardium, wall.levels.enhancement, scar))
    return Segmentation(labels, OWN_THRESHOLD, {"threshold": float(threshold), "threshold_set_by_reader": True})
