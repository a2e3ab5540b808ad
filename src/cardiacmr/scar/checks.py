"""What a scar analysis refuses."""

import numpy as np
from scipy import ndimage

from cardiacmr.errors import InputError
from cardiacmr.imaging.regions import IN_PLANE
from cardiacmr.measure.scheme import check_scheme
from cardiacmr.results.warnings.scar import CONTOURS_FIT_POORLY
from cardiacmr.scar.levels import Levels
from cardiacmr.scar.myocardium import Myocardium, box_around
from cardiacmr.study import Label, Notice, Study, wall_of

LEAST_CORRELATION = 0.2
BORDER_MM = 2.5
NO_EDGE, WEAK_EDGE = 0.25, 0.55
BLOOD_LIKE, LEAST_BLOOD_SHARE = 0.4, 0.7
SCHEME = "1 is the LV cavity and 2 the myocardium; for another scheme give --label-map."


def check_study(study: Study) -> None:
    if (phases := len(study.pixels)) > 1:
        raise InputError(
            f"This study has {phases} phases, and a late-enhancement stack has one. Give that series, or use cine for this one."
        )
    if study.pixels.min() == study.pixels.max():
        raise InputError("The image is blank: all its voxels have one value. Give the late-enhancement stack.")
    if _neighbour_correlation(study.pixels[0]) < LEAST_CORRELATION:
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
        raise InputError(f"The contours hold values other than the labels 0 to 5. {SCHEME}")
    if not wall_of(contours).any():
        raise InputError(f"The contours hold no myocardium. {SCHEME}")
    check_scheme(contours)
    box = box_around(contours[0] > 0, (1, 1))
    given = contours[0][box]
    wall, cavity = wall_of(given), given == Label.CAVITY
    cavity |= ndimage.binary_fill_holes(wall, IN_PLANE) & (given == 0)
    if not cavity.any():
        raise InputError("The contours hold no cavity, and their myocardium is no closed ring. Close it, or add the cavity as 1.")
    labels = np.zeros(contours.shape, np.uint8)
    labels[0][box] = np.select([wall, cavity, given == Label.RV], [Label.MYOCARDIUM, Label.CAVITY, Label.RV])
    return labels


def check_fit(myocardium: Myocardium, levels: Levels, *, refuse: bool) -> tuple[Notice, ...]:
    """Warns where the image has little edge along the endocardium, and refuses where the cavity holds no bright blood either."""
    edge, blood = _endocardial_edge(myocardium, levels), np.mean(levels.enhancement[myocardium.cavity] > BLOOD_LIKE)
    if refuse and edge < NO_EDGE and blood < LEAST_BLOOD_SHARE:
        raise InputError(
            "The contours do not fit the image: they enclose no bright blood pool. Check that they were drawn on this series, "
            "in its slice order. For dark-blood late enhancement, set the threshold yourself."
        )
    return (CONTOURS_FIT_POORLY(),) if edge < WEAK_EDGE else ()


def _endocardial_edge(myocardium: Myocardium, levels: Levels) -> float:
    """The share of the image's gradient near the endocardium that points into the cavity: 1 at best, 0 by chance."""
    inwards = myocardium.distance_mm(~myocardium.cavity) - myocardium.distance_mm(myocardium.cavity)
    border = np.abs(inwards) < max(BORDER_MM, 1.5 * max(myocardium.pixel_mm))
    sigmas = (0, *(1.5 / mm for mm in myocardium.pixel_mm))
    gradient, normal = (
        np.stack(np.gradient(ndimage.gaussian_filter(image, sigmas), *myocardium.pixel_mm, axis=(1, 2)))[:, border]
        for image in (np.clip(levels.enhancement, 0, 1), inwards)
    )
    along = (gradient * normal).sum(0) / np.maximum(np.hypot(*normal), 1e-9)
    return float(along.sum() / max(np.hypot(*gradient).sum(), 1e-9))
