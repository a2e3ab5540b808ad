"""The lesion that a reader means by a click on late enhancement. Arrays are (slice, row, column)."""

import numpy as np
from scipy import ndimage

from cardiacmr.study import Label, wall_of

_NEAR_MM = 3.0
_LEAST_RISE = 3.0  # in median deviations of the healthy muscle
_TOUCHING = np.ones((3, 3, 3))


def number_at(numbers: np.ndarray, voxel: tuple[int, int, int], pixel_mm: tuple[float, float]) -> int:
    """The number of the region under the voxel, or just beside it in its slice; 0 for none."""
    image = numbers[voxel[0]]
    points = np.argwhere(image)
    distances = np.linalg.norm((points - voxel[1:]) * pixel_mm, axis=1)
    return int(image[*points[distances.argmin()]]) if (distances <= _NEAR_MM).any() else 0


def pieces_of(mask: np.ndarray) -> np.ndarray:
    return np.asarray(ndimage.label(mask, _TOUCHING)[0])


def still_rejected(scar: np.ndarray, rejected: np.ndarray, accepted: np.ndarray) -> np.ndarray:
    """The part of newly found scar that is a rejected lesion again, even if it has grown, unless into accepted scar."""
    pieces = pieces_of(scar)
    return np.asarray(scar & (rejected | np.isin(pieces, np.setdiff1d(pieces[rejected], pieces[accepted]))))


def enhancement_at(pixels: np.ndarray, labels: np.ndarray, voxel: tuple[int, int, int]) -> np.ndarray:
    """The unlabelled muscle in the voxel's slice that hangs together with it, and is over half as enhanced as it.

    Empty where the voxel is no muscle, or does not stand out from the slice's healthy muscle.
    """
    index, row, column = voxel
    found, healthy, image = np.zeros(labels.shape, bool), labels[index] == Label.MYOCARDIUM.value, pixels[index].astype(float)
    if not healthy[row, column]:
        return found
    around = np.s_[max(row - 1, 0) : row + 2, max(column - 1, 0) : column + 2]
    level, remote = np.median(image[around][wall_of(labels[index])[around]]), np.median(image[healthy])
    if level - remote > _LEAST_RISE * np.median(np.abs(image[healthy] - remote)):
        bright = healthy & (image >= (level + remote) / 2)
        bright[row, column] = True
        pieces = ndimage.label(bright)[0]
        found[index] = pieces == pieces[row, column]
    return found
