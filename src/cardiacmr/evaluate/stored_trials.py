"""Running methods over a data set case by case, saving each case's score, labels and picture."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from cardiacmr.evaluate.contour_pictures import contour_sheet
from cardiacmr.evaluate.datasets import DataSet
from cardiacmr.evaluate.scores import Score
from cardiacmr.evaluate.store import Store, content_digest, stored_name
from cardiacmr.evaluate.trials import Scores, Trial, by_patient, run_trial
from cardiacmr.io.folder.staging import staged
from cardiacmr.io.formats.nifti import write_nifti
from cardiacmr.methods import MODEL_PARAMETERS


@dataclass(frozen=True)
class StoredScore:
    """One trial on one case. `name` is that of its files in the store, without their endings."""

    trial: str
    name: str
    score: Score


def run_stored_trials(
    data: DataSet, trials: Mapping[str, Trial], store: Store, pictured: Collection[str]
) -> tuple[Scores, list[StoredScore]]:
    """The scores by patient, and case by case those of the `pictured` trials, whose labels and pictures are saved too."""
    jobs = [partial(_run_case, replace(data, entries=[entry]), trials, store.folder, set(pictured)) for entry in data.entries]
    stored = [
        StoredScore(trial, name, Score.from_json((store.folder / f"{name}.json").read_text("utf-8")))
        for answer in store.run(data.name, jobs)
        for trial, name in json.loads(answer).items()
    ]
    scores = {trial: by_patient(each.score for each in stored if each.trial == trial) for trial in trials}
    return scores, [each for each in stored if each.trial in pictured]


def _run_case(data: DataSet, trials: Mapping[str, Trial], folder: Path, pictured: Collection[str]) -> str:
    """Run the trials that have no score, or a refusal. A score is moved into place last, so it marks a whole set of files."""
    (case,) = data
    scan = stored_name("", case.name, case.group, case.study.pixels, case.study.geometry.voxel_to_lps, case.labels)
    names = {}
    for title, trial in trials.items():
        models = [content_digest(Path(model).expanduser()) for key in MODEL_PARAMETERS if (model := trial.parameters.get(key))]
        name = names[title] = stored_name(" ".join([case.name, *case.stacks, title]), scan, trial, models, title in pictured)
        if (path := folder / f"{name}.json").exists() and not Score.from_json(path.read_text("utf-8")).refusal:
            continue
        score, labels = run_trial(case, data.task, trial)
        with staged(folder) as stage:
            if title in pictured:
                write_nifti(stage.folder / f"{name}.nii.gz", labels, case.study)
                contour_sheet(case, data.task, labels).save(stage.folder / f"{name}.png", compress_level=1)
            (stage.folder / f"{name}.json").write_text(score.to_json(), "utf-8")
            stage.commit(last=f"{name}.json")
    return json.dumps(names)
