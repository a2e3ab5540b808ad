"""The thresholds that turn each network's probabilities into labels and warnings.

They depend on how a set of weights is calibrated, so they lie beside the weights, in `NAME-thresholds.json`. A weights
folder without that file gets the shipped thresholds.
"""

import json
from dataclasses import asdict, dataclass
from math import inf
from pathlib import Path
from typing import ClassVar, Self

from cardiacmr.errors import InputError
from cardiacmr.study import Ventricle

SHIPPED = Path(__file__).parents[1] / "weights"
_UNBOUNDED = ("_ml", "_weight", "_logits")  # every other threshold is a probability or a fraction


def weights_folder(weights: str | Path) -> Path:
    """The folder that the parameter `weights` names, or the shipped one where it is empty."""
    return Path(weights or SHIPPED).expanduser()


@dataclass(frozen=True)
class Thresholds:
    """The content of one thresholds file. Volumes and weights are 0 or more, and the rest lie from 0 to below 1."""

    FILE: ClassVar[str]

    @classmethod
    def read(cls, weights: str | Path = "") -> Self:
        file = weights_folder(weights) / cls.FILE
        remedy = "Correct it, or remove it to use the shipped thresholds."
        try:
            thresholds = cls(**json.loads((file if file.exists() else SHIPPED / cls.FILE).read_bytes()))
        except (OSError, ValueError, TypeError) as error:
            raise InputError(
                f"The weights folder's {cls.FILE} cannot be read, or has other names than the shipped file. {remedy}"
            ) from error
        for name, value in asdict(thresholds).items():
            limit, wanted = (inf, "0 or more") if name.endswith(_UNBOUNDED) else (1, "from 0 to below 1")
            if type(value) not in (int, float) or not 0 <= value < limit:
                raise InputError(f"In the weights folder's {cls.FILE}, {name} must be a number, {wanted}. {remedy}")
        return thresholds

    def to_json(self) -> str:
        return json.dumps(asdict(self), indent=2) + "\n"


@dataclass(frozen=True)
class LocatorThresholds(Thresholds):
    """A pixel belongs to a ventricle above `probability`."""

    FILE = "locator-thresholds.json"

    probability: float


@dataclass(frozen=True)
class CineThresholds(Thresholds):
    """For the cine network, in 32 and in 8 bits. Presence is the confidence in one image, from `shapes.presence_of`.

    Attributes:
        lv_presence: a slice belongs to the LV above this, and to the RV above `rv_presence`.
        lv_base_presence_at_es: what the LV's most basal slice needs at ES, in a study without a whole heartbeat.
        rv_probability: a pixel is RV cavity above this at ED, and above `rv_probability_at_es` at ES.
        cavity_weight: multiplies the LV cavity's probability before it is compared with the muscle's.
        min_confidence: a study is refused where its two best slices have a lower LV presence. Adult hearts reach 0.95.
        lv_uncertain_low: a slice with a presence between this and `lv_uncertain_high` may get a warning. The RV has its own.
        max_uncertain_fraction: a phase gets a note where more of its cavity has a probability between 0.2 and 0.8.
    """

    FILE = "cine-thresholds.json"

    lv_presence: float
    lv_base_presence_at_es: float
    rv_presence: float
    rv_probability: float
    rv_probability_at_es: float
    cavity_weight: float
    min_confidence: float
    lv_uncertain_low: float
    lv_uncertain_high: float
    rv_uncertain_low: float
    rv_uncertain_high: float
    max_uncertain_fraction: float

    def uncertain_presence(self, side: Ventricle) -> tuple[float, float]:
        ranges = {"lv": (self.lv_uncertain_low, self.lv_uncertain_high), "rv": (self.rv_uncertain_low, self.rv_uncertain_high)}
        return ranges[side]


@dataclass(frozen=True)
class ScarThresholds(Thresholds):
    """For the contours that the scar network draws.

    Attributes:
        lv_presence: a slice belongs to the LV above this.
        min_confidence: a study is refused where the LV's mean probability is lower.
        min_confidence_without_rv: the same where no RV was found. A stomach can look much like an LV, but has no RV beside it.
    """

    FILE = "scar-thresholds.json"

    lv_presence: float
    min_confidence: float
    min_confidence_without_rv: float


@dataclass(frozen=True)
class LesionThresholds(Thresholds):
    """For the probabilities of scar and MVO, averaged over the scar and lesion networks.

    Attributes:
        candidate_probability: connected voxels above this form a candidate lesion.
        evidence_probability: evidence is volume, weighted from 0 at this probability to 1 at a probability of 1.
        min_heart_evidence_ml: a heart with less evidence has no scar.
        min_lesion_evidence_ml: a candidate with less evidence is dropped.
        scar_fraction_of_peak: a lesion ends at this fraction of its peak probability.
        detail_logits: added to a pixel that is as much brighter than its neighbours as blood is than muscle.
        mvo_peak_probability: there is MVO only where its highest probability is above this.
        mvo_fraction_of_peak: MVO ends at this fraction of that highest probability.
        clear_evidence_ml: scar with less evidence gets a warning.
        warn_candidate_ml: a heart without scar gets a warning from this volume of candidates.
        warn_likely_ml: it also gets one from this volume above `likely_probability`.
    """

    FILE = "lesions-thresholds.json"

    candidate_probability: float
    evidence_probability: float
    min_heart_evidence_ml: float
    min_lesion_evidence_ml: float
    scar_fraction_of_peak: float
    detail_logits: float
    mvo_peak_probability: float
    mvo_fraction_of_peak: float
    clear_evidence_ml: float
    warn_candidate_ml: float
    warn_likely_ml: float
    likely_probability: float
