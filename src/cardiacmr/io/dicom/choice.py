"""Choose the short-axis stack that a task needs."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from cardiacmr.errors import InputError
from cardiacmr.io.dicom.kinds import LONG_AXIS, SHORT_AXIS, Kind, name_of
from cardiacmr.io.dicom.stacks import FEWEST_SLICES, Stack
from cardiacmr.io.files import printable
from cardiacmr.study import Notice, Task

_USUAL_AXIS = np.array([0.66, -0.63, -0.41])  # from base to apex: left, forwards and down
_NEAR_AXIS, _ACROSS_AXIS = 0.75, 0.3  # cosines
_SHORTEST_VENTRICLE_MM = 50
_WANTED: dict[Task, Kind] = {"cine": "cine", "scar": "lge"}
_NOUNS = {"cine": "cine", "lge": "late enhancement", "unknown": "single phase", "other": "neither cine nor late enhancement"}


@dataclass(frozen=True)
class Series:
    """A stack of parallel slices in an examination. Pass `key` as `series=` to read it.

    Attributes:
        tasks: those for which the headers make it a best choice. Where two stacks share a task, the user must choose.
    """

    key: str
    description: str
    kind: Kind
    slices: int
    phases: int
    tasks: tuple[Task, ...]

    def __str__(self) -> str:
        name = f" '{self.description}'" if self.description else ""
        return f"series {self.key}{name} ({_NOUNS[self.kind]}; slices: {self.slices}, images per slice: {self.phases})"


def describe(stacks: Sequence[Stack]) -> dict[Stack, Series]:
    best = {task: _best(stacks, task) for task in _WANTED}
    totals, seen = Counter(stack.number for stack in stacks), Counter[int]()
    described = {}
    for stack in stacks:
        number = stack.number
        seen[number] += 1
        described[stack] = Series(
            key=f"{number}.{seen[number]}" if totals[number] > 1 else str(number),
            description=printable(stack.first.text("SeriesDescription", "ProtocolName")),
            kind=stack.kind,
            slices=len(stack.slices),
            phases=int(np.median([len(place) for place in stack.slices])),
            tasks=tuple(task for task in best if stack in best[task]),
        )
    return described


def choose(stacks: Sequence[Stack], task: Task, series: str | None) -> tuple[Stack, list[Notice]]:
    """The stack that `series` names, or else the one that the headers single out, with what the reader should know."""
    described = describe(stacks)
    found = _best(stacks, task) if series is None else _named(described, series)
    if len(found) > 1:
        raise InputError(f"Several series could be the short-axis stack. Choose one with --series:{_listing(described, found)}")
    if not found or not _suits(found[0], task, forced=True):
        raise InputError(f"{_lack(found or stacks, task)} The input holds:{_listing(described, stacks)}")
    stack, notices = found[0], []
    if len(stacks) > 1:
        text = f"Series {described[stack].key} was taken as the short-axis stack; the input's other images were left out."
        notices.append(Notice("series_chosen", text))
    if task == "scar" and any(other.kind == "lge" and _twins(stack, other) and other.psir < stack.psir for other in stacks):
        notices.append(Notice("psir_chosen", "The phase-sensitive (PSIR) images were taken, and the magnitude ones left out."))
    if task == "scar" and stack.kind != "lge":
        notices.append(Notice("contrast_unknown", "The headers do not say that these are late-enhancement images. Check that."))
    if _alignment(stack) < _ACROSS_AXIS and not SHORT_AXIS.search(name_of(stack.first)):
        notices.append(Notice("unusual_plane", "The slices lie far from the usual short axis. Check that this is that view."))
    return stack, notices


def _best(stacks: Sequence[Stack], task: Task) -> list[Stack]:
    found = [stack for stack in stacks if _suits(stack, task, forced=False)]
    preferences: list[Callable[[Stack], object]] = [
        lambda stack: stack.kind == _WANTED[task],
        lambda stack: SHORT_AXIS.search(name_of(stack.first)) or _alignment(stack) > _NEAR_AXIS,
        lambda stack: stack.span_mm > 0.6 * max(other.span_mm for other in found),
        lambda stack: len(stack.slices) > FEWEST_SLICES,
        lambda stack: not any(_twins(stack, other) and other.psir > stack.psir for other in found),
        lambda stack: task == "cine" and not stack.first.text("ImageType").startswith("DERIVED"),  # the scanner's own analysis
    ]
    for preferred in preferences:
        found = list(filter(preferred, found)) or found
    return found


def _suits(stack: Stack, task: Task, *, forced: bool) -> bool:
    if len(stack.slices) < FEWEST_SLICES:
        return False
    if forced:
        return stack.kind in {_WANTED[task], "unknown", "other"}
    name = name_of(stack.first)
    long_axis = LONG_AXIS.search(name) or (_alignment(stack) < _ACROSS_AXIS and stack.span_mm < _SHORTEST_VENTRICLE_MM)
    return stack.kind in {_WANTED[task], "unknown"} and bool(SHORT_AXIS.search(name) or not long_axis)


def _alignment(stack: Stack) -> float:
    return abs(float(stack.first.normal @ _USUAL_AXIS))


def _twins(stack: Stack, other: Stack) -> bool:
    return stack.is_parallel(other.first) and len(stack.slices) == len(other.slices)


def _named(described: dict[Stack, Series], wanted: str) -> list[Stack]:
    found = [stack for stack, series in described.items() if series.key == wanted.strip()] or [
        stack
        for stack, series in described.items()
        if wanted.strip().lower() in {series.description.lower(), *map(str, stack.numbers)}
        or any(frame.text("SeriesInstanceUID") == wanted for frame in stack.frames)
    ]
    if not found:
        raise InputError(f"There is no series '{printable(wanted)}'. Choose one of these:{_listing(described, list(described))}")
    return found


def series_numbers(wanted: str | None) -> set[int] | None:
    """The numbers in a list such as '5,6,9', which picks the series that make up a stack."""
    return set(map(int, wanted.split(","))) if wanted and re.fullmatch(r" *\d{1,12}( *, *\d{1,12})+ *", wanted) else None


def _lack(stacks: Sequence[Stack], task: Task) -> str:
    if task == "scar" and any(_suits(stack, "cine", forced=False) for stack in stacks):
        return (
            "This is a cine study, with no late-enhancement stack. Analyse it with 'cine', or give the late-enhancement images."
        )
    if task == "cine" and any(_suits(stack, "scar", forced=False) for stack in stacks):
        return "This is a late-enhancement (LGE) study, with no cine stack. Analyse it with 'scar', or give the cine images."
    return (
        f"No short-axis {_NOUNS[_WANTED[task]]} stack of at least {FEWEST_SLICES} parallel slices was found; long-axis views "
        "cannot be analysed. Give the whole stack or, if it is listed here, name it with --series."
    )


def _listing(described: dict[Stack, Series], stacks: Sequence[Stack]) -> str:
    return "".join(f"\n  {described[stack]}" for stack in stacks)
