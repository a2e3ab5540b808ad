"""Scoring each listed patient with a network that was trained without that patient's fold."""

from dataclasses import replace
from pathlib import Path

from cardiacmr.evaluate.summary import summary
from cardiacmr.evaluate.trials import Scores, Trial, run_trials
from training.members import make_members
from training.patients import FOLDS, public_cases
from training.recipes import Recipe
from training.sources import Data

GUIDED = {"automatic": False, "in given contours": True}
# The lesion network draws no contours, and the shipped network that would has seen every fold.
TRIALS = {"cine": ["automatic"], "scar": list(GUIDED), "lesions": ["in given contours"]}


def cross_validate(recipe: Recipe, data: Data, out: Path, *, members: int, seed: int) -> str:
    """The tables of `cardiacmr evaluate` over all folds, in Markdown. Each fold's weights go into a folder of their own."""
    assert data.public is not None
    scores: Scores = {}
    for fold in range(FOLDS):
        weights = out / f"without-fold-{fold}"
        make_members(recipe, replace(data, without_fold=fold), weights, members=members, seed=seed, start=None)
        trials = {name: Trial("network", GUIDED[name], {"weights": str(weights)}) for name in TRIALS[recipe.name]}
        cases = public_cases(data.public, "acdc" if recipe.name == "cine" else "emidec", {fold})
        for name, patients in run_trials(cases, trials).items():
            scores.setdefault(name, []).extend(patients)
    return summary(scores)
