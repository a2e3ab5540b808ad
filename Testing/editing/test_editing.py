"""Corrections as plain arrays."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cardiacmr.editing import segments
from cardiacmr.editing.contours import handles_of, redrawn, weights_around
from cardiacmr.editing.corrections import Corrections
from cardiacmr.editing.fusion import with_scar
from cardiacmr.editing.lesions import with_lesion_edit
from cardiacmr.editing.thresholds import with_slice_threshold
from cardiacmr.study import Geometry, Label, scar_of, wall_of

PIXEL_MM = 1.0, 1.0
ROWS, COLUMNS = np.indices((90, 90))


def disc(radius, column=40):
    return np.hypot(ROWS - 45, COLUMNS - column) < radius


def circle(radius, bulge=0.0):
    """It bulges towards higher columns."""
    angles = np.linspace(-np.pi, np.pi, 200, endpoint=False)
    radii = radius + bulge * np.exp(-((angles / 0.4) ** 2))
    return np.column_stack([45 + radii * np.sin(angles), 40 + radii * np.cos(angles)])


def test_a_moved_wall_is_found_again_where_the_heart_has_moved_and_the_far_wall_stays():
    masks = np.array([disc(22 - 2 * min(n, 18 - n), 40 + min(n, 18 - n)) for n in range(18)])
    found = redrawn(masks, 0, circle(22), circle(22, 8), PIXEL_MM, fixed=np.arange(18) == 16, guide=masks)
    assert sorted(found) == [0, 1, 2, 3, 17]
    gains = {phase: int(found[phase][45].sum() - masks[phase, 45].sum()) for phase in found}
    assert gains[0] == pytest.approx(8, abs=1)
    assert gains[0] > gains[1] > gains[2] > gains[3] >= 0 < gains[17] < gains[1]
    assert all(np.array_equal(mask[:, :45], masks[phase, :, :45]) for phase, mask in found.items())


def test_a_second_piece_is_left_alone():
    masks = (disc(15) | disc(4, 66))[None]
    assert np.hypot(*(handles_of(masks[0], PIXEL_MM) - (45, 40)).T) == pytest.approx(15, abs=0.7)
    found = redrawn(masks, 0, circle(15), circle(15, -6), PIXEL_MM, fixed=np.zeros(1, bool), guide=masks)[0]
    assert (found[45, 52], found[:, 60:].sum()) == (False, disc(4).sum())


@given(st.lists(st.booleans(), min_size=1, max_size=40), st.integers(0, 39))
def test_a_change_never_reaches_a_barred_phase(barred, phase):
    weights = weights_around(phase := phase % len(barred), np.array(barred))
    assert weights.pop(phase) == 1
    assert all(0 < weight < 1 and not barred[other] for other, weight in weights.items())


def test_scar_keeps_its_side_and_depth_in_a_thicker_wall_on_a_turned_and_shifted_grid():
    def ring(inner, outer):
        return np.repeat(np.where(disc(inner), 1, 2 * disc(outer)).astype(np.uint8)[None], 3, 0)

    lge, systole = ring(20, 28), ring(10, 24)
    lge[1][wall_of(lge[1]) & disc(24) & (ROWS > 55)] = Label.SCAR
    turned = Geometry(np.array([[0, 1.0, 0, 7], [-1, 0, 0, 80], [0, 0, 10, 0], [0, 0, 0, 1]]))
    index, row, column = np.argwhere(scar_of(with_scar(systole, ring(20, 28), Geometry.from_spacing(1, 1, 10), lge, turned))).T
    assert (set(index), column.min() > 42, row.mean()) == ({1}, True, pytest.approx(45, abs=0.5))
    assert np.hypot(row - 45, column - 40).max() == pytest.approx(17, abs=1.5)


def test_a_rejected_lesion_that_has_grown_stays_rejected_under_a_slices_threshold(lge_phantom):
    masks = segments.masks_of(labels := lge_phantom.labels[0])
    changes, corrections = with_lesion_edit("remove_scar", masks["scar"], masks, Corrections())
    grown = np.where(np.roll(masks["scar"], 1, -1) & (labels == 2), 3, labels)
    index = int(masks["scar"].sum((1, 2)).argmax())
    assert not with_slice_threshold(masks | changes, corrections, grown, index, 1.0)[0]["scar"].any()
