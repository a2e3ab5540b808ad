"""Each ventricle's automatic valve plane, which is decided once and stored with the segmentation.

A plane's `level` counts slices from the apex's end of the stack, so it halves slice k at level k.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from cardiacmr.errors import InputError
from cardiacmr.imaging.areas import areas_of
from cardiacmr.measure.cine.basal_contours import POOLS, borrowed, erase
from cardiacmr.measure.cine.plane_fit import MAX_MISFIT_SLICES, base_of, contraction_of, fitted_levels, volume_below
from cardiacmr.measure.labelled_heart import LabelledHeart
from cardiacmr.measure.orientation import find_apex_direction
from cardiacmr.study import Ventricle

PARAMETER = "valve_planes"
"""The key of `Segmentation.parameters` that holds the planes."""
_SMOOTHING = np.array([1, 2, 1]) / 4
MIN_SHARE = 0.02
"""A slice gets no contour for less than this share."""


@dataclass(frozen=True, eq=False)
class AutomaticPlanes:
    """They lie parallel to the slices. Each array has a value per phase.

    Attributes:
        contraction: from 0 where the LV is fullest to 1 where it is emptiest. A reader's plane is carried along it.
    """

    levels: Mapping[Ventricle, np.ndarray]
    contraction: np.ndarray

    def as_json(self) -> dict[str, list[float]]:
        return {name: each.tolist() for name, each in (*self.levels.items(), ("contraction", self.contraction))}

    @classmethod
    def from_json(cls, stored: Any, phases: int) -> "AutomaticPlanes":
        try:
            lv, rv, contraction = np.asarray_chkfinite([stored[name] for name in (*POOLS, "contraction")], float).reshape(
                3, phases
            )
        except (KeyError, TypeError, ValueError):
            raise InputError(
                "The valve planes that are stored with the labels do not fit them. Analyse the study again."
            ) from None
        return cls({"lv": lv, "rv": rv}, contraction)


def apex_direction_of(heart: LabelledHeart) -> int | None:
    return find_apex_direction(heart, int(heart.cavity_ml.sum(1).argmax()))


def levels_as_drawn(discs_ml: np.ndarray) -> np.ndarray:
    """Per phase, the far side of the last slice with a contour."""
    return np.where(discs_ml.any(1), base_of(discs_ml).top + 0.5, -0.5)


def decide_planes(heart: LabelledHeart, *, by_reader: bool, smooth: bool = True) -> tuple[AutomaticPlanes, np.ndarray]:
    """The planes, and the heart's labels with contours up to them and none past them.

    With a whole heartbeat the planes move smoothly. Otherwise, or without `smooth`, each slice counts wholly as it is drawn.
    Contours that were drawn `by_reader` are never erased or replaced.
    """
    labels, step = heart.labels.copy(), apex_direction_of(heart)
    phases, slices = heart.cavity_ml.shape
    if step is None:
        return AutomaticPlanes(dict.fromkeys(POOLS, np.full(phases, slices - 0.5)), np.zeros(phases)), labels
    contraction, levels = contraction_of(heart.cavity_ml[:, ::-step]), {}
    for side in POOLS:
        discs_ml = heart.discs_ml(side)[:, ::-step]
        base, levels[side] = base_of(discs_ml), levels_as_drawn(discs_ml)
        # A ventricle that fills the stack in every phase shows nothing of its valve.
        if smooth and contraction is not None and discs_ml.any() and (base.top < slices - 1).any():
            fitted = fitted_levels(side, discs_ml, contraction, heart.geometry.slice_mm)
            volumes_ml = volume_below(discs_ml, fitted)
            if not by_reader and discs_ml.any(1).all():
                lasting_ml = discs_ml[:, : base.top.min()].sum(1)
                volumes_ml = lasting_ml + _smoothed(volumes_ml - lasting_ml)
            pixels = volumes_ml / heart.geometry.voxel_ml
            for phase in np.flatnonzero(discs_ml.any(1) & ~(by_reader & (np.abs(fitted - base.level) > MAX_MISFIT_SLICES))):
                levels[side][phase] = _end_ventricle(labels[phase, ::-step], side, pixels[phase], by_reader=by_reader)
    emptied = -heart.cavity_ml.sum(1) if contraction is None else contraction
    labelled = emptied[heart.cavity_ml.any(1)] if heart.cavity_ml.any() else emptied
    return AutomaticPlanes(levels, np.clip((emptied - labelled.min()) / (np.ptp(labelled) or 1), 0, 1).round(3)), labels


def _smoothed(values: np.ndarray) -> np.ndarray:
    """A basal contour turns into a fragment from one phase to the next. The ends stay, as the cycle may not be whole."""
    return np.concatenate([values[:1], np.convolve(values, _SMOOTHING, "valid"), values[-1:]])


def _end_ventricle(labels: np.ndarray, side: Ventricle, pixels: float, *, by_reader: bool) -> float:
    """Make one phase's contours reach the level below which the cavity has so many pixels, in place. Returns that level."""
    areas = areas_of(labels == POOLS[side])
    top = int(np.flatnonzero(areas)[-1])
    if (
        not by_reader
        and top
        and base_of(areas[None]).whole_ml[0] > areas[top]
        and pixels > areas.sum() + MIN_SHARE * areas[top - 1]
    ):
        labels[top] = np.where(labels[top] == POOLS[side], labels[top], borrowed(labels, top, side))  # a fragment is completed
        areas[top] = np.count_nonzero(labels[top] == POOLS[side])
    while top + 1 < len(areas) and areas[top] and pixels > areas.sum() + MIN_SHARE * areas[top]:
        top += 1
        labels[top] = borrowed(labels, top, side)
        areas[top] = np.count_nonzero(labels[top] == POOLS[side])
    if not by_reader:
        reached = np.flatnonzero((areas > 0) & (pixels > areas.cumsum() - (1 - MIN_SHARE) * areas))
        top = int(reached[-1] if reached.size else np.flatnonzero(areas)[0])
        erase(labels[top + 1 :], side)
    return round(top - 0.5 + float(np.clip((pixels - areas[:top].sum()) / max(areas[top], 1), MIN_SHARE, 1)), 3)
