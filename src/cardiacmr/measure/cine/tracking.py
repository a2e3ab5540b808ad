"""Tracking of the hinges and the apex through the cardiac cycle, on long-axis cines."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from cardiacmr.imaging.motion import track
from cardiacmr.measure.checks.options import check_valve_points
from cardiacmr.measure.cine.function import is_whole_cycle
from cardiacmr.measure.long_axis import planes
from cardiacmr.measure.long_axis.checks import check_apex_points
from cardiacmr.options import VALVES, ApexPoint, Valve, ValvePoint
from cardiacmr.study import Study

_MIN_VIEW_PHASES = 8
_PATCHES_MM = ((6.0, -3.5), (6.0, 3.5), (10.0, -3.5), (10.0, 3.5))  # each patch's size, and its offset along the long axis
_RING_SD_MM: dict[Valve, float] = {"mitral": 4.5, "tricuspid": 30.0}  # how far one hinge's excursion differs from its ring's
_MIN_SPREAD_MM, _DOUBTFUL_SPREAD_MM = 1.0, 6.0  # the SD between the patches of one hinge
_DOUBTFUL_SPREAD_FRACTION = 0.35  # of its excursion
_MIN_PATCH_WEIGHT = 0.1
_HARMONICS = 10  # of a closed beat
_VENTRICLE_RADIUS_MM = 35.0
_TRACKS: WeakKeyDictionary[Study, dict[tuple[float, ...], tuple[np.ndarray, bool]]] = WeakKeyDictionary()
"""By view, for as long as it exists, so that a reader who moves one hinge does not wait for the others."""


class _Motion(NamedTuple):
    """A point's displacement from its mean position, as (phase, LPS), and how far its patches disagree."""

    moves: np.ndarray
    spread_mm: float
    doubtful: bool


def track_valve_points(points: Sequence[ValvePoint], study: Study, views: Sequence[Study]) -> tuple[ValvePoint, ...]:
    """Each valve's points in every phase of `study`, as far as the long-axis `views` show them. No given point is moved.

    `study` is the short-axis stack or, without one, the view whose phases the points name. In each view, the phase with the
    most points is tracked, and its tracks are bent to pass through the points of other phases. A hinge that its view shows
    poorly, or that lies in none, follows the rest of its ring. Raises `InputError` for a phase that the study lacks.
    """
    check_valve_points(study, points)
    views = [view for view in views if len(view.pixels) >= _MIN_VIEW_PHASES]
    return tuple(point for valve in VALVES for point in _tracked([each for each in points if each.valve == valve], study, views))


def track_apex(
    points: Sequence[ApexPoint], hinges: Sequence[ValvePoint], study: Study, views: Sequence[Study]
) -> tuple[ApexPoint, ...]:
    """The apex in every phase, as `track_valve_points` gives the hinges. The mitral `hinges` show the long axis."""
    check_apex_points(study, points)
    views = [view for view in views if len(view.pixels) >= _MIN_VIEW_PHASES]
    given = {point.phase: point for point in sorted(points)}
    ring = [point.lps_mm for point in hinges if point.valve == "mitral"]
    if not ring or len(given) in (0, len(study.pixels)):
        return tuple(points)
    start, place = min(given), np.array(given[min(given)].lps_mm)
    if (index := planes.view_holding(place, views)) is None:
        return tuple(points)
    contraction = _contraction(study, np.mean(ring, 0))
    path = _motion(place, start, planes.unit(place - np.mean(ring, 0)), study, views[index], contraction).moves
    path = _through({phase: np.array(point.lps_mm) for phase, point in given.items()}, path, contraction, study)
    return tuple(given.get(phase) or ApexPoint(phase, planes.position(at)) for phase, at in enumerate(path))


def _tracked(points: list[ValvePoint], study: Study, views: Sequence[Study]) -> list[ValvePoint]:
    by_view: dict[int | None, dict[int, list[ValvePoint]]] = {}
    for point in sorted(points, key=lambda each: each.phase):
        by_view.setdefault(planes.view_holding(point.lps_mm, views), {}).setdefault(point.phase, []).append(point)
    counts = [sum(point.phase == phase for point in points) for phase in range(len(study.pixels))]
    if by_view.keys() <= {None} or min(counts) == max(counts):
        return points
    contraction = _contraction(study, np.mean([point.lps_mm for point in points], 0))
    starts = {index: max(given.values(), key=len) for index, given in by_view.items()}
    seen = {
        point: _motion(np.array(point.lps_mm), point.phase, _axis(study, views[index], first), study, views[index], contraction)
        for index, first in starts.items()
        if index is not None
        for point in first
    }
    ring_sd = _RING_SD_MM[points[0].valve]
    weights = [1 / (each.spread_mm**2 + ring_sd**2) for each in seen.values()]
    ring = np.average([each.moves for each in seen.values()], 0, weights)
    axis = np.linalg.svd(ring, full_matrices=False)[2][0]
    tracked: list[ValvePoint] = []
    for index, first in starts.items():
        motions = [seen.get(point, _Motion(ring, 0, False)) for point in first]
        paths = []
        for point, (moves, spread_mm, _) in zip(first, motions, strict=True):
            moves = moves + (ring - moves) * spread_mm**2 / (spread_mm**2 + ring_sd**2)
            if index is not None:
                moves = moves - np.outer(moves @ planes.normal_of(views[index]), planes.normal_of(views[index]))
            paths.append(moves - moves[point.phase] + point.lps_mm)
        for path, motion, given in zip(paths, motions, _claims(np.array(paths), by_view[index], axis), strict=True):
            tracked += _hinge(given, path, contraction, study, doubtful=motion.doubtful)
    return sorted(tracked, key=lambda each: each.phase)


def _hinge(
    given: Mapping[int, ValvePoint], path: np.ndarray, contraction: np.ndarray, study: Study, *, doubtful: bool
) -> Iterator[ValvePoint]:
    """One hinge in every phase. It is no longer doubtful once it is given in two phases that span half of its travel."""
    path = _through({phase: np.array(point.lps_mm) for phase, point in given.items()}, path, contraction, study)
    pinned = 2 * np.linalg.norm(np.ptp(path[list(given)], axis=0)) > np.linalg.norm(np.ptp(path, axis=0))
    valve = next(iter(given.values())).valve
    for phase, place in enumerate(path):
        yield given.get(phase) or ValvePoint(valve, phase, *planes.position(place), doubtful and not pinned)


def _claims(paths: np.ndarray, given: Mapping[int, Sequence[ValvePoint]], axis: np.ndarray) -> list[dict[int, ValvePoint]]:
    """The given points of each path. A path errs mostly along the `axis`, so distance across it decides whose a point is."""
    claims: list[dict[int, ValvePoint]] = [{} for _ in paths]
    for phase, points in given.items():
        offsets = paths[:, phase, None] - [point.lps_mm for point in points]
        distances = np.linalg.norm(offsets - 0.7 * (offsets @ axis)[..., None] * axis, axis=-1)
        for _ in points:
            index, nearest = divmod(int(distances.argmin()), len(points))
            claims[index][phase] = points[nearest]
            distances[index] = distances[:, nearest] = np.inf
    return claims


def _through(given: Mapping[int, np.ndarray], path: np.ndarray, contraction: np.ndarray, study: Study) -> np.ndarray:
    misses = np.array([place - path[phase] for phase, place in given.items()])
    return np.asarray(path + planes.between_phases(list(given), misses, contraction, study))


def _axis(study: Study, view: Study, hinges: Sequence[ValvePoint]) -> np.ndarray:
    """The long axis, in either direction: the stack's normal, or without a stack the perpendicular to the hinges' line."""
    if study.pixels.shape[1] > 1:
        return planes.normal_of(study)
    return planes.unit(np.cross(planes.normal_of(view), np.subtract(hinges[0].lps_mm, hinges[-1].lps_mm)))


def _contraction(study: Study, ring_mm: np.ndarray) -> np.ndarray:
    """The course of the contraction, of either sign: the first principal component of the images under the valve's ring."""
    centre, reach = planes.voxels_at(study, ring_mm)[1::-1], _VENTRICLE_RADIUS_MM / np.array(study.geometry.pixel_mm)
    (top, left), (bottom, right) = np.maximum([centre - reach, centre + reach], 0).astype(int)
    grey = study.pixels[..., top:bottom, left:right].reshape(len(study.pixels), -1).astype(float)
    grey -= grey.mean(0)
    return np.asarray(np.linalg.eigh(grey @ grey.T)[1][:, -1])


def _motion(place: np.ndarray, phase: int, axis: np.ndarray, study: Study, view: Study, contraction: np.ndarray) -> _Motion:
    """The mean of several patches around `place`. One that does not move in step with the contraction counts for less."""
    steps, pixel_mm = view.geometry.voxel_to_lps[:3, 1::-1], view.geometry.pixel_mm
    heading = axis @ steps / pixel_mm
    heading = planes.unit(heading.round(4)) if heading.any() else np.array([1.0, 0.0])
    wanted, own = planes.cycle_fractions(study, view)
    start, closed = int(planes.nearest_frames(study, view)[phase]), is_whole_cycle(view) and own[-1] < 1
    pixel, paths, diverged = planes.voxels_at(view, place)[1::-1], [], []
    for size_mm, offset_mm in _PATCHES_MM:
        centre, known = (pixel + offset_mm * heading / pixel_mm).round(2), _TRACKS.setdefault(view, {})
        if (patch := (start, size_mm, *centre, *heading)) not in known:
            known[patch] = track(view.pixels[:, 0], pixel_mm, start, centre, heading, size_mm)
        path, lost = known[patch]
        if closed:
            path = np.fft.irfft(np.fft.rfft(path, axis=0)[: _HARMONICS + 1], len(path), axis=0)
        paths.append(np.column_stack([np.interp(wanted, own, each, period=1 if closed else None) for each in steps @ path.T]))
        diverged.append(lost)
    moves = np.array(paths) - np.mean(paths, 1, keepdims=True)
    along = moves @ (steps @ (heading / pixel_mm))
    weights = np.maximum([(planes.unit(each) @ contraction) ** 2 for each in along], _MIN_PATCH_WEIGHT)
    spread_mm = max(float((along - along[:, phase, None]).std(0, ddof=1).max()), _MIN_SPREAD_MM)
    scattered = spread_mm > max(_DOUBTFUL_SPREAD_MM, _DOUBTFUL_SPREAD_FRACTION * np.ptp(along.mean(0)))
    return _Motion(np.average(moves, 0, weights), spread_mm, bool(scattered) or all(diverged))
