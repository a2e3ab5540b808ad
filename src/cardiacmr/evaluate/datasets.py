"""The public data sets as cases: a study with its reference labels in our scheme.

A folder is recognised by its file names, at any depth. A `cases.csv` at its top, with the columns `case` and `split` and
perhaps `group`, chooses and sorts the cases. Without one, the names of the folders as published give split and group.
"""

import csv
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from cardiacmr.errors import InputError, Private
from cardiacmr.evaluate.sunnybrook import ImageIndex, contoured_studies, read_contoured_study
from cardiacmr.io import read_labels, read_study
from cardiacmr.study import Label, Study, Task

ACDC_LABELS = {1: Label.RV.value, 2: Label.MYOCARDIUM.value, 3: Label.CAVITY.value}
Scan = tuple[Study, np.ndarray, Mapping[str, ImageIndex]]


@dataclass(frozen=True, eq=False)
class LabelledStudy:
    """One run's input and what it should give.

    Attributes:
        name: the patient. Where ED and ES are stacks of different slices, they are two cases of one name.
        labels: of the shape of the study's pixels.
        stacks: the labelled images, under "ED", "ES" or "LGE", as an index into `labels`.
        sparse: only some contours were drawn, so an image without myocardium says nothing about the epicardium.
    """

    name: str
    split: str
    group: str
    study: Study
    labels: np.ndarray
    stacks: Mapping[str, ImageIndex]
    sparse: bool = False


@dataclass(frozen=True)
class Entry:
    """A case that has not been read yet."""

    name: str
    split: str
    group: str
    read: Callable[[], Scan]


@dataclass(frozen=True)
class DataSet:
    """Iterating reads one case at a time."""

    name: str
    task: Task
    entries: list[Entry]

    def __len__(self) -> int:
        return len(self.entries)

    def __iter__(self) -> Iterator[LabelledStudy]:
        for entry in self.entries:
            try:
                scan = entry.read()
            except (ValueError, BadZipFile) as error:
                cause = error.parts if isinstance(error, InputError) else (Private(error),)
                raise InputError(
                    "The case ", Private(entry.name), " cannot be read. Repair it or leave it out. ", *cause
                ) from error
            yield LabelledStudy(entry.name, entry.split, entry.group, *scan, sparse=self.name == "Sunnybrook")


def read_cases(folder: Path | str, splits: Collection[str] = ()) -> DataSet:
    """The cases of an ACDC, Sunnybrook or EMIDEC folder that lie in the splits, or all of them where none is named."""
    folder = Path(folder)
    kinds: list[tuple[str, Task, Callable[[Path], Iterator[Entry]]]]
    kinds = [("ACDC", "cine", _acdc), ("Sunnybrook", "cine", _sunnybrook), ("EMIDEC", "scar", _emidec)]
    found = [DataSet(name, task, entries) for name, task, find in kinds if (entries := list(find(folder)))]
    if not found:
        raise InputError(Private(folder), " holds no labelled cases. Give a folder laid out as ACDC, Sunnybrook or EMIDEC is.")
    if len(found) > 1:
        raise InputError(Private(folder), f" holds both {found[0].name} and {found[1].name} cases. Give one data set's folder.")
    ((name, count),) = Counter(entry.name for entry in found[0].entries).most_common(1)
    if count > (2 if found[0].name == "Sunnybrook" else 1):  # its ED and ES may be stacks of their own
        raise InputError(Private(folder), " holds several cases called ", Private(name), ". Give each patient a name of its own.")
    entries = _as_listed(found[0].entries, folder / "cases.csv") if (folder / "cases.csv").exists() else found[0].entries
    known = sorted({entry.split for entry in entries})
    if unknown := sorted(set(splits) - set(known)):
        splits_known = Private(", ".join(filter(None, known)) or "none")
        raise InputError(Private(folder), " has no split '", Private(unknown[0]), "'. It has: ", splits_known, ".")
    return DataSet(found[0].name, found[0].task, [entry for entry in entries if not splits or entry.split in splits])


def _as_listed(entries: list[Entry], table: Path) -> list[Entry]:
    rows = list(csv.DictReader(table.read_text("utf-8-sig", "replace").splitlines(), restval=""))
    if not rows or not {"case", "split"} <= set(rows[0]):
        raise InputError(Private(table), " needs the columns case and split, separated by commas.")
    listed = {row["case"]: row for row in rows if row["case"]}
    if missing := sorted(set(listed) - {entry.name for entry in entries}):
        raise InputError(
            Private(table),
            " lists ",
            Private(missing[0]),
            ", which is missing or has no labels. Add the case, or remove its row.",
        )
    return [
        Entry(entry.name, row["split"], row.get("group") or entry.group, entry.read)
        for entry in entries
        if (row := listed.get(entry.name))
    ]


def _published_split(path: Path, top: Path) -> str:
    """The split that a folder between the two is named after."""
    names = "/".join((top.resolve().name, *path.relative_to(top).parts)).lower()
    words = re.findall("(?<![a-z])(train|test|validation|online)", names)
    return words[-1] if words else ""


def _read_stacks(files: Mapping[str, tuple[Path, Path]], task: Task, label_map: Mapping[int, int] | None = None) -> Scan:
    """One phase from each pair of an image and its labels."""
    phases = [read_study(image, task=task) for image, _ in files.values()]
    labels = [read_labels(path, phase, label_map=label_map) for (_, path), phase in zip(files.values(), phases, strict=True)]
    study = phases[0] if len(phases) == 1 else read_study([image for image, _ in files.values()], task=task)
    slices = np.arange(study.pixels.shape[1])
    return study, np.concatenate(labels), {name: (np.full_like(slices, phase), slices) for phase, name in enumerate(files)}


def _with_image(labels: Path) -> tuple[Path, Path]:
    return labels.with_name(labels.name.replace("_gt.", ".")), labels


def _acdc(top: Path) -> Iterator[Entry]:
    for patient in sorted({path.parent for path in top.rglob("*_frame*_gt.nii*")}):
        text = (patient / "Info.cfg").read_text(errors="replace") if (patient / "Info.cfg").exists() else ""
        info = dict(re.findall(r"(\w+): *(\S+)", text))
        frames = sorted(patient.glob("*_frame*_gt.nii*"), reverse=int(info.get("ED", 0)) > int(info.get("ES", 0)))
        if len(frames) != 2:
            raise InputError(Private(patient), f" has {len(frames)} labelled frames. An ACDC patient has two, ED and ES.")
        files = {"ED": _with_image(frames[0]), "ES": _with_image(frames[1])}
        read = partial(_read_stacks, files, "cine", ACDC_LABELS)
        yield Entry(patient.name, _published_split(patient, top), info.get("Group", ""), read)


def _sunnybrook(top: Path) -> Iterator[Entry]:
    for path in sorted(top.rglob("*_e[ds]_gt.nii*")):
        name, moment, _ = path.name.rsplit("_", 2)
        read = partial(_read_stacks, {moment.upper(): _with_image(path)}, "cine")
        yield Entry(name, _published_split(path.parent, top), _sunnybrook_group(name), read)
    for name, images, contours in contoured_studies(top):
        read = partial(read_contoured_study, images, contours)
        yield Entry(name, _published_split(contours, top), _sunnybrook_group(name), read)


def _sunnybrook_group(name: str) -> str:
    return found[1] if (found := re.fullmatch(r"SC-(.+)-\d+", name)) else ""


def _emidec(top: Path) -> Iterator[Entry]:
    for labels in sorted(top.rglob("Contours/*.nii*")):
        patient = labels.parents[1]
        group = {"Case_N": "normal", "Case_P": "infarct"}.get(patient.name[:6], "")
        read = partial(_read_stacks, {"LGE": (patient / "Images" / labels.name, labels)}, "scar")
        yield Entry(patient.name, _published_split(patient, top), group, read)
