"""Full width at half maximum: scar is what lies above half of the way from remote muscle to the scar's peak."""

from dataclasses import dataclass

import numpy as np

from cardiacmr.options import ScarOptions
from cardiacmr.scar.presence import survey_of
from cardiacmr.scar.thresholds import at_threshold
from cardiacmr.study import Progress, Segmentation, Study


@dataclass(frozen=True)
class Parameters:
    """The method has no settings."""


def segment(
    study: Study, *, contours: np.ndarray, options: ScarOptions, parameters: Parameters, progress: Progress
) -> Segmentation:
    survey = survey_of(study, contours, options.remote)
    return at_threshold(survey, survey.peak / 2, "fwhm")
