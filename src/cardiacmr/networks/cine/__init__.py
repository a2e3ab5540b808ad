"""The cine network: a compact U-Net on a window around the heart, followed by anatomical post-processing."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from cardiacmr.imaging.areas import areas_of
from cardiacmr.imaging.symmetry import canonical
from cardiacmr.measure.cine.function import MIN_CURVE_PHASES, is_whole_cycle
from cardiacmr.networks.cine.anatomy import CAVITY, RV, labels_of, presence_in
from cardiacmr.networks.cine.checks import MIN_CONTRAST, check_heart, uncertain_contours, uncertain_end_slices
from cardiacmr.networks.cine.inference import class_maps, ed_and_es, heart_window, network_images, refine_base
from cardiacmr.networks.cine.outliers import cycle_closes, interpolate_images, interpolate_phases, interpolate_slices
from cardiacmr.networks.runner import Ensemble, checksum_of
from cardiacmr.networks.shapes import check_bright_blood
from cardiacmr.networks.thresholds import CineThresholds
from cardiacmr.results.warnings import networks as warn
from cardiacmr.study import Label, Notice, Progress, Segmentation, Study, Ventricle, Voxel

POOLS: dict[Ventricle, int] = {"lv": CAVITY, "rv": RV}


def segment_ventricles(study: Study, seed: Voxel | None, weights: str, progress: Progress) -> Segmentation:
    """Label the LV cavity, the myocardium and the RV cavity. The result does not depend on how the axes are stored."""
    thresholds = CineThresholds.read(weights)
    progress(0, "Finding the heart")
    stored = canonical(study.pixels.mean(0, dtype=np.float32))
    pixels, slice_mm = stored.apply(study.pixels), study.geometry.slice_mm
    beating = len(pixels) >= MIN_CURVE_PHASES
    near = None if seed is None else stored.index(seed[::-1], study.pixels.shape)[1:]
    window, magnification = heart_window(pixels, stored.pair(study.geometry.pixel_mm), slice_mm, near)
    ensemble = Ensemble("cine8bit" if beating else "cine", magnification * slice_mm, weights)
    images = network_images(pixels, window)
    closed = is_whole_cycle(study) if study.cycle_ms or not beating else cycle_closes(images)
    replaced = interpolate_images(images, closed=closed) if beating else np.zeros(pixels.shape[:2], bool)
    maps = class_maps(images, ensemble, progress)

    progress(0.9, "Drawing the contours")
    if beating:
        replaced |= interpolate_phases(maps, closed=closed)
        refine_base(maps, images, ensemble, thresholds.lv_presence)
    filled = interpolate_slices(maps)
    presence = presence_in(maps, thresholds)
    found = labels_of(maps, window, presence, thresholds)
    discs_ml = {
        side: areas_of(found == label.value) * study.geometry.voxel_ml for side, label in (("lv", Label.CAVITY), ("rv", Label.RV))
    }
    check_heart(presence["lv"], discs_ml["lv"] * magnification**3, thresholds)
    check_bright_blood(pixels[0][(..., *window.box)], found[0], MIN_CONTRAST)
    labels = np.zeros(study.pixels.shape, np.uint8)
    stored.apply(labels)[(..., *window.box)] = found

    notices = [*_interpolation_notices(replaced, filled), *uncertain_contours(maps[:, CAVITY], discs_ml["lv"], thresholds)]
    sample_ml = (window.pixel_mm / magnification) ** 2 * slice_mm / 1000
    ends = sorted(set(ed_and_es(maps)))
    for side, pool in POOLS.items():
        possible_ml = (maps[ends, pool] > presence[side][ends, :, None, None] / 2).sum((2, 3)) * sample_ml
        for each in uncertain_end_slices(side, presence[side][ends], discs_ml[side][ends], possible_ml, thresholds):
            notices.append(replace(each, phase=ends[each.phase or 0]))
    if stored.slices:
        notices = [each if each.slice is None else replace(each, slice=len(labels[0]) - 1 - each.slice) for each in notices]
    return Segmentation(labels, "network", {"weights": checksum_of([ensemble], [thresholds])}, tuple(notices))


def _interpolation_notices(replaced: np.ndarray, filled: list[tuple[str, int, int]]) -> Iterator[Notice]:
    for phase, k in np.argwhere(replaced):
        yield warn.IMAGES_INTERPOLATED(slice=k, phase=phase)
    first_phases = {(side, k): phase for side, phase, k in reversed(filled)}
    for (side, k), phase in first_phases.items():
        yield warn.SLICE_INTERPOLATED(slice=k, phase=phase, side=side)
