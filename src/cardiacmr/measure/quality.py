"""Flags that follow from labels alone, each pointing at the slice and phase worth checking."""

from collections.abc import Iterator, Sequence

import numpy as np

from cardiacmr.measure.function import LEAST_PHASES
from cardiacmr.measure.stack import FULL_RING, Stack
from cardiacmr.study import Notice, Results

_WIDE_CAVITY = 0.5
_BASE_MM = 20.0
_MISALIGNED_MM, _MISALIGNED_END_MM = 10.0, 13.0
_MOST_SCATTER = 2.5
_MOST_WALL_LOSS, _MOST_WALL_GAIN = 0.15, 0.4
"""Experts' own contours gain up to 37% in systole, as trabeculae merge with the wall, and lose at most 6%."""
_JUMP, _SPIKE = 0.075, 0.04
_PLAUSIBLE = {
    "lv_edv_ml": ("LV end-diastolic volume", 40, 550, " mL"),
    "lv_ef_percent": ("LV ejection fraction", 5, 90, "%"),
    "lv_mass_g": ("LV mass", 25, 450, " g"),
    "rv_edv_ml": ("RV end-diastolic volume", 30, 550, " mL"),
    "rv_ef_percent": ("RV ejection fraction", 5, 90, "%"),
    "heart_rate_per_min": ("heart rate", 25, 200, " a minute"),
    "scar_percent": ("share of scar", 0, 70, "%"),
}


def cine_flags(stack: Stack, step: int | None, ed: int, es: int | None, *, whole_cycle: bool) -> list[Notice]:
    """End diastole and end systole are looked at first, since the numbers rest on them."""
    labelled = np.flatnonzero(stack.cavity_ml.any(1)).tolist()
    phases = list(dict.fromkeys([ed, *([] if es is None else [es]), *labelled]))
    notices = [*shape_flags(stack, step, phases), *_volume_jump(stack, whole_cycle), *_wall_change(stack, phases)]
    if not stack.has_epicardium(ed):
        text = "The myocardium is not segmented around the cavity at end diastole, so there is no mass."
        notices.append(Notice("no_epicardium", text, phase=ed))
    return notices


def shape_flags(stack: Stack, step: int | None, phases: Sequence[int]) -> list[Notice]:
    """Faults in the ventricle's shape. Each is told once per slice, at the first of `phases` that has it."""
    found = [*_coverage(stack, step, phases[0]), *_misalignment(stack, phases[0])]
    for phase in phases:
        found += [*_gaps(stack, phase), *_rings(stack, step, phase), *_scatter(stack, phase)]
    first: dict[tuple[str, int | None], Notice] = {}
    for notice in found:
        first.setdefault((notice.code, notice.slice), notice)
    return list(first.values())


def implausible_values(values: Results) -> Iterator[Notice]:
    for key, (name, low, high, unit) in _PLAUSIBLE.items():
        value = values.get(key)
        if value is not None and (value < low or value > high):
            text = f"The {name}, {value:.0f}{unit}, is hardly seen in adults. Check the contours and the image's header."
            yield Notice("implausible_value", text)


def _coverage(stack: Stack, step: int | None, phase: int) -> Iterator[Notice]:
    discs = stack.cavity_ml[phase]
    ends = {1: ("base", "apex"), -1: ("apex", "base"), None: ("end", "end")}[step]
    for index, end in zip((0, len(discs) - 1), ends, strict=True):
        if discs[index] > _WIDE_CAVITY * discs.max():
            text = f"A wide cavity reaches the outermost slice, so the stack may not cover the ventricle's {end}."
            yield Notice("incomplete_coverage", text, index, phase)
    ventricle = stack.cavity[phase] | stack.wall[phase]
    on_edge = ventricle[:, [0, -1]].any((1, 2)) | ventricle[:, :, [0, -1]].any((1, 2))
    if on_edge.any():
        text = "The left ventricle touches the edge of the image, so part of it may be missing."
        yield Notice("cut_by_image_edge", text, int(on_edge.argmax()), phase)


def _misalignment(stack: Stack, phase: int) -> Iterator[Notice]:
    slices = np.flatnonzero(stack.cavity_ml[phase])
    if len(slices) < 4:
        return
    centres = stack.centres[phase, slices] * stack.geometry.pixel_mm
    drift = np.median(np.diff(centres, axis=0), axis=0)
    expected = np.vstack([centres[1] - drift, (centres[:-2] + centres[2:]) / 2, centres[-2] + drift])
    offsets = np.hypot(*(centres - expected).T)
    excess = offsets - np.pad(np.full(len(slices) - 2, _MISALIGNED_MM), 1, constant_values=_MISALIGNED_END_MM)
    worst = np.where(excess > 0, offsets, 0).argmax()
    if excess[worst] > 0:
        text = (
            f"The cavity lies {offsets[worst]:.0f} mm off the line of its neighbours: "
            "a different breath-hold, or a contour on the wrong structure."
        )
        yield Notice("misaligned_slice", text, int(slices[worst]), phase)


def _gaps(stack: Stack, phase: int) -> Iterator[Notice]:
    for discs in (stack.cavity_ml[phase], stack.cavity_ml[phase] + stack.wall_ml[phase]):
        present = discs > 0
        between = np.logical_or.accumulate(present) & np.logical_or.accumulate(present[::-1])[::-1]
        for index in np.flatnonzero(between & ~present).tolist():
            yield Notice("gap_in_stack", "The left ventricle is missing between slices that have it.", index, phase)


def _rings(stack: Stack, step: int | None, phase: int) -> Iterator[Notice]:
    """Basal slices may open into the outflow tract, but half of their ring must be there."""
    if not stack.has_epicardium(phase):
        return
    slices = np.flatnonzero(stack.cavity_ml[phase])[:: step or 1].tolist()
    count = max(round(_BASE_MM / stack.geometry.slice_mm), 1)
    basal = slices[:count] + ([] if step else slices[-count:])
    for index in slices:
        if index in basal and stack.ring[phase, index] < 0.5:
            text = "Muscle rings less than half of this basal slice's cavity, which may be atrium or outflow tract."
            yield Notice("open_base", text, index, phase)
        elif index not in basal and stack.ring[phase, index] < FULL_RING:
            yield Notice("broken_ring", "The ring of muscle is broken below the base.", index, phase)


def _scatter(stack: Stack, phase: int) -> Iterator[Notice]:
    """Compares each cavity's second moment with that of a disc of its area."""
    cavity, moment = stack.cavity[phase], 0.0
    for axis, pixel_mm in enumerate(stack.geometry.pixel_mm):
        profile = cavity.sum(2 - axis, dtype=np.uint16)
        offsets = (np.arange(profile.shape[-1]) - stack.centres[phase, :, axis, None]) * pixel_mm
        moment += (profile * offsets**2).sum(-1)
    area_mm2 = 1000 * stack.cavity_ml[phase] / stack.geometry.slice_mm
    scattered = 2 * np.pi * moment * np.prod(stack.geometry.pixel_mm) > _MOST_SCATTER * area_mm2**2
    for index in np.flatnonzero(scattered & (area_mm2 > 50)).tolist():
        yield Notice("scattered_cavity", "The cavity is in pieces or far from round. Look for stray labels.", index, phase)


def _volume_jump(stack: Stack, whole_cycle: bool) -> Iterator[Notice]:
    """A phase far from the cubic through its four neighbours, or less far where it also turns the curve back."""
    discs = stack.cavity_ml
    if len(discs) < LEAST_PHASES or not discs.any(1).all():
        return
    before, after = np.roll(discs, 1, 0), np.roll(discs, -1, 0)
    residuals = discs - (4 * (before + after) - np.roll(discs, 2, 0) - np.roll(discs, -2, 0)) / 6
    volumes, totals = discs.sum(1), residuals.sum(1)
    spikes = np.abs(volumes - np.median([before.sum(1), volumes, after.sum(1)], axis=0))
    sizes = np.abs(totals) / volumes.max()
    natural_peak = 2 * np.ptp(volumes) / len(volumes)  # a true ED or ES can stand out by the curve's mean step
    jumps = sizes > _JUMP
    jumps[[0, 1, -2, -1]] &= whole_cycle  # prospective gating leaves a step between the last phase and the first
    flagged = jumps | ((sizes > _SPIKE) & (spikes > max(_SPIKE * volumes.max(), natural_peak)))
    if flagged.any():
        phase = int((sizes * flagged).argmax())
        text = f"The LV volume jumps {abs(totals[phase]):.0f} mL off its curve, which also distorts the peak rates."
        yield Notice("volume_jump", text, int((residuals[phase] * np.sign(totals[phase])).argmax()), phase)


def _wall_change(stack: Stack, phases: Sequence[int]) -> Iterator[Notice]:
    """Muscle hardly compresses, so its volume should stay near that at end diastole, the first of `phases`."""
    walled = [phase for phase in phases if stack.has_epicardium(phase)]
    if walled[:1] != list(phases[:1]):
        return
    changes = (stack.wall_ml[walled] - stack.wall_ml[phases[0]]) / stack.wall_ml[phases[0]].sum()
    excess = np.maximum(changes.sum(1) - _MOST_WALL_GAIN, -changes.sum(1) - _MOST_WALL_LOSS)
    worst = int(excess.argmax())
    change = changes[worst].sum()
    if excess[worst] > 0:
        text = f"The myocardium's volume differs by {change:+.0%} from that at end diastole, though muscle hardly compresses."
        yield Notice("myocardium_not_constant", text, int((changes[worst] * np.sign(change)).argmax()), walled[worst])
