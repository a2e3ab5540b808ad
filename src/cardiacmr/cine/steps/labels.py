"""From contours in the windows to labels on the study's grid."""

import numpy as np

from cardiacmr.cine.steps.roi import PIXEL_MM, Outlines, Roi
from cardiacmr.imaging.polar import Polar
from cardiacmr.study import Label


def draw_labels(roi: Roi, inside: np.ndarray, endocardium: Outlines, epicardium: Outlines | None = None) -> np.ndarray:
    """The labels of the images that are `inside` (phase, slice) the ventricle."""
    labels = np.zeros(roi.study.pixels.shape, np.uint8)
    pixel_mm = roi.study.geometry.pixel_mm
    for outlines, label in ((epicardium, Label.MYOCARDIUM), (endocardium, Label.CAVITY)):
        if outlines is None:
            continue
        for index, window in enumerate(roi.windows):
            centres = (roi.by_phase(outlines.centres)[:, index] - (window.size - 1) / 2) * PIXEL_MM / pixel_mm + window.centre
            radii_mm = roi.by_phase(outlines.radii_mm)[:, index] * inside[:, index, None]
            reach = radii_mm.max() / np.array(pixel_mm)
            first = np.maximum(centres.min(0) - reach, 0).astype(int)
            last = np.maximum(centres.max(0) + reach + 2, 0).astype(int)
            box = labels[:, index, first[0] : last[0], first[1] : last[1]]
            box[Polar(centres - first, pixel_mm, radii_mm.shape[-1]).mask(radii_mm, box.shape)] = label
    return labels
