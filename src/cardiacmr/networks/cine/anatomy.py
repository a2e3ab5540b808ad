"""From the network's probabilities to anatomically plausible labels: one cavity per slice, muscle around it, no islands."""

import numpy as np

from cardiacmr.imaging.cores import on_all_cores
from cardiacmr.imaging.window import Window
from cardiacmr.measure.cine.function import MIN_CURVE_PHASES
from cardiacmr.networks.shapes import add_right_ventricle, left_ventricle, presence_of
from cardiacmr.networks.thresholds import CineThresholds
from cardiacmr.study import Ventricle

CAVITY, MUSCLE, RV = range(3)


def cavity_areas(maps: np.ndarray) -> np.ndarray:
    """Per (phase, slice), a number in proportion to the LV cavity's area."""
    return np.asarray(maps[:, CAVITY, :, ::2, ::2].sum((2, 3)))


def contraction_in(maps: np.ndarray) -> np.ndarray:
    """Per phase, from 0 where the LV cavity is largest to 1 where it is smallest."""
    volumes = cavity_areas(maps).sum(1)
    return np.asarray((volumes.max() - volumes) / (np.ptp(volumes) or 1))


def presence_in(maps: np.ndarray, thresholds: CineThresholds) -> dict[Ventricle, np.ndarray]:
    """Per (phase, slice), the network's confidence that it shows each ventricle."""
    left = presence_of(maps[:, CAVITY] + maps[:, MUSCLE])
    return {"lv": left, "rv": presence_of(maps[:, RV]) * up_to_base(lv_slices(maps, left, thresholds), cavity_areas(maps))}


def lv_slices(maps: np.ndarray, presence: np.ndarray, thresholds: CineThresholds) -> np.ndarray:
    """Per (phase, slice), whether it belongs to the LV.

    Without a whole heartbeat a slice counts wholly or not at all, and the network is too ready to keep a basal one at ES.
    """
    left, phases = presence > thresholds.lv_presence, np.arange(len(presence))
    if len(maps) < MIN_CURVE_PHASES:
        basal = left.argmax(1) if is_base_first(left, cavity_areas(maps)) else -1 - left[:, ::-1].argmax(1)
        needed = np.interp(contraction_in(maps), (0, 1), (thresholds.lv_presence, thresholds.lv_base_presence_at_es))
        left[phases, basal] &= presence[phases, basal] > needed
    return left


def up_to_base(left: np.ndarray, areas: np.ndarray) -> np.ndarray:
    """Per (phase, slice), whether it lies no further towards the atria than the LV's slices `left`, whose areas are given.

    What looks like RV past them is atrium and pulmonary artery: none of ACDC's 170 training stacks has RV there.
    """
    if is_base_first(left, areas):
        return np.logical_or.accumulate(left, 1)
    return np.logical_or.accumulate(left[:, ::-1], 1)[:, ::-1]


def is_base_first(left: np.ndarray, areas: np.ndarray) -> bool:
    """Whether the first of the LV's slices `left` is wider than the last."""
    phases, inside = np.arange(len(left)), areas * left
    return bool(inside[phases, left.argmax(1)].sum() > inside[phases, -1 - left[:, ::-1].argmax(1)].sum())


def labels_of(maps: np.ndarray, window: Window, presence: dict[Ventricle, np.ndarray], thresholds: CineThresholds) -> np.ndarray:
    """The labels in the window's box, from the (phase, class, slice, row, column) probabilities.

    The network is less sure of the RV the more the heart has contracted, so the RV's threshold falls from ED to ES.
    """
    left = lv_slices(maps, presence["lv"], thresholds)
    rv_probability = np.interp(contraction_in(maps), (0, 1), (thresholds.rv_probability, thresholds.rv_probability_at_es))

    def label_phase(phase: int) -> np.ndarray:
        cavity, muscle, rv = window.restore(maps[phase])
        labels = left_ventricle(cavity, muscle, left[phase], thresholds.cavity_weight)
        add_right_ventricle(labels, rv, presence["rv"][phase] > thresholds.rv_presence, rv_probability[phase])
        return labels

    return np.stack(list(on_all_cores(label_phase, range(len(maps)))))
