"""Taking a ventricle's contours out of single images, and putting them back or copying them in."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

import numpy as np

from cardiacmr.editing.corrections import Corrections, RemovedContour
from cardiacmr.editing.segments import ENDO, EPI, RV, Masks, as_text, from_text
from cardiacmr.errors import InputError
from cardiacmr.study import Ventricle

_CONTOURS_OF: dict[Ventricle, tuple[str, ...]] = {"lv": (ENDO, EPI), "rv": (RV,)}


class ImageContours:
    """One ventricle's contours under editing. The segments of the `phases` are read only once they are needed."""

    def __init__(self, ventricle: Ventricle, phases: Iterable[Masks], corrections: Corrections) -> None:
        self._ventricle, self._phases, self._corrections = ventricle, phases, corrections
        self._removed = {each[:3]: each.masks for each in corrections.removed_contours}
        self._changed: set[int] = set()

    @cached_property
    def _masks(self) -> list[np.ndarray]:
        """Per phase, as (slice, segment, row, column)."""
        return [np.stack([masks[key] for key in _CONTOURS_OF[self._ventricle]], 1) for masks in self._phases]

    @cached_property
    def _present(self) -> np.ndarray:
        """Whether each (phase, slice) had a contour before the editing. It is read before the first change."""
        return np.array([masks.any((1, 2, 3)) for masks in self._masks])

    @property
    def corrections(self) -> Corrections:
        removed = tuple(RemovedContour(*image, masks) for image, masks in sorted(self._removed.items()))
        return replace(self._corrections, removed_contours=removed)

    @property
    def changes(self) -> dict[int, Masks]:
        """The segments of each phase that has changed."""
        keys = _CONTOURS_OF[self._ventricle]
        return {phase: dict(zip(keys, self._masks[phase].swapaxes(0, 1), strict=True)) for phase in self._changed}

    def was_removed(self, phase: int, index: int) -> bool:
        return (self._ventricle, phase, index) in self._removed

    def take_out(self, phase: int, index: int) -> None:
        if self._present[phase, index]:
            self._removed[self._ventricle, phase, index] = as_text(self._masks[phase][index]) or ""
            self._masks[phase][index] = False
            self._changed.add(phase)

    def put_in(self, phase: int, index: int) -> None:
        """Give contours to the slice, and to any between it and the ventricle."""
        contoured = np.flatnonzero(self._present[phase])
        if not contoured.size:
            raise InputError("This phase has no contour of that ventricle to copy from. Draw one.")
        nearest = int(contoured[np.abs(contoured - index).argmin()])
        step = 1 if index > nearest else -1
        for each in range(nearest + step, index + step, step):
            self._masks[phase][each] = self._best_contours(phase, each, neighbour=each - step)
            self._changed.add(phase)

    def _best_contours(self, phase: int, index: int, neighbour: int) -> np.ndarray:
        """Those that the image had before, or else the nearest phase's, or else the neighbouring slice's."""
        removed = from_text(self._removed.pop((self._ventricle, phase, index), None), self._masks[phase].shape[1:])
        if removed is not None:
            return removed
        phases, count = np.flatnonzero(self._present[:, index]), len(self._present)
        if not phases.size:
            return np.asarray(self._masks[phase][neighbour])
        distances = np.minimum((phases - phase) % count, (phase - phases) % count)
        return np.asarray(self._masks[phases[distances.argmin()]][index])
