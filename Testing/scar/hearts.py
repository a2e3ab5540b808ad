"""Small phantoms and short calls that the scar tests share."""

from dataclasses import replace
from functools import cache

import numpy as np

from cardiacmr.options import ScarOptions
from cardiacmr.phantom import lge_phantom
from cardiacmr.scar import segment_scar
from cardiacmr.study import scar_of, wall_of

METHODS = ("nsd", "fwhm", "gmm", "otsu", "hmrf", "bayes")
THRESHOLDS = METHODS[:4]


@cache
def heart(**options):
    return lge_phantom(**{"shape": (96, 104), "centre_mm": (4.0, -3.0), **options})


def segmented(phantom, method="fwhm", *, pixels=None, contours=None, **options):
    study = phantom.study if pixels is None else replace(phantom.study, pixels=pixels)
    return segment_scar(study, ScarOptions(method=method, **options), phantom.labels if contours is None else contours)


def overlap(found, true):
    return 2 * np.count_nonzero(found & true) / (np.count_nonzero(found) + np.count_nonzero(true))


def scar_dice(found, phantom):
    return overlap(scar_of(found.labels), scar_of(phantom.labels))


def percent(labels):
    return 100 * scar_of(labels).sum() / wall_of(labels).sum()


def checks(found):
    return {notice.code for notice in found.warnings if notice.level == "check"}


def scarred_slices(phantom):
    return set(np.flatnonzero(scar_of(phantom.labels[0]).any((1, 2))).tolist())
