"""Warnings of enhancement that was not labelled as scar, so that myocarditis never reads as plain "no scar"."""

import numpy as np
from scipy import ndimage

from cardiacmr.results.warnings.scar import UNLABELLED_ENHANCEMENT
from cardiacmr.scar.presence import LARGEST_NOISE, slice_weights, without_spill
from cardiacmr.scar.unfolding import LAYERS
from cardiacmr.scar.wall import Wall
from cardiacmr.study import Notice

ARC_MM = 4.5  # stripes and patches run along the wall, and noise does not
BESIDE_SCAR_MM = 4.0
HIGHEST_BASELINE = 0.2
# Each limit is an enhancement, and a multiple of the noise on top.
RIDGE_LIMIT, PATCH_LIMIT = (0.18, 1.2), (0.38, 1.25)
_PATTERNS = ("Subendocardial", "Mid-wall", "Epicardial")


def unlabelled_enhancement(wall: Wall, scar: np.ndarray) -> tuple[Notice, ...]:
    """One warning for each slice with a bright stripe or patch in chords that hold no scar."""
    myocardium, levels, unfolding = wall.myocardium, wall.levels, wall.unfolding
    enhancement = levels.enhancement
    clear = ~(unfolding.unfold(myocardium.distance_mm(scar) <= BESIDE_SCAR_MM) > 0.5).any(-1, keepdims=True)

    def along_wall(values: np.ndarray) -> np.ndarray:
        return ndimage.gaussian_filter1d(unfolding.unfold(values) * clear, ARC_MM / unfolding.spacing_mm[1], 1, mode="wrap")

    noise = min(levels.noise, LARGEST_NOISE)
    ridges = _ridges(along_wall(enhancement)) / np.dot(RIDGE_LIMIT, (1, noise))
    patches = _patches(along_wall(without_spill(myocardium, enhancement))) / np.dot(PATCH_LIMIT, (1, noise))
    strength = np.maximum(ridges, patches)[..., 1:-1].max(1) * np.sqrt(slice_weights(myocardium))[:, None]
    return tuple(_notice(int(index), 1 + int(strength[index].argmax())) for index in np.flatnonzero(strength.max(1) >= 1))


def _ridges(wall: np.ndarray) -> np.ndarray:
    """How far each site stands above the darkest muscle on both sides. Healthy wall is a valley between blood and fat."""
    inner, outer = np.minimum.accumulate(wall, -1), np.minimum.accumulate(wall[..., ::-1], -1)[..., ::-1]
    return wall - np.maximum(np.maximum(inner, outer), 0)


def _patches(wall: np.ndarray) -> np.ndarray:
    """How far each site stands above its layer. What fills the whole chord counts half, since shading does so too."""
    rise = wall - np.minimum(np.median(wall, 1, keepdims=True), HIGHEST_BASELINE)
    return rise - np.maximum(rise.min(-1, keepdims=True), 0) / 2


def _notice(index: int, layer: int) -> Notice:
    return UNLABELLED_ENHANCEMENT(slice=index, pattern=_PATTERNS[round(2 * layer / (LAYERS - 1))])
