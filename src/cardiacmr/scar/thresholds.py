"""What the threshold methods share."""

import numpy as np

from cardiacmr.scar.heart import Heart
from cardiacmr.study import Segmentation


def at_own_threshold(heart: Heart, threshold: float, method: str) -> Segmentation:
    """All of the myocardium at or above the reader's grey level."""
    scar = heart.wall & (heart.pixels >= threshold)
    return Segmentation(heart.labels(scar, np.zeros_like(scar)), method, {"threshold": float(threshold)})
