"""Taking a slice into a ventricle or out of it, so that the rest of the heartbeat follows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cardiacmr.options import Share
from cardiacmr.study import Ventricle


@dataclass(frozen=True, eq=False)
class Discs:
    """One ventricle's slices as they count now.

    Attributes:
        areas: each contour's size, as (phase, slice).
        shares: what each is multiplied by.
        heights: each slice's number from the apex's end of the stack. It is its own inverse.
    """

    ventricle: Ventricle
    areas: np.ndarray
    shares: np.ndarray
    heights: np.ndarray
    ed: int
    es: int | None

    @property
    def counted(self) -> np.ndarray:
        return np.asarray(self.areas * self.shares)

    @property
    def diastolic(self) -> np.ndarray:
        """Per phase, whether its volume is nearer to end diastole's than to end systole's."""
        volumes = self.counted.sum(1)
        return np.asarray(volumes >= (0 if self.es is None else (volumes[self.ed] + volumes[self.es]) / 2))

    def is_basal(self, index: int) -> bool:
        return bool(self.heights[index] > self.heights[self.areas[self.ed] > 0].mean())

    def is_inside(self, phase: int, index: int) -> bool:
        """Whether a slice nearer to the base counts."""
        return bool(self.counted[phase, self.heights > self.heights[index]].any())

    def phases_following(self, phase: int, *, taken_in: bool) -> list[int]:
        """A ventricle is longest in diastole: a slice that is out then is always out, and one that is in at systole always in."""
        alike = self.diastolic == self.diastolic[phase]
        return np.flatnonzero(self.areas.any(1) & (alike | (self.diastolic[phase] != taken_in))).tolist()

    def with_share(self, given: Sequence[Share], phase: int, index: int, share: float) -> list[Share]:
        """The ventricle's `given` shares and this one. The other end of the beat keeps its volume, unless that contradicts it."""
        new, diastolic = Share(self.ventricle, phase, index, share), self.diastolic[phase]
        others, opposite = [each for each in given if each.phase != phase], self.es if diastolic else self.ed
        if opposite is not None and opposite not in {phase, *(each.phase for each in others)}:
            others.append(self._as_it_is(opposite))
        if share == (0 if diastolic else 1):
            bound = min if diastolic else max
            others = [bound(each, new._replace(phase=each.phase), key=self._level) for each in others]
        return [*others, new]

    def strays(self, given: Sequence[Share]) -> list[Share]:
        """Shares for the phases that still count a slice which the reader took out in diastole."""
        if not (out := [each for each in given if each.share == 0 and self.diastolic[each.phase]]):
            return []
        highest = max(out, key=self._level)
        past = np.asarray(self.counted[:, self.heights >= self.heights[highest.slice]].any(1))
        past[[each.phase for each in given]] = False
        return [highest._replace(phase=phase) for phase in np.flatnonzero(past).tolist()]

    def _level(self, share: Share) -> float:
        return float(self.heights[share.slice] + share.share)

    def _as_it_is(self, phase: int) -> Share:
        """The share that gives the phase its present volume."""
        areas, volume = self.areas[phase, self.heights], self.counted[phase].sum()
        height = min(int(np.searchsorted(areas.cumsum(), volume - 1e-6)), int(np.flatnonzero(areas)[-1]))
        share = (volume - areas[:height].sum()) / areas[height]
        if share > 1 + 1e-6 and height + 1 < len(areas):  # the last contour stands for blood past it
            height, share = height + 1, share - 1
        return Share(self.ventricle, phase, int(self.heights[height]), round(float(min(share, 1)), 3))
