import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats

from cardiacmr.evaluate.metrics import Agreement, dice, hausdorff_mm, outline, point_to_curve_mm, reliability

masks = arrays(bool, (7, 9)).filter(np.any)


def disc(radius_mm, pixel_mm=(0.5, 0.8)):
    rows, columns = np.ogrid[-70:71, -50:51]
    return outline(np.hypot(rows * pixel_mm[0], columns * pixel_mm[1]) < radius_mm, pixel_mm)


def test_dice_is_twice_the_overlap_over_the_sum():
    assert dice(np.array([1, 1, 1, 0], bool), np.array([0, 0, 1, 1], bool)) == 2 / 5


def test_concentric_circles_on_oblong_pixels_lie_their_difference_of_radii_apart():
    assert point_to_curve_mm(disc(23), disc(20)).mean() == pytest.approx(3, abs=0.2)


def test_the_distance_is_to_the_curve_and_not_to_its_corners():
    assert point_to_curve_mm(np.array([[[5.0, 3], [0, 0]]]), np.array([[[0.0, 0], [10, 0]]])) == [3]


def test_a_missed_slice_counts_in_the_hausdorff_distance():
    nothing = outline(np.zeros((3, 3), bool), (1, 1))
    assert hausdorff_mm([disc(20), nothing], [disc(20), disc(20)], np.array([0, 10])) == 10
    assert np.isnan(hausdorff_mm([nothing], [disc(20)], np.array([0])))


@given(masks, st.integers(0, 4))
def test_a_shifted_mask_lies_as_far_away_as_it_was_shifted(mask, shift):
    here, there = (outline(np.pad(mask, [(rows, 0), (0, 0)]), (2, 1)) for rows in (0, shift))
    assert hausdorff_mm([here], [there], np.zeros(1)) == pytest.approx(2 * shift)
    assert point_to_curve_mm(here, there).max() == pytest.approx(2 * shift)


@given(masks, masks)
def test_dice_is_symmetric_and_1_only_for_equal_masks(a, b):
    assert dice(a, b) == dice(b, a)
    assert (dice(a, b) == 1) == np.array_equal(a, b)


def test_reliability_is_the_share_strictly_above_each_level():
    assert reliability([0.8, 0.85, 0.9, 0.95], np.array([0.5, 0.85, 1])).tolist() == [1, 0.5, 0]


def test_agreement_matches_scipy_s_regression_and_bland_and_altman_s_limits():
    found, true = np.array([12.0, 19, 33, 44]), np.array([10.0, 20, 30, 40])
    fit, line = Agreement.of(np.stack([found, true], 1)), stats.linregress(true, found)
    assert (fit.r, fit.slope, fit.intercept) == pytest.approx((line.rvalue, line.slope, line.intercept))
    assert (fit.bias, fit.mean_error, fit.limits[1]) == pytest.approx((2, 2.5, 2 + 1.96 * (14 / 3) ** 0.5))
    assert np.isnan(Agreement.of([(1, 2), (3, 4)]).r)
