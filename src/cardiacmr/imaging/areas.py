"""The sizes of masks. This needs no SciPy, which is slow to import."""

import numpy as np


def areas_of(masks: np.ndarray) -> np.ndarray:
    """The number of pixels in each of (..., height, width). NumPy counts whole arrays several times as fast as along axes."""
    return np.reshape([np.count_nonzero(image) for image in masks.reshape(-1, *masks.shape[-2:])], masks.shape[:-2])


def box_of(mask: np.ndarray) -> tuple[slice, ...]:
    """The bounding box of a (slice, row, column) mask."""
    image = np.asarray(mask.any(0))
    used = map(np.flatnonzero, (mask.any((1, 2)), image.any(1), image.any(0)))
    return tuple(slice(int(indices[0]), int(indices[-1]) + 1) if indices.size else slice(0, 0) for indices in used)
