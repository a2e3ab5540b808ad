"""The breath-hold shift of each long-axis view against the stack, from the lines along which their images cross."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cardiacmr.measure.long_axis import planes
from cardiacmr.options import CineOptions, Position, ValvePoint, ViewShift
from cardiacmr.study import Study

_MAX_SHIFT_MM, _STEP_MM = 12, 2.0
_HALF_LINE_MM = 200.0
_PHASES = 5
_MIN_CORRELATION = 0.6
_MIN_GAIN = 0.25  # the fraction of the mismatch that a shift must remove to be believed


def view_shifts(study: Study, views: Sequence[Study]) -> tuple[ViewShift, ...]:
    """Each view's, or none where no view is shifted."""
    shifts = tuple(view_shift(study, view) for view in views)
    return shifts if any(any(each.shift_mm) for each in shifts) else ()


def view_shift(study: Study, view: Study) -> ViewShift:
    """The shift within the view's plane that best matches the moving heart in both. It is 0 unless it clearly matches better."""
    normal, origin_mm = planes.normal_of(view), view.geometry.voxel_to_lps[:3, 3]
    shift_mm = _best_shift(study, view) if min(study.pixels.shape[:2]) > 1 else np.zeros(3)
    return ViewShift(planes.position(origin_mm), (*normal.round(6).tolist(),), planes.position(shift_mm))


def _best_shift(study: Study, view: Study) -> np.ndarray:
    normal, slices = planes.normal_of(view), study.pixels.shape[1]
    across = planes.unit(np.cross(normal, planes.normal_of(study)))
    along, towards_view = np.cross(across, normal), np.cross(across, planes.normal_of(study))
    if not across.any():
        return np.zeros(3)
    middles = planes.lps_at(study, [[*np.divide(study.pixels.shape[:1:-1], 2), index] for index in range(slices)])
    middles += np.outer((view.geometry.voxel_to_lps[:3, 3] - middles) @ normal / (towards_view @ normal), towards_view)
    lines = middles[:, None] + np.outer(np.arange(-_HALF_LINE_MM, _HALF_LINE_MM, _STEP_MM), across)
    phases = np.arange(0, len(study.pixels), max(len(study.pixels) // _PHASES, 1))
    in_stack = planes.grey_at(study, study.pixels[phases], lines[:, None])[:, :, 0]
    motion = in_stack.std(0)  # the chest wall does not shift with the heart, so only what beats is compared
    weights = np.array([np.convolve(each, np.hanning(15), "same") for each in motion]) ** 2 + 1e-9
    weights /= weights.sum(-1, keepdims=True)
    images, reference = view.pixels[planes.nearest_frames(study, view)[phases], 0], _standardised(in_stack, weights)
    offsets = np.arange(-_MAX_SHIFT_MM, _MAX_SHIFT_MM + 1)
    shifts = (offsets[:, None, None] * along + offsets[:, None] * across).reshape(-1, 3)
    scores = np.array(
        [
            np.average(
                (_standardised(planes.grey_at(view, images, lines - shift), weights) * reference).sum(-1).mean(0),
                0,
                motion.max(1) + 1e-9,
            )
            for shift in shifts
        ]
    )
    best, unshifted = int(scores.argmax()), scores[len(scores) // 2]
    is_clear = scores[best] > _MIN_CORRELATION and 1 - scores[best] < (1 - _MIN_GAIN) * (1 - unshifted)
    return shifts[best] if is_clear else np.zeros(3)


def _standardised(lines: np.ndarray, weights: np.ndarray) -> np.ndarray:
    centred = (lines - (lines * weights).sum(-1, keepdims=True)) * np.sqrt(weights)
    return np.asarray(centred / (np.linalg.norm(centred, axis=-1, keepdims=True) + 1e-9))


def shift_at(lps_mm: Position, shifts: Sequence[ViewShift]) -> np.ndarray:
    """The shift of the view that the point lies in, or 0 outside them all."""
    distances = [abs(np.subtract(lps_mm, each.origin_mm) @ each.normal) for each in shifts]
    in_view = min(distances, default=np.inf) <= planes.MAX_DISTANCE_FROM_VIEW_MM
    return np.array(shifts[int(np.argmin(distances))].shift_mm) if in_view else np.zeros(3)


def in_stack_coordinates(options: CineOptions) -> CineOptions:
    """The options with the hinges and the apex where the stack has them, and no shift left to apply."""
    if not options.view_shifts:
        return options

    def moved(lps_mm: Position) -> Position:
        return planes.position(lps_mm + shift_at(lps_mm, options.view_shifts))

    return replace(
        options,
        valve_points=tuple(
            ValvePoint(each.valve, each.phase, *moved(each.lps_mm), each.doubtful) for each in options.valve_points
        ),
        apex_points=tuple(each._replace(lps_mm=moved(each.lps_mm)) for each in options.apex_points),
        view_shifts=(),
    )
