"""Checks of the image and the contours before a scar analysis."""

import numpy as np
from scipy import ndimage

from cardiacmr.errors import InputError, Option
from cardiacmr.imaging.regions import without_holes
from cardiacmr.measure.checks.label_scheme import check_scheme
from cardiacmr.measure.lge.levels import Levels
from cardiacmr.measure.lge.myocardium import Myocardium, box_around
from cardiacmr.results.warnings.scar import CONTOURS_FIT_POORLY, NO_REMOTE_MUSCLE
from cardiacmr.scar.steps.wall import Wall
from cardiacmr.study import Label, Notice, Study, wall_of

MIN_CORRELATION = 0.2  # between neighbouring voxels; noise has less
BORDER_MM = 2.5  # the band on either side of the endocardium in which its edge is measured
NO_EDGE, WEAK_EDGE = 0.25, 0.55  # values of `_endocardial_edge`, for a refusal and for a warning
BLOOD_LIKE, MIN_BLOOD_FRACTION = 0.4, 0.7  # bright blood has this enhancement in this fraction of the cavity
SURROUNDINGS_MM = 30.0
MAX_DARKER_FRACTION = 0.68  # of the surrounding tissue, that may be darker than nulled muscle
EDGE_MARGIN = 0.05
_SCHEME = ("1 is the LV cavity and 2 the myocardium; for another scheme give ", Option("--label-map"), ".")
_CAUSES = (
    "the inversion time was too short, or this is dark-blood late enhancement, or the wall enhances throughout, as in "
    "amyloidosis. Give the phase-sensitive (PSIR) images or a stack in which healthy muscle is nulled, or set the threshold "
    "yourself."
)
_CONTOURS_MISFIT = (
    "The contours do not fit the image: they enclose no blood pool that is brighter than the wall. Check that they were "
    f"drawn on this series, in its slice order. If they fit, {_CAUSES}"
)
_BLOOD_NOT_BRIGHT = (
    f"The blood pool is no brighter than the wall, so scar cannot be distinguished from healthy muscle. Either {_CAUSES}"
)


def check_study(study: Study) -> None:
    if (phases := len(study.pixels)) > 1:
        raise InputError(
            f"This study has {phases} phases, and a late-enhancement stack has one. Give that series, or analyse this one with ",
            Option("cardiacmr cine"),
            ".",
        )
    if study.pixels.min() == study.pixels.max():
        raise InputError("The image is blank: all its voxels have one value. Give the late-enhancement stack.")
    if _neighbour_correlation(study.pixels[0]) < MIN_CORRELATION:
        raise InputError("The image holds only noise: neighbouring voxels are unrelated. Give the late-enhancement stack.")


def _neighbour_correlation(images: np.ndarray) -> float:
    centred = images - images.mean(dtype=float)
    return float(np.sum(centred[..., 1:] * centred[..., :-1]) / np.sum(centred**2))


def checked_contours(contours: np.ndarray, study: Study) -> np.ndarray:
    """The contours as cavity, myocardium and RV. Whatever a ring of myocardium encloses is cavity."""
    if contours.shape != study.pixels.shape:
        raise InputError(
            f"The contours have {contours.shape[::-1]} voxels and the image {study.pixels.shape[::-1]}. "
            "Give contours that were drawn on this image."
        )
    if not np.isin(contours, [0, *Label]).all():
        raise InputError("The contours hold values other than the labels 0 to 5. ", *_SCHEME)
    if not wall_of(contours).any():
        raise InputError("The contours hold no myocardium. ", *_SCHEME)
    check_scheme(contours)
    box = box_around(contours[0] > 0, (1, 1))
    given = contours[0][box]
    wall, cavity = wall_of(given), given == Label.CAVITY
    cavity |= without_holes(wall) & (given == 0)
    if not cavity.any():
        raise InputError("The contours hold no cavity, and their myocardium is not a closed ring. Close it, or label the cavity.")
    labels = np.zeros(contours.shape, np.uint8)
    labels[0][box] = np.select([wall, cavity, given == Label.RV], [Label.MYOCARDIUM, Label.CAVITY, Label.RV])
    return labels


def check_fit(wall: Wall, *, refuse: bool, contours_given: bool = True) -> tuple[Notice, ...]:
    """Warn where the endocardial edge is weak or no muscle is nulled. With `refuse`, refuse a cavity without bright blood."""
    myocardium, levels = wall.myocardium, wall.automatic
    edge, blood = _endocardial_edge(myocardium, levels), np.mean(levels.enhancement[myocardium.cavity] > BLOOD_LIKE)
    if refuse and edge < NO_EDGE and blood < MIN_BLOOD_FRACTION:
        raise InputError(_CONTOURS_MISFIT if contours_given else _BLOOD_NOT_BRIGHT)
    raised = {NO_REMOTE_MUSCLE: _bright_throughout(wall, edge), CONTOURS_FIT_POORLY: edge < WEAK_EDGE}
    return tuple(kind() for kind, holds in raised.items() if holds)


def _bright_throughout(wall: Wall, edge: float) -> bool:
    """Whether remote muscle is brighter than most tissue around the heart, or closer to blood than the edge's strength allows."""
    myocardium, levels, pixels = wall.myocardium, wall.automatic, wall.study.pixels[0]
    row, column = (round(SURROUNDINGS_MM / mm) for mm in myocardium.pixel_mm)
    box = box_around(myocardium.contours[0] > 0, (row, column))
    around = pixels[box][(myocardium.contours[0][box] == 0) & (pixels[box] > pixels.min())]  # the lowest value may be padding
    if not around.size:
        return False
    above_darkest = max(levels.level - float(np.percentile(around, 5)), 0)
    towards_blood = above_darkest / (above_darkest + levels.contrast)
    return bool(np.mean(around < levels.level) > MAX_DARKER_FRACTION or towards_blood > edge + EDGE_MARGIN)


def _endocardial_edge(myocardium: Myocardium, levels: Levels) -> float:
    """The fraction of the image's gradient near the endocardium that points into the cavity: 1 at best, 0 by chance."""
    inwards = myocardium.distance_mm(~myocardium.cavity) - myocardium.distance_mm(myocardium.cavity)
    border = np.abs(inwards) < max(BORDER_MM, 1.5 * max(myocardium.pixel_mm))
    sigmas = (0, *(1.5 / mm for mm in myocardium.pixel_mm))
    gradient, normal = (
        np.stack(np.gradient(ndimage.gaussian_filter(image, sigmas), *myocardium.pixel_mm, axis=(1, 2)))[:, border]
        for image in (np.clip(levels.enhancement, 0, 1), inwards)
    )
    along = (gradient * normal).sum(0) / np.maximum(np.hypot(*normal), 1e-9)
    return float(along.sum() / max(np.hypot(*gradient).sum(), 1e-9))
