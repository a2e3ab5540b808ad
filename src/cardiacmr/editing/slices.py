"""Taking a slice into a ventricle or out of it, so that the rest of the heartbeat follows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from cardiacmr.editing.corrections import Corrections
from cardiacmr.editing.image_contours import ImageContours
from cardiacmr.editing.phases import CAVITIES, PHASE_NAMES
from cardiacmr.editing.segments import ENDO, EPI, RV, Masks, masks_of
from cardiacmr.errors import InputError
from cardiacmr.imaging.areas import areas_of
from cardiacmr.measure.cine.shares import cut_at_valve_planes
from cardiacmr.options import VALVES, CineOptions, Share, Valve
from cardiacmr.results import as_cine
from cardiacmr.results.analysis import Analysis
from cardiacmr.study import Segmentation, Study, Ventricle


@dataclass(frozen=True, eq=False)
class Discs:
    """One ventricle's slices as they count now.

    Attributes:
        areas: each contour's size, as (phase, slice).
        shares: what each is multiplied by.
        heights: each slice's number from the apex's end of the stack. It is its own inverse.
    """

    ventricle: Ventricle
    areas: np.ndarray
    shares: np.ndarray
    heights: np.ndarray
    ed: int
    es: int | None

    @property
    def counted(self) -> np.ndarray:
        return np.asarray(self.areas * self.shares)

    @property
    def diastolic(self) -> np.ndarray:
        """Per phase, whether its volume is nearer to end diastole's than to end systole's."""
        volumes = self.counted.sum(1)
        return np.asarray(volumes >= (0 if self.es is None else (volumes[self.ed] + volumes[self.es]) / 2))

    def is_basal(self, index: int) -> bool:
        return bool(self.heights[index] > self.heights[self.areas[self.ed] > 0].mean())

    def is_inside(self, phase: int, index: int) -> bool:
        """Whether a slice nearer to the base counts."""
        return bool(self.counted[phase, self.heights > self.heights[index]].any())

    def phases_following(self, phase: int, *, taken_in: bool) -> list[int]:
        """A ventricle is longest in diastole: a slice that is out then is always out, and one that is in at systole always in."""
        alike = self.diastolic == self.diastolic[phase]
        return np.flatnonzero(self.areas.any(1) & (alike | (self.diastolic[phase] != taken_in))).tolist()


def discs_of(analysis: Analysis, ventricle: Ventricle) -> Discs:
    results, labels = as_cine(analysis.results), analysis.segmentation.labels
    ed, es = (results[name] for name in PHASE_NAMES[ventricle])
    if ed is None:
        raise InputError("No RV is segmented. Draw its contours first.")
    if results["slice_order"] is None:
        raise InputError("Base and apex cannot be told apart in this segmentation. Correct its contours instead.")
    heights = np.arange(labels.shape[1])[:: -1 if results["slice_order"] == "base_to_apex" else 1]
    shares = np.array(results["lv_slice_shares"] if ventricle == "lv" else results["rv_slice_shares"])
    areas = [areas_of(phase == CAVITIES[ventricle].value) for phase in labels]
    return Discs(ventricle, np.array(areas), shares, heights, ed, es)


def with_slice_share(
    discs: Discs, phases: Iterable[Masks], corrections: Corrections, share: Share, *, undoes: bool = False
) -> tuple[dict[int, Masks], Corrections]:
    """The segments that change, by phase, and the new corrections. A basal slice counts by its share, and an apical one by
    having contours. With `undoes`, a share of 0 or 1 only takes back the opposite one, where the reader has set that.
    """
    ventricle, phase, index, fraction = share
    contours = ImageContours(ventricle, phases, corrections)
    if not discs.is_basal(index):
        following = discs.phases_following(phase, taken_in=bool(fraction))
        for each in range(len(discs.areas)):
            if fraction and (each in following or contours.was_removed(each, index)):
                contours.put_in(each, index)
            elif each in following:
                contours.take_out(each, index)
        return contours.changes, contours.corrections
    if fraction == 1 and discs.is_inside(phase, index):  # this fills a gap, and leaves the base where it is
        contours.put_in(phase, index)
        return contours.changes, contours.corrections
    if valve := marked_valve(corrections, ventricle):
        raise InputError(f"The {valve} plane says where this ventricle ends. Drag its points, or clear them.")
    implied = tuple(each for each in corrections.implied_shares if each.ventricle != ventricle)
    return {}, replace(
        corrections, shares=with_share(corrections.shares, share, discs.heights, undoes=undoes), implied_shares=implied
    )


def marked_valve(corrections: Corrections, ventricle: Ventricle) -> Valve | None:
    """The ventricle's valve, if it has points. They then decide its basal slices."""
    return next((point.valve for point in corrections.valve_points if VALVES.get(point.valve) == ventricle), None)


def with_share(shares: Sequence[Share], new: Share, heights: np.ndarray, *, undoes: bool) -> tuple[Share, ...]:
    """The shares with a new one, and without those of its phase that contradict it. A share in part replaces them all.

    With `undoes`, a share of 0 or 1 and its opposite cancel, so In and Out are exact inverses.
    """

    def contradicts(old: Share) -> bool:
        if old[:2] != new[:2]:
            return False
        above = heights[old.slice] - heights[new.slice]
        if new.share == 0:
            return bool(old.share == 1 and above >= 0)
        return bool(new.share < 1 or (old.share == 0 and above <= 0))

    kept = tuple(old for old in shares if old != new and not contradicts(old))
    return kept if undoes and new._replace(share=1 - new.share) in shares else (*kept, new)


def segments_up_to_planes(study: Study, segmentation: Segmentation, options: CineOptions) -> dict[int, Masks]:
    """The segments of each phase in which a slice borrows a contour to reach the reader's plane, or no longer needs one."""
    heart, changes = cut_at_valve_planes(study, segmentation, options).heart, {}
    for phase, (before, after) in enumerate(zip(segmentation.labels, heart.labels, strict=True)):
        if not np.array_equal(before[:, *heart.box], after):
            labels = before.copy()
            labels[:, *heart.box] = after
            changes[phase] = {key: mask for key, mask in masks_of(labels).items() if key in (EPI, ENDO, RV)}
    return changes
