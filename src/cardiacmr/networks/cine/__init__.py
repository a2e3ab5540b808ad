"""The cine network: a compact U-Net on a window around the heart, then the rules of anatomy."""

import numpy as np

from cardiacmr.imaging.cores import on_all_cores
from cardiacmr.imaging.symmetry import canonical
from cardiacmr.networks.cine.anatomy import CAVITY, MUSCLE, RV, labels_of
from cardiacmr.networks.cine.checks import LEAST_CONTRAST, check_heart, doubts
from cardiacmr.networks.cine.inference import class_maps, heart_window
from cardiacmr.networks.cine.presence import LV_FROM, RV_FROM, slices_inside
from cardiacmr.networks.runner import Ensemble
from cardiacmr.networks.shapes import check_bright_blood, presence_of
from cardiacmr.study import Label, Progress, Segmentation, Study, Voxel


def segment_ventricles(study: Study, seed: Voxel | None, weights: str, progress: Progress) -> Segmentation:
    """Label the LV cavity, the myocardium and the RV cavity. The result does not depend on how the axes are stored."""
    progress(0, "Finding the heart")
    stored = canonical(study.pixels[0])
    pixels, slice_mm = stored.apply(study.pixels), study.geometry.slice_mm
    near = None if seed is None else stored.index(seed[::-1], study.pixels.shape)[1:]
    window = heart_window(pixels, stored.pair(study.geometry.pixel_mm), slice_mm, near)
    ensemble = Ensemble("cine", slice_mm, weights)
    maps = class_maps(pixels, window, ensemble, progress)

    progress(0.9, "Drawing the contours")
    presence = presence_of(maps[:, CAVITY] + maps[:, MUSCLE])
    left, right = slices_inside(presence, LV_FROM), slices_inside(presence_of(maps[:, RV]), RV_FROM)
    found = np.stack(list(on_all_cores(lambda t: labels_of(window.restore(maps[t]), left[t], right[t]), range(len(maps)))))
    discs_ml = np.count_nonzero(found == Label.CAVITY.value, (2, 3)) * study.geometry.voxel_ml
    check_heart(presence, discs_ml)
    check_bright_blood(pixels[0][(..., *window.box)], found[0], LEAST_CONTRAST)
    labels = np.zeros(study.pixels.shape, np.uint8)
    stored.apply(labels)[(..., *window.box)] = found
    order = slice(None, None, -1 if stored.slices else 1)
    warnings = doubts(presence[:, order], maps[:, CAVITY, order], discs_ml[:, order])
    return Segmentation(labels, "network", {"weights": ensemble.checksum}, warnings)
