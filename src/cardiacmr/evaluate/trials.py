"""Running methods over a data set."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from cardiacmr.analysis import analyse_cine, analyse_scar
from cardiacmr.errors import InputError, Private
from cardiacmr.evaluate.datasets import DataSet, LabelledStudy
from cardiacmr.evaluate.reference_input import click_of, clicks_of, myocardium_of
from cardiacmr.evaluate.scores import Score, score_case
from cardiacmr.measure import measure_cine
from cardiacmr.methods import MODEL_PARAMETERS, load_method, parameters_of
from cardiacmr.options import CineOptions, ScarOptions
from cardiacmr.results.analysis import Analysis
from cardiacmr.study import Progress, Task, no_progress

Scores = dict[str, list[Score]]
"""Each trial's name with its patients' scores."""


@dataclass(frozen=True)
class Trial:
    """A method with its settings.

    Attributes:
        guided: a cine method gets one click from the reference, and a scar method the reference's myocardium.
        paper_input: `levelset` gets a click on every image, and `fuzzy` a centred ventricle, in place of the locator.
    """

    method: str
    guided: bool = False
    parameters: Mapping[str, Any] = field(default_factory=dict)
    paper_input: bool = False


def with_settings(task: Task, trials: Mapping[str, Trial], settings: Mapping[str, Any]) -> dict[str, Trial]:
    """Apply each setting to the trials whose method has it, unless the trial sets it itself. Refuse one that fits none."""
    known = {trial.method: asdict(load_method(task, trial.method).Parameters()) for trial in trials.values()}
    for name in settings:
        if not any(name in parameters for parameters in known.values()):
            raise InputError(
                "No chosen method has a parameter '", Private(name), "'. Leave it out, or add the method that has it."
            )

    def configured(trial: Trial) -> Trial:
        applicable = {key: value for key, value in settings.items() if key in known[trial.method]}
        return replace(trial, parameters={**applicable, **trial.parameters})

    return {name: configured(trial) for name, trial in trials.items()}


def check_trials(task: Task, trials: Mapping[str, Trial]) -> None:
    """A wrong name, a missing file or a missing package must stop the run, and not count as a refusal of every case."""
    for trial in trials.values():
        parameters_of(load_method(task, trial.method), trial.parameters)
        for name in MODEL_PARAMETERS:
            if (path := trial.parameters.get(name)) and not Path(path).expanduser().exists():
                raise InputError(f"The parameter {name} names ", Private(path), ", which does not exist. Check the path.")
        if (trial.method == "network" or (task == "scar" and not trial.guided)) and not find_spec("onnxruntime"):
            raise InputError("The networks need the onnxruntime package. Install it, or score methods that run without them.")


def run_trials(data: DataSet, trials: Mapping[str, Trial], progress: Progress = no_progress) -> Scores:
    """The scores alone, in this process. Nothing is saved."""
    check_trials(data.task, trials)
    scores: Scores = {name: [] for name in trials}
    for done, case in enumerate(data):
        progress(done / len(data), f"{data.name}: {done} of {len(data)}")
        for name, trial in trials.items():
            scores[name].append(run_trial(case, data.task, trial)[0])
    return {name: by_patient(cases) for name, cases in scores.items()}


def by_patient(scores: Iterable[Score]) -> list[Score]:
    """One trial's scores, with each patient's stacks joined."""
    patients: dict[str, Score] = {}
    for score in scores:
        patients[score.name] = patients[score.name].joined(score) if score.name in patients else score
    return within_scope(list(patients.values()))


def within_scope(scores: list[Score]) -> list[Score]:
    """Leave the wall or the RV out of the scores where the method gave it for no patient, and so does not segment it."""
    given = {match.structure for score in scores for match in score.matches if match.volume_ml[0]}
    dependents = {"rv": {"rv", "rv_ef_percent"}, "myocardium": {"myocardium", "epicardium", "lv_mass_g"}}
    omitted = {name for structure, names in dependents.items() if structure not in given for name in names}
    return [
        replace(
            score,
            matches=tuple(match for match in score.matches if match.structure not in omitted),
            measured={key: pair for key, pair in score.measured.items() if key not in omitted},
        )
        for score in scores
    ]


def run_trial(case: LabelledStudy, task: Task, trial: Trial) -> tuple[Score, np.ndarray]:
    """The score and the labels, which are empty where the case is refused."""
    try:
        analysis = _ANALYSES[task](case, trial)
    except InputError as error:
        empty = np.zeros_like(case.labels)
        return score_case(case, task, empty, None, str(error)), empty
    return score_case(case, task, analysis.segmentation.labels, analysis.results), analysis.segmentation.labels


def _cine_analysis(case: LabelledStudy, trial: Trial) -> Analysis:
    options = CineOptions(method=trial.method, parameters=trial.parameters, seed=click_of(case) if trial.guided else None)
    if not trial.paper_input:
        return analyse_cine(case.study, options)
    method = load_method("cine", trial.method)
    found = method.segment_with_paper_input(case.study, clicks_of(case), parameters_of(method, trial.parameters))
    return Analysis("cine", case.study, found, measure_cine(case.study, found, options))


def _scar_analysis(case: LabelledStudy, trial: Trial) -> Analysis:
    contours = myocardium_of(case) if trial.guided else None
    return analyse_scar(case.study, ScarOptions(method=trial.method, parameters=trial.parameters), contours=contours)


_ANALYSES = {"cine": _cine_analysis, "scar": _scar_analysis}
