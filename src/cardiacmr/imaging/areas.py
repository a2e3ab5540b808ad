"""Counting pixels. It needs no SciPy, which is slow to import."""

import numpy as np


def areas_of(masks: np.ndarray) -> np.ndarray:
    """The number of pixels in each of (..., height, width). NumPy counts whole arrays several times as fast as along axes."""
    return np.reshape([np.count_nonzero(image) for image in masks.reshape(-1, *masks.shape[-2:])], masks.shape[:-2])
