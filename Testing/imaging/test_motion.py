import numpy as np
import pytest
from scipy import ndimage

from cardiacmr.imaging.motion import track


@pytest.mark.parametrize("start", [0, 7])
def test_tissue_is_followed_on_oblong_pixels_and_past_one_displaced_image(start):
    tissue = ndimage.gaussian_filter(np.random.default_rng(0).random((70, 50)), 1.5)
    moves = np.outer(1 - np.cos(2 * np.pi * np.arange(16) / 16), [4, 1])
    shown = moves + np.outer(np.arange(16) == 14, [5, 0])
    images = np.array([ndimage.shift(tissue, move, mode="nearest") for move in shown])
    path, _ = track(images, (1.2, 1.8), start, moves[start] + [30, 24], np.array([1.0, 0.0]))
    assert path == pytest.approx(moves + np.array([30, 24]), abs=0.5)
