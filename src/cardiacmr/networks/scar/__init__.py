"""Late enhancement by two compact U-Nets: one draws the contours and the lesions, and one judges the wall in those contours."""

from collections.abc import Callable

import numpy as np
from scipy import ndimage

from cardiacmr.errors import InputError
from cardiacmr.networks.runner import Ensemble, checksum_of, member_files
from cardiacmr.networks.scar.inference import NO_HEART, OWN_WEIGHT, Field
from cardiacmr.networks.scar.lesions import doubts, lesion_chances, with_lesions
from cardiacmr.networks.scar.right_ventricle import with_right_ventricle
from cardiacmr.networks.scar.stack import Stack
from cardiacmr.networks.shapes import check_bright_blood, left_ventricle, presence_of
from cardiacmr.study import Label, Progress, Segmentation, Study

PRESENT_FROM = 0.6
LEAST_CERTAINTY, LEAST_CERTAINTY_ALONE = 0.88, 0.94  # a stomach can look much like an LV, but has no RV beside it
LEAST_CONTRAST = 0.06  # half of the faintest study in the public data
LEAST_MUSCLE_ML = 5.0
LEAST_RV_SLICES = 3


def find_contours(study: Study, weights: str, progress: Progress) -> tuple[np.ndarray, Callable[[], Segmentation]]:
    """The contours with the RV, and a function that finds the lesions in them. Raises `InputError` where there is no heart."""
    progress(0, "Finding the heart")
    field = Field(Stack.of(study), None)
    stack = field.stack
    progress(0.2, "Segmenting")
    drawing = Ensemble("scar", stack.slice_mm, weights if "scar" in _judges(weights) else "")
    maps = field.class_maps(drawing, None)
    contours = with_right_ventricle(stack, field.uncropped(_own_contours(stack.cropped(field.box), maps)))
    _check_certainty(contours, field, maps)
    return stack.as_stored(contours), lambda: _lesions(field, contours, weights, OWN_WEIGHT, {"scar": (drawing, maps)})


def segment_lesions(study: Study, given: np.ndarray, weights: str, progress: Progress) -> Segmentation:
    """The given contours with the lesions in them, and with the RV where they lack it."""
    progress(0.2, "Segmenting")
    stack = Stack.of(study)
    contours = stack.stored.apply(given[0])
    field = Field(stack, contours)
    if not (contours == Label.RV.value).any() and (contours == Label.CAVITY.value).any():
        contours = with_right_ventricle(field.stack, contours)
    return _lesions(field, contours, weights, 1, {})


def _judges(weights: str) -> list[str]:
    """The networks that label lesions: those of the two that the folder holds."""
    return [name for name in ("scar", "lesions") if member_files(name, weights)] or ["scar"]


def _lesions(
    field: Field, contours: np.ndarray, weights: str, weight: float, ran: dict[str, tuple[Ensemble, np.ndarray]]
) -> Segmentation:
    """`ran` holds the networks that have run, with their class maps."""
    stack, judges = field.stack, _judges(weights)
    for name in judges:
        if name not in ran:
            ensemble = Ensemble(name, stack.slice_mm, weights)
            ran[name] = ensemble, field.class_maps(ensemble, contours, weight)
    chances = lesion_chances(contours[field.box], [ran[name][1] for name in judges])
    labels = contours.copy()
    labels[field.box] = with_lesions(contours[field.box], chances, stack.cropped(field.box))
    labels, probability = stack.as_stored(labels), stack.as_stored(field.uncropped(chances[0]))
    checksum = checksum_of(*(ensemble for ensemble, _ in ran.values()))
    warnings = doubts(labels[0], probability[0], stack.voxel_ml)
    return Segmentation(labels, "network", {"weights": checksum}, warnings, scar_probability=probability)


def _own_contours(stack: Stack, maps: np.ndarray) -> np.ndarray:
    cavity, wall = maps[Label.CAVITY], maps[Label.MYOCARDIUM :].sum(0)
    labels = left_ventricle(cavity, wall, presence_of(cavity + wall) > PRESENT_FROM)
    rim = ~ndimage.binary_erosion(labels > 0, np.ones((1, 3, 3)), border_value=1)
    labels[rim & (labels > 0)] = Label.MYOCARDIUM  # a thin scar as bright as blood must not open the ring
    enough = np.count_nonzero(labels == Label.MYOCARDIUM) * stack.voxel_ml >= LEAST_MUSCLE_ML
    if not enough or not (labels == Label.CAVITY).any():
        raise InputError(NO_HEART)
    check_bright_blood(stack.pixels, labels, LEAST_CONTRAST)
    return labels


def _check_certainty(labels: np.ndarray, field: Field, maps: np.ndarray) -> None:
    right = labels == Label.RV.value
    if maps[1:, ((labels > 0) & ~right)[field.box]].sum(0).mean() < (
        LEAST_CERTAINTY if right.any((1, 2)).sum() >= LEAST_RV_SLICES else LEAST_CERTAINTY_ALONE
    ):
        raise InputError(NO_HEART)
