"""Radial chords through the wall, and their means over the AHA segments."""

import numpy as np

from cardiacmr.measure.conventions import SEGMENT_NAMES, segment_sector
from cardiacmr.measure.labelled import RING_RAYS, LabelledHeart
from cardiacmr.measure.orientation import Anchor, apex_step, find_anchor
from cardiacmr.results.common import Orientation
from cardiacmr.study import Notice, Voxel, scar_of, wall_of

CHORDS = 120
_STEP_MM = 0.2
_LEAST_SHARE = 0.25
_DEGREES = (np.arange(CHORDS) + 0.5) * 360 / CHORDS


class ChordLayout:
    """How the chords of one study are ordered: slices from base to apex, and angles from the anchor through the septum.

    Without an anchor the angles run anticlockwise from the top of the stored image.
    """

    def __init__(self, heart: LabelledHeart, phase: int, insertions: tuple[Voxel, ...]) -> None:
        self.step = apex_step(heart, phase)
        found = find_anchor(heart, phase, self.step, insertions)
        self.anchor = found if isinstance(found, Anchor) else None
        self.notices = [found] if isinstance(found, Notice) else []
        start, self.turn = (self.anchor.angle, self.anchor.turn) if self.anchor else (-np.pi / 2, -1)
        self.first_rad = start + self.turn * np.radians(_DEGREES[0])

    def orientation(self) -> Orientation:
        anchor = self.anchor
        return {
            "slice_order": None if self.step is None else "base_to_apex" if self.step > 0 else "apex_to_base",
            "rv_insertion_source": anchor.source if anchor else None,
            "rv_insertion_angle_deg": np.degrees(anchor.angle) % 360 if anchor else None,
            "septum_turn": anchor.turn if anchor else None,
        }


class Chords:
    """One phase's chords, as arrays (slice, chord) over the slices with a full ring.

    With the LV's `shares`, slices that lie past the valve are left out. The chords in `outflow`, as `outflow_of` gives it,
    count in no segment.
    """

    def __init__(
        self,
        heart: LabelledHeart,
        phase: int,
        layout: ChordLayout,
        shares: np.ndarray | None = None,
        outflow: np.ndarray | None = None,
    ) -> None:
        self.slices = heart.ringed(phase)[:: layout.step or 1]
        if shares is not None:
            self.slices = self.slices[shares[phase, self.slices] >= _LEAST_SHARE]
        self.outflow = np.zeros((len(self.slices), CHORDS), bool)
        if outflow is not None:
            turns = layout.first_rad / (2 * np.pi) + layout.turn * np.arange(CHORDS) / CHORDS
            self.outflow = outflow[phase, self.slices][:, np.rint(turns * RING_RAYS).astype(int) % RING_RAYS]
        self.named = layout.anchor is not None and len(self.slices) >= 3
        rays, radii = heart.rays(phase, self.slices, CHORDS, _STEP_MM, start_rad=layout.first_rad, turn=layout.turn)
        wall, scar = wall_of(rays), scar_of(rays)
        self.wall_mm, self.scar_mm = wall.sum(-1) * _STEP_MM, scar.sum(-1) * _STEP_MM
        self.wall_area, self.scar_area = wall @ radii, scar @ radii
        """In proportion to the area of each chord's wedge."""

    @property
    def levels(self) -> np.ndarray:
        """Where the middle of each slice lies, from 0 at the base to 1 at the apex."""
        depths = np.abs(self.slices - self.slices[:1])
        return (depths + 0.5) / (depths.max(initial=0) + 1)

    @property
    def thirds(self) -> np.ndarray:
        return (3 * self.levels).astype(int)

    def per_segment(self, values: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray | None:
        """The mean over each of the 16 segments' chords that cross muscle. NaN for a segment without any."""
        if not self.named:
            return None
        weights = (self.wall_mm > 0) & ~self.outflow if weights is None else weights
        means = np.full(len(SEGMENT_NAMES), np.nan)
        for index in range(len(means)):
            third, start, width = segment_sector(index + 1)
            inside = weights * np.outer(self.thirds == third, (_DEGREES - start) % 360 < width)
            if inside.any():
                means[index] = np.average(values, weights=inside)
        return means


def percent(part: np.ndarray, whole: np.ndarray, empty: float = np.nan) -> np.ndarray:
    return 100 * np.divide(part, whole, out=np.full(np.shape(part), empty), where=whole > 0)
