"""Whether the images hold the whole heart, and cut it across its long axis."""

from collections.abc import Iterator

import numpy as np

from cardiacmr.measure.labelled_heart import LabelledHeart
from cardiacmr.results.warnings import measuring as warn
from cardiacmr.study import Label, Notice

_MAX_END_AREA = 0.55
"""In a complete stack, the cavity in the last slice has less than this fraction of the largest cavity's area."""
_MAX_APEX_AREA_IN_CINE = 0.45
_MAX_APEX_DIAMETER_MM = 36.0
"""A last cavity that stays wider than this in systole too is not the apex, even in a dilated ventricle."""
_MAX_OFF_AXIS_DEG = 25.0
BASE_MM = 20.0
"""The length of the base, over which the taper is measured."""
TAPER_WEIGHT, RV_WEIGHT = 0.85, 2.2
MIN_FULLNESS, MIN_FULLNESS_BESIDE_WIDEST_RV = 0.21, 0.45
"""The weights of the `base_features`, with that of the elongation as 1, and the cut-offs without and with an RV.

They are those of logistic regressions on ACDC's training labels, whole and without their base.
"""


def coverage_warnings(heart: LabelledHeart, apex_direction: int | None, ed: int, es: int | None) -> Iterator[Notice]:
    """Warn where the stack lacks the base, where it or its contours lack the apex, or where the image's edge cuts the LV."""
    discs = heart.cavity_ml[ed]
    first, last_of_stack = (0, len(discs) - 1)[:: apex_direction or 1]
    last = int(np.flatnonzero(discs + heart.wall_ml[ed])[::apex_direction][-1]) if apex_direction else last_of_stack
    lacks_apex = discs[last] > (_MAX_APEX_AREA_IN_CINE if apex_direction and es is not None else _MAX_END_AREA) * discs.max()
    # Without its apex a ventricle is short anyway, so its shape says nothing of the base.
    starts_wide = discs[first] > _MAX_END_AREA * discs.max()
    if starts_wide and (apex_direction is None or (not lacks_apex and _lacks_base(heart, apex_direction, ed, es))):
        yield warn.STOPS_SHORT(end="base" if apex_direction else "end", slice=first, phase=ed)
    stays_wide = es is not None and 2 * heart.disc_radius_mm(heart.cavity_ml[[ed, es], last].min()) > _MAX_APEX_DIAMETER_MM
    if lacks_apex or stays_wide:
        kind = warn.STOPS_SHORT if last == last_of_stack else warn.CONTOURS_STOP_SHORT
        yield kind(end="apex" if apex_direction else "end", slice=last, phase=ed)
    if (touching := _edge_pixels(heart.cavity[ed] | heart.wall[ed])).any():
        yield warn.LV_CUT(slice=int(touching.argmax()), phase=ed)


def off_axis_warnings(heart: LabelledHeart, phase: int) -> Iterator[Notice]:
    """Warn where the cavity's centre drifts steadily from slice to slice. The median over all pairs ignores a shifted slice."""
    slices = np.flatnonzero(heart.cavity_ml[phase])[1:-1]
    if len(slices) < 4:
        return
    centres_mm, (first, second) = heart.centres[phase, slices] * heart.geometry.pixel_mm, np.triu_indices(len(slices), 1)
    drift_mm = np.median((centres_mm[second] - centres_mm[first]) / (slices[second] - slices[first])[:, None], 0)
    to_lps = heart.geometry.voxel_to_lps[:3, :3]
    axis, normal = to_lps @ [*(drift_mm / heart.geometry.pixel_mm)[::-1], 1], np.cross(*to_lps.T[:2])
    degrees = np.degrees(np.arctan2(np.linalg.norm(np.cross(axis, normal)), abs(axis @ normal)))
    if degrees > _MAX_OFF_AXIS_DEG:
        yield warn.OFF_AXIS(degrees=degrees, phase=phase)


def rv_edge_warnings(heart: LabelledHeart, shares: np.ndarray, phase: int) -> Iterator[Notice]:
    if (touching := _edge_pixels(heart.labels[phase] == Label.RV.value) * shares[phase]).any():
        yield warn.RV_CUT(slice=int(touching.argmax()), phase=phase)


def _edge_pixels(masks: np.ndarray) -> np.ndarray:
    """How many pixels of each slice's mask lie on the image's edge."""
    return masks[:, [0, -1]].sum((1, 2)) + masks[:, :, [0, -1]].sum((1, 2))


def _lacks_base(heart: LabelledHeart, apex_direction: int, ed: int, es: int | None) -> bool:
    """Most whole stacks begin with a wide cavity too, so the shape of what follows decides."""
    features = base_features(heart, apex_direction, ed, es)
    fullness = features["elongation"] + TAPER_WEIGHT * features["taper"]
    if "rv_descent" not in features:
        return fullness < MIN_FULLNESS
    return fullness < MIN_FULLNESS_BESIDE_WIDEST_RV - RV_WEIGHT * features["rv_descent"]


def base_features(heart: LabelledHeart, apex_direction: int, ed: int, es: int | None) -> dict[str, float]:
    """The signs that a stack has its base. `rv_descent` is among them only where the RV is segmented at ES.

    A ventricle without its base is short for its width, and narrows from its first slice on. And the valves descend in
    systole, so the RV has by then left the first slice of a whole stack, or shrunk in it.
    """
    slice_mm = heart.geometry.slice_mm
    discs = (heart.cavity_ml[ed] + heart.wall_ml[ed])[::apex_direction]
    length_mm, width_mm = slice_mm * discs.sum() / discs.max(), 2 * heart.disc_radius_mm(discs.max())
    taper = np.interp(BASE_MM / slice_mm, range(len(discs)), discs) / discs[0]
    features = {"elongation": float(np.log(length_mm / width_mm)), "taper": float(taper)}
    if es is not None and (rv := heart.rv_ml[es, ::apex_direction]).any():
        features["rv_descent"] = float(1 - rv[0] / rv.max())
    return features
