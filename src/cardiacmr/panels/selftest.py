"""Steps that the two modules' self-tests share."""

# ruff: noqa: PT009 (Slicer runs them with unittest)

import logging
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest import SkipTest

import numpy as np
import slicer

from cardiacmr.mrml.logic import Logic
from cardiacmr.panels import packages
from cardiacmr.study import Task

_LEAST_DICE = {"cine": ("endocardium", 0.7), "scar": ("scar", 0.4)}  # medians that only broken methods miss


def prepare() -> None:
    slicer.mrmlScene.Clear()
    packages.install()


def run_one(test: Any, check: Callable[[], None]) -> None:
    """As Reload and Test needs it: that has no runner to set up or to catch a skip."""
    test.setUp()
    try:
        check()
    except SkipTest as reason:
        test.delayDisplay(f"Skipped: {reason}")
    else:
        test.delayDisplay(f"Passed: {check.__name__.removeprefix('test_').replace('_', ' ')}")


def check_saving(test: Any, logic: Logic, key: str) -> None:
    """The chosen study's result is the same after saving, closing and reopening the scene."""
    assert logic.case
    before = logic.case.current().results
    with tempfile.TemporaryDirectory() as folder:
        bundle = str(Path(folder, "scene.mrb"))
        test.assertTrue(slicer.mrmlScene.WriteToMRB(bundle))
        slicer.mrmlScene.Clear()
        test.assertIsNone(logic.case)
        test.assertTrue(slicer.mrmlScene.ReadFromMRB(bundle, True))
    after = logic.case.current().results
    test.assertAlmostEqual(after[key], before[key], places=3)
    test.assertEqual(after["edited"], before["edited"])


def reproduce(test: Any, data_set: str, task: Task) -> None:
    """Run the papers' experiments on the `test` cases in $CARDIACMR_DATA, and log their tables."""
    if not os.environ.get("CARDIACMR_DATA"):
        raise SkipTest("the papers' reproductions need the public data sets. Set CARDIACMR_DATA to their folder.")
    from cardiacmr.evaluate.datasets import read_cases
    from cardiacmr.evaluate.papers import EXPERIMENTS
    from cardiacmr.evaluate.summary import matches_of, summary
    from cardiacmr.evaluate.trials import run_trials

    data = read_cases(Path(os.environ["CARDIACMR_DATA"], data_set), ["test"])
    structure, least = _LEAST_DICE[task]
    for name, experiment in EXPERIMENTS.items():
        if experiment.task == task:
            scores = run_trials(data, experiment.trials)
            logging.info("%s\n%s\n%s", name, summary(scores), experiment.tables(scores))
            matches = matches_of((score for trial in scores.values() for score in trial), structure)
            test.assertGreater(np.median([match.dice for match in matches if match.volume_ml[1]]), least, name)
