import csv
from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage

from cardiacmr.cli.main import main
from cardiacmr.errors import InputError
from cardiacmr.evaluate import trials
from cardiacmr.evaluate.ablation import ablation_table
from cardiacmr.evaluate.datasets import read_cases
from cardiacmr.evaluate.papers import EXPERIMENTS
from cardiacmr.evaluate.scores import Score, StructureScore, score_case
from cardiacmr.evaluate.summary import summary
from cardiacmr.evaluate.trials import Trial, run_trials, with_settings, within_scope
from cardiacmr.io import write_labels
from cardiacmr.measure import measure_cine
from cardiacmr.options import CineOptions
from cardiacmr.phantom import write_dicom
from cardiacmr.study import Segmentation


def run(*words):
    return main([str(word) for word in words])


def scores_in(folder):
    with (folder / "scores.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def cells(text, first):
    """The cells of the first table row that starts so."""
    rows = ([cell.strip() for cell in line.strip("|").split("|")] for line in text.splitlines())
    return next(row[len(first) :] for row in rows if row[: len(first)] == first)


def test_a_missed_slice_is_a_bad_contour_and_a_wider_one_has_its_distance(acdc):
    case = next(iter(read_cases(acdc)))
    cavity = case.labels == 1
    found = ndimage.binary_dilation(cavity, np.ones((1, 1, 3, 3))).astype(np.uint8)
    drawn = np.flatnonzero(cavity[0].any((1, 2)))
    found[0, drawn[2]] = 0
    (score,) = within_scope([score_case(case, "cine", found, None)])
    assert [(match.structure, match.stack) for match in score.matches] == [("endocardium", "ED"), ("endocardium", "ES")]
    assert [match.good_percent for match in score.matches] == pytest.approx([100 - 100 / len(drawn), 100])
    assert all(2 <= match.apd_mm <= 2 * 2**0.5 for match in score.matches)


def test_an_epicardium_that_was_not_drawn_is_not_held_against_a_method(sunnybrook, heart):
    (case,) = read_cases(sunnybrook)
    score = score_case(case, "cine", heart.labels, measure_cine(case.study, Segmentation(heart.labels, "m"), CineOptions()))
    assert [match.dice for match in score.matches if match.structure == "epicardium"] == pytest.approx([1], abs=0.005)
    assert "lv_mass_g" not in score.values
    assert score.values["lv_ef_percent"] == pytest.approx([heart.lv_ef_percent] * 2, abs=1.5)


def test_a_refused_case_scores_as_empty_and_is_counted(acdc, monkeypatch):
    def refuse(study, options):
        raise InputError("No ventricle.")

    monkeypatch.setattr(trials, "analyse_cine", refuse)
    text = summary(run_trials(read_cases(acdc), {"network": Trial("network")}))
    assert cells(text, ["network", "endocardium"])[:2] == ["4", "0.000 ± 0.000"]
    assert cells(text[text.index("Refused") :], ["network"]) == ["2 of 2 (100%)"]


def test_the_flag_table_parts_bad_from_good_ejection_fractions_and_ignores_notes():
    good = Score("a", "", (), {"lv_edv_ml": (100, 100), "lv_esv_ml": (44, 40)}, frozenset({"segments_unknown"}))
    bad = replace(good, measured={"lv_edv_ml": (100, 100), "lv_esv_ml": (46, 40)})
    text = summary({"m": [good, good, bad, replace(bad, flags=frozenset({"open_base"}))]})
    assert cells(text[text.index("quality flag") :], ["m", "any"]) == ["1 of 2 (50%)", "0 of 2 (0%)"]


def test_evaluate_scores_the_test_split_and_keeps_an_earlier_evaluation(acdc, heart, tmp_path, capsys):
    assert run("evaluate", acdc, "--out", tmp_path / "out") == 0
    (row,) = scores_in(tmp_path / "out")
    assert (row["case"], row["method"]) == ("patient101", "network")
    assert float(row["endocardium_dice"]) > 0.8
    assert float(row["reference_rv_ef_percent"]) == pytest.approx(float(row["rv_ef_percent"]), abs=15)
    assert float(row["reference_lv_edv_ml"]) == pytest.approx(heart.lv_edv_ml, rel=0.02)
    assert [b"<svg" in path.read_bytes() for path in (tmp_path / "out").glob("*.svg")] == [True] * 3
    assert (tmp_path / "out/summary.md").read_text("utf-8") in capsys.readouterr().out
    assert run("evaluate", acdc, "--out", tmp_path / "out") == 1
    (tmp_path / "out/scores.csv").write_text("my own")
    assert run("evaluate", acdc, "--out", tmp_path / "out", "--method", "fuzzy", "--overwrite") == 0
    assert (tmp_path / "out/scores.kept-1.csv").read_text() == "my own"
    assert run("evaluate", acdc, "--out", tmp_path / "other", "--set", "no_such=1") == 1
    assert run("evaluate", acdc, "--out", tmp_path / "other", "--experiment", "scar") == 1


def test_the_cine_papers_tables_hold_our_figures_beside_the_printed_ones(acdc):
    experiments = [EXPERIMENTS[name] for name in ("qian", "lynch", "goyal")]
    scores = run_trials(read_cases(acdc, ["test"]), {name: trial for each in experiments for name, trial in each.trials.items()})
    text = "".join(each.tables(scores) for each in experiments)
    assert not [score.refusal for patients in scores.values() for score in patients if score.refusal]
    assert cells(text, ["**Endocardium** in the paper"])[0] == "0.892 ± 0.043"
    assert float(cells(text, ["dp"])[0].split()[0]) > 0.8
    assert 0 < float(cells(text, ["dp, published, without closure"])[0].split()[0]) < 1
    assert 0 < float(cells(text, ["levelset"])[2]) < 5
    assert 0 < float(cells(text, ["levelset, published, a click on every image"])[2]) < 5
    assert float(cells(text[text.index("detection rates") :], ["dp"])[0].split()[0]) > 80
    assert cells(text, ["second reader"])[-2:] == ["none was given", "0.855"]
    assert float(cells(text, ["fuzzy", "EDV (mL)"])[0]) == pytest.approx(scores["fuzzy"][0].values["lv_edv_ml"][0], abs=0.06)


def test_one_command_runs_a_paper_in_every_form_beside_the_baseline(acdc, tmp_path):
    assert run("evaluate", acdc, "--experiment", "goyal", "--out", tmp_path) == 0
    dices = {row["method"]: float(row["endocardium_dice"]) for row in scores_in(tmp_path)}
    assert dices["fuzzy"] > max(dices["baseline"], dices["fuzzy, published"], dices["fuzzy without our find_ends"])
    text = (tmp_path / "summary.md").read_text("utf-8")
    assert float(cells(text, ["fuzzy without c_means"])[0]) == pytest.approx(dices["fuzzy without c_means"], abs=0.001)


def test_a_step_helps_only_where_the_interval_of_its_change_leaves_out_zero():
    def patients(*dices):
        return [
            Score(str(n), "", (StructureScore("endocardium", "ED", dice, (1, 1), np.empty((0, 2))),), {})
            for n, dice in enumerate(dices * 2)
        ]

    default, worse, mixed = patients(0.9, 0.7, 0.8, 0.6), patients(0.88, 0.69, 0.77, 0.58), patients(0.8, 0.8, 0.7, 0.7)
    scores = {
        "m": default,
        "m, published": worse,
        "baseline": worse,
        "m without a": mixed,
        "m without our b": patients(1, 1, 1, 1),
    }
    text = ablation_table("cine", "m", scores, {})
    assert [cells(text, [name])[-1] for name in scores] == ["", "worse", "worse", "no clear change", "better"]
    assert cells(text, ["baseline"])[1].startswith("-0.020 (-0.02")
    text = ablation_table("cine", "m", {name: each[:2] for name, each in scores.items()}, {})
    assert cells(text, ["baseline"])[1::3] == ["-0.015", "too few patients"]


def test_a_setting_reaches_the_methods_that_have_it_and_leaves_an_ablation_as_it_is():
    given = {"network": Trial("network"), "dp": Trial("dp"), "off": Trial("dp", parameters={"closure": False})}
    settled = with_settings("cine", given, {"weights": "folder", "closure": "on"})
    assert [trial.parameters for trial in settled.values()] == [{"weights": "folder"}, {"closure": "on"}, {"closure": False}]


def test_a_setting_that_the_bayes_experiments_would_ignore_is_refused(emidec, tmp_path, capsys):
    assert run("evaluate", emidec, "--experiment", "bayes", "--set", "features=dc", "--out", tmp_path / "out") == 1
    assert "take no --set" in capsys.readouterr().err


def test_one_run_compares_all_scar_methods(emidec):
    text = summary(run_trials(read_cases(emidec), EXPERIMENTS["scar"].trials))
    table = text[text.index("### Scar") :]
    assert "Refused" not in text
    assert all(cells(table, [name])[3].endswith(")") for name in EXPERIMENTS["scar"].trials)
    assert cells(table, ["hmrf 3D"])[3:] == ["1 of 1 (100%)", "0.00"]


def test_a_result_is_scored_against_a_user_s_own_labels_of_two_phases(heart, tmp_path, capsys):
    write_dicom(heart.study, tmp_path / "study", task="cine")
    write_labels(tmp_path / "all.nii.gz", heart.labels, heart.study)
    run("measure", "cine", tmp_path / "study", "--labels", tmp_path / "all.nii.gz", "--out", tmp_path / "run", "--no-report")
    phases, one_phase = (heart.es_phase, heart.ed_phase), replace(heart.study, pixels=heart.study.pixels[:1], times_ms=None)
    files = [write_labels(tmp_path / f"{phase}.nii.gz", heart.labels[phase], one_phase)[0] for phase in phases]
    command = ["evaluate", tmp_path / "run", "--out", tmp_path / "out", "--reference", *files]
    assert (run(*command), "--phases" in capsys.readouterr().err) == (1, True)
    assert run(*command, "--phases", *phases) == 0
    (row,) = scores_in(tmp_path / "out")
    assert (row["endocardium_dice"], row["rv_dice"], row["epicardium_hausdorff_mm"]) == ("1.0", "1.0", "0.0")
    assert (row["lv_ef_percent"], row["lv_mass_g"]) == (row["reference_lv_ef_percent"], row["reference_lv_mass_g"])
