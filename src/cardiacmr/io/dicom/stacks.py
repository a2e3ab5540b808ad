"""Sort an examination's images into stacks of parallel slices, whichever way the scanner split them into series."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from cardiacmr.io.dicom.headers import Frame, seconds_of
from cardiacmr.io.dicom.kinds import Kind, Psir, component_of, kind_of, name_of, psir_of

FEWEST_SLICES = 3
_PARALLEL = np.cos(np.radians(2))
_OFF_LATTICE = 0.2  # of the distance between slices


@dataclass(frozen=True, eq=False)
class Stack:
    frames: tuple[Frame, ...]
    kind: Kind
    psir: Psir

    @property
    def first(self) -> Frame:
        return self.frames[0]

    @cached_property
    def slices(self) -> list[list[Frame]]:
        """The images at each place, in order along the normal."""
        depths = self.depths_of(self.frames)
        order = np.argsort(depths, kind="stable")
        same_mm = np.clip((self.first.number("SliceThickness") or 0) / 4, 0.2, 2)
        return [[self.frames[i] for i in part] for part in np.split(order, np.flatnonzero(np.diff(depths[order]) > same_mm) + 1)]

    @cached_property
    def depths(self) -> np.ndarray:
        return self.depths_of([place[0] for place in self.slices])

    @property
    def span_mm(self) -> float:
        return float(np.ptp(self.depths))

    @property
    def number(self) -> int:
        """The number of the largest series, or of the earliest among equals."""
        return int(self.first.number("SeriesNumber") or 0)

    @cached_property
    def numbers(self) -> list[int]:
        """The series numbers, ascending."""
        return sorted({int(frame.number("SeriesNumber") or 0) for frame in self.frames})

    def depths_of(self, frames: Sequence[Frame]) -> np.ndarray:
        """How far the images lie along this stack's normal, in millimetres."""
        return np.array([frame.tags["ImagePositionPatient"] for frame in frames]) @ self.first.normal

    def is_parallel(self, frame: Frame) -> bool:
        return bool(abs(self.first.normal @ frame.normal) > _PARALLEL)


def find_stacks(frames: Sequence[Frame]) -> list[Stack]:
    """Join series of one name first, so that a series per slice is a whole stack before it meets its rivals."""
    stacks = _join(_join(_pieces(frames), by_name=True), by_name=False)
    return sorted(stacks, key=lambda stack: (stack.number, stack.psir, component_of(stack.first), stack.first.recency))


def _pieces(frames: Sequence[Frame]) -> list[Stack]:
    """Each series, split by component and orientation."""
    groups: dict[tuple[str, str, str], list[list[Frame]]] = defaultdict(list)
    for frame in frames:
        parts = groups[frame.text("SeriesInstanceUID"), name_of(frame), component_of(frame)]
        part = next((part for part in parts if abs(part[0].normal @ frame.normal) > _PARALLEL), None)
        if part is None:
            parts.append([frame])
        else:
            part.append(frame)
    pieces = []
    for (series, name, _), parts in groups.items():
        for part in parts:
            psir = psir_of(part[0], alone=not any((series, name, other) in groups for other in ("magnitude", "real")))
            pieces.append(Stack(tuple(part), kind_of(part, psir), psir))
    return pieces


def _join(pieces: Sequence[Stack], *, by_name: bool) -> list[Stack]:
    stacks: list[Stack] = []
    for piece in sorted(pieces, key=lambda piece: (-len(piece.slices), piece.first.recency)):
        homes = [n for n, stack in enumerate(stacks) if _alike(stack, piece, by_name) and _fits(stack, piece, by_name)]
        if homes:
            stacks[homes[0]] = replace(stacks[homes[0]], frames=stacks[homes[0]].frames + piece.frames)
        else:
            stacks.append(piece)
    return stacks


def _alike(stack: Stack, piece: Stack, by_name: bool) -> bool:
    a, b = stack.first, piece.first
    named_alike = re.sub(r"[\d.+-]", "", name_of(a)) == re.sub(r"[\d.+-]", "", name_of(b))
    remnant = named_alike and not by_name and (stack.kind, piece.kind, len(piece.frames)) == ("cine", "unknown", 1)
    if stack.kind != piece.kind and not remnant:  # a cine slice that has lost all images but one must be missed
        return False
    if (stack.psir, component_of(a)) != (piece.psir, component_of(b)) or not stack.is_parallel(b):
        return False
    apart_s = abs(seconds_of(a.text("StudyTime")) - seconds_of(b.text("StudyTime")))
    together = a.text("StudyDate") == b.text("StudyDate") and apart_s < 60  # anonymisers may give each series a study UID
    if a.text("StudyInstanceUID") != b.text("StudyInstanceUID") and not together:
        return False
    if by_name:
        return named_alike
    return stack.kind != "other" and a.shape == b.shape and np.allclose(a.plane[:3, :2], b.plane[:3, :2], atol=0.02)


def _fits(stack: Stack, piece: Stack, by_name: bool) -> bool:
    """Whether the piece continues the stack or repeats a few of its slices, and is not a stack in its own right."""
    if len(stack.slices) < FEWEST_SLICES or (by_name and len(piece.slices) == 1):
        return True
    if by_name and piece.kind == "cine" and len(piece.frames) == len(piece.slices):  # a series per phase
        return piece.slices[0][0].trigger_ms not in {frame.trigger_ms for frame in stack.slices[0]}
    depths, step = stack.depths_of([place[0] for place in piece.slices]), np.median(np.diff(stack.depths))
    offsets = np.abs(depths[:, None] - stack.depths).min(axis=1) / step
    repeated = np.count_nonzero(offsets < _OFF_LATTICE)
    if repeated >= FEWEST_SLICES and repeated > len(stack.slices) / 2:
        return False
    interleaved = by_name and len(depths) >= len(stack.slices) - 1 and np.allclose(offsets, 0.5, atol=_OFF_LATTICE / 4)
    return bool(interleaved or np.abs(offsets - offsets.round()).max() < _OFF_LATTICE)
