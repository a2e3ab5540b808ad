"""Checks that each ventricle's basal slice, phases and stroke volume agree with the rest of the heart."""

from collections.abc import Iterator

import numpy as np

from cardiacmr.measure.checks.ef_sensitivity import EF_CHANGE_THRESHOLD, VolumeCurve, basal_slice_warning, ef_of
from cardiacmr.measure.cine.function import MIN_CURVE_PHASES
from cardiacmr.measure.labelled_heart import LabelledHeart
from cardiacmr.results.warnings import valve_planes as warn
from cardiacmr.study import Notice, Ventricle

_MAX_STROKE_GAP_FRACTION, _MAX_STROKE_GAP_ML = 0.4, 35.0  # the two stroke volumes must differ by more than both
_MIN_BASAL_RING_FRACTION = 0.65
_MAX_LV_DESCENT_MM, _MAX_RV_DESCENT_MM = 25.0, 35.0  # of the base, from ED to ES
_MAX_RV_ABOVE_MM, _MAX_RV_BELOW_MM = 15.0, 25.0  # the RV's base relative to the LV's, at ED
_MAX_RV_RESIDUE = 0.75
"""Where the rest of the RV keeps less than this fraction of its blood, its basal slice shrinks too: to 0.86 at most in ACDC."""
_MAX_RV_LAG = 0.15  # as a fraction of the series


def agreement_warnings(
    heart: LabelledHeart, apex_direction: int | None, lv: VolumeCurve, rv: VolumeCurve | None
) -> Iterator[Notice]:
    """With two phases, the LV's base is left to the method's checks."""
    if apex_direction and len(lv.discs_ml) > 2:
        yield from _lv_base(heart, apex_direction, lv)
    if rv is None:
        return
    if apex_direction:
        yield from _rv_base(heart, apex_direction, lv, rv)
        yield from _rv_in_atrium(heart, apex_direction, rv)
    yield from _rv_phases(lv, rv)
    lv_ml, rv_ml = (curve.edv_and_esv_ml[0] - curve.edv_and_esv_ml[1] for curve in (lv, rv))
    max_gap_ml = max(_MAX_STROKE_GAP_FRACTION * max(lv_ml, rv_ml), _MAX_STROKE_GAP_ML)
    if min(lv_ml, rv_ml) >= 0 and abs(lv_ml - rv_ml) > max_gap_ml:
        yield warn.STROKE_VOLUMES_DIFFER(lv_ml=lv_ml, rv_ml=rv_ml)


def _lv_base(heart: LabelledHeart, apex_direction: int, lv: VolumeCurve) -> Iterator[Notice]:
    """Warn of an implausible descent of the base, and of a basal slice that myocardium only half surrounds."""
    suspects = _implausible_descent(lv, apex_direction, _MAX_LV_DESCENT_MM / heart.geometry.slice_mm)
    for phase in (lv.ed, lv.es):
        if (
            heart.has_epicardium(phase)
            and heart.ring_fraction[phase, lv.basal_slice(phase, apex_direction)] < _MIN_BASAL_RING_FRACTION
        ):
            suspects.append((phase, lv.basal_slice(phase, apex_direction)))
    yield from _base_warnings("lv", lv, apex_direction, suspects)


def _rv_base(heart: LabelledHeart, apex_direction: int, lv: VolumeCurve, rv: VolumeCurve) -> Iterator[Notice]:
    """Warn of an implausible descent of the base, and of a base that lies far from the LV's at end diastole."""
    slice_mm, basal_slice = heart.geometry.slice_mm, rv.basal_slice(rv.ed, apex_direction)
    suspects = _implausible_descent(rv, apex_direction, _MAX_RV_DESCENT_MM / slice_mm)
    below_mm = (basal_slice - lv.basal_slice(lv.ed, apex_direction)) * apex_direction * slice_mm
    if below_mm < -max(_MAX_RV_ABOVE_MM, 1.5 * slice_mm):
        suspects.append((rv.ed, basal_slice))
    elif below_mm > max(_MAX_RV_BELOW_MM, 1.5 * slice_mm):
        suspects.append((rv.ed, basal_slice - apex_direction))
    yield from _base_warnings("rv", rv, apex_direction, suspects)


def _rv_in_atrium(heart: LabelledHeart, apex_direction: int, rv: VolumeCurve) -> Iterator[Notice]:
    """The right atrium fills while the ventricle empties. A slice of which less than half counts is not judged."""
    counted = np.flatnonzero(rv.discs_ml[rv.es] > heart.rv_ml[rv.es] / 2)[::apex_direction]
    if len(counted) < 3:
        return
    basal, (at_ed, at_es) = counted[0], heart.rv_ml[[rv.ed, rv.es]]
    if at_es[basal] > at_ed[basal] > 0 and at_es[counted[1:]].sum() < _MAX_RV_RESIDUE * at_ed[counted[1:]].sum():
        other = ef_of(rv.volumes_ml[rv.ed], rv.discs_ml[rv.es, counted[1:]].sum())
        if other - rv.ef_percent > EF_CHANGE_THRESHOLD["rv"]:
            yield warn.RV_IN_ATRIUM(slice=basal, phase=rv.es, own=rv.ef_percent, other=other)


def _rv_phases(lv: VolumeCurve, rv: VolumeCurve) -> Iterator[Notice]:
    """Both ventricles fill and empty together, but for the delay of a bundle-branch block."""
    phases, rv_at_lv_phases = len(lv.discs_ml), rv._replace(ed=lv.ed, es=lv.es)
    lags = [min((own - other) % phases, (other - own) % phases) for own, other in ((rv.ed, lv.ed), (rv.es, lv.es))]
    apart = max(lags) > _MAX_RV_LAG * phases and (phases == 2 or phases >= MIN_CURVE_PHASES)
    if apart and rv.ef_percent - rv_at_lv_phases.ef_percent > EF_CHANGE_THRESHOLD["rv"]:
        yield warn.RV_PHASES_APART(phase=(rv.ed, rv.es)[np.argmax(lags)], own=rv.ef_percent, other=rv_at_lv_phases.ef_percent)


def _implausible_descent(curve: VolumeCurve, apex_direction: int, max_slices: float) -> list[tuple[int, int]]:
    """The (phase, slice) to check where the base rises in systole, or descends too far."""
    basal_slice = curve.basal_slice(curve.es, apex_direction)
    descent = (basal_slice - curve.basal_slice(curve.ed, apex_direction)) * apex_direction
    if descent < 0:
        return [(curve.es, basal_slice)]
    return [(curve.es, basal_slice - apex_direction)] if descent > max(max_slices, 2) else []


def _base_warnings(side: Ventricle, curve: VolumeCurve, apex_direction: int, suspects: list[tuple[int, int]]) -> Iterator[Notice]:
    """A slice that has no contour is taken to be as large as the next."""
    for phase, index in dict.fromkeys(suspects):
        change_ml = -curve.discs_ml[phase, index] or curve.discs_ml[phase, index + apex_direction]
        yield from basal_slice_warning(
            side, curve.volumes_ml, (curve.ed, curve.es), phase=phase, slice=index, change_ml=change_ml
        )
