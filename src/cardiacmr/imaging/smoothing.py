"""Chen's adaptive smoothing (1999), which evens out noise and leaves edges in place."""

import numpy as np

from cardiacmr.imaging.regions import box_sum


def adaptive_smooth(
    images: np.ndarray, *, rounds: int = 3, theta: float = 0.2, alpha: float = 10.0, s: float = 10.0
) -> np.ndarray:
    """Smooth a stack (n, height, width) whose grey levels span about 0 to 255.

    Args:
        theta: the normalised 3 x 3 variance from which a pixel counts as a contextual discontinuity.
        alpha: how strongly contextual discontinuities are kept.
        s: the grey-level difference at which local discontinuities start to be kept.
    """
    images = images.astype(np.float32)
    variance = box_sum(images**2) / 9 - (box_sum(images) / 9) ** 2
    variance -= variance.min((1, 2), keepdims=True)
    variance /= variance.max((1, 2), keepdims=True) + np.float32(1e-6)
    gain = np.exp(-alpha * variance * (variance >= theta))
    for _ in range(rounds):
        weights = gain * np.exp(-np.minimum(_local_discontinuity(images) / s, 30))
        pull = _neighbour_sum(weights * images) / _neighbour_sum(weights)
        images += gain * (pull - images)
    return images


def _local_discontinuity(images: np.ndarray) -> np.ndarray:
    """The mean absolute difference across each pixel: horizontally, vertically and along both diagonals."""
    padded = np.pad(images, ((0, 0), (1, 1), (1, 1)), "edge")
    before, on, after = slice(None, -2), slice(1, -1), slice(2, None)
    pairs = ((on, after, on, before), (after, on, before, on), (after, after, before, before), (before, after, after, before))
    return np.mean([np.abs(padded[:, a, b] - padded[:, c, d]) for a, b, c, d in pairs], 0)


def _neighbour_sum(images: np.ndarray) -> np.ndarray:
    """The sum over the eight neighbours. Taking the pixel off a 3 x 3 sum would lose weights much smaller than its own."""
    padded = np.pad(images, ((0, 0), (1, 1), (1, 1)), "edge")
    beside = padded[..., :-2] + padded[..., 2:]
    across = beside + padded[..., 1:-1]
    return across[:, :-2] + beside[:, 1:-1] + across[:, 2:]
