"""The default method: a compact U-Net on a window around the heart, then the rules of anatomy."""

from dataclasses import dataclass

import numpy as np

from cardiacmr.cine.network.anatomy import CAVITY, MUSCLE, RV, labels_of
from cardiacmr.cine.network.checks import LEAST_CONTRAST, check_heart, check_seed_in_cavity, doubts
from cardiacmr.cine.network.inference import class_maps, heart_window
from cardiacmr.cine.network.presence import LV_FROM, RV_FROM, slices_inside
from cardiacmr.imaging.cores import on_all_cores
from cardiacmr.imaging.network_shapes import check_bright_blood, presence_of
from cardiacmr.imaging.symmetry import canonical
from cardiacmr.study import Label, Progress, Segmentation, Study, Voxel


@dataclass(frozen=True)
class Parameters:
    """The network has no settings."""


def segment(study: Study, *, seed: Voxel | None, parameters: Parameters, progress: Progress) -> Segmentation:
    """Label the LV cavity, the myocardium and the RV cavity. The result does not depend on how the axes are stored."""
    progress(0, "Finding the heart")
    stored = canonical(study.pixels[0])
    pixels, slice_mm = stored.apply(study.pixels), study.geometry.slice_mm
    near = None if seed is None else stored.index(seed[::-1], study.pixels.shape)[1:]
    window = heart_window(pixels, stored.pair(study.geometry.pixel_mm), slice_mm, near)
    maps = class_maps(pixels, window, slice_mm, progress)

    progress(0.9, "Drawing the contours")
    presence = presence_of(maps[:, CAVITY] + maps[:, MUSCLE])
    left, right = slices_inside(presence, LV_FROM), slices_inside(presence_of(maps[:, RV]), RV_FROM)
    found = np.stack(list(on_all_cores(lambda t: labels_of(window.restore(maps[t]), left[t], right[t]), range(len(maps)))))
    discs_ml = np.count_nonzero(found == Label.CAVITY.value, (2, 3)) * study.geometry.voxel_ml
    check_heart(presence, discs_ml)
    check_bright_blood(pixels[0][(..., *window.box)], found[0], LEAST_CONTRAST)
    labels = np.zeros(study.pixels.shape, np.uint8)
    stored.apply(labels)[(..., *window.box)] = found
    if seed is not None:
        check_seed_in_cavity(labels[0], seed, study.geometry.pixel_mm)
    order = slice(None, None, -1 if stored.slices else 1)
    return Segmentation(labels, "network", warnings=doubts(presence[:, order], maps[:, CAVITY, order], discs_ml[:, order]))
