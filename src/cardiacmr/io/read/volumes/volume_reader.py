"""From NIfTI and NRRD files, named one by one or found in a folder, to an `Examination`."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from cardiacmr.errors import InputError, Option, Private
from cardiacmr.examination import MIN_STACK_SLICES, Examination, LongAxisCine, Protocol, Series, unknown_series_error
from cardiacmr.io.formats.volume_file import NoGreyLevelsError, Volume, has_suffix, stem_of
from cardiacmr.io.read import planes, series_names
from cardiacmr.io.read.files import File, file_error, printable
from cardiacmr.io.read.protocol_rules import MIN_COMPARABLE_SIZE, best_stacks, protocol_notices
from cardiacmr.io.read.series_details import details_of
from cardiacmr.io.read.study_checks import checked
from cardiacmr.io.read.visits import pairing_notices
from cardiacmr.io.read.volumes.acdc_info import patient_in
from cardiacmr.io.read.volumes.acquisitions import Run, VolumeStack, by_number, sorted_as_text, split_by_trigger, stacks_among
from cardiacmr.io.read.volumes.assembly import as_phases, as_stack, read_volume, same_grid
from cardiacmr.io.read.volumes.sidecars import check_one_visit, inversions_ms, name_of, protocols_among, visit_of
from cardiacmr.results.warnings import reading
from cardiacmr.study import Notice, Patient, Study, Task
from cardiacmr.tasks import TASKS

_NOT_AN_IMAGE = re.compile(
    r"(^|/)contours/|(_gt|\.seg|(^|/)(labels|papillary|grey_zone|scar_probability))\.n[^/]*$", re.IGNORECASE
)
_REAL = series_names.words("real")  # as dcm2niix marks it
_MAX_CINE_PIXEL_MM, _MIN_CINE_SLICE_MM, _MAX_CINE_SLICES, _MAX_PHASE_STEP_MS = 2.8, 5, 24, 200


def images_among(files: Sequence[File]) -> list[Path]:
    """A folder's NIfTI and NRRD files, without the label files of ACDC, EMIDEC, Slicer and our own results."""
    return [
        file.path for file in files if not file.member and has_suffix(Path(file.name)) and not _NOT_AN_IMAGE.search(file.name)
    ]


def examination_of_files(paths: Sequence[Path], wanted: str | None = None) -> Examination:
    """One file; a 3D file for each phase, in the order given; or the files that a converter split one stack into."""
    volumes, notices = list(map(read_volume, paths)), []
    names, named = [volume.name for volume in volumes], wanted is not None
    check_one_visit(volumes)
    if split_by_trigger(volumes) or not all(same_grid(volumes[0], volume) for volume in volumes):
        if len(stacks := stacks_among(volumes)) == 1 and sum(map(len, runs := stacks[0].runs)) == len(volumes):
            if len(runs) == 1 and runs[0] != volumes:
                notices.append(reading.FILES_SORTED())
            return Examination(Patient(), (_series("1", stacks[0], paths, Patient(), notices, named=named),))
    elif sorted_as_text(names):
        notices.append(reading.FILES_OUT_OF_ORDER())
    _check_spacing_stated(volumes)
    whole = as_phases(volumes)
    stack = VolumeStack([[whole]], protocols_among([[whole]])[whole], 0)
    return Examination(Patient(), (_series("1", stack, paths, Patient(), notices, named=named),))


def examination_of_folder(folder: Path, paths: Sequence[Path], wanted: str | None) -> Examination:
    """A patient folder of ACDC or EMIDEC, or what dcm2niix made of a series or of a whole examination."""
    patient, notices = patient_in(folder)
    path_of, refusals = {}, []
    for path in paths:
        try:
            path_of[read_volume(path)] = path
        except NoGreyLevelsError as error:  # dcm2niix converts screen shots too
            refusals.append(error)
    if not path_of:
        raise refusals[0]
    stacks = sorted(stacks_among(list(path_of)), key=lambda stack: by_number(stack.first.name))
    found: dict[Series, VolumeStack] = {}
    for number, stack in enumerate(stacks, start=1):
        chosen = [reading.SERIES_CHOSEN(series=number)] if len(stacks) > 1 else []
        own = [path_of[part] for run in stack.runs for part in run]
        found[_series(str(number), stack, own, patient, [*chosen, *notices], named=wanted is not None, among=stacks)] = stack
    if len(found) == 1:
        return Examination(patient, tuple(found))
    if wanted is not None:
        named = [each for each in found if wanted.strip().lower() in {each.key, each.description.lower()}]
        if not named:
            raise unknown_series_error(printable(wanted), list(found))
        best = dict.fromkeys(TASKS, named)
    elif all(volume.from_dcm2niix for volume in path_of) or sum(each.slices >= MIN_STACK_SLICES for each in found) == 1:
        best = {task: _best(found, task) for task in TASKS}
    else:
        names = ", ".join(f"'{printable(path.name)}'" for path in paths[:4])
        raise InputError(
            f"The folder holds {len(paths)} image files (",
            Private(names),
            "). Name the one to analyse, each phase's file in order, or an examination's cine and late enhancement; ",
            Option("cardiacmr batch"),
            " analyses a folder of studies.",
        )
    main = next((found[each].first for task in TASKS for each in best[task]), None)
    visit = next((stack.visit for stack in stacks if stack.first is main), 0)
    series = [replace(each, tasks=tuple(task for task in best if each in best[task])) for each in found]
    views = [_long_axis_cine(each, stack.runs, main, patient) for each, stack in found.items() if stack.visit == visit]
    return Examination(patient, tuple(series), tuple(filter(None, views)))


def _check_spacing_stated(volumes: Sequence[Volume]) -> None:
    for volume in volumes:
        if volume.geometry_fault:
            raise file_error(volume.name, f"{volume.geometry_fault}. Write the true spacing into it.")


def _study(stack: Sequence[Run], patient: Patient, notices: Sequence[Notice]) -> Study:
    _check_spacing_stated([part for run in stack for part in run])
    volume = as_stack(stack)
    voxels = volume.read()
    pixels = np.ascontiguousarray(voxels, voxels.dtype.newbyteorder("="))
    return Study(pixels, volume.geometry, volume.times_ms, patient=patient, warnings=(*notices, *volume.notices))


def _series(
    key: str,
    stack: VolumeStack,
    paths: Sequence[Path],
    patient: Patient,
    notices: Sequence[Notice],
    *,
    named: bool,
    among: Sequence[VolumeStack] = (),
) -> Series:
    """The stack as a `Series` that is offered for every task. `among` are all the input's stacks, if it has several."""
    first, runs = stack.first, stack.runs

    def read(task: Task) -> Study:
        # A name that dcm2niix did not give may mean anything, so it can cause a warning but not a refusal.
        stack_notices = protocol_notices(stack.protocol, task, named=named or not first.from_dcm2niix)
        cines = [other.origin for other in among if task == "scar" and other.protocol.kind == "cine"]
        stack_notices += pairing_notices(stack.origin, cines, named=named)
        return checked(_study(runs, patient, [*stack_notices, *notices]), task)

    phases, slices = sum(part.shape[0] for part in runs[0]), sum(run[0].shape[1] for run in runs)
    with suppress(InputError):  # the stack is still listed, and reading it raises the error
        phases, slices = as_stack(runs).shape[:2]
    span_mm = (slices - 1) * first.geometry.slice_mm
    return Series(
        key=key,
        description=printable(stem_of(first.name)),
        protocol=stack.protocol,
        slices=slices,
        phases=phases,
        tasks=tuple(TASKS),
        short_axis=planes.is_short_axis(name_of(first), first.normal, slices, span_mm),
        cardiac=_is_cardiac(first, phases, slices),
        files=frozenset(paths),
        space=stack.visit,
        details=details_of(
            visit=(stack.visit, len({other.visit for other in among})),
            patient=visit_of(first).patient,
            inversions_ms=[time for run in runs for time in inversions_ms(run[0])],
        ),
        read=read,
    )


def _is_cardiac(volume: Volume, phases: int, slices: int) -> bool:
    """Whether it has few thick slices, fine pixels, and a cardiac name, plane or time step. fMRI is coarser and slower."""
    name, geometry = f"{name_of(volume)} {volume.fields.get('BodyPartExamined', '').lower()}", volume.geometry
    coarse = max(geometry.pixel_mm) > _MAX_CINE_PIXEL_MM
    if (
        volume.geometry_fault
        or coarse
        or geometry.slice_mm < _MIN_CINE_SLICE_MM
        or not MIN_STACK_SLICES <= slices <= _MAX_CINE_SLICES
    ):
        return False
    named = any(words.search(name) for words in (series_names.HEART, series_names.CINE, series_names.SHORT_AXIS))
    placeholder_step = volume.step_ms == 1000 and not volume.from_dcm2niix  # writers put 1 s where they know no time step
    cine_timing = phases > 1 and (volume.step_ms < _MAX_PHASE_STEP_MS or placeholder_step)
    return named or planes.near_short_axis(volume.normal) or cine_timing


def _best(found: dict[Series, VolumeStack], task: Task) -> list[Series]:
    names = {each: name_of(stack.first) for each, stack in found.items()}
    preferences: list[Callable[[Series, Sequence[Series]], object]] = [
        lambda each, _: planes.suggests_short_axis(names[each], found[each].first.normal),
        lambda each, rivals: each.slices > MIN_COMPARABLE_SIZE * max(other.slices for other in rivals),
    ]
    if task == "scar":  # phase-sensitive images are preferred
        preferences += [lambda each, _: _REAL.search(names[each]), lambda each, _: series_names.names_psir(names[each])]
    short_axis = [each for each in found if each.short_axis]
    return best_stacks(
        short_axis, task, protocol_of=lambda each: each.protocol, visit_of=lambda each: found[each].visit, preferences=preferences
    )


def _long_axis_cine(series: Series, stack: Sequence[Run], main: Volume | None, patient: Patient) -> LongAxisCine | None:
    first = stack[0][0]
    along = planes.is_long_axis(name_of(first), first.normal, main.normal if main else None)
    if not (along and series.protocol is Protocol.CINE and series.slices == 1 and first.geometry.oriented):
        return None
    volume = as_stack(stack)
    return LongAxisCine(
        key=series.key,
        description=series.description,
        geometry=volume.geometry,
        shape=(volume.shape[0], *volume.shape[2:]),
        times_ms=volume.times_ms,
        cycle_ms=None,
        read=partial(_study, stack, patient, ()),
    )
