"""From DICOM headers to an `Examination`."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

import numpy as np

from cardiacmr.errors import InputError, Part
from cardiacmr.examination import Examination, LongAxisCine, Protocol, Series, unknown_series_error
from cardiacmr.io.read import planes, series_names
from cardiacmr.io.read.dicom import selection
from cardiacmr.io.read.dicom.headers import Frame
from cardiacmr.io.read.dicom.image_types import Psir, name_of
from cardiacmr.io.read.dicom.joining import find_stacks
from cardiacmr.io.read.dicom.patient import patient_of, visits_of
from cardiacmr.io.read.dicom.protocol_evidence import evidence_of
from cardiacmr.io.read.dicom.stack_layout import layout_of, study_of
from cardiacmr.io.read.dicom.stacks import FrameStack
from cardiacmr.io.read.files import printable
from cardiacmr.io.read.grouping import grouped
from cardiacmr.io.read.series_details import details_of
from cardiacmr.io.read.study_checks import checked
from cardiacmr.study import Study, Task
from cardiacmr.tasks import TASKS


def examination_of(frames: Sequence[Frame], wanted: str | None) -> Examination:
    """`wanted` names the series to analyse, in place of those that the headers suggest."""
    visits, user_chose = visits_of(frames), wanted is not None
    numbers = frozenset(frame.series_number for frame in frames)
    listed = selection.series_numbers(wanted) or set()
    is_listed = bool(listed) and listed <= numbers
    members, wanted = (listed, None) if is_listed else (set(numbers), wanted)
    offered = find_stacks([frame for frame in frames if frame.series_number in members], visits)
    keys = selection.keys_of(offered + find_stacks([frame for frame in frames if frame.series_number not in members], visits))
    named = [] if wanted is None else selection.named_by(keys, wanted)
    for index, stack in enumerate(named):
        named[index], *strays = selection.split_off_strays(stack, wanted or "")
        keys[named[index]] = keys.pop(stack) if strays else keys[stack]
        keys |= {stray: str(stray.number) for stray in strays}
    chosen = {task: selection.suitable(named, task) if named else selection.best(offered, task) for task in TASKS}
    spaces = _spaces(list(keys))

    def read(stack: FrameStack, task: Task) -> Study:
        is_cine = stack.kind == "cine" or (stack.kind == "other" and TASKS[task].has_phases)
        layout = layout_of(stack.slices, stack.first.normal, is_cine=is_cine)
        notices = selection.notices_of(stack, keys, task, named=user_chose)
        notices += [] if is_listed else selection.left_out_notices(stack, keys)
        return checked(study_of(layout, numbers, notices), task)

    series = [
        Series(
            key=key,
            description=printable(stack.first.description),
            protocol=stack.protocol,
            slices=len(stack.slices),
            phases=int(np.median([len(slice_images) for slice_images in stack.slices])),
            tasks=tuple(task for task in chosen if stack in chosen[task]),
            short_axis=stack.short_axis or any(stack in each for each in chosen.values()),
            cardiac=selection.is_cardiac(stack),
            numbers=stack.numbers,
            space=spaces[stack],
            details=_details(stack, list(keys)),
            files=frozenset(frame.file.path for frame in stack.frames),
            read=partial(read, stack),
        )
        for stack, key in keys.items()
    ]
    if wanted is not None and not named:
        raise unknown_series_error(printable(wanted), series)
    main = next((stack for task in TASKS for stack in chosen[task]), None)
    in_same_space = {stack: key for stack, key in keys.items() if main is None or spaces[stack] == spaces[main]}
    patient = patient_of(main.first if main else frames[0])
    return Examination(patient, tuple(series), tuple(_long_axis_cines(in_same_space, main, numbers)))


def _details(stack: FrameStack, stacks: Sequence[FrameStack]) -> tuple[Part, ...]:
    first, visits = stack.first, sorted({other.visit for other in stacks})
    starts = [other.first.acquired_s for other in stacks if other.visit == stack.visit and other.first.acquired_s]
    minutes = round((first.acquired_s - min(starts)) / 60) if first.acquired_s and max(starts) - min(starts) >= 60 else None
    return details_of(
        visit=(visits.index(stack.visit), len(visits)),
        patient=patient_of(first),
        minutes=minutes,
        inversions_ms=[frame.inversion_ms for frame in stack.frames if frame.inversion_ms],
        beats_ms=evidence_of(stack, stack).beats_ms if stack.kind == "cine" else (),
        psir=stack.psir is Psir.TYPED and stack.protocol is not Protocol.AUXILIARY,
    )


def _spaces(stacks: Sequence[FrameStack]) -> dict[FrameStack, int]:
    """Each stack's `Series.space`. If no two series share a frame of reference, an anonymiser made those up: they are ignored."""
    series = {(frame.text("SeriesInstanceUID"), frame.text("FrameOfReferenceUID")) for stack in stacks for frame in stack.frames}
    trusted = len({reference for _, reference in series}) < len(series)
    groups = grouped(stacks, lambda stack: (stack.visit, trusted and stack.first.text("FrameOfReferenceUID")))
    return {stack: space for space, group in enumerate(groups) for stack in group}


def _long_axis_cines(keys: dict[FrameStack, str], main: FrameStack | None, numbers: frozenset[int]) -> Iterator[LongAxisCine]:
    under_stress = main is not None and main.protocol is Protocol.STRESS_CINE
    for stack, key in keys.items():
        name = name_of(stack.first)
        named_as_cine = series_names.CINE.search(name) or not series_names.OTHER_PROTOCOL.search(name)
        same_protocol = stack.protocol is (Protocol.STRESS_CINE if under_stress else Protocol.CINE)
        if same_protocol and named_as_cine and planes.is_long_axis(name, stack.first.normal, main.first.normal if main else None):
            for slice_images in stack.slices:
                with suppress(InputError):  # an unusable view must not prevent reading the stacks
                    layout = layout_of([slice_images], stack.first.normal, is_cine=True)
                    yield LongAxisCine(
                        key=key,
                        description=printable(stack.first.description),
                        geometry=layout.geometry,
                        shape=(len(layout.phases.slices[0]), *layout.shape),
                        times_ms=layout.phases.times_ms,
                        cycle_ms=layout.phases.cycle_ms,
                        read=partial(study_of, layout, numbers, ()),
                    )
