"""Applying the valve planes: each contour counts by its share, the fraction of it that lies below its ventricle's plane.

Inside this file, slices run from the apex to the base.
"""

from typing import NamedTuple

import numpy as np

from cardiacmr.errors import InputError
from cardiacmr.measure.cine.basal_contours import POOLS, borrowed, erase, is_borrowed
from cardiacmr.measure.cine.plane_fit import contraction_of, shares_below
from cardiacmr.measure.cine.reader_planes import MovingPlane, corrected_plane
from cardiacmr.measure.cine.released_shares import RELEASED, released_shares
from cardiacmr.measure.cine.valve_plane import (
    MIN_SHARE,
    PARAMETER,
    AutomaticPlanes,
    apex_direction_of,
    decide_planes,
    levels_as_drawn,
)
from cardiacmr.measure.cine.valves import ValvePlanes, basal_centre
from cardiacmr.measure.labelled_heart import LabelledHeart
from cardiacmr.measure.long_axis.shifts import in_stack_coordinates
from cardiacmr.options import CineOptions, Share
from cardiacmr.study import Segmentation, Study, Ventricle


class Plane(NamedTuple):
    """In patient coordinates (LPS): a point over the middle of the basal cavity, and the unit normal towards the apex."""

    point_mm: tuple[float, float, float]
    normal: tuple[float, float, float]


class CutHeart(NamedTuple):
    """The heart with contours up to its planes, and their (phase, slice) shares in the order of its own slices.

    Attributes:
        planes: of each ventricle that has contours, where base and apex can be told apart.
        centres_mm: the place down and across the heart's box at which each plane's levels hold.
    """

    heart: LabelledHeart
    shares: dict[Ventricle, np.ndarray]
    valves: ValvePlanes
    planes: dict[Ventricle, MovingPlane]
    centres_mm: dict[Ventricle, np.ndarray]


def cut_at_valve_planes(study: Study, segmentation: Segmentation, options: CineOptions) -> CutHeart:
    """Apply the stored planes, as the reader moved them. Where none is stored, they are fitted to the labels.

    Contours that were borrowed for an earlier correction are borrowed anew, so they leave no trace in the numbers.
    """
    cut, step, reached = _placed_planes(study, segmentation, options)
    heart, labels = cut.heart, cut.heart.labels.copy()
    for side, reached_levels in reached.items():
        down, across = (
            np.arange(size) * mm - at
            for size, mm, at in zip(labels.shape[2:], heart.geometry.pixel_mm, cut.centres_mm[side], strict=True)
        )
        for phase, (level, slope) in enumerate(zip(*cut.planes[side], strict=True)):
            surface = level + slope[0] * down[:, None] + slope[1] * across
            cut.shares[side][phase, ::-step] = _cut_phase(labels[phase, ::-step], side, surface, level, reached_levels[phase])
    return cut._replace(heart=heart.with_labels(labels))


def _placed_planes(
    study: Study, segmentation: Segmentation, options: CineOptions
) -> tuple[CutHeart, int, dict[Ventricle, np.ndarray]]:
    """The heart before the cut, its apex direction, and for each plane that is still to cut it the levels that contours reach."""
    heart, options = LabelledHeart(study, segmentation.labels), in_stack_coordinates(options)
    shares = {side: np.ones(heart.cavity_ml.shape) for side in POOLS}
    if (step := apex_direction_of(heart)) is None:
        if options.shares:
            raise InputError(
                "The contours do not show which end of the stack is the base, so a basal slice cannot be included or excluded. "
                "Segment the LV on more slices first."
            )
        return CutHeart(heart, shares, ValvePlanes(heart, options.valve_points), {}, {}), 1, {}
    heights = range(heart.labels.shape[1])[::-step]
    chosen = [share._replace(slice=heights[share.slice]) for share in options.shares]
    if (stored := segmentation.parameters.get(PARAMETER)) == RELEASED[PARAMETER]:
        return _cut_as_released(heart, step, chosen, ValvePlanes(heart, options.valve_points)), step, {}
    if stored is None:
        automatic, labels = decide_planes(heart, by_reader=True)
    else:
        automatic, labels = AutomaticPlanes.from_json(stored, len(heart.labels)), heart.labels.copy()
        _return_borrowed(heart, labels[:, ::-step], step, automatic)
    heart, reached = heart.with_labels(labels), {}
    cut = CutHeart(heart, shares, ValvePlanes(heart, options.valve_points), {}, _centres_mm(heart, step))
    for side in cut.centres_mm:
        drawn = levels_as_drawn(heart.discs_ml(side)[:, ::-step])
        reached[side] = np.maximum(drawn, automatic.levels[side])
        cut.planes[side] = corrected_plane(side, automatic, drawn, chosen, cut.valves)
    return cut, step, reached


def labels_up_to_planes(study: Study, segmentation: Segmentation, options: CineOptions) -> np.ndarray:
    """The labels as they are measured, for the reader to see: with a contour on each slice that a plane was moved into."""
    heart, labels = cut_at_valve_planes(study, segmentation, options).heart, segmentation.labels.copy()
    labels[(..., *heart.box)] = heart.labels
    return labels


def valve_planes_of(study: Study, segmentation: Segmentation, options: CineOptions) -> dict[Ventricle, list[Plane | None]]:
    """Each ventricle's plane in each phase, as `measure_cine` applies it: None without a contour or a known base."""
    cut, step, _ = _placed_planes(study, segmentation, options)
    heart, to_lps, (row_mm, column_mm) = cut.heart, study.geometry.voxel_to_lps, study.geometry.pixel_mm
    found: dict[Ventricle, list[Plane | None]] = {side: [None] * len(heart.labels) for side in POOLS}
    for side, (levels, slopes) in cut.planes.items():
        row, column = cut.centres_mm[side] / (row_mm, column_mm) + [span.start for span in heart.box]
        for phase in np.flatnonzero(heart.discs_ml(side).any(1)):
            index = heart.labels.shape[1] - 1 - levels[phase] if step > 0 else levels[phase]
            normal = np.linalg.solve(to_lps[:3, :3].T, [slopes[phase, 1] * column_mm, slopes[phase, 0] * row_mm, step])
            point = (to_lps @ [column, row, index, 1])[:3]
            found[side][phase] = Plane(tuple(point.tolist()), tuple((normal / np.linalg.norm(normal)).tolist()))
    return found


def _return_borrowed(heart: LabelledHeart, labels: np.ndarray, step: int, automatic: AutomaticPlanes) -> None:
    """Erase the contours past the automatic planes that only repeat the slice below."""
    for side, levels in automatic.levels.items():
        past = (heart.discs_ml(side)[:, ::-step] > 0) & (shares_below(levels[:, None], np.arange(labels.shape[1])) == 0)
        for phase, height in np.argwhere(past).tolist():
            if is_borrowed(heart.labels[phase, ::-step], height, side):
                erase(labels[phase, height], side)


def _cut_phase(labels: np.ndarray, side: Ventricle, surface: np.ndarray, level: float, reached: float) -> np.ndarray:
    """One phase's shares, from the plane's level at each pixel. Slices past the level `reached` borrow a contour, in place."""
    shares, is_cut = shares_below(level, np.arange(len(labels))), False
    for height in range(max(int(min(surface.min(), reached)), 0), len(labels)):  # those below count wholly, as they are
        pool = labels[height] == POOLS[side]
        if height and not pool.any() and height - 0.5 >= reached:
            image = borrowed(labels, height, side)
            if (lent := image == POOLS[side]).any() and shares_below(surface[lent], height).mean() >= MIN_SHARE:
                labels[height], pool = image, lent
        if pool.any():
            shares[height] = shares_below(surface[pool], height).mean().round(3)
            is_cut |= shares[height] < 1
    return shares.round(3) if is_cut else np.ones(len(labels))


def _centres_mm(heart: LabelledHeart, step: int) -> dict[Ventricle, np.ndarray]:
    return {side: basal_centre(heart, side, step) for side in POOLS if heart.discs_ml(side).any()}


def _cut_as_released(heart: LabelledHeart, step: int, chosen: list[Share], valves: ValvePlanes) -> CutHeart:
    cut, contraction = CutHeart(heart, {}, valves, {}, _centres_mm(heart, step)), contraction_of(heart.cavity_ml[:, ::-step])
    for side in POOLS:
        discs_ml = heart.discs_ml(side)[:, ::-step]
        shares, levels = released_shares(side, discs_ml, contraction, heart.geometry.slice_mm, chosen, valves.levels[side])
        cut.shares[side] = shares[:, ::-step]
        if side in cut.centres_mm:
            cut.planes[side] = MovingPlane(
                np.where(np.isnan(levels), levels_as_drawn(discs_ml), levels), np.zeros((len(levels), 2))
            )
    return cut
