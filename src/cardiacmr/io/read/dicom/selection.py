"""Choosing the DICOM stacks for a task, from their headers or from the series that the user named."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from cardiacmr.errors import InputError
from cardiacmr.examination import MIN_STACK_SLICES, PROTOCOL_FOR, Protocol, listed
from cardiacmr.io.read import planes, series_names
from cardiacmr.io.read.dicom.headers import Frame
from cardiacmr.io.read.dicom.image_types import name_of
from cardiacmr.io.read.dicom.joining import named_alike
from cardiacmr.io.read.dicom.patient import visit_of
from cardiacmr.io.read.dicom.stack_layout import layout_of
from cardiacmr.io.read.dicom.stacks import FrameStack, parallel
from cardiacmr.io.read.protocol_rules import MIN_COMPARABLE_SIZE, NOT_LATE, best_stacks, protocol_notices
from cardiacmr.io.read.visits import StackOrigin, pairing_notices
from cardiacmr.results.warnings import reading
from cardiacmr.study import Notice, Task
from cardiacmr.tasks import TASKS

_MAX_STRAYS = 2
_MAX_STRAY_DISTANCE = 2.5  # in slices beyond the stack's end
_MAX_STRAY_TILT_DEG = 10
_MAX_PSIR_LEAD_S = 300  # a PSIR stack acquired this long before another may be early enhancement
_CHEST = {"", "CHEST", "THORAX", "AORTA", "WHOLEBODY"}


def keys_of(stacks: Sequence[FrameStack]) -> dict[FrameStack, str]:
    """Each stack's series number, with a suffix where several have the same."""
    totals, seen = Counter(stack.number for stack in stacks), Counter[int]()
    keys = {}
    for stack in stacks:
        seen[stack.number] += 1
        keys[stack] = f"{stack.number}.{seen[stack.number]}" if totals[stack.number] > 1 else str(stack.number)
    return keys


def best(stacks: Sequence[FrameStack], task: Task) -> list[FrameStack]:
    """The stacks that suit the task best, by their headers."""
    preferences: list[Callable[[FrameStack, Sequence[FrameStack]], object]] = [
        lambda stack, rivals: (
            stack.protocol is not Protocol.FASTER_CINE or all(len(stack.slices) >= len(other.slices) for other in rivals)
        ),
        lambda stack, _: planes.suggests_short_axis(name_of(stack.first), stack.first.normal),
        lambda stack, rivals: stack.span_mm > MIN_COMPARABLE_SIZE * max(other.span_mm for other in rivals),
        lambda stack, _: len(stack.slices) > MIN_STACK_SLICES,
        lambda stack, _: not series_names.OTHER_PROTOCOL.search(name_of(stack.first)),
        lambda stack, rivals: not any(_is_psir_of(other, stack) for other in rivals),
    ]
    if TASKS[task].has_phases:  # a derived cine is the scanner's own analysis
        preferences.append(lambda stack, _: not stack.first.text("ImageType").startswith("DERIVED"))
    short_axis = [stack for stack in stacks if stack.short_axis]
    return best_stacks(
        short_axis, task, protocol_of=lambda stack: stack.protocol, visit_of=lambda stack: stack.visit, preferences=preferences
    )


def suitable(named: Sequence[FrameStack], task: Task) -> list[FrameStack]:
    """The stacks that the task can analyse, of those that the user named. Guesses at their view and contrast are ignored."""
    found = [
        stack
        for stack in named
        if len(stack.slices) >= MIN_STACK_SLICES and stack.kind in {PROTOCOL_FOR[task].kind, "unknown", "other"}
    ]
    return [stack for stack in found if stack.kind != "other"] or found


def named_by(keys: dict[FrameStack, str], wanted: str) -> list[FrameStack]:
    return [stack for stack, key in keys.items() if key == wanted.strip()] or [
        stack for stack in keys if any(_is_named(frame, wanted) for frame in stack.frames)
    ]


def _is_named(frame: Frame, wanted: str) -> bool:
    return wanted.strip().lower() in {
        name_of(frame),
        str(frame.series_number),
        frame.text("SeriesInstanceUID"),
    }


def split_off_strays(stack: FrameStack, wanted: str) -> list[FrameStack]:
    """Split the named series from the few slices of other series that were joined to it, if those make it unreadable."""
    names_part_of_stack = len({_is_named(frame, wanted) for frame in stack.frames}) > 1
    main_series = wanted if names_part_of_stack else str(stack.number)
    own = tuple(frame for frame in stack.frames if _is_named(frame, main_series))
    if not 0 < len(own) < len(stack.frames):
        return [stack]
    alone = replace(stack, frames=own)
    if len(alone.slices) < max(MIN_STACK_SLICES, len(stack.slices) - _MAX_STRAYS):
        return [stack]
    try:
        layout_of(stack.slices, stack.first.normal, is_cine=stack.kind == "cine")
    except InputError:
        return [alone, replace(stack, frames=tuple(frame for frame in stack.frames if not _is_named(frame, main_series)))]
    return [stack]


def series_numbers(wanted: str | None) -> set[int] | None:
    """The numbers in a list such as '5,6,9', which picks the series that make up a stack."""
    return set(map(int, wanted.split(","))) if wanted and re.fullmatch(r" *\d{1,12}( *, *\d{1,12})+ *", wanted) else None


def notices_of(stack: FrameStack, keys: dict[FrameStack, str], task: Task, *, named: bool) -> list[Notice]:
    """The warnings about choosing this stack. Raises `SeriesChoiceError` if it may be analysed only when the user names it."""
    notices = protocol_notices(stack.protocol, task, named=named)
    if task == "scar":
        cines = [_origin(other) for other in best(list(keys), "cine") if other.kind == "cine"]
        notices += pairing_notices(_origin(stack), cines, named=named)
    if len(keys) > 1:
        notices.append(reading.SERIES_CHOSEN(series=listed(stack.numbers) if len(stack.numbers) > 1 else keys[stack]))
    if task == "scar" and any(other.kind == "lge" and _is_psir_of(stack, other) for other in keys):
        notices.append(reading.PSIR_CHOSEN())
    if task == "scar" and stack.kind != "lge" and stack.protocol not in NOT_LATE:
        notices.append(reading.CONTRAST_UNKNOWN())
    if planes.far_from_short_axis(stack.first.normal) and not series_names.SHORT_AXIS.search(name_of(stack.first)):
        notices.append(reading.UNUSUAL_PLANE())
    return notices


def left_out_notices(stack: FrameStack, keys: dict[FrameStack, str]) -> list[Notice]:
    ends = {key: _end_beside(stack, other) for other, key in keys.items()}
    return [reading.SLICE_LEFT_OUT(slice=end, series=key) for key, end in ends.items() if end is not None]


def _origin(stack: FrameStack) -> StackOrigin:
    return StackOrigin(visit_of(stack.first), stack.visit, frozenset(frame.text("FrameOfReferenceUID") for frame in stack.frames))


def _end_beside(stack: FrameStack, other: FrameStack) -> int | None:
    """The index of the stack's end slice, if `other` lies mostly past it, begins near it, and may belong to the stack."""
    a, b, last = stack.first, other.first, len(stack.slices) - 1
    alike = (other.protocol, other.psir, other.visit) == (stack.protocol, stack.psir, stack.visit)
    alike &= named_alike(a, b) or (stack.kind in ("cine", "lge") and len(other.slices) >= MIN_STACK_SLICES)
    if not alike or len(stack.slices) < MIN_STACK_SLICES or abs(a.normal @ b.normal) < np.cos(np.radians(_MAX_STRAY_TILT_DEG)):
        return None
    middles = [each[0].plane[:3] @ [each[0].shape[1] / 2, each[0].shape[0] / 2, 0, 1] for each in other.slices]
    positions = (middles @ a.normal - stack.depths[0]) * last / stack.span_mm
    beyond = np.abs(positions - positions.clip(0, last))
    near = positions[(beyond > 0.5) & (beyond < _MAX_STRAY_DISTANCE)]
    return int(near[0].clip(0, last)) if len(near) and np.mean(beyond > 0.5) >= 0.5 else None


def is_cardiac(stack: FrameStack) -> bool:
    """Whether the headers show a heart. An inversion pulse, trigger times or 'PSIR' are not enough: brain scans have them."""
    first, name = stack.first, name_of(stack.first)
    part = first.text("BodyPartExamined").upper()
    if series_names.HEART.search(f"{part} {name} {first.text('ImageType')}".lower()):
        return True
    short_axis = planes.suggests_short_axis(name, first.normal)
    if stack.kind == "cine" and first.trigger_ms is not None and short_axis:
        return True
    gated = first.trigger_ms or first.beat_ms
    signs = gated, short_axis, series_names.LGE.search(name) or series_names.CINE.search(name)
    if part in _CHEST and sum(map(bool, signs)) >= 2:
        return True
    return bool(short_axis and series_names.HEART.search(first.text("StudyDescription").lower()))


def _is_psir_of(stack: FrameStack, other: FrameStack) -> bool:
    """Whether the stack is the phase-sensitive version of the other."""
    same_slices = stack.visit == other.visit and parallel(stack.first, other.first) and len(stack.slices) == len(other.slices)
    lead_s = min(frame.acquired_s for frame in other.frames) - max(frame.acquired_s for frame in stack.frames)
    as_late = lead_s < _MAX_PSIR_LEAD_S or series_names.LATE.search(name_of(stack.first))
    return bool(same_slices and stack.psir > other.psir and as_late)
