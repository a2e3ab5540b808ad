import numpy as np
import pytest

from cardiacmr.cine.steps.arcs import RAYS, robust_arcs, spline_through, zoomed_edges
from cardiacmr.cine.steps.outlines import PIXEL_MM

CENTRE = np.array([39.5, 39.5])
DOWN, RIGHT = (np.indices((80, 80)) - 39.5) * PIXEL_MM
RADIUS = np.hypot(DOWN, RIGHT)


def arcs_of(beyond):
    image = np.where(RADIUS < 20, 1.0, np.where(RADIUS < 30, 0.0, beyond))
    return robust_arcs(zoomed_edges(image), CENTRE, np.full(RAYS, 20.0), 9.0, 35.0)


def test_arcs_follow_the_wall_against_both_blood_and_lung():
    assert np.abs(spline_through(arcs_of(np.where(RIGHT > 0, 1.0, -0.3)), 9.0) - 10).max() < 1


def test_where_the_wall_has_no_edge_it_is_as_thick_as_the_septum():
    arcs = arcs_of(np.where(RIGHT < -15, 1.0, 0.0))
    assert np.isnan(arcs[0])
    assert spline_through(arcs, 9.0)[[0, RAYS // 2]] == pytest.approx([9, 10], abs=0.6)


def test_an_edge_far_outside_the_wall_is_ignored():
    assert np.isnan(arcs_of(np.where(RADIUS > 40, 1.0, 0.0))).all()
