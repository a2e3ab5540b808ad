"""Where the ring around the cavity is the outflow tract or the membranous septum, which have no muscle to thicken."""

import numpy as np

from cardiacmr.measure.chords import ChordLayout
from cardiacmr.measure.labelled import RING_RAYS, LabelledHeart
from cardiacmr.measure.orientation import septum_of

_DEPTH_MM = 25.0
_MIDDLE_DEG, _HALF_WIDTH_DEG = 30, 75  # from the anterior insertion through the septum
_BESIDE_SEPTUM_DEG = 105  # on either side of its middle, where the anterior wall is not known
_THIN = 0.8  # of the muscle's thickness at end diastole
_SPREAD_RAYS, _MARGIN_RAYS = 10, 2  # how far a thin arc is followed past that sector, and what is added for its taper


def outflow_of(heart: LabelledHeart, layout: ChordLayout, ed: int) -> np.ndarray:
    """True for such rays of `heart.wedges`, as (phase, slice, ray).

    They face the aorta, reach down from the base without a break, and are much thinner than the relaxed muscle below them.
    So a wall that merely fails to thicken stays in, and so does one that an infarct has thinned down to mid-ventricle.
    """
    outflow, ringed = np.zeros(heart.wedges.wall_mm.shape, bool), heart.ringed(ed)[:: layout.step or 1]
    if layout.step is None or len(ringed) < 3:
        return outflow
    wall_mm = np.mean(_shifted(heart.wedges.wall_mm, 1), 0)
    third = len(ringed) // 3
    middle_mm = np.median(wall_mm[ed, ringed[third:-third]], 0)
    usual_mm = max(np.median(middle_mm), np.median(wall_mm[ed, ringed[:third]]))
    wanting = wall_mm < _THIN * usual_mm * np.minimum(middle_mm / max(np.median(middle_mm), 0.1), 1)
    thin = wanting & _facing_aorta(heart, layout, layout.step, ed)
    for _ in range(_SPREAD_RAYS):
        thin = wanting & np.any(_shifted(thin, 1), 0)
    thin = np.any(_shifted(thin, _MARGIN_RAYS), 0)[:, :: layout.step]
    below_base = np.cumsum(np.logical_or.accumulate(heart.cavity_ml[:, :: layout.step] > 0, 1), 1)[..., None] - 1
    unbroken = np.logical_and.accumulate(thin | (below_base < 0), 1)
    outflow[:, :: layout.step] = thin & unbroken & (below_base * heart.geometry.slice_mm < _DEPTH_MM)
    return outflow


def _shifted(values: np.ndarray, most: int) -> list[np.ndarray]:
    return [np.roll(values, rays, -1) for rays in range(-most, most + 1)]


def _facing_aorta(heart: LabelledHeart, layout: ChordLayout, step: int, ed: int) -> np.ndarray:
    if layout.anchor:
        middle, half_deg = layout.anchor.angle + layout.anchor.turn * np.radians(_MIDDLE_DEG), _HALF_WIDTH_DEG
    elif septum := septum_of(heart, ed, step):
        middle, half_deg = septum[0], _BESIDE_SEPTUM_DEG
    else:
        return np.zeros(RING_RAYS, bool)
    return np.asarray(np.cos(np.arange(RING_RAYS) * (2 * np.pi / RING_RAYS) - middle) > np.cos(np.radians(half_deg)))
