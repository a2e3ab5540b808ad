"""Grey levels on a scale that does not depend on the scanner's gain or offset."""

import numpy as np

LOWEST, HIGHEST = -1.0, 2.5


def without_padding(images: np.ndarray) -> np.ndarray:
    """Raise padding that lies far below every acquired value (as in images stored with an offset) to the lowest of them."""
    floor = images.min()
    acquired = images[images > floor]
    if acquired.size == 0:
        return images
    low, high = np.percentile(acquired, (0.5, 99.5))
    return np.maximum(images, low).astype(np.float32) if low - floor > 0.1 * (high - low) else images


def normalise(windows: np.ndarray, sample: np.ndarray | None = None) -> np.ndarray:
    """Map the 2nd and 98th percentile in the disc that fills the middle 70% of square windows to 0 and 1.

    The percentiles come from `sample`, windows of the same size, where it is given.
    """
    offsets = np.linspace(-1, 1, windows.shape[-1])
    disc = np.hypot(offsets[:, None], offsets) < 0.7
    low, high = np.percentile((windows if sample is None else sample)[..., disc], (2, 98)).astype(np.float32)
    scaled = windows - low
    scaled /= high - low or 1
    return np.clip(scaled, LOWEST, HIGHEST, out=scaled)
