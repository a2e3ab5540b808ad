"""The scar network: a compact U-Net for cavity, myocardium, scar and MVO, which can also be told the contours."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from cardiacmr.errors import InputError
from cardiacmr.networks.runner import Ensemble
from cardiacmr.networks.scar.inference import NO_HEART, class_maps, locate_ventricle
from cardiacmr.networks.scar.lesions import LEAST_IN_GIVEN_ML, LEAST_IN_OWN_ML, doubts, with_lesions
from cardiacmr.networks.scar.right_ventricle import with_right_ventricle
from cardiacmr.networks.shapes import check_bright_blood, left_ventricle, presence_of
from cardiacmr.study import Geometry, Label, Progress, Segmentation, Study

PRESENT_FROM = 0.6
LEAST_CERTAINTY, LEAST_CERTAINTY_ALONE = 0.88, 0.94  # a stomach can look much like an LV, but has no RV beside it
LEAST_CONTRAST = 0.06  # half of the faintest study in the public data
LEAST_MUSCLE_ML = 5.0
LEAST_RV_SLICES = 3


@dataclass(frozen=True, eq=False)
class Prediction:
    """What the network made of a study.

    Attributes:
        contours: the given contours or its own, with the RV, as labels of the shape of the study's pixels.
        maps: the probability of background and of each label: (class, slice, row, column).
        geometry: as the network took it, which is magnified for a child.
    """

    contours: np.ndarray
    maps: np.ndarray
    geometry: Geometry
    guided: bool
    checksum: str

    def segmentation(self) -> Segmentation:
        """The contours, with scar and MVO in their myocardium."""
        least_ml = LEAST_IN_GIVEN_ML if self.guided else LEAST_IN_OWN_ML
        labels, probability = with_lesions(self.contours[0], self.maps, self.geometry, least_ml)
        warnings = doubts(labels, probability, self.geometry)
        return Segmentation(labels[None], "network", {"weights": self.checksum}, warnings, scar_probability=probability[None])


def predict(study: Study, contours: np.ndarray | None, weights: str, progress: Progress) -> Prediction:
    """Run the members in the folder `weights`, or the shipped ones. Raises `InputError` where they find no heart."""
    progress(0, "Finding the heart")
    given = None if contours is None else contours[0]
    study, extent = locate_ventricle(study, given)
    progress(0.2, "Segmenting")
    ensemble = Ensemble("scar", study.geometry.slice_mm, weights)
    maps = class_maps(study, extent, given, ensemble)
    outline = _contours(study, maps) if given is None else given
    if not (outline == Label.RV.value).any() and (outline == Label.CAVITY.value).any():
        outline = with_right_ventricle(study, outline)
    if given is None:
        _check_certainty(outline, maps)
    return Prediction(outline[None], maps, study.geometry, contours is not None, ensemble.checksum)


def _contours(study: Study, maps: np.ndarray) -> np.ndarray:
    cavity, wall = maps[Label.CAVITY], maps[Label.MYOCARDIUM :].sum(0)
    labels = left_ventricle(cavity, wall, presence_of(cavity + wall) > PRESENT_FROM)
    rim = ~ndimage.binary_erosion(labels > 0, np.ones((1, 3, 3)), border_value=1)
    labels[rim & (labels > 0)] = Label.MYOCARDIUM  # a thin scar as bright as blood must not open the ring
    enough = np.count_nonzero(labels == Label.MYOCARDIUM) * study.geometry.voxel_ml >= LEAST_MUSCLE_ML
    if not enough or not (labels == Label.CAVITY).any():
        raise InputError(NO_HEART)
    check_bright_blood(study.pixels[0], labels, LEAST_CONTRAST)
    return labels


def _check_certainty(labels: np.ndarray, maps: np.ndarray) -> None:
    right = labels == Label.RV.value
    if maps[1:, (labels > 0) & ~right].sum(0).mean() < (
        LEAST_CERTAINTY if right.any((1, 2)).sum() >= LEAST_RV_SLICES else LEAST_CERTAINTY_ALONE
    ):
        raise InputError(NO_HEART)
