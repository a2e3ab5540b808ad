"""NIfTI and NRRD files, named one by one or found in a folder, to an `Examination`."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from cardiacmr.errors import InputError
from cardiacmr.examination import FEWEST_SLICES, KIND_FOR, Examination, LongAxisCine, Series, SeriesKind, listing
from cardiacmr.io import views
from cardiacmr.io.acquisitions import Run, by_number, split_by_trigger, stacks_among
from cardiacmr.io.checks import checked
from cardiacmr.io.files import File, printable
from cardiacmr.io.info import patient_in
from cardiacmr.io.volume import NoGreyLevelsError, Volume, has_suffix, stem_of
from cardiacmr.io.volumes import as_phases, as_stack, read_volume, same_grid
from cardiacmr.results.warnings import reading
from cardiacmr.study import Notice, Patient, Study, Task

_NOT_AN_IMAGE = re.compile(
    r"(^|/)contours/|(_gt|\.seg|(^|/)(labels|papillary|grey_zone|scar_probability))\.n[^/]*$", re.IGNORECASE
)
_NOT_MAGNITUDE, _REAL = views.words(r"ph(?![ _-]?\d)|imaginary"), views.words("real")  # as dcm2niix marks them
_CINE_PIXEL_MM, _CINE_SLICE_MM, _MOST_CINE_SLICES, _LONGEST_STEP_MS = 2.8, 5, 24, 200


def images_among(files: Sequence[File]) -> list[Path]:
    """A folder's NIfTI and NRRD files, but for the labels of ACDC, EMIDEC, Slicer and our own results."""
    return [
        file.path for file in files if not file.member and has_suffix(Path(file.name)) and not _NOT_AN_IMAGE.search(file.name)
    ]


def examination_of_files(paths: Sequence[Path]) -> Examination:
    """One file; a 3D file for each phase, in the order given; or the files that a converter split one stack into."""
    volumes, notices = list(map(read_volume, paths)), []
    names = [volume.name for volume in volumes]
    if split_by_trigger(volumes) or not all(same_grid(volumes[0], volume) for volume in volumes):
        if len(stacks := stacks_among(volumes)) == 1 and sum(map(len, stacks[0])) == len(volumes):
            notices += [reading.FILES_SORTED()] * (len(stacks[0]) == 1 and stacks[0][0] != volumes)
            return Examination(Patient(), (_series("1", stacks[0], paths, Patient(), notices),))
    elif names == sorted(names) != sorted(names, key=by_number) and len({re.sub(r"\d", "", name) for name in names}) == 1:
        notices.append(reading.FILES_OUT_OF_ORDER())  # as a shell expands frame*.nii
    _check_spacing_stated(volumes)
    return Examination(Patient(), (_series("1", [[as_phases(volumes)]], paths, Patient(), notices),))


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
    stacks = sorted(stacks_among(list(path_of)), key=lambda stack: by_number(stack[0][0].name))
    found = {}
    for number, stack in enumerate(stacks, start=1):
        chosen = [reading.SERIES_CHOSEN(series=number)] * (len(stacks) > 1)
        series = _series(str(number), stack, [path_of[part] for run in stack for part in run], patient, [*chosen, *notices])
        found[series] = stack
    if len(found) == 1:
        return Examination(patient, tuple(found))
    if wanted is not None:
        named = [each for each in found if wanted.strip().lower() in {each.key, each.description.lower()}]
        if not named:
            raise InputError(f"There is no series '{printable(wanted)}'. Choose one of these:{listing(list(found))}")
        best = dict.fromkeys(KIND_FOR, named)
    elif all(volume.converted for volume in path_of) or sum(each.slices >= FEWEST_SLICES for each in found) == 1:
        best = {task: _best(found, task) for task in KIND_FOR}
    else:
        names = ", ".join(f"'{printable(path.name)}'" for path in paths[:4])
        raise InputError(
            f"The folder holds {len(paths)} image files ({names}). Name the one to analyse, or each phase's file in order; "
            "'cardiacmr batch' analyses a folder of studies."
        )
    main = next((found[each][0][0] for task in KIND_FOR for each in best[task]), None)
    return Examination(
        patient,
        tuple(replace(each, tasks=tuple(task for task in best if each in best[task])) for each in found),
        tuple(view for each, stack in found.items() if (view := _long_axis(each, stack, main, patient))),
    )


def _check_spacing_stated(volumes: Sequence[Volume]) -> None:
    for volume in volumes:
        if volume.doubt:
            raise InputError(f"The file '{printable(volume.name)}' {volume.doubt}. Write the true spacing into it.")


def _study(stack: Sequence[Run], patient: Patient, notices: Sequence[Notice]) -> Study:
    _check_spacing_stated([part for run in stack for part in run])
    volume = as_stack(stack)
    voxels = volume.read()
    pixels = np.ascontiguousarray(voxels, voxels.dtype.newbyteorder("="))
    return Study(pixels, volume.geometry, volume.times_ms, patient=patient, warnings=(*notices, *volume.notices))


def _name(volume: Volume) -> str:
    return f"{volume.fields.get('SeriesDescription', '')} {stem_of(volume.name)}".lower()


def _series(key: str, stack: Sequence[Run], paths: Sequence[Path], patient: Patient, notices: Sequence[Notice]) -> Series:
    """As the only one of its input, which serves either task."""
    first = stack[0][0]
    phases, slices = sum(part.shape[0] for part in stack[0]), sum(run[0].shape[1] for run in stack)
    with suppress(InputError):  # it is listed, and reading it gives the reason
        phases, slices = as_stack(stack).shape[:2]
    span_mm = (slices - 1) * first.geometry.slice_mm
    return Series(
        key=key,
        description=printable(stem_of(first.name)),
        kind=_kind(first, phases),
        slices=slices,
        phases=phases,
        tasks=tuple(KIND_FOR),
        short_axis=views.is_short_axis(_name(first), first.normal, slices, span_mm),
        cardiac=_is_cardiac(first, phases, slices),
        files=frozenset(paths),
        read=lambda task: checked(_study(stack, patient, notices), task),
    )


def _kind(volume: Volume, phases: int) -> SeriesKind:
    name = views.subject_of(_name(volume))
    named = views.CINE.search(name) or (views.LGE.search(name) and not views.MAP.search(name))
    if volume.converted and (
        views.BEATING.search(name) or _NOT_MAGNITUDE.search(name) or (views.OTHER.search(name) and not named)
    ):
        return "other"
    if phases > 1:
        return "cine"
    return "lge" if views.LGE.search(name) or "InversionTime" in volume.fields else "unknown"


def _is_cardiac(volume: Volume, phases: int, slices: int) -> bool:
    """Few thick slices of fine pixels, with the heart's name, plane or pace. fMRI's are coarse, and seconds apart."""
    name, geometry = f"{_name(volume)} {volume.fields.get('BodyPartExamined', '').lower()}", volume.geometry
    coarse = max(geometry.pixel_mm) > _CINE_PIXEL_MM
    if volume.doubt or coarse or geometry.slice_mm < _CINE_SLICE_MM or not FEWEST_SLICES <= slices <= _MOST_CINE_SLICES:
        return False
    named = any(words.search(name) for words in (views.HEART, views.CINE, views.SHORT_AXIS))
    paced = volume.step_ms < _LONGEST_STEP_MS or volume.step_ms == 1000  # a step of 1 is a placeholder
    return (
        named
        or views.near_short_axis(volume.normal)
        or (phases > 1 and paced and not (volume.converted and volume.step_ms == 1000))
    )


def _best(found: dict[Series, list[Run]], task: Task) -> list[Series]:
    best = [each for each in found if each.short_axis and each.kind in {KIND_FOR[task], "unknown"}]
    preferences: list[Callable[[Series, str], object]] = [
        lambda each, name: each.kind == KIND_FOR[task],
        lambda each, name: views.SHORT_AXIS.search(name) or views.near_short_axis(found[each][0][0].normal),
        lambda each, name: each.slices > 0.6 * max(other.slices for other in best),
        lambda each, name: task == "scar" and _REAL.search(name),
        lambda each, name: task == "scar" and views.PSIR.search(name) and not views.MAGNITUDE.search(name),
    ]
    for preferred in preferences:
        best = [each for each in best if preferred(each, _name(found[each][0][0]))] or best
    return best


def _long_axis(series: Series, stack: Sequence[Run], main: Volume | None, patient: Patient) -> LongAxisCine | None:
    first = stack[0][0]
    along = views.is_long_axis(_name(first), first.normal, main.normal if main else None)
    if not (along and series.kind == "cine" and series.slices == 1 and first.geometry.oriented):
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
