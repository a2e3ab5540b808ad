"""From the network's probabilities to labels that are a heart: one cavity a slice, muscle around it, no islands."""

import numpy as np

from cardiacmr.networks.shapes import heaviest_region, left_ventricle, solid
from cardiacmr.study import Label

CAVITY, MUSCLE, RV = range(3)
CAVITY_WEIGHT = 1.15  # against muscle: ACDC's readers ask for a little less, and Sunnybrook's for more


def labels_of(maps: np.ndarray, left_slices: np.ndarray, right_slices: np.ndarray) -> np.ndarray:
    """One phase's labels from its (class, slice, row, column) probabilities and the slices that belong to each ventricle."""
    labels = left_ventricle(maps[CAVITY], maps[MUSCLE], left_slices, CAVITY_WEIGHT)
    right = (maps[RV] > 0.45) & right_slices[:, None, None]
    right = heaviest_region(right, maps[RV])
    for k in np.flatnonzero(right.any((1, 2))):
        labels[k][solid(right[k]) & (labels[k] == 0)] = Label.RV
    return labels
