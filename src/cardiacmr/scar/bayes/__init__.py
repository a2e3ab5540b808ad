"""A Gaussian Bayes classifier of scar against healthy muscle, on the local mean (DC) and on dictionary texture."""

from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

import numpy as np
from scipy.special import expit

from cardiacmr.errors import InputError
from cardiacmr.scar.bayes.classifier import SHIPPED, read_classifier
from cardiacmr.scar.bayes.features import FEATURE_SETS, normalised
from cardiacmr.scar.clean_up import infarct_labels
from cardiacmr.scar.wall import Wall
from cardiacmr.study import Progress, Segmentation


@dataclass(frozen=True)
class Parameters:
    """The classifier's settings.

    Attributes:
        features: one of `FEATURE_SETS`.
        classifier: the path of a file from `cardiacmr train-scar`; empty for the shipped one.
        probability: the posterior probability above which a voxel is enhanced.
    """

    features: str = "dc"
    classifier: str = ""
    probability: float = 0.4

    def __post_init__(self) -> None:
        if self.features not in FEATURE_SETS:
            raise InputError(f"There is no feature set {self.features!r}. Choose from {', '.join(FEATURE_SETS)}.")
        if not 0 < self.probability < 1:
            raise InputError(f"The parameter probability must lie between 0 and 1, not {self.probability:g}.")


def segment(wall: Wall, *, parameters: Parameters, progress: Progress) -> Segmentation:
    path = Path(parameters.classifier).expanduser() if parameters.classifier else SHIPPED
    classifier = read_classifier(path)
    myocardium = wall.myocardium
    progress(0.5, "Classifying the myocardium")
    features = classifier.features(myocardium, normalised(wall), texture=parameters.features != "dc")
    posterior = np.zeros(myocardium.mask.shape, np.float32)
    posterior[myocardium.mask] = expit(classifier.log_odds(features, parameters.features))
    labels = infarct_labels(wall, posterior > parameters.probability)
    # Results hold no paths, so a checksum names the file.
    name = f"sha256:{sha256(path.read_bytes()).hexdigest()[:16]}" if parameters.classifier else "shipped"
    return Segmentation(labels, "bayes", {"classifier": name}, scar_probability=myocardium.uncropped(posterior))
