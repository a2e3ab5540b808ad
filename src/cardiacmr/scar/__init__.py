"""Scar segmentation in late gadolinium enhancement. Each method's module has

    segment(study, *, contours: ndarray, options: ScarOptions, parameters: Parameters, progress: Progress) -> Segmentation

where `contours` hold cavity and myocardium only. The network alone also takes `None`, and then finds them itself.
"""

from dataclasses import asdict, replace

import numpy as np

from cardiacmr.methods import load_method, parameters_of
from cardiacmr.options import ScarOptions
from cardiacmr.scar.checks import check_fit, check_study, checked_contours
from cardiacmr.scar.grey_zone import DEFINITION, grey_zone
from cardiacmr.scar.heart import Heart
from cardiacmr.scar.levels import find_levels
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
    elif options.method == "network" and options.threshold is None:  # one pass gives the contours and the scar
        found = method.segment(study, contours=None, options=options, parameters=parameters, progress=progress)
        contours = found.labels
    else:
        contours = load_method("scar", "network").find_contours(study, progress)
    heart = Heart(study, contours)
    automatic = find_levels(heart)  # whether the contours fit must not hang on the reader's remote points
    misfit = check_fit(heart, automatic, refuse=options.threshold is None)
    levels = find_levels(heart, options.remote) if options.remote else automatic
    if options.threshold is not None:
        found = at_own_threshold(heart, levels, options.threshold, options.method)
    elif found is None:
        found = method.segment(study, contours=contours, options=options, parameters=parameters, progress=progress)
    settings = asdict(parameters) if options.threshold is None else {}
    labels = heart.cropped(found.labels)
    return replace(
        found,
        parameters={**settings, **found.parameters, "grey_zone_definition": DEFINITION},
        warnings=found.warnings + misfit + unlabelled_enhancement(heart, levels, scar_of(labels)),
        grey_zone=heart.uncropped(grey_zone(heart, levels, labels)),
    )
