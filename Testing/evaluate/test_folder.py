"""What `evaluate` saves, and how it takes up a run that was stopped."""

import json
import re
import shutil

import nibabel
import numpy as np
import pytest
from evaluate.test_evaluate import cells, run, scores_in

from cardiacmr.cli import evaluate
from cardiacmr.errors import InputError
from cardiacmr.evaluate import experiments, stored_trials, trials
from cardiacmr.evaluate.plots import plots
from cardiacmr.evaluate.scores import Score
from cardiacmr.version import __version__


@pytest.fixture(autouse=True)
def _no_plots_and_one_process(monkeypatch):
    monkeypatch.setattr(experiments, "plots", lambda scores: {})
    monkeypatch.setattr(evaluate, "cores", lambda: 1)


def test_a_stopped_run_goes_on_and_only_changed_work_is_repeated(emidec, tmp_path, monkeypatch):
    ran, run_trial = [], stored_trials.run_trial

    def stopped_at_the_second(case, task, trial):
        ran.append(case.name)
        if len(ran) == 2:
            raise KeyboardInterrupt
        return run_trial(case, task, trial)

    monkeypatch.setattr(stored_trials, "run_trial", stopped_at_the_second)
    command = ["evaluate", emidec, "--method", "nsd", "--guided", "--out", tmp_path / "out"]
    assert [run(*command), run(*command), run(*command, "--overwrite")] == [1, 0, 0]
    assert ran == ["Case_N002", "Case_P001", "Case_P001"]
    assert run(*command, "--overwrite", "--set", "n=5") == 0
    assert len(ran) == 5


def test_processes_give_the_scores_of_one(emidec, tmp_path):
    for jobs in "12":
        assert run("evaluate", emidec, "--method", "fwhm", "--guided", "--jobs", jobs, "--out", tmp_path / jobs) == 0
    assert scores_in(tmp_path / "1") == scores_in(tmp_path / "2")


def test_the_page_shows_the_worst_case_first_and_the_record_repeats_the_run(acdc, tmp_path):
    worst = (acdc / "testing/patient101").rename(acdc / "testing/x&y")
    for path in worst.glob("*_gt.nii.gz"):
        image = nibabel.load(path)
        nibabel.save(nibabel.Nifti1Image(np.roll(np.asarray(image.dataobj), 9, 0), image.affine), path)
    out = tmp_path / "out"
    assert run("evaluate", acdc, "--split", "all", "--method", "fuzzy", "--set", "margin_mm=0", "--out", out) == 0
    page = (out / "cases.html").read_text("utf-8")
    assert re.findall(r"<figcaption>(\S+):", page) == ["x&amp;y", "patient001"]
    assert [(out / name).is_file() for name in re.findall(r'(?:src|href)="(.+?)"', page)] == [True] * 4
    record = json.loads((out / "evaluation.json").read_text("utf-8"))
    assert (record["software_version"], record["sections"][0]["cases"]) == (__version__, ["patient001", "x&y"])
    assert re.search("--split all --method fuzzy .* --set margin_mm=0", record["command"])


def test_a_refused_experiment_keeps_the_others(acdc, emidec, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(evaluate.Experiment, "ablations", {})
    monkeypatch.setattr(evaluate.Experiment, "ablation_tables", lambda *_: "")
    assert run("evaluate", emidec, acdc, "--experiment", "bayes", "goyal", "--out", tmp_path / "out") == 1
    assert "need 4 cases with scar" in capsys.readouterr().err
    assert "Not run." in (tmp_path / "out/summary.md").read_text("utf-8")
    assert "fuzzy" in {row["method"] for row in scores_in(tmp_path / "out")}


def test_a_second_reader_is_scored_like_a_method(acdc, tmp_path):
    second = shutil.copytree(acdc, tmp_path / "second")
    for path in second.rglob("*_gt.nii.gz"):
        image = nibabel.load(path)
        nibabel.save(nibabel.Nifti1Image(np.roll(np.asarray(image.dataobj), 1, 0), image.affine), path)
    assert run("evaluate", acdc, "--method", "fuzzy", "--second-reader", second, "--out", tmp_path / "out") == 0
    text = (tmp_path / "out/summary.md").read_text("utf-8")
    assert 0.85 < float(cells(text, ["second reader", "endocardium"])[1].split()[0]) < 0.98
    assert cells(text, ["second reader", "EF (%)"])[:2] == ["1", "0.0"]


@pytest.mark.parametrize(("patients", "limits"), [(2, []), (6, ["-1.96 SD: -1.2", "+1.96 SD: 6.2"])])
def test_the_limits_of_agreement_are_labelled_where_there_are_enough_patients(patients, limits):
    scores = [Score(str(n), "", (), {"lv_mass_g": (100 + 2 * n, 100 + n)}) for n in range(patients)]
    assert re.findall(r"[-+]1.96 SD: [-\d.]+", plots({"m": scores})["agreement-m.svg"].decode()) == limits


def test_a_fault_of_the_machine_never_stays_as_a_score(emidec, tmp_path, monkeypatch):
    def refused(case, trial):
        raise InputError("The runtime fails to load.")

    command = ["evaluate", emidec, "--guided", "--out", tmp_path / "out", "--overwrite", "--method"]
    assert run(*command, "network", "--set", "weights=nowhere") == 1
    with monkeypatch.context() as patched:
        patched.setitem(trials._ANALYSES, "scar", refused)
        run(*command, "nsd")
    assert "fails to load" in (tmp_path / "out/scores.csv").read_text("utf-8")
    run(*command, "nsd")
    assert "fails to load" not in (tmp_path / "out/scores.csv").read_text("utf-8")
