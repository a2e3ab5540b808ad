"""Warnings about what was chosen, repaired or left out when the images were read.

Anonymous output shows them unchanged, so their fields take only numbers and our own words, never text from the input.
"""

from cardiacmr.results.warnings.kind import WarningKind

SERIES_CHOSEN = WarningKind(
    "series_chosen", "note", "The short-axis stack was taken from series {series}; the input's other images were left out."
)
PSIR_CHOSEN = WarningKind("psir_chosen", "note", "The phase-sensitive (PSIR) images were analysed, not the magnitude images.")
CONTRAST_UNKNOWN = WarningKind(
    "contrast_unknown",
    "check",
    "The headers do not say that these are late-enhancement images.",
    "Check that the right series was analysed.",
)
NOT_LATE_ENHANCEMENT = WarningKind(
    "not_late_enhancement",
    "check",
    "These images look like another protocol ({protocol}), not late enhancement. Scar may not show in them.",
    "Do not rule out scar from them.",
)
STRESS_CINE = WarningKind(
    "stress_cine",
    "check",
    "By its name, this cine was acquired under stress. Its function is not that at rest, and no normal range applies.",
)
OTHER_VISIT = WarningKind(
    "different_visits",
    "check",
    "These images and the input's cine are filed under different studies, so function and scar may not belong together.",
    "Check that both are this patient's, from one visit.",
)
UNUSUAL_PLANE = WarningKind(
    "unusual_plane", "check", "The slices lie far from the usual short-axis plane.", "Check that this is a short-axis stack."
)
DUPLICATE_IMAGES = WarningKind("duplicate_images", "note", "Some images were in the input twice. Each was used once.")

SLICE_REPEATED = WarningKind("slice_repeated", "note", "This slice was acquired more than once. The later one was kept.")
SLICE_ALIGNED = WarningKind(
    "slice_aligned",
    "note",
    "This slice's field of view differs from the stack's. It was resampled to the stack's grid.",
)
SLICE_LEFT_OUT = WarningKind(
    "slice_left_out",
    "check",
    "Series {series} lies just past this end of the stack, but does not continue it, and was left out.",
    "If the ventricle reaches it, the volumes are too small.",
)
SLICE_BLANK = WarningKind(
    "slice_blank", "check", "This slice is blank.", "If the ventricle reaches it, the volumes are too small."
)
SLICES_UNEVEN = WarningKind(
    "slices_uneven",
    "check",
    "The slices lie {min_mm:.1f} to {max_mm:.1f} mm apart. Volumes use the mean, {mean_mm:.1f} mm.",
    concerns=("lv", "rv", "enhancement", "mvo"),
)
SLICES_FAR_APART = WarningKind(
    "slices_far_apart",
    "check",
    "The slices lie {apart:.0f} mm apart: some may be missing, and the volumes are approximate.",
    concerns=("lv", "rv", "enhancement", "mvo"),
)

PHASES_MATCHED = WarningKind(
    "phases_matched", "note", "This slice has {own} phases and the stack {usual}. Its images nearest in time were used."
)
PHASES_FILLED = WarningKind(
    "phases_matched", "check", "Some phases of this slice are missing. The images nearest in time were used in their place."
)
PHASES_UNEVEN = WarningKind(
    "phases_uneven",
    "check",
    "The phases are unevenly spaced: every slice may lack images, which may include end systole or end diastole.",
)
PHASE_ORDER_UNKNOWN = WarningKind(
    "phase_order_unknown",
    "check",
    "Nothing in the headers gives the order of the phases, so slices may be out of step with each other.",
    "Export the study with its trigger times.",
)
FILES_OUT_OF_ORDER = WarningKind(
    "phase_order_unknown",
    "check",
    "The files were taken as phases in the order given, which differs from the order of the numbers in their names.",
    "Give them in time order, or give their folder.",
)
FILES_SORTED = WarningKind("files_sorted", "note", "The files were put in the order of the trigger times in their names.")

NO_TRIGGER_TIMES = WarningKind(
    "no_timing", "note", "The images have no trigger times, so phases follow the order of acquisition."
)
REPETITION_TIME = WarningKind(
    "no_timing",
    "note",
    "The file's time step is the sequence's repetition time, not the time between phases, so rates cannot be measured.",
    "The DICOM images have the true times.",
)
HEART_RATE_CORRECTED = WarningKind(
    "heart_rate_corrected",
    "note",
    "The headers state an RR interval of {stated:.0f} ms, but the trigger times give {measured:.0f} ms, which was used.",
)
SEVERAL_BEATS = WarningKind(
    "several_beats",
    "check",
    "The trigger times span {beats:.1f} times the RR interval that the headers state. Either the series holds several beats, "
    "or the heart rate and cardiac output are wrong.",
)

INFO_NOT_UNDERSTOOD = WarningKind(
    "info_not_understood",
    "note",
    "The {quantity} in the folder's information file was not understood, and is not used.",
    "Give it with --height, --weight, --age or --sex.",
    "Enter it in the panel.",
)
