"""The default method: the scar network, which finds the contours too, or is told them."""

from dataclasses import dataclass

import numpy as np

from cardiacmr.networks import scar
from cardiacmr.study import Progress, Segmentation, Study


@dataclass(frozen=True)
class Parameters:
    """`weights` is a folder of trained members, to use in place of the shipped ones."""

    weights: str = ""


def find_contours(study: Study, progress: Progress) -> np.ndarray:
    """Cavity and myocardium, as labels of the shape of the study's pixels."""
    return scar.predict(study, None, "", progress).contours


def segment(study: Study, contours: np.ndarray | None, progress: Progress) -> Segmentation:
    """Scar and MVO inside the given contours, or inside the network's own."""
    return scar.predict(study, contours, "", progress).segmentation()
