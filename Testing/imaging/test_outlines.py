import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cardiacmr.imaging.outlines import smooth_outlines


def area(line):
    return abs(np.sum(line[:, 0] * np.roll(line[:, 1], 1) - line[:, 1] * np.roll(line[:, 0], 1))) / 2


@given(st.floats(6, 20), st.floats(24, 25), st.floats(29, 30))
def test_a_ring_is_outlined_by_two_circles_of_its_pixels_area(radius, row, column):
    distance = np.hypot(*(np.indices((50, 60)) - np.array([row, column])[:, None, None]))
    lines = sorted(smooth_outlines((distance >= radius) & (distance < radius + 4)), key=area)
    for line, true in zip(lines, (radius, radius + 4), strict=True):
        assert np.abs(np.hypot(*(line - [row, column]).T) - true).max() < 0.5  # half a pixel: the mask itself is no truer
        assert area(line) == pytest.approx((distance < true).sum())


def test_one_pixel_at_the_edge_is_outlined_and_nothing_is_not():
    mask = np.zeros((5, 5), bool)
    assert smooth_outlines(mask) == []
    mask[0, 3] = True
    (line,) = smooth_outlines(mask)
    assert (*line.mean(0), area(line)) == pytest.approx((0, 3, 1))
