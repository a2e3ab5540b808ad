"""What a scar analysis refuses."""

import numpy as np
from scipy import ndimage

from cardiacmr.errors import InputError
from cardiacmr.scar.heart import SIDES, box_around
from cardiacmr.study import Label, Study, wall_of

SCHEME = "1 is the LV cavity and 2 the myocardium; for another scheme give --label-map."


def check_study(study: Study) -> None:
    if (phases := len(study.pixels)) > 1:
        raise InputError(
            f"This study has {phases} phases, and a late-enhancement stack has one. Give that series, or use cine for this one."
        )
    if study.pixels.min() == study.pixels.max():
        raise InputError("The image is blank: all its voxels have one value. Give the late-enhancement stack.")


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
    box = box_around(contours[0] > 0, (1, 1))
    given = contours[0][box]
    wall, cavity = wall_of(given), given == Label.CAVITY
    rim = ndimage.binary_dilation(cavity, SIDES) & ~cavity
    if (rim & wall).sum() < rim.sum() / 2:
        raise InputError(f"In the contours, label 1 is not ringed by label 2. {SCHEME}")
    cavity |= ndimage.binary_fill_holes(wall, SIDES) & (given == 0)
    if not cavity.any():
        raise InputError("The contours hold no cavity, and their myocardium is no closed ring. Close it, or add the cavity as 1.")
    labels = np.zeros(contours.shape, np.uint8)
    labels[0][box] = np.select([wall, cavity, given == Label.RV], [Label.MYOCARDIUM, Label.CAVITY, Label.RV])
    return labels
