"""The right ventricle in late enhancement, which places the AHA segments.

With its scar darkened, the stack looks enough like one phase of a cine for the cine network, which learnt the RV from experts.
"""

import numpy as np

from cardiacmr.imaging.intensity import normalise
from cardiacmr.networks.cine.inference import PIXEL_MM
from cardiacmr.networks.locator import Extent
from cardiacmr.networks.runner import Ensemble
from cardiacmr.networks.scar.stack import Stack
from cardiacmr.networks.shapes import heaviest_region, presence_of, solid
from cardiacmr.study import Label, wall_of

SIZE = 144
VARIANTS = 2
PRESENT_FROM = 0.6


def with_right_ventricle(stack: Stack, labels: np.ndarray) -> np.ndarray:
    """(slice, row, column) labels of a left ventricle, with the RV cavity added where the network is sure of it."""
    wall = wall_of(labels)
    muscle, blood = stack.muscle_and_blood(labels)
    pixels = np.where(wall, muscle, stack.pixels)
    window = stack.window(Extent.of(wall, stack.pixel_mm).centre, SIZE, PIXEL_MM)
    contrast = blood - muscle
    images = np.clip(normalise(window.cut(pixels), (muscle - 0.3 * contrast, blood + 0.2 * contrast)), 0, 1.3)[None, None]
    probability = Ensemble("cine", stack.slice_mm).averaged(images, VARIANTS)[-1, 0]
    sure = presence_of(probability) > PRESENT_FROM
    probability = window.restore(probability)
    right = heaviest_region((probability > 0.45) & sure[:, None, None], probability)
    found = labels.copy()
    boxed = found[(..., *window.box)]
    for k in np.flatnonzero(right.any((1, 2))):
        boxed[k][solid(right[k]) & (boxed[k] == 0)] = Label.RV
    return found
