"""Warnings of the reading of late enhancement."""

from cardiacmr.results.warnings.kind import WarningKind

_REMEDY = "Look at it, and correct the label before you report MVO."

UNCERTAIN_PATTERN = WarningKind(
    "uncertain_pattern",
    "check",
    "A lesion reaches the endocardium only in part, so it was a close decision whether it is ischaemic.",
    "Judge its pattern yourself, and label any MVO beneath it.",
)
MVO_OUTSIDE_INFARCT = WarningKind(
    "doubtful_mvo",
    "check",
    "MVO is labelled in a lesion that spares the endocardium, where none is expected. It is in the total, but under no lesion.",
    _REMEDY,
)
MVO_NOT_ENCLOSED = WarningKind(
    "doubtful_mvo", "check", "The MVO borders more on healthy muscle than on scar, so it may be healthy muscle itself.", _REMEDY
)
MVO_TINY = WarningKind("doubtful_mvo", "check", "The MVO is a few pixels only, and noise can look the same.", _REMEDY)
MVO_NOT_DARK = WarningKind("doubtful_mvo", "check", "The MVO is hardly darker than the scar round it.", _REMEDY)
CONTOURS_FROM_CINE = WarningKind(
    "contours_from_cine",
    "check",
    "No wall could be outlined in the late enhancement itself, so the cine's contours were laid on the slices that they fit. "
    "Blood or fat inside them counts as scar.",
    "Correct the contours on every slice before you use a number.",
)
WALL_FROM_CINE = WarningKind(
    "wall_from_cine",
    "check",
    "What looks like blood here is wall in the cine, as scar can be as bright as blood. It was added to the myocardium.",
    "Compare the two series, and correct the endocardium if it is blood.",
)
