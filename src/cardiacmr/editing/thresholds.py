"""The reader's own threshold for scar, in one slice or in the stack. Arrays are (slice, row, column).

Rejected lesions stay rejected under any threshold, and a slice's own threshold holds when the stack's changes.
"""

from dataclasses import replace

import numpy as np

from cardiacmr.editing.corrections import Corrections
from cardiacmr.editing.lesions import still_rejected
from cardiacmr.editing.segments import MVO, REJECTED, SCAR, Masks, masks_of
from cardiacmr.study import Label, scar_of


def with_slice_threshold(
    masks: Masks, corrections: Corrections, thresholded: np.ndarray, index: int, threshold: float
) -> tuple[Masks, Corrections]:
    """The scar and MVO, with one slice taken from the labels that the threshold gives."""
    found, changes = masks_of(thresholded), {key: masks[key].copy() for key in (SCAR, MVO)}
    again = still_rejected(found[SCAR], masks.get(REJECTED, np.zeros_like(masks[SCAR])), masks[SCAR])
    for key, mask in changes.items():
        mask[index] = found[key][index] & ~again[index]
    thresholds = dict(corrections.slice_thresholds) | {index: threshold}
    return changes, replace(corrections, slice_thresholds=tuple(sorted(thresholds.items())))


def with_stack_threshold(
    labels: np.ndarray, rejected: np.ndarray | None, corrections: Corrections, thresholded: np.ndarray
) -> tuple[np.ndarray, np.ndarray | None]:
    """The labels that the threshold gives, with the reader's decisions kept, and the rejected lesions as they now reach."""
    found = thresholded.copy()
    if rejected is not None:
        again = still_rejected(scar_of(found), rejected, scar_of(labels))
        found[again], rejected = Label.MYOCARDIUM, rejected | again
    own_slices = [index for index, _ in corrections.slice_thresholds]
    found[own_slices] = labels[own_slices]
    return found, rejected
