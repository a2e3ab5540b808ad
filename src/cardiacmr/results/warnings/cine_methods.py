"""The warnings of the papers' cine methods."""

from cardiacmr.results.warnings.kind import WarningKind

VENTRICLE_DOUBTFUL = WarningKind(
    "ventricle_doubtful",
    "check",
    "What was segmented looks only faintly like a left ventricle.",
    "Check the contours, or place a seed in the LV cavity.",
)
SEED_DOUBTFUL = WarningKind(
    "seed_doubtful",
    "check",
    "Another blood pool looks more like the left ventricle than the one at the seed.",
    "Check the contours.",
)
SLICE_ESTIMATED = WarningKind(
    "slice_failed",
    "check",
    "No cavity could be outlined on this slice, so its contour is drawn between its neighbours'.",
    "Check it.",
)
SLICE_LOST = WarningKind(
    "slice_failed",
    "check",
    "No cavity could be outlined on this slice, although the ventricle seems to go on. Volumes may be too small.",
    "Check it, or use another method.",
)
END_DOUBTFUL = WarningKind(
    "end_doubtful",
    "check",
    "This slice could as well lie inside the left ventricle as outside it, and that changes the volume by a sixth or more.",
    "Check it, and correct it if need be.",
)
EVERY_SLICE = WarningKind(
    "ends_not_found",
    "check",
    "Like its paper, the method outlined a pool on every slice, even past the ventricle's base and apex.",
    "The volumes hold only if the stack has no slice outside the ventricle.",
)
