"""The papers' experiments: the trials that each needs, and its tables with the printed figures beside ours."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from cardiacmr.evaluate.markdown import figure, spread, table
from cardiacmr.evaluate.metrics import Agreement, deviation, mean, reliability, root_mean_square
from cardiacmr.evaluate.scores import Match
from cardiacmr.evaluate.summary import RELIABLE_DICE, VALUES, matches_of, pairs_of
from cardiacmr.evaluate.trials import Scores, Trial
from cardiacmr.study import Task

PRINTED = "in the paper"


@dataclass(frozen=True)
class Experiment:
    task: Task
    trials: Mapping[str, Trial]
    tables: Callable[[Scores], str] = lambda scores: ""


def pooled_distances(matches: list[Match]) -> np.ndarray:
    return np.concatenate([np.empty(0), *(contour for match in matches for contour in match.distances_mm)])


def pooled_areas(matches: list[Match]) -> np.ndarray:
    return np.concatenate([np.empty((0, 2)), *(match.areas_mm2 for match in matches)])


def _qian(scores: Scores) -> str:
    def rows(name: str, trial: str, structure: str, *printed: str) -> list[tuple[str, ...]]:
        matches = matches_of(scores[trial], structure)
        dices = [match.dice for match in matches]
        r = Agreement.of([match.volume_ml for match in matches]).r
        reliable = float(reliability(dices, RELIABLE_DICE)) if dices else np.nan
        ours = spread(dices, 3), spread([match.rmse_mm for match in matches], 2), figure(r, 2), figure(reliable, 2)
        return [(name, *ours), (PRINTED, *printed)]

    columns = ("", "Dice", "RMSE (mm)", "r of volumes", "R(0.85)")
    endocardium = rows("**Endocardium**", "dp", "endocardium", "0.892 ± 0.043", "2.30 ± 0.67", "0.98", "0.97")
    epicardium = rows("**Epicardium**", "dp", "epicardium", "0.927 ± 0.017", "2.39 ± 0.66", "0.99", "1")
    printed = {
        "dp": ("0.927 ± 0.017", "2.39 ± 0.66", "0.99", "1"),
        "dp without likelihood image": ("0.898 ± 0.021", "3.37 ± 0.76", "0.97", "0.98"),
        "dp without adaptive range": ("0.880 ± 0.031", "3.70 ± 0.94", "0.97", "0.80"),
        "dp without closure": ("0.920 ± 0.019", "2.62 ± 0.68", "0.98", "1"),
    }
    ablation = [row for trial, figures in printed.items() for row in rows(f"**{trial}**", trial, "epicardium", *figures)]
    return table("Qian, Table III", columns, endocardium + epicardium) + table("Qian, Table IV: epicardium", columns, ablation)


def _lynch(scores: Scores) -> str:
    def errors(name: str, pairs: np.ndarray, *printed: str) -> list[tuple[str, ...]]:
        found, true = pairs[pairs[:, 1] > 0].T
        percent = (100 * (found - true) / true).tolist()
        ours = spread(percent, 1), figure(root_mean_square(percent), 1), figure(Agreement.of(pairs).r, 2)
        return [(f"**{name}**", *ours), (PRINTED, *printed)]

    def distances(trial: str, structure: str, *printed: str) -> list[tuple[str, ...]]:
        points = pooled_distances(matches_of(scores[trial], structure))
        extremes = (points.min(), points.max()) if len(points) else (np.nan, np.nan)
        ours = (*extremes, mean(points), deviation(points), root_mean_square(points))
        return [(f"**{trial}**", *(figure(value, 2) for value in ours)), (PRINTED, *printed)]

    kmeans = scores["kmeans"]
    first = errors("Ejection fraction", np.reshape(pairs_of(kmeans, "lv_ef_percent"), (-1, 2)), "1.6 ± 0.8", "3.2", "-")
    first += errors("Endocardial areas", pooled_areas(matches_of(kmeans, "endocardium")), "-3.6 ± 5.1", "4.8", "0.98")
    first += errors("Epicardial areas", pooled_areas(matches_of(kmeans, "epicardium")), "-0.6 ± 4.3", "3.8", "0.94")
    second = distances("kmeans", "endocardium", "0.00", "7.07", "0.69", "0.88", "1.12")
    second += distances("levelset", "endocardium", "0.00", "10.30", "1.08", "1.36", "1.73")
    third = distances("kmeans", "epicardium", "0.00", "13.45", "1.31", "1.86", "2.14")
    columns = ("", "Min", "Max", "Mean", "SD", "RMS")
    return (
        table("Lynch, Table 1: errors in percent of the reference", ("", "Signed", "RMS", "r"), first)
        + table("Lynch, Table 2: point to curve, endocardium (mm)", columns, second)
        + table("Lynch, Table 3: point to curve, epicardium (mm)", columns, third)
    )


def _goyal(scores: Scores) -> str:
    rows: list[tuple[str, ...]] = []
    for key in ("lv_edv_ml", "lv_esv_ml", "lv_sv_ml", "lv_ef_percent"):
        if pairs := pairs_of(scores["fuzzy"], key):
            found, true = zip(*pairs, strict=True)
            rows.append((VALUES[key], spread(found, 1), spread(true, 1), figure(Agreement.of(pairs).r, 3), "-"))
    areas = pooled_areas(matches_of(scores["fuzzy"], "endocardium"))
    rows.append(("Contour area (mm²)", *(spread(side, 0) for side in areas.T), figure(Agreement.of(areas).r, 3), "0.945"))
    return table("Goyal: automatic against manual", ("", "Automatic", "Manual", "r", f"r {PRINTED}"), rows)


_QIAN_TRIALS = {"dp": Trial("dp", guided=True)} | {
    f"dp without {switch.replace('_', ' ')}": Trial("dp", True, {switch: False})
    for switch in ("likelihood_image", "adaptive_range", "closure")
}
_SCAR_TRIALS = (
    {"network, automatic": Trial("network"), "network": Trial("network", guided=True)}
    | {f"hmrf {dimensions}D": Trial("hmrf", True, {"dimensions": dimensions}) for dimensions in (2, 3)}
    | {f"nsd, {n} SD": Trial("nsd", True, {"n": n}) for n in (2, 3, 5, 6)}
    | {method: Trial(method, guided=True) for method in ("bayes", "fwhm", "gmm", "otsu")}
)
EXPERIMENTS = {
    "qian": Experiment("cine", _QIAN_TRIALS, _qian),
    "lynch": Experiment("cine", {"kmeans": Trial("kmeans"), "levelset": Trial("levelset", guided=True)}, _lynch),
    "goyal": Experiment("cine", {"fuzzy": Trial("fuzzy")}, _goyal),
    "scar": Experiment("scar", _SCAR_TRIALS),
}
