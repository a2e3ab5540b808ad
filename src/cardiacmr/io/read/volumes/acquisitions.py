"""Sorting NIfTI or NRRD files into stacks, by their names and their positions in the patient."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cardiacmr.examination import MIN_STACK_SLICES, Protocol
from cardiacmr.io.formats.volume_file import Volume, stem_of
from cardiacmr.io.read.grouping import grouped
from cardiacmr.io.read.spacing import MIN_PHASES_PER_BEAT, distinct, on_slice_grid
from cardiacmr.io.read.visits import StackOrigin
from cardiacmr.io.read.volumes.assembly import SAME_SLICE_MM, TRIGGER, aligned_in_plane, same_grid, trigger_ms
from cardiacmr.io.read.volumes.sidecars import protocols_among, visit_of, visits_among

Run = list[Volume]
"""The files of one acquisition, in time order."""
_FRAME = re.compile(r"_(?:frame\d+|ed|es)$", re.IGNORECASE)
_ECHO = re.compile(r"_e\d+(?![^_])")


@dataclass(frozen=True, eq=False)
class VolumeStack:
    """The runs that make up a stack, earlier ones first. `visit` counts the input's visits from 0."""

    runs: list[Run]
    protocol: Protocol
    visit: int

    @property
    def first(self) -> Volume:
        return self.runs[0][0]

    @property
    def origin(self) -> StackOrigin:
        return StackOrigin(visit_of(self.first), self.visit)


def stacks_among(volumes: Sequence[Volume]) -> list[VolumeStack]:
    """Join the files into stacks, each of one visit and protocol. Raises `InputError` for files of several patients."""
    visits, stacks = visits_among(volumes), []
    for visit in grouped(sorted(volumes, key=lambda volume: by_number(volume.name)), visits.get):
        runs = sorted(_runs(visit), key=lambda run: _acquisition_order(run[0]))
        protocols = protocols_among(runs)
        for protocol in dict.fromkeys(protocols.values()):
            alike = [run for run in runs if protocols[run[0]] is protocol]
            stacks += [VolumeStack(joined, protocol, visits[visit[0]]) for joined in _joined(alike)]
    return stacks


def _joined(runs: Sequence[Run]) -> list[list[Run]]:
    stacks = [[run] for run in runs]
    for by_name in (True, False):
        joined: list[list[Run]] = []
        for stack in sorted(stacks, key=lambda stack: -len(_depths(stack, stack[0][0]))):
            if target := next((target for target in joined if _continues(target, stack, by_name)), None):
                target += stack
            else:
                joined.append(stack)
        stacks = joined
    return [sorted(stack, key=lambda run: _acquisition_order(run[0])) for stack in stacks]


def by_number(name: str) -> list[int | str]:
    """A sort key that puts 'frame2' before 'frame10'."""
    return [int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", name.lower())]


def sorted_as_text(names: list[str]) -> bool:
    """Whether numbered files are in alphabetical but not numerical order, as when a shell expands frame*.nii."""
    differ_only_in_numbers = len({re.sub(r"\d", "", name) for name in names}) == 1
    return differ_only_in_numbers and names == sorted(names) != sorted(names, key=by_number)


def split_by_trigger(volumes: Sequence[Volume]) -> bool:
    """Whether three or more files are named alike except for their trigger times. Two could be a T1- and a T2-weighted image."""
    stems = {TRIGGER.sub("", stem_of(volume.name)) for volume in volumes}
    return len(stems) == 1 and 2 < len(volumes) == len(set(map(trigger_ms, volumes)))


def _runs(volumes: Sequence[Volume]) -> list[Run]:
    cycles = {stem_of(volume.name) for volume in volumes if stem_of(volume.name).endswith("_4d")}
    runs, others = [], []
    for group in grouped(volumes, lambda volume: TRIGGER.sub("", stem_of(volume.name))):
        if split_by_trigger(group):
            runs.append(sorted(group, key=trigger_ms))
        else:
            others += group
    framed = [volume for volume in others if _FRAME.search(stem_of(volume.name))]
    for group in grouped(framed, lambda volume: _FRAME.sub("", stem_of(volume.name))):
        if _FRAME.sub("_4d", stem_of(group[0].name)) not in cycles:  # ACDC's frames are taken from its whole cycle
            runs.append(group)
    for group in grouped((volume for volume in others if volume not in framed), _unnumbered_name, same_grid):
        # Files on one oblique grid are of one patient. Those on an axis-aligned one may be a cohort.
        are_phases = len(group) >= MIN_PHASES_PER_BEAT and group[0].geometry.oriented and group[0].shape[0] == 1
        runs += [group] if are_phases else [[volume] for volume in group]
    return runs


def _unnumbered_name(volume: Volume) -> str:
    """The name without its series, slice or phase numbers. Echo numbers are kept, because echoes are different contrasts."""
    stem = stem_of(volume.name).lower()
    return re.sub(r"\d", "", TRIGGER.sub("", stem)) + "".join(_ECHO.findall(stem))


def _acquisition_order(volume: Volume) -> tuple[list[int | str], ...]:
    return by_number(volume.fields.get("SeriesNumber", "")), by_number(volume.name)


def _depths(stack: Sequence[Run], reference: Volume) -> np.ndarray:
    return distinct([depth for run in stack for part in run for depth in part.depths_along(reference.normal)], SAME_SLICE_MM)


def _continues(stack: Sequence[Run], piece: Sequence[Run], by_name: bool) -> bool:
    """Whether the piece adds slices to the stack or repeats one, rather than being a separate stack or a stray slice."""
    a, b = stack[0][0], piece[0][0]
    is_cine = [len(run) > 1 or run[0].shape[0] > 1 for run in (stack[0], piece[0])]
    ours, theirs = _unnumbered_name(a), _unnumbered_name(b)
    named_alike = bool({ours, ours[:-1]} & {theirs, theirs[:-1]})  # dcm2niix adds a letter to a name that is taken
    if is_cine[0] != is_cine[1] or not aligned_in_plane(a, b) or not (named_alike if by_name else is_cine[0]):
        return False
    existing, new = _depths(stack, a), _depths(piece, a)
    apart = np.abs(new[:, None] - existing).min(axis=1)
    if (apart < SAME_SLICE_MM).any():
        return by_name and len(new) == 1
    if a.shape[1] < MIN_STACK_SLICES or len(new) >= MIN_STACK_SLICES:
        return True
    return bool(on_slice_grid(apart / np.median(np.diff(existing))).all())
