"""Papillary muscles and trabeculae: tissue inside the endocardium that looks like the wall rather than like blood."""

import numpy as np

from cardiacmr.measure.labelled import LabelledHeart
from cardiacmr.study import Label, Study

_LEAST_CONTRAST = 3.0
"""Blood must differ from muscle by this many times the muscle's median deviation."""


def papillary_mask(study: Study, labels: np.ndarray) -> np.ndarray:
    """A boolean array of the labels' shape, true only on cavity."""
    heart, mask = LabelledHeart(study, labels), np.zeros(labels.shape, bool)
    mask[(..., *heart.box)] = papillary_of(study, heart)
    return mask


def papillary_of(study: Study, heart: LabelledHeart) -> np.ndarray:
    """The same within the heart's box. Each slice is cut half way between its blood and its muscle, alike in all phases."""
    found = np.zeros(heart.cavity.shape, bool)
    for index in np.flatnonzero(heart.cavity_ml.any(0)):
        pixels, cavity = study.pixels[(slice(None), index, *heart.box)], heart.cavity[:, index]
        healthy = heart.labels[:, index] == Label.MYOCARDIUM.value
        muscle = pixels[healthy if healthy.any() else _shell(cavity)].astype(np.float32)
        if not muscle.size:
            continue
        lower, wall, upper = _quartiles(muscle)
        darker, middle, brighter = _quartiles(pixels[cavity].astype(np.float32))
        blood = brighter if middle >= wall else darker
        if abs(blood - wall) > _LEAST_CONTRAST * min(wall - lower, upper - wall):
            found[:, index] = cavity & (pixels < (blood + wall) / 2 if blood > wall else pixels > (blood + wall) / 2)
    return _opened(found)


def _quartiles(values: np.ndarray) -> list[float]:
    return np.sort(values)[[values.size // 4, values.size // 2, 3 * values.size // 4]].tolist()


def _shell(cavity: np.ndarray) -> np.ndarray:
    """The pixels two steps outside the cavity, which stand in for a wall that was not segmented."""
    return np.any([np.roll(cavity, step, axis) for axis in (-2, -1) for step in (-2, 2)], axis=0) & ~cavity


def _opened(mask: np.ndarray) -> np.ndarray:
    """Keep what fills 2 x 2 pixels, which drops noise and the partial-volume rim along the endocardium."""
    corners = [(..., rows, columns) for rows in (np.s_[:-1], np.s_[1:]) for columns in (np.s_[:-1], np.s_[1:])]
    whole = mask[corners[0]] & mask[corners[1]] & mask[corners[2]] & mask[corners[3]]
    kept = np.zeros_like(mask)
    for corner in corners:
        kept[corner] |= whole
    return kept
