"""The real patients that a network learns from: the public ones listed in `patients/`, and a site's own."""

import csv
import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from cardiacmr import InputError, read_labels, read_study
from cardiacmr.evaluate.datasets import DataSet, read_cases
from cardiacmr.study import Study, Task

FOLDS = 3


@dataclass(frozen=True, eq=False)
class LabelledStudy:
    study: Study
    labels: np.ndarray
    group: str = ""


def listed(name: str) -> dict[str, int]:
    """The patients of "acdc" or "emidec" that training may use, each with its fold of the cross-validation."""
    with (Path(__file__).parent / "patient_lists" / f"{name}.csv").open() as file:
        return {row["patient"]: int(row["fold"]) for row in csv.DictReader(file)}


def public_cases(data: Path, name: str, folds: set[int]) -> DataSet:
    """The listed patients of those folds, from the folder `name` in `data`."""
    wanted = {patient for patient, fold in listed(name).items() if fold in folds}
    cases = read_cases(data / name)
    if missing := sorted(wanted - {entry.name for entry in cases.entries}):
        raise InputError(f"{data / name} lacks {missing[0]}, which training uses. Give the whole published training set.")
    return replace(cases, entries=[entry for entry in cases.entries if entry.name in wanted])


def public_studies(data: Path, name: str, without_fold: int | None) -> Iterator[LabelledStudy]:
    for case in public_cases(data, name, set(range(FOLDS)) - {without_fold}):
        yield LabelledStudy(case.study, case.labels, case.group)


def own_studies(studies: Path, results: Path, task: Task) -> Iterator[LabelledStudy]:
    """Each entry of `studies` that has a folder of its name in `results`. Of a cine, ED and ES are taken: readers check those."""
    entries = [entry for entry in sorted(studies.iterdir()) if (results / entry.name / "results.json").exists()]
    if not entries:
        raise InputError(f"{results} has no folder of results named after an entry of {studies}. Give those of a batch.")
    for entry in entries:
        study = read_study(entry, task=task)
        labels = read_labels(results / entry.name / "labels.nii.gz", study)
        measured = json.loads((results / entry.name / "results.json").read_bytes())
        phases = [measured.get(key) or 0 for key in ("ed_phase", "es_phase")] if task == "cine" else [0]
        if task == "cine" and measured.get("es_phase") is None:
            phases[1] = phases[0]
        yield LabelledStudy(Study(study.pixels[phases], study.geometry), labels[phases])
