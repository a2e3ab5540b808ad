"""From the windows to labels on the study's grid."""

import numpy as np

from cardiacmr.cine.steps.endocardium import Cavity
from cardiacmr.cine.steps.outlines import Outlines
from cardiacmr.cine.steps.roi import Roi
from cardiacmr.imaging.polar import Polar
from cardiacmr.study import Label


def draw_labels(roi: Roi, cavity: Cavity, epicardium: Outlines | None = None) -> np.ndarray:
    """The labels of the images that lie inside the ventricle."""
    labels = np.zeros(roi.study.pixels.shape, np.uint8)
    if epicardium is not None:
        _fill(labels, epicardium, cavity.inside, roi, Label.MYOCARDIUM)
    if cavity.pixels is None:
        _fill(labels, cavity.endocardium, cavity.inside, roi, Label.CAVITY)
        return labels
    pools = roi.by_phase(cavity.pixels) & cavity.inside[..., None, None]
    for index, window in enumerate(roi.windows):
        labels[:, index][(..., *window.box)][window.restore(pools[:, index].astype(np.float32)) > 0.5] = Label.CAVITY
    return labels


def _fill(labels: np.ndarray, outlines: Outlines, inside: np.ndarray, roi: Roi, label: Label) -> None:
    pixel_mm = roi.study.geometry.pixel_mm
    centres = roi.in_image(roi.by_phase(outlines.centres))
    for index in np.flatnonzero(inside.any(0)):
        radii_mm = roi.by_phase(outlines.radii_mm)[:, index] * inside[:, index, None]
        reach = radii_mm.max() / np.array(pixel_mm)
        first = np.maximum(centres[:, index].min(0) - reach, 0).astype(int)
        last = np.maximum(centres[:, index].max(0) + reach + 2, 0).astype(int)
        box = labels[:, index, first[0] : last[0], first[1] : last[1]]
        box[Polar(centres[:, index] - first, pixel_mm, radii_mm.shape[-1]).mask(radii_mm, box.shape)] = label
