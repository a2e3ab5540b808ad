"""Warnings of the scar methods."""

from cardiacmr.results.warnings.kind import WarningKind

CONTOURS_FIT_POORLY = WarningKind(
    "contours_fit_poorly",
    "check",
    "The endocardial contour follows no clear edge in the image.",
    "Check that the contours fit; if they do, the wall may enhance all round, and the amount of scar is uncertain.",
)
UNLABELLED_ENHANCEMENT = WarningKind(
    "unlabelled_enhancement",
    "check",
    "{pattern} enhancement was not counted as scar. It may be myocarditis, fibrosis, a small infarct or an artefact.",
    "Look at the slice, and to count it set the threshold yourself.",
)
