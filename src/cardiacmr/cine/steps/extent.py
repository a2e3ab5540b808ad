"""Where the ventricle ends at base and apex: the run of slices with the most evidence, so that no single image decides."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cardiacmr.cine.steps.outlines import Outlines
from cardiacmr.cine.steps.roi import Roi, inner_levels
from cardiacmr.results.warnings.cine_methods import SLICE_ESTIMATED, SLICE_LOST
from cardiacmr.results.warnings.kind import WarningKind
from cardiacmr.study import Notice

WEIGHTS = {
    "closed_wall": 10.6,
    "thick_wall": 5.3,
    "uneven_wall": -19.7,
    "unringed": -11.9,
    "bright_pool": 6.7,
    "narrow_base": 9.5,
    "not_contracting": -4.6,
    "off_line": -0.8,
    "flaring_apex": -8.0,
    "constant": -5.7,
}
"""Log odds per unit of each of the `features`: a logistic regression on ACDC's training patients and three phantoms.

The last, `narrow_base` and `flaring_apex` were then raised on the tuning patients, whose stacks reach into the atrium.
"""
WALL_MM, THICK_MM = 6, 9
"""The bands outside a contour in which the wall is looked for, and its thickness compared with that on other slices."""
MUSCLE_WITHIN, WALL_BELOW, BLOOD = 0.15, 0.25, 0.6
"""With muscle at 0 and blood at 1: what counts as muscle, as wall, and as pure blood."""
THINNEST_MM, LUNG = 3, 0.5
"""The least muscle that rings a cavity, and the share of the way from muscle to black at which lung begins."""
USUAL_MOVE_MM, LEAST_RADIUS_MM, MOST_LOG_RATIO = 5.0, 2.0, 0.5
WIDEST_PERCENTILE = 85
MOST_GAIN, MOST_LOSS = 3.0, 4.5
"""The log odds that one image can count for and against. Two sound slices outweigh one that failed."""
FAILED, SOUND = -3.0, 2.0
"""The log odds below which an image inside the ventricle has failed, and above which one outside looks like ventricle."""
WIDE = 0.75
"""The share of the widest radius at which a cavity cannot be at its apex."""
FEWEST_PHASES, VOTERS = 10, 5
"""From this many phases on, each image's evidence is the median of so many neighbours in time."""


def between_ends(outlines: Outlines, tissue: np.ndarray, roi: Roi) -> tuple[Outlines, np.ndarray, tuple[Notice, ...]]:
    """The outlines with failed ones mended, the images (phase, slice) that lie inside the ventricle, and the warnings."""
    own = _own_features(outlines, tissue, roi)
    alone = np.clip(_log_odds(own), -MOST_LOSS, MOST_GAIN).mean(0)
    clearest = int(np.convolve(alone, np.ones(3))[1:-1].argmax())
    middle = int(np.median(np.flatnonzero(best_runs(alone[None], clearest)[0])))
    odds = _log_odds(own | _relative_features(outlines, roi, middle, _log_odds(own) > 0))
    inside = best_runs(np.clip(_over_time(odds), -MOST_LOSS, MOST_GAIN), middle)
    inside &= inside[(roi.by_phase(outlines.size_mm) ** 2 * inside).sum(1).argmax()]
    failed = inside & ((odds < FAILED) | ~(inside & (odds > 0)).any(1, keepdims=True))
    mended = _mended(outlines, roi, failed, inside & ~failed)
    inside &= roi.by_phase(mended.size_mm) > 0
    lost = _lost(inside, odds, own["bright_pool"], roi.by_phase(mended.size_mm))
    return mended, inside, _notices(failed, SLICE_ESTIMATED) + _notices(lost, SLICE_LOST)


def best_runs(gains: np.ndarray, middle: int) -> np.ndarray:
    """In each row of `gains` (phase, slice), the run of slices through the middle one that has the greatest sum."""
    before, after = (
        np.pad(side, ((0, 0), (1, 0))).cumsum(1).argmax(1) for side in (gains[:, :middle][:, ::-1], gains[:, middle + 1 :])
    )
    steps = np.arange(gains.shape[1]) - middle
    return (steps >= -before[:, None]) & (steps <= after[:, None])


def _log_odds(features: dict[str, np.ndarray]) -> np.ndarray:
    return WEIGHTS["constant"] + np.sum([WEIGHTS[name] * values for name, values in features.items()], 0)


def _own_features(outlines: Outlines, tissue: np.ndarray, roi: Roi) -> dict[str, np.ndarray]:
    """A cavity is bright, in a closed wall of the muscle's grey level. The atrium's is thin, and the outflow tract's open."""
    rays = outlines.outside(tissue, THICK_MM)[..., 1:]
    wall, thick = rays[..., :WALL_MM], roi.by_phase((np.abs(rays) < MUSCLE_WITHIN).mean((1, 2)))
    lung = LUNG * np.percentile(tissue[:, ::3, ::3], 1, (1, 2), keepdims=True).clip(-BLOOD, -WALL_BELOW / 2)
    features = {
        "closed_wall": (wall.min(-1) < WALL_BELOW).mean(-1) * (outlines.size_mm > 0),
        "thick_wall": (thick - np.percentile(thick, WIDEST_PERCENTILE, 1, keepdims=True)).reshape(-1),
        "uneven_wall": np.minimum(np.median(np.abs(np.diff(wall, axis=1)), (1, 2)), WALL_BELOW),
        "unringed": np.maximum(0.5 - (((wall > lung) & (wall < WALL_BELOW)).sum(-1) >= THINNEST_MM).mean(-1), 0),
        "bright_pool": np.clip(inner_levels(tissue, outlines), 0, BLOOD),
    }
    return {name: roi.by_phase(values) for name, values in features.items()}


def _relative_features(outlines: Outlines, roi: Roi, middle: int, sound: np.ndarray) -> dict[str, np.ndarray]:
    """A cavity contracts with the rest, and continues one of the two slices before it without flaring into fat.

    It narrows towards the apex, as the `sound` images show. Where it narrows at the other end, that is the atrium.
    """
    sizes = np.log(np.maximum(roi.by_phase(outlines.size_mm), LEAST_RADIUS_MM))
    centres_mm = roi.in_image(roi.by_phase(outlines.centres)) * roi.study.geometry.pixel_mm
    slices = np.arange(sizes.shape[1])
    inner = slices - np.sign(slices - middle)
    before = np.stack([inner, inner[inner]])
    growth = sizes - sizes[np.median(sizes, 1).argmax()]
    moves_mm = np.linalg.norm(centres_mm[:, None] - centres_mm[:, before], axis=-1).min(1)
    widening = (np.clip(np.diff(sizes), -MOST_LOG_RATIO / 2, MOST_LOG_RATIO / 2) * (sound[:, 1:] & sound[:, :-1])).sum()
    basal = (slices - middle) * widening > 0
    return {
        "narrow_base": basal * np.clip(sizes - np.percentile(sizes, WIDEST_PERCENTILE, 1, keepdims=True), -MOST_LOG_RATIO, 0),
        "not_contracting": np.clip(growth - np.median(growth, 1, keepdims=True), 0, MOST_LOG_RATIO),
        "off_line": np.log1p(moves_mm / USUAL_MOVE_MM),
        "flaring_apex": ~basal * np.clip(sizes - np.where(sound[:, inner], sizes[:, inner], sizes[:, inner[inner]]), 0, 1),
    }


def _over_time(odds: np.ndarray) -> np.ndarray:
    if len(odds) < FEWEST_PHASES:
        return odds
    return np.median(sliding_window_view(np.pad(odds, ((VOTERS // 2,), (0,)), "wrap"), VOTERS, 0), -1)


def _mended(outlines: Outlines, roi: Roi, failed: np.ndarray, sound: np.ndarray) -> Outlines:
    """A failed contour is the mean of its sound neighbours in time, or else lies between the nearest in the stack."""
    contours = np.concatenate([roi.in_image(roi.by_phase(outlines.centres)), roi.by_phase(outlines.radii_mm)], -1)
    for phase, index in np.argwhere(failed):
        phases, slices = (phase + np.array([-1, 1])) % len(sound), np.flatnonzero(sound[phase])
        if len(sound) >= FEWEST_PHASES and sound[phases, index].any():
            contours[phase, index] = contours[phases, index][sound[phases, index]].mean(0)
        else:
            contours[phase, index] = (
                [np.interp(index, slices, known) for known in contours[phase, slices].T] if len(slices) else 0
            )
    return Outlines(roi.in_windows(contours[..., :2]).reshape(-1, 2), contours[..., 2:].reshape(outlines.radii_mm.shape))


def _lost(inside: np.ndarray, odds: np.ndarray, brightness: np.ndarray, sizes_mm: np.ndarray) -> np.ndarray:
    """In the fullest phase, the slice past an end that is wide yet has no blood beyond it, or that two sound slices follow."""
    lost, phase = np.zeros_like(inside), (sizes_mm**2 * inside).sum(1).argmax()
    slices = np.flatnonzero(inside[phase])
    for end, step in ((slices[0], -1), (slices[-1], 1)) if len(slices) else ():
        if 0 <= (beyond := end + step) < inside.shape[1]:
            is_wide = sizes_mm[phase, end] > WIDE * sizes_mm[phase, slices].max()
            lost[phase, beyond] = (is_wide and brightness[phase, beyond] < WALL_BELOW) or (
                odds[phase, beyond::step] > SOUND
            ).sum() > 1
    return lost


def _notices(images: np.ndarray, kind: WarningKind) -> tuple[Notice, ...]:
    """One per slice, with the phase where there is only one."""
    phases = (np.flatnonzero(column).tolist() for column in images.T)
    return tuple(kind(slice=index, phase=found[0] if len(found) == 1 else None) for index, found in enumerate(phases) if found)
