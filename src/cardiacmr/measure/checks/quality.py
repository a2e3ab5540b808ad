"""Checks of the contours that need only the labels. Each warning names the slice and phase to look at."""

from collections.abc import Iterator, Sequence

import numpy as np

from cardiacmr.imaging.areas import areas_of
from cardiacmr.measure.cine.function import MIN_CURVE_PHASES
from cardiacmr.measure.labelled_heart import CLOSED_RING_THRESHOLD, LabelledHeart
from cardiacmr.results.warnings import measuring as warn
from cardiacmr.results.warnings.kind import WarningKind
from cardiacmr.study import Label, Notice

_BASE_MM = 20.0  # the length over which the ring may open into the outflow tract
_MAX_OFFSET_MM, _MAX_END_OFFSET_MM = 10.0, 13.0  # of a cavity from the line through its neighbours' centres
_MAX_SEPTAL_CONTACT_MM = 10.0  # the length along which the two cavities may lie within a pixel of each other
_MAX_SCATTER = 2.5  # a cavity's second moment, relative to that of a disc of the same area
_MAX_CRESCENT_AREA = 0.5  # as a fraction of the next slice's cavity
_MAX_WALL_LOSS, _MAX_WALL_GAIN = 0.15, 0.4
"""Fractions of the myocardial volume. Experts' contours gain up to 37% in systole, as trabeculae merge, and lose at most 6%."""
_MIN_AREA_CHANGE = 0.1  # the fraction by which a slice's cavity must change to count as contracting
_MAX_LAG_DEG = 60  # between adjacent slices, where the series is 360°
_JUMP_THRESHOLD, _SPIKE_THRESHOLD = 0.075, 0.04  # as fractions of the largest volume


def cine_warnings(
    heart: LabelledHeart, apex_direction: int | None, shares: np.ndarray, ed: int, es: int | None, *, whole_cycle: bool
) -> list[Notice]:
    """End diastole and end systole are looked at first, since the numbers rest on them."""
    labelled = np.flatnonzero(heart.cavity_ml.any(1)).tolist()
    phases = list(dict.fromkeys([ed, *([] if es is None else [es]), *labelled]))
    warnings = [
        *shape_warnings(heart, apex_direction, phases),
        *_crossed_septum(heart, apex_direction, shares, phases),
        *_mistriggered_slice(heart, ed),
        *_volume_jump(warn.VOLUME_JUMP, heart.cavity_ml * shares, whole_cycle),
        *_wall_change(heart, heart.wall_ml * shares, phases),
    ]
    if not heart.has_epicardium(ed):
        warnings.append(warn.NO_EPICARDIUM(phase=ed))
    return warnings


def rv_warnings(discs_ml: np.ndarray, ed: int, es: int | None, *, whole_cycle: bool) -> Iterator[Notice]:
    """Gaps in the stack and jumps of the volume curve, from the RV's discs after the cut at the valve plane."""
    gaps = {index: phase for phase in (es, ed) if phase is not None for index in _missing_slices(discs_ml[phase])}
    yield from (warn.RV_GAP_IN_STACK(slice=index, phase=phase) for index, phase in gaps.items())
    yield from _volume_jump(warn.RV_VOLUME_JUMP, discs_ml, whole_cycle)


def shape_warnings(heart: LabelledHeart, apex_direction: int | None, phases: Sequence[int]) -> list[Notice]:
    """Faults in the ventricle's shape. Each is reported once per slice, at the first of `phases` that has it."""
    found = [*_misalignment(heart, apex_direction, phases[0])]
    for phase in phases:
        found += [*_gaps(heart, phase), *_open_rings(heart, apex_direction, phase), *_scatter(heart, apex_direction, phase)]
    first: dict[tuple[str, int | None], Notice] = {}
    for notice in found:
        first.setdefault((notice.code, notice.slice), notice)
    return list(first.values())


def _misalignment(heart: LabelledHeart, apex_direction: int | None, phase: int) -> Iterator[Notice]:
    """A shift between breath-holds changes no disc's area. Beyond the cavity's radius it is more likely another structure."""
    slices = _whole_slices(heart, apex_direction, phase)
    if len(slices) < 4:
        return
    centres = heart.centres[phase, slices] * heart.geometry.pixel_mm
    drift = np.median(np.diff(centres, axis=0), axis=0)
    expected = np.vstack([centres[1] - drift, (centres[:-2] + centres[2:]) / 2, centres[-2] + drift])
    offsets = np.hypot(*(centres - expected).T)
    excess = offsets - np.pad(np.full(len(slices) - 2, _MAX_OFFSET_MM), 1, constant_values=_MAX_END_OFFSET_MM)
    worst = np.where(excess > 0, offsets, 0).argmax()
    if excess[worst] > 0:
        radius_mm = heart.disc_radius_mm(heart.cavity_ml[phase].max())
        kind = warn.STRAY_CONTOUR if offsets[worst] > radius_mm else warn.SHIFTED_SLICE
        yield kind(offset_mm=offsets[worst], slice=slices[worst], phase=phase)


def _gaps(heart: LabelledHeart, phase: int) -> Iterator[Notice]:
    for discs in (heart.cavity_ml[phase], heart.cavity_ml[phase] + heart.wall_ml[phase]):
        for index in _missing_slices(discs):
            yield warn.GAP_IN_STACK(slice=index, phase=phase)


def _missing_slices(discs: np.ndarray) -> list[int]:
    """The empty slices between slices that are not empty."""
    present = discs > 0
    any_before, any_after = np.logical_or.accumulate(present), np.logical_or.accumulate(present[::-1])[::-1]
    return list(np.flatnonzero(any_before & any_after & ~present))


def _whole_slices(heart: LabelledHeart, apex_direction: int | None, phase: int) -> np.ndarray:
    """The slices with a cavity, but for a basal one that a tilted valve cuts down to a crescent."""
    discs, slices = heart.cavity_ml[phase], np.flatnonzero(heart.cavity_ml[phase])[:: apex_direction or 1]
    if apex_direction and len(slices) > 2:
        basal, second = slices[:2]
        if discs[basal] < _MAX_CRESCENT_AREA * discs[second] and heart.ring_fraction[phase, basal] < CLOSED_RING_THRESHOLD:
            slices = slices[1:]
    return np.sort(slices)


def _open_rings(heart: LabelledHeart, apex_direction: int | None, phase: int) -> Iterator[Notice]:
    """Basal slices may open into the outflow tract, but half of their ring must be there."""
    if not heart.has_epicardium(phase):
        return
    slices = np.flatnonzero(heart.cavity_ml[phase])[:: apex_direction or 1].tolist()
    count = max(round(_BASE_MM / heart.geometry.slice_mm), 1)
    basal = slices[:count] + ([] if apex_direction else slices[-count:])
    for index in slices:
        if index in basal and heart.ring_fraction[phase, index] < 0.5:
            yield warn.OPEN_BASE(slice=index, phase=phase)
        elif index not in basal and heart.ring_fraction[phase, index] < CLOSED_RING_THRESHOLD:
            yield warn.BROKEN_RING(slice=index, phase=phase)


def _crossed_septum(
    heart: LabelledHeart, apex_direction: int | None, shares: np.ndarray, phases: Sequence[int]
) -> Iterator[Notice]:
    """Once per slice. The most basal one is not judged, as the membranous septum has no muscle, nor is a slice without a wall."""
    judged = (heart.cavity_ml > 0) & (heart.wall_ml > 0) & (heart.rv_ml > 0) & (shares > 0)
    if apex_direction:
        judged[:, ::apex_direction] &= (heart.cavity_ml * (shares >= 0.5))[:, ::apex_direction].cumsum(1) > heart.cavity_ml[
            :, ::apex_direction
        ]
    rv = heart.labels == Label.RV.value
    beside_rv = np.roll(rv, 1, -1) | np.roll(rv, -1, -1) | np.roll(rv, 1, -2) | np.roll(rv, -1, -2)
    contact_mm = areas_of(beside_rv & heart.cavity) * np.mean(heart.geometry.pixel_mm) * judged
    crossed = contact_mm[phases] > _MAX_SEPTAL_CONTACT_MM
    for index in np.flatnonzero(crossed.any(0)).tolist():
        yield warn.SEPTUM_CROSSED(slice=index, phase=phases[crossed[:, index].argmax()])


def _scatter(heart: LabelledHeart, apex_direction: int | None, phase: int) -> Iterator[Notice]:
    """Compares each cavity's second moment with that of a disc of its area."""
    cavity, moment = heart.cavity[phase], 0.0
    for axis, pixel_mm in enumerate(heart.geometry.pixel_mm):
        profile = cavity.sum(2 - axis, dtype=np.uint16)
        offsets = (np.arange(profile.shape[-1]) - heart.centres[phase, :, axis, None]) * pixel_mm
        moment += (profile * offsets**2).sum(-1)
    area_mm2 = 1000 * heart.cavity_ml[phase] / heart.geometry.slice_mm
    scattered = 2 * np.pi * moment * np.prod(heart.geometry.pixel_mm) > _MAX_SCATTER * area_mm2**2
    for index in _whole_slices(heart, apex_direction, phase):
        if scattered[index] and area_mm2[index] > 50:
            yield warn.SCATTERED_CAVITY(slice=index, phase=phase)


def _mistriggered_slice(heart: LabelledHeart, ed: int) -> Iterator[Notice]:
    """Compares when neighbouring slices fill, by the strongest harmonic of their areas.

    True dyssynchrony changes gradually along the long axis, or across a slice that hardly moves, and raises no warning. The
    outermost slices are left out, as the valve and the apex pass through them.
    """
    discs = heart.cavity_ml
    slices = np.flatnonzero(discs.all(0))[1:-1]
    if len(discs) < 2 or len(slices) < 2:
        return
    waves = np.fft.rfft(discs[:, slices], axis=0)[1:]
    harmonics = waves[np.abs(waves).sum(1).argmax()]
    beating = 2 * np.abs(harmonics) * (1 if len(discs) == 2 else 2) / len(discs) > _MIN_AREA_CHANGE * discs[:, slices].max(0)
    lags_deg = np.abs(np.angle(harmonics[1:] * harmonics[:-1].conj(), deg=True))
    apart = (lags_deg > _MAX_LAG_DEG) & beating[1:] & beating[:-1]
    if apart.any():
        involved = np.append(apart, False) | np.append(False, apart)
        lags_behind_heart = np.abs(np.angle(harmonics * harmonics.sum().conj()))
        yield warn.OUT_OF_STEP(slice=slices[(lags_behind_heart * involved).argmax()], phase=ed)


def _volume_jump(kind: WarningKind, discs: np.ndarray, whole_cycle: bool) -> Iterator[Notice]:
    """Warn of a volume far from the cubic through its four neighbours. A spike, which reverses the curve, may be smaller."""
    if len(discs) < MIN_CURVE_PHASES or not discs.any(1).all():
        return
    before, after = np.roll(discs, 1, 0), np.roll(discs, -1, 0)
    residuals = discs - (4 * (before + after) - np.roll(discs, 2, 0) - np.roll(discs, -2, 0)) / 6
    volumes, totals = discs.sum(1), residuals.sum(1)
    spikes = np.abs(volumes - np.median([before.sum(1), volumes, after.sum(1)], axis=0))
    sizes = np.abs(totals) / volumes.max()
    natural_peak = 2 * np.ptp(volumes) / len(volumes)  # a true ED or ES can stand out by the curve's mean step
    jumps = sizes > _JUMP_THRESHOLD
    jumps[[0, 1, -2, -1]] &= whole_cycle  # prospective gating leaves a step between the last phase and the first
    flagged = jumps | ((sizes > _SPIKE_THRESHOLD) & (spikes > max(_SPIKE_THRESHOLD * volumes.max(), natural_peak)))
    if flagged.any():
        phase = int((sizes * flagged).argmax())
        yield kind(jump_ml=abs(totals[phase]), slice=(residuals[phase] * np.sign(totals[phase])).argmax(), phase=phase)


def _wall_change(heart: LabelledHeart, wall_ml: np.ndarray, phases: Sequence[int]) -> Iterator[Notice]:
    """Muscle hardly compresses, so its volume should stay near that at end diastole, the first of `phases`."""
    with_epicardium = [phase for phase in phases if heart.has_epicardium(phase)]
    if with_epicardium[:1] != list(phases[:1]):
        return
    changes = (wall_ml[with_epicardium] - wall_ml[phases[0]]) / wall_ml[phases[0]].sum()
    excess = np.maximum(changes.sum(1) - _MAX_WALL_GAIN, -changes.sum(1) - _MAX_WALL_LOSS)
    worst = int(excess.argmax())
    change = changes[worst].sum()
    if excess[worst] > 0:
        yield warn.MYOCARDIUM_NOT_CONSTANT(
            change=change, slice=(changes[worst] * np.sign(change)).argmax(), phase=with_epicardium[worst]
        )
