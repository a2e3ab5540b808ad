"""Whether a heart has any scar, and in which chords. Every threshold and classifier finds some in a healthy one."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage

from cardiacmr.scar.heart import Heart, region_sums
from cardiacmr.scar.levels import Levels, find_levels, levels_at, slice_percentiles
from cardiacmr.scar.obstruction import clear_cores
from cardiacmr.study import Study, Voxel

INNER_WALL = (0.1, 0.6)
SPILL_MM, SPILL = 1.5, 1.5
LEAST_RISE, NOISE_WEIGHT = 0.13, 1.4
LOWEST_PEAK = 0.2
LARGEST_NOISE = 0.22  # a spread beyond this comes from scar in the remote region
HIGHEST_BASELINE = 0.15
END_SLICE_WEIGHT = 0.4  # the outflow tract and the apex put blood and fat into the end slices' wall
LEAST_EVIDENCE_ML = 2.7
OUTSKIRTS = 0.8
GAP_CHORDS, MARGIN_CHORDS = 15, 3
PEAK_PERCENTILE = 95


@dataclass(frozen=True, eq=False)
class Survey:
    """What the papers' methods start from.

    Attributes:
        automatic: the levels without the reader's remote points.
    """

    heart: Heart
    automatic: Levels
    remote: tuple[Voxel, ...] = ()

    @cached_property
    def levels(self) -> Levels:
        return levels_at(self.heart, self.remote, self.automatic) if self.remote else self.automatic

    @cached_property
    def zone(self) -> np.ndarray:
        """The myocardium in the chords that may hold scar. It is empty in a healthy heart."""
        return infarct_zone(self.heart, self.automatic)

    @property
    def peak(self) -> float:
        """The scar's highest enhancement, short of single bright voxels. With no scar it is that of blood."""
        values = self.levels.enhancement[self.zone & self.heart.core]
        return max(float(np.percentile(values, PEAK_PERCENTILE)), LOWEST_PEAK) if values.size else 1.0


def survey_of(study: Study, contours: np.ndarray, remote: tuple[Voxel, ...] = ()) -> Survey:
    heart = Heart(study, contours)
    return Survey(heart, find_levels(heart), remote)


def infarct_zone(heart: Heart, levels: Levels) -> np.ndarray:
    """The chords in and around patches whose inner wall is clearly brighter than the rest of its ring, or has a dark core."""
    profile = heart.chord_means(without_spill(heart, levels.enhancement), heart.layer(*INNER_WALL), 5)
    baseline = np.minimum(slice_percentiles(profile, 35), HIGHEST_BASELINE)
    rise = np.nan_to_num(profile - baseline[:, None]) / (LEAST_RISE + NOISE_WEIGHT * min(levels.noise, LARGEST_NOISE))
    muscle_ml = heart.chord_sums(heart.wall, heart.wall) * heart.voxel_ml * slice_weights(heart)[:, None]
    excess = np.maximum(rise - 1, 0) ** 2 * muscle_ml
    cores = heart.chord_sums(heart.wall, clear_cores(heart, levels.enhancement)) > 0
    excess[cores] += LEAST_EVIDENCE_ML
    if region_sums(_patches(cores | (rise > 1)), excess).max() < LEAST_EVIDENCE_ML:
        return np.zeros_like(heart.wall)
    chords = region_sums(_patches(cores | (rise > OUTSKIRTS)), excess) >= LEAST_EVIDENCE_ML / 3
    chords = ndimage.grey_closing(chords, (1, GAP_CHORDS), mode="wrap")  # a dark core leaves a gap
    chords = ndimage.maximum_filter1d(chords, 2 * MARGIN_CHORDS + 1, mode="wrap")
    return heart.wall & chords.ravel()[heart.chord]


def without_spill(heart: Heart, enhancement: np.ndarray) -> np.ndarray:
    """Takes off the most that blood and fat are likely to add to the wall beside them."""
    sigmas = (0, *(SPILL_MM / mm for mm in heart.pixel_mm))
    return enhancement - SPILL * ndimage.gaussian_filter(np.maximum(enhancement, 0) * ~heart.wall, sigmas)


def slice_weights(heart: Heart) -> np.ndarray:
    """How far enhancement in each slice can be trusted."""
    weights, indices = np.ones(len(heart.wall)), np.flatnonzero(heart.slices)
    if len(indices) > 3:
        weights[indices[[0, -1]]] = END_SLICE_WEIGHT
    return weights


def _patches(chords: np.ndarray) -> np.ndarray:
    """Numbers the patches of chords that touch, across slices and round the ring."""
    patches, _ = ndimage.label(np.concatenate([chords, chords[:, :1]], 1), np.ones((3, 3)))
    for row in np.flatnonzero(chords[:, 0]):
        patches[patches == patches[row, -1]] = patches[row, 0]
    return patches[:, :-1]
