"""Warnings of enhancement that was not labelled as scar, so that myocarditis never reads as plain "no scar"."""

import numpy as np
from scipy import ndimage

from cardiacmr.scar.heart import IN_PLANE, Heart, region_sums
from cardiacmr.scar.levels import Levels
from cardiacmr.scar.presence import LARGEST_NOISE, slice_weights
from cardiacmr.study import Notice

SMOOTHING_MM = 0.8
LEAST_RISE = 0.3
NOISE_WEIGHT = 1.5
BORDER_MM = 1.5
BESIDE_SCAR_MM = 4.0
LEAST_EXCESS_ML = 0.15
CODE = "unlabelled_enhancement"
_PATTERNS = ("Subendocardial", "Mid-wall", "Epicardial")


def excess_ml(heart, levels, scar):
    inside = heart.wall & (np.minimum(heart.from_endocardium_mm, heart.from_epicardium_mm) > BORDER_MM)
    excess = heart.smoothed(levels.enhancement, SMOOTHING_MM) / (LEAST_RISE + NOISE_WEIGHT * min(levels.noise, LARGEST_NOISE)) - 1
    regions, _ = ndimage.label(inside & (excess > 0) & (heart.distance_mm(scar) > BESIDE_SCAR_MM), IN_PLANE)
    return regions, region_sums(regions, excess) * heart.voxel_ml * slice_weights(heart)[:, None, None]


def unlabelled_enhancement(heart: Heart, levels: Levels, scar: np.ndarray) -> tuple[Notice, ...]:
    """One warning for each slice with a bright patch inside the wall and away from the scar."""
    regions, evidence = excess_ml(heart, levels, scar)
    notices = []
    for index in np.flatnonzero(evidence.max((1, 2)) >= LEAST_EXCESS_ML):
        depth = heart.depth[index][evidence[index] == evidence[index].max()].mean()
        text = (
            f"{_PATTERNS[np.digitize(depth, (0.38, 0.62))]} enhancement was not counted as scar: it is too small for an infarct, "
            "or not shaped like one. It may be myocarditis, fibrosis or an artefact. Look at it, and to count it set the "
            "threshold yourself."
        )
        notices.append(Notice(CODE, text, int(index)))
    return tuple(notices)
