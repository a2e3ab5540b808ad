"""The papers' plots, as PNG files."""

import re
from io import BytesIO

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cardiacmr.evaluate.metrics import Agreement, reliability
from cardiacmr.evaluate.papers import pooled_areas, pooled_distances
from cardiacmr.evaluate.scores import CONTOURS, STRUCTURES
from cardiacmr.evaluate.summary import VALUES, matches_of, pairs_of
from cardiacmr.evaluate.trials import Scores


def plots(scores: Scores) -> dict[str, bytes]:
    """Under their file names."""
    everyone = [score for patients in scores.values() for score in patients]
    structures = [structure for structure in STRUCTURES if matches_of(everyone, structure)]
    files = {"reliability.png": _reliability(scores, structures)}
    if contours := [structure for structure in structures if structure in CONTOURS]:
        files["point-to-curve.png"] = _point_to_curve(scores, contours)
    for trial, patients in scores.items():
        pairs = {name: np.array(pairs_of(patients, key)) for key, name in VALUES.items()}
        if "scar" not in structures:
            pairs |= {f"{structure} area (mm²)": pooled_areas(matches_of(patients, structure)) for structure in CONTOURS[:2]}
        if pairs := {name: values for name, values in pairs.items() if len(values)}:
            files[f"agreement-{re.sub(r'[^a-z0-9]+', '-', trial.lower())}.png"] = _agreement(trial, pairs)
    return files


def _reliability(scores: Scores, structures: list[str]) -> bytes:
    figure, panels = _grid(1, len(structures))
    levels = np.linspace(0, 1, 201)
    for axes, structure in zip(panels[0], structures, strict=True):
        for number, (trial, patients) in enumerate(scores.items()):
            if dices := [match.dice for match in matches_of(patients, structure)]:
                axes.plot(levels, reliability(dices, levels), label=trial, **_style(number))
        axes.set(title=structure, xlabel="Dice d", ylabel="share of stacks above d", xlim=(0.6 * (structure in CONTOURS), 1))
    figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside right center", fontsize="small")
    return _png(figure)


def _point_to_curve(scores: Scores, structures: list[str]) -> bytes:
    figure, panels = _grid(1, len(structures))
    edges = np.arange(0, 8.5, 0.5)
    for axes, structure in zip(panels[0], structures, strict=True):
        for number, (trial, patients) in enumerate(scores.items()):
            if len(points := pooled_distances(matches_of(patients, structure))):
                axes.stairs(100 * np.histogram(points, edges)[0] / len(points), edges, label=trial, **_style(number))
        axes.set(title=structure, xlabel="point-to-curve error (mm)", ylabel="points (%)")
    figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside right center", fontsize="small")
    return _png(figure)


def _agreement(trial: str, pairs: dict[str, np.ndarray]) -> bytes:
    """Regression above, Bland and Altman's plot below."""
    figure, panels = _grid(2, len(pairs))
    figure.suptitle(trial)
    for (above, below), (name, values) in zip(panels.T, pairs.items(), strict=True):
        _regression(above, name, values)
        _bland_altman(below, values)
    return _png(figure)


def _regression(axes: Axes, name: str, pairs: np.ndarray) -> None:
    fit, ends = Agreement.of(pairs), np.array([pairs.min(), pairs.max()])
    axes.plot(ends, ends, ":", color="grey")
    axes.plot(ends, fit.slope * ends + fit.intercept, color="C1")
    axes.plot(pairs[:, 1], pairs[:, 0], ".")
    axes.set(title=name if np.isnan(fit.r) else f"{name}, r = {fit.r:.3f}", xlabel="reference", ylabel="found")


def _bland_altman(axes: Axes, pairs: np.ndarray) -> None:
    fit = Agreement.of(pairs)
    axes.axhline(fit.bias, color="C1")
    for limit in fit.limits:
        axes.axhline(limit, color="C1", linestyle="--")
    axes.plot(pairs.mean(1), pairs[:, 0] - pairs[:, 1], ".")
    axes.set(xlabel="mean of the two", ylabel="found minus reference")


def _style(number: int) -> dict:
    return {"color": f"C{number % 10}", "linestyle": "-" if number < 10 else "--"}


def _grid(rows: int, columns: int) -> tuple[Figure, np.ndarray]:
    figure = Figure((3.3 * columns + 2.2, 3.2 * rows), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False)


def _png(figure: Figure) -> bytes:
    file = BytesIO()
    figure.savefig(file, format="png", dpi=90)
    return file.getvalue()
