"""The default method: the scar network, which finds the contours too, or is told them."""

from dataclasses import dataclass

import numpy as np

from cardiacmr.networks import scar
from cardiacmr.scar.wall import Wall
from cardiacmr.study import Progress, Segmentation, Study


@dataclass(frozen=True)
class Parameters:
    """`weights` is a folder of trained members, to use in place of the shipped ones."""

    weights: str = ""


def find_contours(study: Study, weights: str, progress: Progress) -> tuple[np.ndarray, Segmentation]:
    """The contours, as labels of the shape of the study's pixels, and the scar that the same pass found in them."""
    prediction = scar.predict(study, None, weights, progress)
    return prediction.contours, prediction.segmentation()


def segment(wall: Wall, *, parameters: Parameters, progress: Progress) -> Segmentation:
    return wall.first_pass or scar.predict(wall.study, wall.myocardium.contours, parameters.weights, progress).segmentation()
