"""The paper's features of each voxel of myocardium: the local mean (DC), and how well each dictionary codes its texture."""

from dataclasses import dataclass

import numpy as np

from cardiacmr.imaging.polar import sample_at
from cardiacmr.scar.bayes.dictionary import ormp
from cardiacmr.scar.myocardium import Myocardium
from cardiacmr.scar.wall import Wall

PIXEL_MM = 0.82  # the paper's, at which patches are sampled
SMOOTHING_MM = 3.0
DARKEST, BRIGHTEST = -0.3, 2.0
BATCH = 256
FEATURE_SETS = {"dc": ("dc",), "dc+rs+rm": ("dc", "rs", "rm"), "dc+rp": ("dc", "rp"), "rp": ("rp",)}
Features = dict[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class Dictionaries:
    """The atoms of scar and of healthy muscle."""

    scar: np.ndarray
    muscle: np.ndarray
    sparsity: int


def normalised(wall: Wall) -> np.ndarray:
    """Remote muscle is 0 and the scar's peak 1. The limits keep outliers from the far tail where the wider Gaussian wins."""
    return np.clip(wall.levels.enhancement / wall.peak, DARKEST, BRIGHTEST)


def patches_of(myocardium: Myocardium, image: np.ndarray, side: int) -> np.ndarray:
    """One row of `side` x `side` values around each voxel of myocardium."""
    down, right = (np.indices((side, side)).reshape(2, -1) - side // 2) * PIXEL_MM / np.array(myocardium.pixel_mm)[:, None]
    voxels = (np.argwhere(wall) for wall in myocardium.mask)
    return np.concatenate([sample_at(one, at[:, :1] + down, at[:, 1:] + right) for one, at in zip(image, voxels, strict=True)])


def dc_feature(myocardium: Myocardium, image: np.ndarray, side: int) -> Features:
    """The mean over the part of the patch that lies in myocardium."""
    return {
        "dc": patches_of(myocardium, image * myocardium.mask, side).sum(1) / patches_of(myocardium, myocardium.mask, side).sum(1)
    }


def texture_features(myocardium: Myocardium, image: np.ndarray, side: int, dictionaries: Dictionaries) -> Features:
    """The smoothed residuals on the scar and the muscle dictionary, and the muscle's share of their sum."""
    patches = patches_of(myocardium, image, side)

    def residual(atoms: np.ndarray) -> np.ndarray:
        batches = np.array_split(patches, 1 + len(patches) // BATCH)
        norms = np.zeros(myocardium.mask.shape)
        norms[myocardium.mask] = np.concatenate(
            [np.linalg.norm(ormp(part, atoms, dictionaries.sparsity)[1], axis=1) for part in batches]
        )
        return myocardium.smoothed(norms, SMOOTHING_MM)[myocardium.mask]

    rs, rm = residual(dictionaries.scar), residual(dictionaries.muscle)
    return {"rs": rs, "rm": rm, "rp": np.divide(rm, rs + rm, out=np.full_like(rm, 0.5), where=rs + rm > 0)}
