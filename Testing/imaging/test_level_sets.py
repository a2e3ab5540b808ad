import numpy as np
import pytest

from cardiacmr.imaging.level_sets import narrow_band_level_set

RADIUS = np.hypot(*(np.indices((48, 48)) - 23.5))[None]
NOTHING = np.zeros(RADIUS.shape, np.float32)


def radius_of(mask):
    return np.sqrt(mask.sum() / np.pi)


def test_a_front_moves_at_its_speed_and_stops_where_that_is_zero():
    assert radius_of(narrow_band_level_set(RADIUS < 6, NOTHING + 0.5, NOTHING, 0, 20)) == pytest.approx(11, abs=0.8)
    assert radius_of(narrow_band_level_set(RADIUS < 6, 0.5 * (RADIUS < 9), NOTHING, 0, 40)) == pytest.approx(9, abs=0.5)


@pytest.mark.parametrize("start", [8, 16])
def test_a_front_is_drawn_into_a_dark_ring_from_either_side(start):
    assert radius_of(narrow_band_level_set(start > RADIUS, NOTHING, np.abs(RADIUS - 12) / 2, 0, 40)) == pytest.approx(12, abs=0.8)
