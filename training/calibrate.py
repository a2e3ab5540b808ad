"""Fit the cine network's thresholds on patients that its weights never saw, and print them beside the shipped ones.

    python -m training.calibrate --data DATA

No file is changed. Each threshold on a pixel is the one at which the volumes agree with the experts' on average.
The ranges of presence that count as uncertain are chosen from the last lines, which say how often each warning is right.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np

from cardiacmr import CineOptions, Segmentation, analyse_cine
from cardiacmr.evaluate.datasets import read_cases
from cardiacmr.imaging.symmetry import canonical
from cardiacmr.imaging.window import Window
from cardiacmr.measure import measure_cine
from cardiacmr.networks.cine.anatomy import labels_of, presence_in
from cardiacmr.networks.cine.inference import class_maps, heart_window, network_images
from cardiacmr.networks.cine.outliers import interpolate_slices
from cardiacmr.networks.runner import Ensemble
from cardiacmr.networks.thresholds import CineThresholds
from cardiacmr.results import as_cine
from cardiacmr.study import Label, Study, no_progress

UNSEEN_ACDC = [f"patient{number:03d}" for number in (1, 9, 20, 21, 29, 40, 41, 49, 60, 61, 69, 80, 81, 89, 100)]
"""Those of the training split that the shipped cine weights were not trained on."""
LV_EDV_BIAS = 0.01
"""Sunnybrook's readers draw the cavity 5 to 13% larger than we do, so it is set this much larger than ACDC's readers draw it."""
WRONG_EF_POINTS: dict[Literal["lv_ef_percent", "rv_ef_percent"], float] = {"lv_ef_percent": 5, "rv_ef_percent": 10}
ED, ES = 0, 1
PROBABILITIES = np.arange(0.25, 0.61, 0.025).round(3).tolist()
PRESENCES = np.arange(0.65, 0.96, 0.025).round(3).tolist()
WEIGHTS = np.arange(0.7, 1.31, 0.05).round(2).tolist()


@dataclass(frozen=True, eq=False)
class Prediction:
    """The network's probabilities for one patient's ED and ES, and the experts' labels in the same box."""

    maps: np.ndarray
    window: Window
    truth: np.ndarray

    def labels(self, thresholds: CineThresholds) -> np.ndarray:
        return labels_of(self.maps, self.window, presence_in(self.maps, thresholds), thresholds)


def predict(study: Study, truth: np.ndarray) -> Prediction:
    stored, slice_mm = canonical(study.pixels.mean(0, dtype=np.float32)), study.geometry.slice_mm
    pixels = stored.apply(study.pixels)
    window, magnification = heart_window(pixels, stored.pair(study.geometry.pixel_mm), slice_mm, None)
    maps = class_maps(network_images(pixels, window), Ensemble("cine", magnification * slice_mm), no_progress)
    interpolate_slices(maps)
    return Prediction(maps, window, stored.apply(truth)[(..., *window.box)])


def volumes(patients: Iterable[Prediction], thresholds: CineThresholds, label: Label) -> np.ndarray:
    """In voxels, as (ours or the experts', patient, phase)."""
    counts = [[np.count_nonzero(each == label, (1, 2, 3)) for each in (one.labels(thresholds), one.truth)] for one in patients]
    return np.swapaxes(counts, 0, 1)


def bias(patients: Sequence[Prediction], thresholds: CineThresholds, label: Label, phase: int) -> float:
    """The mean error of that phase's volume, as a fraction of the experts' EDV, which is how it enters the EF."""
    ours, theirs = volumes(patients, thresholds, label)
    return float(np.mean((ours - theirs)[:, phase] / theirs[:, ED]))


def wrong_slices(patients: Sequence[Prediction], thresholds: CineThresholds, label: Label) -> float:
    """The volume in slices that only we or only the experts count, as a fraction of their EDV."""
    total = 0.0
    for patient in patients:
        ours, theirs = (np.count_nonzero(each == label, (2, 3)) for each in (patient.labels(thresholds), patient.truth))
        total += np.abs(ours - theirs)[(ours == 0) | (theirs == 0)].sum() / theirs[ED].sum()
    return total


def calibrated(patients: Sequence[Prediction], thresholds: CineThresholds) -> CineThresholds:
    steps: dict[str, tuple[list[float], Callable[[CineThresholds], float]]] = {
        "lv_base_presence_at_es": (PRESENCES, lambda each: wrong_slices(patients, each, Label.CAVITY)),  # of equals, the lowest
        "rv_presence": (PROBABILITIES[::-2], lambda each: wrong_slices(patients, each, Label.RV)),  # of equals, the highest
        "rv_probability": (PROBABILITIES, lambda each: abs(bias(patients, each, Label.RV, ED))),
        "rv_probability_at_es": (PROBABILITIES, lambda each: abs(bias(patients, each, Label.RV, ES))),
        "cavity_weight": (WEIGHTS, lambda each: abs(bias(patients, each, Label.CAVITY, ED) - LV_EDV_BIAS)),
    }
    for name, (values, cost) in steps.items():
        thresholds = min((replace(thresholds, **{name: value}) for value in values), key=cost)
    return thresholds


def comparison(patients: Sequence[Prediction]) -> Iterator[str]:
    shipped = CineThresholds.read()
    for name, thresholds in (("Shipped", shipped), ("Fitted", calibrated(patients, shipped))):
        yield f"{name}: {thresholds.to_json()}"
        for label in (Label.CAVITY, Label.RV):
            ours, theirs = (100 * (1 - each[:, ES] / each[:, ED]) for each in volumes(patients, thresholds, label))
            yield f"{label.name}: EF bias {np.mean(ours - theirs):+.1f} points, mean error {np.abs(ours - theirs).mean():.1f}"


def audit(patients: Iterable[tuple[Study, np.ndarray]]) -> Iterator[str]:
    """With the shipped thresholds: in how many patients each warning is raised, and in how many of those an EF is wrong."""
    raised: dict[str, list[tuple[bool, ...]]] = defaultdict(list)
    for study, truth in patients:
        ours = as_cine(analyse_cine(study).results)
        theirs = measure_cine(study, Segmentation(truth, "experts"), CineOptions())
        wrong = tuple(abs((ours[key] or 0) - (theirs[key] or 0)) > limit for key, limit in WRONG_EF_POINTS.items())
        checks = {each["code"] for each in ours["warnings"] if each["level"] == "check"}
        for code in {each["code"] for each in ours["warnings"]} | {"any check" if checks else "no check"}:
            raised[code].append((*wrong, any(wrong)))
    for code, cases in sorted(raised.items()):
        lv, rv, either = np.sum(cases, 0)
        yield f"{code}: {len(cases)} patients, with a wrong LV EF in {lv}, RV EF in {rv}, and either in {either}"


def main(words: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m training.calibrate", description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="a folder that holds the folder acdc")
    cases = read_cases(parser.parse_args(words).data / "acdc")
    unseen = replace(cases, entries=[entry for entry in cases.entries if entry.name in UNSEEN_ACDC])
    patients = [(case.study, case.labels) for case in unseen]
    print(*comparison([predict(*patient) for patient in patients]), *audit(patients), sep="\n")


if __name__ == "__main__":
    main()
