"""Scar segmentation in late gadolinium enhancement. The module of each paper's method has

    segment(survey: Survey, *, parameters: Parameters, progress: Progress) -> Segmentation

The network starts from the study instead, since it can find the contours itself.
"""

from dataclasses import asdict, replace

import numpy as np

from cardiacmr.methods import load_method, parameters_of
from cardiacmr.options import ScarOptions
from cardiacmr.scar.checks import check_fit, check_study, checked_contours
from cardiacmr.scar.grey_zone import DEFINITION, grey_zone
from cardiacmr.scar.presence import survey_of
from cardiacmr.scar.thresholds import at_own_threshold
from cardiacmr.scar.unlabelled import unlabelled_enhancement
from cardiacmr.study import Progress, Segmentation, Study, no_progress, scar_of


def segment_scar(
    study: Study, options: ScarOptions, contours: np.ndarray | None = None, progress: Progress = no_progress
) -> Segmentation:
    """Label scar and MVO with the method that the options name, or at the reader's own threshold.

    `contours` are labels of the shape of the study's pixels, whose myocardium is kept exactly. Without them the network finds it.
    """
    method = load_method("scar", options.method)
    parameters = parameters_of(method, options.parameters)
    check_study(study)
    found: Segmentation | None = None
    if contours is not None:
        contours = checked_contours(contours, study)
    if options.method == "network" and options.threshold is None:
        found = method.segment(study, contours, progress)
        contours = found.labels
    elif contours is None:
        contours = load_method("scar", "network").find_contours(study, progress)
    survey = survey_of(study, contours, options.remote)
    misfit = check_fit(survey.heart, survey.automatic, refuse=options.threshold is None)
    heart, levels = survey.heart, survey.levels
    if options.threshold is not None:
        found = at_own_threshold(heart, levels, options.threshold, options.method)
    elif found is None:
        found = method.segment(survey, parameters=parameters, progress=progress)
    settings = asdict(parameters) if options.threshold is None else {}
    labels = heart.cropped(found.labels)
    return replace(
        found,
        parameters={**settings, **found.parameters, "grey_zone_definition": DEFINITION},
        warnings=found.warnings + misfit + unlabelled_enhancement(heart, levels, scar_of(labels)),
        grey_zone=heart.uncropped(grey_zone(heart, levels, labels)),
    )
