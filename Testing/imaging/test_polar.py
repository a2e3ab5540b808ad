import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cardiacmr.imaging.polar import Polar, centroids, sample_at

SHAPE = (70, 90)


def distance_mm(centre, pixel_mm):
    rows, columns = np.indices(SHAPE)
    return np.hypot((rows - centre[0]) * pixel_mm[0], (columns - centre[1]) * pixel_mm[1])


def test_rays_measure_millimetres_from_each_images_own_centre():
    centres, pixel_mm = np.array([[30.0, 40.0], [35.5, 50.2]]), (1.5, 0.9)
    polar = Polar(centres, pixel_mm, rays=36, steps=25, step_mm=1.0)
    samples = polar.sample(np.stack([distance_mm(centre, pixel_mm) for centre in centres]))
    assert samples.shape == (2, 36, 25)
    assert np.abs(samples - polar.radii_mm)[..., 3:].max() < 0.15


def test_the_first_ray_follows_the_columns_and_the_next_turns_towards_the_rows():
    points = Polar(np.array([10.0, 20.0]), (2.0, 1.0), rays=4).points(np.full(4, 6.0))
    assert points == pytest.approx(np.array([[10, 26], [13, 20], [10, 14], [7, 20]]), abs=1e-4)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.floats(0.7, 2), st.floats(0.7, 2), st.floats(1, 20))
def test_a_constant_radius_gives_a_disc_whatever_the_pixels_shape(row_mm, column_mm, radius):
    centre = np.array([33.3, 41.7])
    mask = Polar(centre, (row_mm, column_mm)).mask(np.full(72, radius), SHAPE)
    distance = distance_mm(centre, (row_mm, column_mm))
    assert np.all((mask == (distance < radius)) | (np.abs(distance - radius) < 1e-3))


def test_restoring_undoes_sampling_across_the_seam():
    rows, columns = np.indices(SHAPE)
    image = 2.0 * rows + columns
    polar = Polar(np.array([35.0, 45.0]), (1.0, 1.0), rays=180, steps=60)
    restored = polar.restore(polar.sample(image), SHAPE)
    distance = distance_mm((35, 45), (1, 1))
    assert np.abs(restored - image)[distance < 29].max() < 0.05
    assert not restored[distance > 30].any()


def test_nearest_sampling_keeps_the_type_and_repeats_the_edge():
    labels = np.arange(6, dtype=np.uint8).reshape(2, 3)
    values = sample_at(labels, np.array([[-4.0, 0.6, 9.0]]), np.array([[0.4, 0.6, 9.0]]), nearest=True)
    assert values.dtype == np.uint8
    assert values.tolist() == [[0, 4, 5]]


def test_an_empty_masks_centroid_is_the_middle_of_the_image():
    masks = np.zeros((2, 5, 9), bool)
    masks[0, 1, 2:4] = True
    assert centroids(masks).tolist() == [[1, 2.5], [2, 4]]


@given(st.floats(-7, 7), st.sampled_from([1, -1]))
def test_rays_from_any_start_and_either_way_round_find_their_own_pixels(start_rad, turn):
    polar = Polar(np.array([20.0, 20.0]), (1.0, 1.0), 8, 16, 1.0, start_rad, turn)
    assert polar.angles[2] == pytest.approx(start_rad + turn * np.pi / 2, abs=1e-5)
    assert polar.sample(polar.coordinates((41, 41))[0])[1:, 15] == pytest.approx(np.arange(1, 8), abs=0.02)
