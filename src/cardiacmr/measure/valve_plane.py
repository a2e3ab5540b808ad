"""A valve plane that moves smoothly through the basal slices, and the share of each slice that lies below it.

A plane's `level` counts slices from the apex's end of the stack, so it halves slice k at level k. Arrays run that way too.
Labels say only on which side of a slice's middle the plane lies. The heart's own contraction says when it moves, and the
phases in which a slice enters and leaves say where.
"""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from cardiacmr.measure.function import LEAST_PHASES
from cardiacmr.study import Ventricle

EXCURSION_MM: dict[Ventricle, float] = {"lv": 17.0, "rv": 30.0}
"""How far the plane is expected to descend for each unit of the LV's ejection fraction in its short axis: 10 and 18 mm at 60%."""
EXCURSION_SPREAD = 0.5  # the deviation of that expectation, as a share of it
SLACK = 0.06  # in slices: how far past a slice's middle the plane may lie before the labels show it
OVERRULED = 0.7  # in slices: labels this far from the plane were drawn against it
_NARROWEST_TAPER = 0.7  # a slice's area, as a share of that of the slice below, under which part of it lies past the valve


class Base(NamedTuple):
    """Per phase, the last slice with a contour, its area if it were whole, and the level that the labels alone suggest."""

    top: np.ndarray
    whole_ml: np.ndarray
    level: np.ndarray
    taper: float


def base_of(discs_ml: np.ndarray) -> Base:
    """From (phase, slice) discs. A phase without any has no meaningful level."""
    phases, top = np.arange(len(discs_ml)), discs_ml.shape[1] - 1 - (discs_ml[:, ::-1] > 0).argmax(1)
    own, below = discs_ml[phases, top], discs_ml[phases, top - 1] * (top > 0)
    highest = (top == top.max()) & (below > 0)
    taper = float(np.clip((own[highest] / below[highest]).max(initial=0), _NARROWEST_TAPER, 1)) if highest.any() else 1.0
    whole_ml = np.maximum(own, _NARROWEST_TAPER * below)
    return Base(top, whole_ml, top - 1 + own / np.maximum(whole_ml, 1e-9) + 0.5, taper)


def contraction_of(cavity_ml: np.ndarray) -> np.ndarray | None:
    """Per phase, the share of the blood that has left the LV slices which the valve never passes. None without a heartbeat."""
    lasting = cavity_ml[:, : base_of(cavity_ml).top.min() + 1].sum(1)
    if len(cavity_ml) < LEAST_PHASES or not lasting.all():
        return None
    return np.asarray(1 - lasting / lasting.max())


def fitted_levels(discs_ml: np.ndarray, contraction: np.ndarray, expected: float) -> np.ndarray:
    """The posterior mean of level = start - descent x contraction, where the descent, in slices, is `expected` beforehand."""
    base, seen = base_of(discs_ml), discs_ml.any(1)
    level, squeeze = base.level[seen], contraction[seen]
    tolerance = np.maximum(np.abs(level - base.top[seen]), 0.25)  # a slice that is partly in places the plane more narrowly
    deviations = np.linspace(-1 / EXCURSION_SPREAD, 3, 31)[:, None]
    descent = expected * (1 + EXCURSION_SPREAD * deviations)
    start = np.median(level) + descent * np.median(squeeze) + np.linspace(-1.2, 1.2, 97)
    beyond = np.maximum(np.abs(start[..., None] - descent[..., None] * squeeze - level) - tolerance, 0)
    cost = deviations**2 / 2 + np.log1p((beyond / SLACK) ** 2).sum(-1) * 20 / len(level)  # heavy tails: one image decides nothing
    weights = np.exp(cost.min() - cost)
    weights /= weights.sum()
    return np.asarray((weights * start).sum() - (weights * descent).sum() * contraction)


def plane_levels(
    side: Ventricle, discs_ml: np.ndarray, contraction: np.ndarray | None, slice_mm: float, given: Mapping[int, float]
) -> np.ndarray:
    """The plane's level in each phase, or NaN where the slices count as they are drawn.

    The levels `given` by the reader for some phases hold exactly, and the other phases follow them.
    """
    levels = np.full(len(discs_ml), np.nan)
    if contraction is not None and discs_ml.any():
        base, fitted = base_of(discs_ml), fitted_levels(discs_ml, contraction, EXCURSION_MM[side] / slice_mm)
        if given:
            phases = sorted(given, key=contraction.__getitem__)
            levels = fitted + np.interp(contraction, contraction[phases], [given[phase] - fitted[phase] for phase in phases])
        else:
            # A ventricle that fills the stack in every phase shows nothing of its valve.
            hidden = (base.top == discs_ml.shape[1] - 1).all()
            levels = np.where(hidden | (np.abs(fitted - base.level) > OVERRULED), np.nan, fitted)
    levels[list(given)] = list(given.values())
    return levels


def shares_below(discs_ml: np.ndarray, levels: np.ndarray, as_drawn: Collection[int] = ()) -> np.ndarray:
    """What each (phase, slice) disc is multiplied by: 1 below the plane, 0 above it, and between for the slice that it cuts.

    Where the plane lies past the last contour, that slice stands for the blood up to it, and its share exceeds 1.
    A last contour that is a fragment counts as part of a whole disc, but in the phases `as_drawn`.
    """
    shares, base = np.ones(discs_ml.shape), base_of(discs_ml)
    for phase in np.flatnonzero(np.isfinite(levels) & discs_ml.any(1)):
        top, discs = base.top[phase], discs_ml[phase]
        shares[phase] = np.clip(levels[phase] + 0.5 - np.arange(len(discs)), 0, 1)
        reach = max(levels[phase] + 0.5 - top, 0)
        wanted_ml = base.whole_ml[phase] * (min(reach, 1) + base.taper * max(reach - 1, 0))
        if phase in as_drawn:
            shares[phase, top] = reach
        elif discs[top] == base.whole_ml[phase]:
            shares[phase, top] = wanted_ml / discs[top]
        else:  # a fragment counts at most once, and the slice below takes the rest
            shares[phase, top] = min(wanted_ml / discs[top], 1)
            shares[phase, top - 1] += max(wanted_ml - discs[top], 0) / discs[top - 1]
    return shares
