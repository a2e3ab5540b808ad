"""Radial chords through the myocardium, and their means over the AHA segments."""

import numpy as np

from cardiacmr.imaging.polar import Polar
from cardiacmr.measure.conventions import SEGMENT_NUMBERS, segments_at
from cardiacmr.measure.labelled_heart import RING_RAYS, LabelledHeart
from cardiacmr.measure.orientation import AnteriorInsertion, find_anterior_insertion, find_apex_direction
from cardiacmr.results.common import Orientation
from cardiacmr.study import Label, Notice, Voxel, wall_of

CHORDS_PER_SLICE = 120
CHORD_STEP_MM = 0.2
_MIN_SLICE_SHARE = 0.25
"""A basal slice has chords only where at least this fraction of it lies below the valve plane."""
_CHORD_ANGLES_DEG = (np.arange(CHORDS_PER_SLICE) + 0.5) * 360 / CHORDS_PER_SLICE


class ChordLayout:
    """How a study's chords are ordered: slices from base to apex, and angles from the anterior RV insertion through the septum.

    Where the insertion is unknown, the angles run anticlockwise from the top of the stored image, and `warnings` says why.
    """

    def __init__(self, heart: LabelledHeart, phase: int, insertions: tuple[Voxel, ...]) -> None:
        self.apex_direction = find_apex_direction(heart, phase)
        found = find_anterior_insertion(heart, phase, self.apex_direction, insertions)
        self.insertion = found if isinstance(found, AnteriorInsertion) else None
        self.warnings = [found] if isinstance(found, Notice) else []
        start_rad, self.handedness = (self.insertion.angle, self.insertion.handedness) if self.insertion else (-np.pi / 2, -1)
        self.first_rad = start_rad + self.handedness * np.radians(_CHORD_ANGLES_DEG[0])

    @property
    def angles_rad(self) -> np.ndarray:
        """Each chord's direction in the image."""
        return np.asarray(self.first_rad + self.handedness * np.arange(CHORDS_PER_SLICE) * (2 * np.pi / CHORDS_PER_SLICE))

    def orientation(self) -> Orientation:
        insertion, direction = self.insertion, self.apex_direction
        return {
            "slice_order": None if direction is None else "base_to_apex" if direction > 0 else "apex_to_base",
            "rv_insertion_source": insertion.source if insertion else None,
            "rv_insertion_angle_deg": np.degrees(insertion.angle) % 360 if insertion else None,
            "septum_turn": insertion.handedness if insertion else None,
        }


class Chords:
    """One phase's chords, as arrays (slice, chord) over the slices with a closed ring of myocardium, from base to apex.

    With the LV's `shares`, slices that lie above the valve plane are left out. The chords in `outflow`, as `outflow_of` gives
    it, count in no segment. `closed_slices` are those of the stack that show no cavity.

    The thirds begin at the slice `top`, which is the first with a closed ring. With `ed`, the chords of end diastole, it lies as
    far below the cavity's base as it does there, so that a gap in one phase's basal ring moves no segment onto other muscle.
    """

    def __init__(
        self,
        heart: LabelledHeart,
        phase: int,
        layout: ChordLayout,
        shares: np.ndarray | None = None,
        outflow: np.ndarray | None = None,
        ed: "Chords | None" = None,
    ) -> None:
        step, ringed = layout.apex_direction or 1, heart.ringed(phase)
        counted = np.union1d(ringed, np.flatnonzero(heart.cavity_ml[phase]))[::step]
        counted = counted if shares is None else counted[shares[phase, counted] >= _MIN_SLICE_SHARE]
        self.slices = counted[np.isin(counted, ringed)]
        self.top, self.open_slices = 0, 0
        if self.slices.size:
            depths = (self.slices - counted[0]) * step
            self.open_slices = min(ed.open_slices, depths[-3:][0]) if ed and ed.slices.size else depths[0]
            self.top, self.slices = counted[0] + step * self.open_slices, self.slices[depths >= self.open_slices]
        self.outflow = np.zeros((len(self.slices), CHORDS_PER_SLICE), bool)
        if outflow is not None:
            revolutions = layout.first_rad / (2 * np.pi) + layout.handedness * np.arange(CHORDS_PER_SLICE) / CHORDS_PER_SLICE
            nearest_rays = np.rint(revolutions * RING_RAYS).astype(int) % RING_RAYS
            self.outflow = outflow[phase, self.slices][:, nearest_rays]
        self.has_segments = layout.insertion is not None and len(self.slices) >= 3
        rays, _ = heart.rays(
            phase, self.slices, CHORDS_PER_SLICE, CHORD_STEP_MM, start_rad=layout.first_rad, handedness=layout.handedness
        )
        self.wall_mm = wall_of(rays).sum(-1) * CHORD_STEP_MM
        self.closed_slices = np.flatnonzero(heart.cavity_ml[phase] == 0)
        self.cavity_mm = (rays == Label.CAVITY.value).sum(-1) * CHORD_STEP_MM

    @property
    def levels(self) -> np.ndarray:
        """Where the middle of each slice lies, from 0 at the base to 1 at the apex."""
        depths = np.abs(self.slices - self.top)
        return (depths + 0.5) / (depths.max(initial=0) + 1)

    @property
    def thirds(self) -> np.ndarray:
        """For each slice: 0 basal, 1 mid-ventricular or 2 apical."""
        return (3 * self.levels).astype(int)

    @property
    def segments(self) -> np.ndarray:
        """Each chord's AHA segment, from 1 to 16. It has meaning only with `has_segments`."""
        return segments_at(_CHORD_ANGLES_DEG)[self.thirds]

    def per_segment(self, values: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray | None:
        """The mean over each segment's chords that cross myocardium, or NaN without any. None where the segments are unknown."""
        if not self.has_segments:
            return None
        weights = (self.wall_mm > 0) & ~self.outflow if weights is None else weights
        segments = self.segments
        weights_by_segment = (weights * (segments == number) for number in SEGMENT_NUMBERS)
        return np.array([np.average(values, weights=each) if each.any() else np.nan for each in weights_by_segment])


def chords_of_all_slices(heart: LabelledHeart, start_rad: float = np.pi / CHORDS_PER_SLICE, handedness: int = 1) -> Polar:
    """The first phase's chords on every slice, with a closed ring or not. They end just outside the epicardium."""
    centres, pixel_mm = heart.centres[0], heart.geometry.pixel_mm
    slices, *pixels = np.nonzero(heart.wall[0])
    offsets_mm = (pixels - centres[slices].T) * np.reshape(pixel_mm, (2, 1))
    length_mm = np.hypot(*offsets_mm).max() + max(pixel_mm)
    return Polar(centres, pixel_mm, CHORDS_PER_SLICE, int(length_mm / CHORD_STEP_MM) + 2, CHORD_STEP_MM, start_rad, handedness)


def percent(part: np.ndarray, whole: np.ndarray, empty: float = np.nan) -> np.ndarray:
    return 100 * np.divide(part, whole, out=np.full(np.shape(part), empty), where=whole > 0)
