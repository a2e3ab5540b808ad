"""What the network's own doubt says: that there is no heart, or which slices to check."""

import numpy as np

from cardiacmr.errors import InputError
from cardiacmr.networks.cine.inference import NO_HEART
from cardiacmr.study import Notice

LEAST_CAVITY_ML = 8.0
LEAST_PRESENCE = 0.91  # adult hearts reach 0.95
LEAST_CONTRAST = 0.12  # half of the faintest cine in the public data
DOUBTFUL = 0.35, 0.8  # a presence in this range could have gone either way
MATTERS = 0.05  # of the phase's volume
UNSURE_OUTLINE = 0.3


def check_heart(presence: np.ndarray, discs_ml: np.ndarray) -> None:
    """Refuse unless every phase shows a left ventricle that the network is sure of. Both arrays are (phase, slice)."""
    sure = np.sort(presence, 1)[:, -2:].mean(1)
    if discs_ml.sum(1).max() < LEAST_CAVITY_ML or np.median(sure) < LEAST_PRESENCE:
        raise InputError(NO_HEART)
    if not discs_ml.any(1).all():
        raise InputError("Some phases show no left ventricle, so the volumes would be wrong. Give the phases of one cine only.")


def doubts(presence: np.ndarray, cavity: np.ndarray, discs_ml: np.ndarray) -> tuple[Notice, ...]:
    """Flags at end diastole and end systole, from the (phase, slice, row, column) probability of the cavity."""
    volumes = discs_ml.sum(1)
    notices = []
    for phase in sorted({int(volumes.argmax()), int(volumes.argmin())}):
        possible, certain = (cavity[phase] > 0.2).sum((1, 2)), (cavity[phase] > 0.8).sum((1, 2))
        doubtful = (presence[phase] > DOUBTFUL[0]) & (presence[phase] < DOUBTFUL[1]) & (possible > MATTERS * possible.sum())
        for k in np.flatnonzero(doubtful).tolist():
            choice = "counted as" if discs_ml[phase, k] else "left out of the"
            text = f"This slice lies where the ventricle ends, and was {choice} LV with little certainty."
            notices.append(Notice("uncertain_base", text, k, phase))
        unsure = (possible - certain) * ~doubtful
        if unsure.sum() > UNSURE_OUTLINE * possible.sum():
            text = "The endocardium is hard to see in this phase, most of all on this slice."
            notices.append(Notice("uncertain_contour", text, int(unsure.argmax()), phase))
    return tuple(notices)
