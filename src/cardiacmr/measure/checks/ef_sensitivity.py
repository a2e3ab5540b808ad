"""How much the ejection fraction depends on one basal slice, and whether that is worth a warning."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from cardiacmr.measure.cine.function import MIN_CURVE_PHASES
from cardiacmr.measure.cine.shares import CutHeart
from cardiacmr.options import Share
from cardiacmr.results.warnings import WarningKind
from cardiacmr.results.warnings import valve_planes as warn
from cardiacmr.study import Notice, Ventricle

EF_CHANGE_THRESHOLD: dict[Ventricle, float] = {"lv": 4.0, "rv": 10.0}  # percentage points
_VOLUME_CHANGE_THRESHOLD = 0.08  # as a fraction of the volume, where there is no ejection fraction
_WARNINGS: dict[Ventricle, WarningKind] = {"lv": warn.LV_BASE_UNCERTAIN, "rv": warn.RV_BASE_UNCERTAIN}


class VolumeCurve(NamedTuple):
    """A ventricle's (phase, slice) discs after the cut at the valve plane, its reported volumes, and its ED and ES."""

    discs_ml: np.ndarray
    volumes_ml: np.ndarray
    ed: int
    es: int

    @property
    def edv_and_esv_ml(self) -> np.ndarray:
        return self.volumes_ml[[self.ed, self.es]]

    @property
    def ef_percent(self) -> float:
        return ef_of(*self.edv_and_esv_ml)

    def basal_slice(self, phase: int, apex_direction: int) -> int:
        return int(np.flatnonzero(self.discs_ml[phase])[::apex_direction][0])


def ef_of(edv_ml: float, esv_ml: float) -> float:
    return 100 * (1 - esv_ml / max(edv_ml, 1e-6))


def basal_slice_warning(
    side: Ventricle,
    volumes_ml: np.ndarray,
    ends: tuple[int, int],
    *,
    phase: int,
    slice: int,
    change_ml: float,
    always: bool = False,
) -> Iterator[Notice]:
    """Warn if adding `change_ml` to that image, by including or excluding it, matters, or `always`. `ends` are ED and ES."""
    own_ml = volumes_ml[list(ends)]
    other_ml = own_ml + change_ml * np.equal(phase, ends)
    if len(volumes_ml) > 1:
        quantity, unit, threshold = "EF", "%", EF_CHANGE_THRESHOLD[side]
        own, other = ef_of(*own_ml), ef_of(*other_ml)
    else:
        quantity, unit, threshold = "volume", " mL", _VOLUME_CHANGE_THRESHOLD * own_ml[0]
        own, other = own_ml[0], other_ml[0]
    if always or (abs(other - own) > threshold and other > 0):
        yield _WARNINGS[side](
            slice=slice,
            phase=phase,
            choice="Without" if change_ml < 0 else "With",
            quantity=quantity,
            own=f"{own:.0f}{unit}",
            other=f"{other:.0f}{unit}",
        )


def with_current_base_warnings(
    notices: Sequence[Notice], cut: CutHeart, curves: Mapping[Ventricle, VolumeCurve | None], shares: Sequence[Share]
) -> Iterator[Notice]:
    """The warnings, without those about a basal slice at which, or beside which, the reader has placed the plane.

    A method judges whole slices. Over a heartbeat they count in part, so its doubts are restated with the numbers on show.
    """
    sides = {kind.code: side for side, kind in _WARNINGS.items()}
    for notice in notices:
        side, phase, index = sides.get(notice.code), notice.phase, notice.slice
        if side is None or phase is None or index is None:
            yield notice
            continue
        placed, curve = {phase}, curves[side]
        if curve and len(curve.discs_ml) >= MIN_CURVE_PHASES:
            phase = (curve.ed, curve.es)[np.abs(curve.edv_and_esv_ml - curve.volumes_ml[phase]).argmin()]
            notice = _restated(side, curve, cut.heart.discs_ml(side)[phase], phase, index)
            placed.add(phase)
        beside = {share.phase for share in shares if share.ventricle == side and abs(share.slice - index) <= 1}
        if not placed & {*beside, *cut.valves.levels[side]}:
            yield notice


def _restated(side: Ventricle, curve: VolumeCurve, whole_ml: np.ndarray, phase: int, index: int) -> Notice:
    """With the larger of the two changes. A slice that has no contour is taken to be as large as the nearest that has one."""
    counted_ml, drawn = curve.discs_ml[phase, index], np.flatnonzero(whole_ml)
    change_ml = max(-counted_ml, whole_ml[drawn[np.abs(drawn - index).argmin()]] - counted_ml, key=abs)
    ends = curve.ed, curve.es
    return next(basal_slice_warning(side, curve.volumes_ml, ends, phase=phase, slice=index, change_ml=change_ml, always=True))
