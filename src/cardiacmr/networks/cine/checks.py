"""What the network's own doubt says: that there is no heart, or which slices to check."""

from collections.abc import Iterator

import numpy as np

from cardiacmr.errors import InputError
from cardiacmr.networks.cine.inference import NO_HEART
from cardiacmr.results.warnings import networks as warn
from cardiacmr.study import Notice

LEAST_CAVITY_ML = 8.0
LEAST_PRESENCE = 0.91  # adult hearts reach 0.95
LEAST_CONTRAST = 0.12  # half of the faintest cine in the public data
DOUBTFUL = {"LV": (0.3, 0.88), "RV": (0.35, 0.7)}  # a presence in this range could have gone either way
EF_MATTERS = {"LV": 4.0, "RV": 8.0}  # points
VOLUME_MATTERS = 0.08  # of the volume, where there is no ejection fraction
UNSURE_OUTLINE = 0.3


def check_heart(presence: np.ndarray, discs_ml: np.ndarray) -> None:
    """Refuse unless every phase shows a left ventricle that the network is sure of. Both arrays are (phase, slice)."""
    sure = np.sort(presence, 1)[:, -2:].mean(1)
    if discs_ml.sum(1).max() < LEAST_CAVITY_ML or np.median(sure) < LEAST_PRESENCE:
        raise InputError(NO_HEART)
    if not discs_ml.any(1).all():
        raise InputError("Some phases show no left ventricle, so the volumes would be wrong. Give the phases of one cine only.")


def doubtful_ends(side: str, presence: np.ndarray, discs_ml: np.ndarray, possible_ml: np.ndarray) -> Iterator[Notice]:
    """Slices at end diastole and end systole that could be counted or left out, where that changes the result.

    The arrays are (phase, slice). `possible_ml` is the disc that a slice would add if it were counted.
    """
    volumes, (low, high) = discs_ml.sum(1), DOUBTFUL[side]
    if not volumes.all():
        return
    ends = [int(volumes.argmax()), int(volumes.argmin())]
    for phase in sorted(set(ends)):
        for k in np.flatnonzero((presence[phase] > low) & (presence[phase] < high)).tolist():
            changed = volumes.copy()
            changed[phase] += -discs_ml[phase, k] or possible_ml[phase, k]
            if len(volumes) > 1:
                own, other = (100 * (1 - each[ends[1]] / max(each[ends[0]], 1e-6)) for each in (volumes, changed))
                matters, quantity, unit = abs(other - own) > EF_MATTERS[side], "EF", "%"
            else:
                own, other = volumes[0], changed[0]
                matters, quantity, unit = abs(other - own) > VOLUME_MATTERS * own, "the volume", " mL"
            if matters:
                stake = {"quantity": quantity, "own": f"{own:.0f}{unit}", "other": f"{other:.0f}{unit}"}
                kind = warn.UNCERTAIN_BASE if side == "LV" else warn.RV_UNCERTAIN_BASE
                yield kind(slice=k, phase=phase, side=side, choice="Without" if discs_ml[phase, k] else "With", **stake)


def doubtful_outlines(cavity: np.ndarray, discs_ml: np.ndarray) -> Iterator[Notice]:
    """Flags at end diastole and end systole, from the (phase, slice, row, column) probability of the cavity."""
    volumes = discs_ml.sum(1)
    for phase in sorted({int(volumes.argmax()), int(volumes.argmin())}):
        possible, certain = ((cavity[phase] > least).sum((1, 2)) * (discs_ml[phase] > 0) for least in (0.2, 0.8))
        if (possible - certain).sum() > UNSURE_OUTLINE * possible.sum():
            yield warn.UNCERTAIN_CONTOUR(slice=int((possible - certain).argmax()), phase=phase)
