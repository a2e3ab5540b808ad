"""Scoring each listed patient with a network that was trained without that patient's fold."""

from dataclasses import replace
from pathlib import Path

from cardiacmr.evaluate.summary import summary
from cardiacmr.evaluate.trials import Scores, Trial, run_trials
from training.members import make_members
from training.patients import FOLDS, public_cases
from training.recipes import Recipe
from training.sources import Data


def cross_validate(recipe: Recipe, data: Data, out: Path, *, members: int, seed: int) -> str:
    """The tables of `cardiacmr evaluate` over all folds, in Markdown. Each fold's weights go into a folder of their own."""
    assert data.public is not None
    scores: Scores = {}
    for fold in range(FOLDS):
        weights = out / f"without-fold-{fold}"
        make_members(recipe, replace(data, without_fold=fold), weights, members=members, seed=seed, start=None)
        trials = {"automatic": Trial("network", parameters={"weights": str(weights)})}
        if recipe.name == "scar":
            trials["in given contours"] = replace(trials["automatic"], guided=True)
        cases = public_cases(data.public, "emidec" if recipe.name == "scar" else "acdc", {fold})
        for name, patients in run_trials(cases, trials).items():
            scores.setdefault(name, []).extend(patients)
    return summary(scores)
