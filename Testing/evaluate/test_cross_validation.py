import pytest

pytest.importorskip("torch", reason="training needs PyTorch")

from training import cross_validation, members, patients
from training.__main__ import main

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


@pytest.mark.usefixtures("acdc", "emidec")
def test_each_patient_is_scored_by_a_network_that_did_not_see_it(tmp_path, monkeypatch, capsys):
    lists = {"acdc": {"patient001": 0}, "emidec": {"Case_P001": 0, "Case_N002": 1}}
    monkeypatch.setattr(patients, "listed", lists.get)
    monkeypatch.setattr(cross_validation, "FOLDS", 2)
    train, run_trials, steps = members.train, cross_validation.run_trials, []

    def noted_training(recipe, sources, *others, **named):
        steps.append([stack.infarcted for stack in sources[0].stacks])
        return train(recipe, sources, *others, **named)

    def noted_scoring(cases, trials):
        steps.append([case.name for case in cases])
        return run_trials(cases, trials)

    monkeypatch.setattr(members, "train", noted_training)
    monkeypatch.setattr(cross_validation, "run_trials", noted_scoring)
    main(
        [
            "lesions",
            "--cross-validate",
            "--data",
            str(tmp_path),
            "--phantoms",
            "0",
            "--steps",
            "2",
            "--out",
            str(tmp_path / "out"),
        ]
    )
    assert steps == [[False], ["Case_P001"], [True], ["Case_N002"]]
    assert "| in given contours |" in capsys.readouterr().out
    assert len(list(tmp_path.glob("out/without-fold-?/lesions-1.onnx"))) == 2
