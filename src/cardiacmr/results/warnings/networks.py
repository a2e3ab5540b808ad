"""Warnings that come from the networks' own probabilities."""

from cardiacmr.results.warnings.kind import WarningKind

UNCERTAIN_CONTOUR = WarningKind(
    "uncertain_contour",
    "check",
    "The endocardium is hard to see in this phase, most of all on this slice.",
)
SLICE_MENDED = WarningKind(
    "slice_mended",
    "check",
    "This image shows little of the {side}, though the slices on both sides do. Its contour was taken from them.",
)
IMAGES_MENDED = WarningKind(
    "images_mended",
    "note",
    "In {count} of the images, the contours were taken from the phases before and after, with which they did not agree.",
)
SMALL_SCAR = WarningKind(
    "uncertain_scar",
    "check",
    "The scar is small or faint, and an artefact can look the same.",
    "Look at this slice.",
)
POSSIBLE_SCAR = WarningKind(
    "uncertain_scar",
    "check",
    "No scar was labelled, but part of the wall on this slice may be enhanced.",
    "Look at it.",
)
