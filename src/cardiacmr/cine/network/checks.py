"""What the network's own doubt says: that there is no heart, that the seed misses it, or which slices to check."""

import numpy as np

from cardiacmr.cine.network.inference import NO_HEART
from cardiacmr.cine.seed import SNAP_MM
from cardiacmr.errors import InputError
from cardiacmr.study import Label, Notice, Voxel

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


def check_seed_in_cavity(labels: np.ndarray, seed: Voxel, pixel_mm: tuple[float, float]) -> None:
    """Refuse a seed further than `SNAP_MM` from the cavity on its own slice and the two beside it."""
    k = round(seed[2])
    cavity = np.argwhere((labels[max(k - 1, 0) : k + 2] == Label.CAVITY.value).any(0))
    if not (np.hypot(*((cavity - (seed[1], seed[0])) * pixel_mm).T) <= SNAP_MM).any():
        raise InputError(f"No LV cavity lies within {SNAP_MM:.0f} mm of the seed. Place it in the cavity, or leave it out.")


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
