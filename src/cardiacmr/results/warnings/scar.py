"""Warnings of the scar methods."""

from cardiacmr.results.warnings.kind import WarningKind

CONTOURS_FIT_POORLY = WarningKind(
    "contours_fit_poorly",
    "check",
    "The endocardial contour follows no clear edge in the image.",
    "Check that the contours fit; if they do, the wall may enhance all round, and the amount of scar is uncertain.",
    concerns=("enhancement", "mvo"),
)
NO_REMOTE_MUSCLE = WarningKind(
    "no_remote_muscle",
    "check",
    "Even the darkest myocardium is bright. The wall may enhance throughout, as in amyloidosis, or the inversion time did not "
    "null it. Scar is measured against that muscle, so its amount may be far too low.",
    "Look at the images, and report diffuse enhancement in words, without the scar's mass.",
    concerns=("enhancement", "mvo"),
)
LAYER_ENHANCES = WarningKind(
    "uncertain_scar",
    "check",
    "The middle or outer wall is bright over a wide arc that is not labelled, so a non-ischaemic lesion may have been missed.",
    "Look at this slice and its neighbours, and paint any enhancement.",
    concerns=("enhancement",),
)
RING_ENHANCES = WarningKind(
    "uncertain_scar",
    "check",
    "The subendocardial layer is bright all round the ventricle. A ring of enhancement looks like the blood beside it, "
    "so the amount of scar may be far too low.",
    "Compare the wall's thickness with the cine's, and correct the contours and the scar.",
    concerns=("enhancement",),
)
EXTENT_UNCERTAIN = WarningKind(
    "uncertain_scar",
    "check",
    "The scar's outline is indistinct or departs from the bright part of the wall, most of all on this slice, "
    "so its amount and transmurality may be wrong.",
    "Check the outline on every slice.",
    concerns=("enhancement",),
)
LOW_CONTRAST_TO_NOISE = WarningKind(
    "low_contrast_to_noise",
    "note",
    "The images are too noisy to exclude a lesion: the contrast between blood and muscle is {ratio:.1f} times the noise.",
    "Report the study as limited, or use a better stack.",
)
SMALL_SCAR = WarningKind(
    "uncertain_scar", "note", "The scar is small or faint, and could be an artefact.", "Check the enhancement on this slice."
)
POSSIBLE_SCAR = WarningKind(
    "uncertain_scar",
    "check",
    "The analysis labelled no scar, but part of the wall on this slice may be enhanced.",
    "Check this slice for enhancement.",
    concerns=("enhancement",),
)
GHOSTING = WarningKind(
    "ghosting",
    "note",
    "The images hold a ghost, a displaced copy of the anatomy, which may have been labelled as scar.",
    "See whether the enhancement continues outside the wall, and confirm it in another view or phase-encoding direction.",
)
INFARCTS_ONLY = WarningKind(
    "infarcts_only",
    "note",
    "{method} is a method for infarcts, and does not look for mid-wall, epicardial or insertion-point enhancement.",
    "To include those patterns, use the network or a threshold method.",
)
NO_LESION_TEST = WarningKind(
    "no_lesion_test",
    "note",
    "The test for lesions was switched off, so blood and fat at the wall's borders count as scar, even in a healthy heart.",
)
MVO_NOT_SOUGHT = WarningKind(
    "mvo_not_sought", "note", "Microvascular obstruction was not looked for, and counts as healthy muscle."
)
THRESHOLD_TESTED = WarningKind(
    "threshold_tested",
    "note",
    "Your threshold was applied only within detected lesions, leaving out blood and fat at the wall's borders.",
    "To count all myocardium at or above it, add --set published=true.",
    "To count all myocardium at or above it, tick No clean-up beside your threshold.",
)
