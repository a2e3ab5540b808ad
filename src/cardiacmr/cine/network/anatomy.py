"""From the network's probabilities to labels that are a heart: one cavity a slice, muscle around it, no islands."""

import numpy as np

from cardiacmr.imaging.network_shapes import heaviest_region, left_ventricle
from cardiacmr.study import Label

BACKGROUND, CAVITY, MUSCLE, RV = range(4)
CYCLE_PHASES = 12  # from here on, neighbouring phases are alike enough to vouch for each other


def presence_of(maps: np.ndarray) -> np.ndarray:
    """How sure the network is, from 0 to 1, that each (phase, slice) shows the LV cavity: its probability-weighted mean."""
    cavity = maps[:, CAVITY]
    likely = np.where(cavity > 0.1, cavity, 0)
    presence = np.einsum("tkji,tkji->tk", likely, likely) / (likely.sum((2, 3)) + 1)
    if len(maps) >= CYCLE_PHASES:
        presence = (np.roll(presence, 1, 0) + presence + np.roll(presence, -1, 0)) / 3
    return presence


def ventricle_slices(presence: np.ndarray) -> np.ndarray:
    return presence > 0.5


def labels_of(maps: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """One phase's labels from its (class, slice, row, column) probabilities and the slices that belong to the LV."""
    labels = left_ventricle(maps[CAVITY], maps[MUSCLE], inside)
    right = (maps[RV] > 0.5) & (labels == 0)
    labels[heaviest_region(right, right)] = Label.RV
    return labels
