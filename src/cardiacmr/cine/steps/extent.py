"""Where the ventricle ends at base and apex, phase by phase, and which slices a method failed on."""

from dataclasses import dataclass

import numpy as np

from cardiacmr.cine.steps.axis import outwards
from cardiacmr.cine.steps.roi import PIXEL_MM, Outlines, Roi
from cardiacmr.errors import InputError
from cardiacmr.study import Notice

LEAST_RADIUS_MM = 2.0
CLOSED_AT_BASE = 0.83
LUNG = 0.6
"""The share of the way from muscle to air at which tissue around the apex counts as lung."""
FEWEST_PHASES_TO_VOTE = 10
NOT_OUTLINED = "The left ventricle could not be outlined in every phase. Place a seed in the LV cavity, or use another method."
ESTIMATED = "No cavity could be outlined on this slice, so its contour is the mean of its neighbours'. Check it."
LOST = "No cavity could be outlined on this slice, although the ventricle seems to go on. Volumes may be too small."


@dataclass(frozen=True, eq=False)
class Cavity:
    """The endocardium in every window, and the images (phase, slice) that lie `inside` the ventricle."""

    endocardium: Outlines
    inside: np.ndarray
    warnings: tuple[Notice, ...]


@dataclass(frozen=True, eq=False)
class _Stack:
    """The outlines as (phase, slice), in millimetres in the image's plane.

    Attributes:
        sound: a pool with enough of a ring to be ventricle.
        firm: sound, with muscle all round.
        opens: the pool runs on into other blood, as at the outflow tract.
        apical: (slice,), the slices from the start towards the apex.
    """

    centres_mm: np.ndarray
    sizes_mm: np.ndarray
    sound: np.ndarray
    firm: np.ndarray
    opens: np.ndarray
    apical: np.ndarray

    def follows(self, index: int, before: int) -> np.ndarray:
        """Whether a slice's pool continues another's.

        It must be in line. At the apex it must not flare into the fat, unless firm slices go on from there. At an open base
        it must contract with the ventricle, which the atrium does not.
        """
        size_mm, size_before_mm, firm = self.sizes_mm[:, index], self.sizes_mm[:, before], self.firm[:, index]
        move_mm = np.linalg.norm(self.centres_mm[:, index] - self.centres_mm[:, before], axis=-1)
        in_line = move_mm < np.max([size_mm, size_before_mm, np.where(firm, 20, 10)], 0)
        flare = size_mm / np.maximum(size_before_mm, 1)
        if self.apical[index]:
            onwards = self.firm[:, index :: 1 if index > before else -1]
            return in_line & ((flare < np.where(firm, 1.35, 1.15)) | (onwards[:, :3].sum(1) >= 2) & firm)
        diastole = self.sizes_mm.sum(1).argmax()
        return in_line & ~_vote(self.opens[:, index] & (flare > 1.1 * flare[diastole]))


def whole_cavity(endocardium: Outlines, roi: Roi) -> Cavity:
    """Follow the outlines from the starting slice for as long as they are pools, ringed by muscle and in line."""
    origins_mm = np.array([window.centre for window in roi.windows]) * roi.study.geometry.pixel_mm
    centres_mm = roi.by_phase(endocardium.centres) * PIXEL_MM + origins_mm
    radii_mm = roi.by_phase(endocardium.radii_mm).copy()
    has_pool = roi.by_phase((endocardium.size_mm > LEAST_RADIUS_MM) & _is_bright(roi))
    stack = _judge(centres_mm, radii_mm.mean(-1), has_pool, roi)
    inside = _reach(stack, roi.start.slice)
    if not inside.any(1).all():
        raise InputError(NOT_OUTLINED)
    estimated = inside & ~stack.sound
    for phase, index in np.argwhere(estimated):
        beside = slice(max(index - 1, 0), index + 2)
        for values in (centres_mm, radii_mm):
            values[phase, index] = values[phase, beside][stack.sound[phase, beside]].mean(0)
    _make_convex(radii_mm, inside)
    warnings = _notices(estimated, ESTIMATED) + _notices(_lost(inside, has_pool, stack), LOST)
    outlines = Outlines(((centres_mm - origins_mm) / PIXEL_MM).reshape(-1, 2), radii_mm.reshape(endocardium.radii_mm.shape))
    return Cavity(outlines, inside, roi.start.warnings + warnings)


def _judge(centres_mm: np.ndarray, sizes_mm: np.ndarray, has_pool: np.ndarray, roi: Roi) -> _Stack:
    """Muscle must ring half of a pool, and at the base the fence may cut through blood on at most a sixth of its length."""
    band = roi.rough.outside(roi.images, 6, nearest=True)[..., 1:]

    def ringed_above(level: np.ndarray | float) -> np.ndarray:
        return roi.by_phase((((band < 0.25) & (band > level)).sum(-1) >= 2).mean(-1))

    closed, muscular = roi.by_phase((band.min(-1) < 0.25).mean(-1)), ringed_above(-0.2)
    basal_ring = _vote((closed >= CLOSED_AT_BASE) & (muscular >= 0.5))
    apical = _towards_apex(sizes_mm, has_pool & basal_ring, roi.start.slice)
    not_lung = ringed_above(np.maximum(LUNG * roi.air, -0.2)[:, None, None])
    sound = has_pool & np.where(apical, _vote((closed >= 0.65) & (not_lung >= 0.5)), basal_ring)
    return _Stack(centres_mm, sizes_mm, sound, sound & (muscular > 0.95), closed < 0.9, apical)


def _is_bright(roi: Roi) -> np.ndarray:
    pool = roi.depth_mm > 0
    return (roi.images * pool).sum((1, 2)) > 0.1 * pool.sum((1, 2))


def _towards_apex(sizes_mm: np.ndarray, sound: np.ndarray, start: int) -> np.ndarray:
    """The slices from the start on, in the direction in which the cavity narrows."""
    narrowing = (np.clip(-np.diff(sizes_mm), -4, 4) * (sound[:, 1:] & sound[:, :-1])).sum()
    return (np.arange(sound.shape[1]) - start) * narrowing >= 0


def _vote(decisions: np.ndarray) -> np.ndarray:
    """The majority of five phases round the cycle, so that a basal slice does not flicker in and out."""
    if len(decisions) < FEWEST_PHASES_TO_VOTE:
        return decisions
    return np.sum([np.roll(decisions, shift, 0) for shift in range(-2, 3)], 0) > 2


def _reach(stack: _Stack, start: int) -> np.ndarray:
    """The run of sound slices through the start. One unsound slice is bridged where a firm one continues the line."""
    sound, slices = stack.sound, stack.sound.shape[1]
    inside = np.zeros_like(sound)
    inside[:, start] = sound[:, max(start - 1, 0) : start + 2].any(1)
    for index, before in outwards(start, slices):
        continues = sound[:, index] & (stack.follows(index, before) | ~sound[:, before])
        if 0 <= (after := 2 * index - before) < slices:
            continues |= sound[:, before] & ~sound[:, index] & stack.firm[:, after] & stack.follows(after, before)
        inside[:, index] = inside[:, before] & continues
    return inside


def _make_convex(radii_mm: np.ndarray, inside: np.ndarray) -> None:
    """Extend the convex hull along the long axis, over papillary muscles that narrow the middle slices in systole."""
    between = (inside[:, :-2] & inside[:, 2:])[..., None]
    for _ in range(3):
        radii_mm[:, 1:-1] += between * np.maximum((radii_mm[:, :-2] + radii_mm[:, 2:]) / 2 - radii_mm[:, 1:-1], 0)


def _lost(inside: np.ndarray, has_pool: np.ndarray, stack: _Stack) -> np.ndarray:
    """The slices past an end of the cavity that is still wide, or that two firm slices follow.

    The base is no such end: it is the wider one, and blood goes on there without a ring.
    """
    lost = np.zeros_like(inside)
    for phase, sizes in enumerate(stack.sizes_mm):
        first, last = np.flatnonzero(inside[phase])[[0, -1]]
        for end, step, other in ((first, -1, last), (last, 1, first)):
            if 0 <= (beyond := end + step) < len(sizes):
                is_wide = sizes[end] > 0.75 * sizes[inside[phase]].max()
                is_base = sizes[end] > sizes[other] and has_pool[phase, beyond]
                lost[phase, beyond] = (is_wide and not is_base) or stack.firm[phase, beyond::step][:2].sum() == 2
    return lost


def _notices(failed: np.ndarray, text: str) -> tuple[Notice, ...]:
    """One per slice, with the phase where there is only one."""
    phases = (np.flatnonzero(column).tolist() for column in failed.T)
    return tuple(
        Notice("slice_failed", text, index, found[0] if len(found) == 1 else None) for index, found in enumerate(phases) if found
    )
