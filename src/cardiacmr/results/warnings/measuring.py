"""The warnings that `measure` raises. They are worked out again after every edit.

Each says what may be wrong and which numbers that affects. Its remedy says what to look at or do.
"""

from cardiacmr.results.warnings.kind import WarningKind

# Coverage and contrast

STOPS_SHORT = WarningKind(
    "incomplete_coverage",
    "check",
    "The stack seems to stop short of the ventricle's {end}, so volumes and mass may be underestimated.",
    "Check that the slices cover the whole ventricle, and that all of them were loaded.",
)
CONTOURS_STOP_SHORT = WarningKind(
    "incomplete_coverage",
    "check",
    "The contours seem to stop short of the ventricle's {end}, so volumes and mass may be underestimated.",
    "Draw them on the slices that follow, if those show the ventricle.",
)
OFF_AXIS = WarningKind(
    "off_axis",
    "check",
    "The slices lie about {degrees:.0f}° off the LV's short axis, so the basal ones cut atrium and ventricle together. "
    "Volumes, above all the RV's, and wall thickness may be wrong.",
    "Check the basal contours in systole, or place the valves in a long-axis view.",
    concerns=("lv", "rv", "wall_motion"),
)
_CUT_REMEDY = "Check that the field of view includes the whole ventricle."
LV_CUT = WarningKind(
    "cut_by_image_edge",
    "check",
    "The LV touches the edge of the image, so its volumes and mass may be underestimated.",
    _CUT_REMEDY,
)
RV_CUT = WarningKind(
    "rv_cut_by_image_edge",
    "check",
    "The RV touches the edge of the image, so its volumes may be underestimated.",
    _CUT_REMEDY,
    concerns=("rv",),
)
NOT_LATE_ENHANCEMENT = WarningKind(
    "wrong_contrast",
    "check",
    "The myocardium is not nulled, so these may be cine images. Scar values are valid only for late enhancement.",
    "Check that the LGE series was selected.",
)
NOT_CINE = WarningKind(
    "wrong_contrast",
    "check",
    "The images look like late enhancement, not cine, so the contours, volumes and mass may be wrong.",
    "Check that the cine series was selected.",
)

# Contours

SHIFTED_SLICE = WarningKind(
    "misaligned_slice",
    "note",
    "The LV cavity is displaced by {offset_mm:.0f} mm from that of the adjacent slices, as happens between breath-holds. "
    "The slice is included in the volumes as usual.",
)
STRAY_CONTOUR = WarningKind(
    "misaligned_slice",
    "check",
    "The LV cavity is displaced by {offset_mm:.0f} mm from that of the adjacent slices, so volumes and mass may be wrong.",
    "Check that the contour is on the LV, and not on another structure.",
)
_GAP_REMEDY = "Draw the missing contour."
GAP_IN_STACK = WarningKind(
    "gap_in_stack",
    "check",
    "The LV contour is missing on this slice, between slices that have one, so volumes and mass are underestimated.",
    _GAP_REMEDY,
)
RV_GAP_IN_STACK = WarningKind(
    "rv_gap_in_stack",
    "check",
    "The RV contour is missing on this slice, between slices that have one, so RV volumes are underestimated.",
    _GAP_REMEDY,
    concerns=("rv",),
)
OPEN_BASE = WarningKind(
    "open_base",
    "check",
    "Myocardium surrounds less than half of the blood pool on this basal slice, so the LV volume may include atrium or aorta.",
    "Exclude the slice if it lies above the valve.",
)
BROKEN_RING = WarningKind(
    "broken_ring",
    "check",
    "The myocardium has a gap on this slice, which is not basal, so LV mass and segmental values may be wrong.",
    "Correct the contours so that myocardium surrounds the cavity.",
)
SEPTUM_CROSSED = WarningKind(
    "septum_crossed",
    "check",
    "The LV cavity meets the RV's on this slice with no septum between them, so volumes, mass and wall motion may be wrong.",
    "Correct the endocardial contour along the septum.",
    concerns=("lv", "rv", "wall_motion"),
)
SCATTERED_CAVITY = WarningKind(
    "scattered_cavity",
    "check",
    "The LV cavity is fragmented or very irregular on this slice, so the LV volume may be wrong.",
    "Correct the endocardial contour, and erase any cavity label outside it.",
)
MYOCARDIUM_NOT_CONSTANT = WarningKind(
    "myocardium_not_constant",
    "check",
    "Myocardial volume should be nearly constant, but differs here by {change:+.0%} from end diastole. "
    "LV mass, wall thickening and strain may be wrong.",
    "Check the epicardial contours in both phases.",
    concerns=("lv", "wall_motion"),
)
NO_EPICARDIUM = WarningKind(
    "no_epicardium", "note", "LV mass is not measured, because the myocardium is not segmented at end diastole."
)
IMPLAUSIBLE_VALUE = WarningKind(
    "implausible_value",
    "check",
    "{name} is {value}, which is very unusual in an adult.",
    "Check the contours, and the pixel and slice spacing in the image header.",
)

# The cardiac cycle

OUT_OF_STEP = WarningKind(
    "slices_out_of_step",
    "check",
    "This slice does not contract at the same time as the adjacent slices, as after mistriggering, so EF may be underestimated.",
    "Play the cine and compare the slices.",
)
_JUMP = "The {} volume in this phase is {{jump_ml:.0f}} mL off the volume curve, which may distort {}."
_JUMP_REMEDY = "Compare the contours with those of the adjacent phases."
VOLUME_JUMP = WarningKind(
    "volume_jump",
    "check",
    _JUMP.format("LV", "EF and the peak ejection and filling rates"),
    _JUMP_REMEDY,
    concerns=("lv", "wall_motion"),
)
RV_VOLUME_JUMP = WarningKind("rv_volume_jump", "check", _JUMP.format("RV", "RV EF"), _JUMP_REMEDY, concerns=("rv",))
PHASES_REVERSED = WarningKind(
    "phases_reversed",
    "check",
    "LV stroke volume and EF are not measured, because the volume at the chosen end systole exceeds that at end diastole.",
    "Choose other phases for end diastole and end systole.",
)
RV_PHASES_REVERSED = WarningKind(
    "rv_phases_reversed",
    "check",
    "RV stroke volume and EF are not measured, because the volume at the chosen end systole exceeds that at end diastole.",
    "Choose end diastole and end systole separately for the RV.",
    concerns=("rv",),
)
RV_PHASE_UNLABELLED = WarningKind(
    "rv_phase_unlabelled",
    "check",
    "The RV has no contour in this chosen phase, so RV volumes and EF use the phase of its largest or smallest volume.",
    "Draw the RV in this phase, or choose another phase.",
    concerns=("rv",),
)
_CYCLE_REMEDY = "Look at the volume curve, and check that all phases were loaded."
PARTIAL_CYCLE = WarningKind(
    "partial_cycle",
    "check",
    "The phases cover only part of the cardiac cycle, so EDV, ESV, EF and the peak filling rate may be wrong.",
    _CYCLE_REMEDY,
)
ED_AT_END_OF_SERIES = WarningKind(
    "partial_cycle",
    "check",
    "End diastole may lie in the part of the cardiac cycle that was not imaged, so EDV and EF may be underestimated.",
    _CYCLE_REMEDY,
)
LATE_DIASTOLE_MISSING = WarningKind(
    "late_diastole_missing",
    "note",
    "Late diastole was not imaged, as with prospective gating, so the peak filling rate may miss atrial contraction.",
)
FEW_PHASES = WarningKind(
    "few_phases",
    "check",
    "With only {count} phases, end systole may fall between two of them, so ESV may be too high and EF too low.",
    "Use a series with more phases if there is one.",
)
ONE_OF_SEVERAL_BEATS = WarningKind(
    "several_beats",
    "note",
    "The series contains {count} heartbeats. Volumes are from the beat with the median EF, unless you choose the phases.",
)
BEATS_IN_ONE_CYCLE = WarningKind(
    "several_beats",
    "check",
    "The ventricle beats {count} times within the R-R interval that the headers give, as when gating misses R waves. "
    "Volumes are from one beat. Heart rate and cardiac output are corrected for this, or else omitted.",
    "Play the cine and count the beats.",
)
SINGLE_PHASE = WarningKind(
    "single_phase", "note", "Only one phase is segmented. It is taken as end diastole, so ESV and EF are not measured."
)
_FROM_OTHER_PHASES = "EDV and ESV come from the other phases, and the peak ejection and filling rates are not measured."
UNLABELLED_PHASES = WarningKind("unlabelled_phases", "note", f"Some phases have no LV contour. {_FROM_OTHER_PHASES}")
LOST_PHASES = WarningKind(
    "unlabelled_phases",
    "check",
    f"The method found no LV cavity in some phases. {_FROM_OTHER_PHASES}",
    "Check that end diastole and end systole are among the phases with contours.",
)

# What the segments and the indexed values need

TOO_FEW_RINGS = WarningKind(
    "segments_unknown",
    "note",
    "No AHA segment values: they need three or more slices with a closed ring of myocardium, narrowing towards the apex.",
)
NO_INSERTIONS = WarningKind(
    "segments_unknown",
    "note",
    "No AHA segment values: {cause}.",
    "Give the anterior and then the inferior RV insertion point with --rv-insertion.",
    "Under Contours, click Place points beside RV insertion, then the anterior and the inferior point.",
)
_BODY_SIZE_REMEDY = "Give both height and weight."
BODY_SIZE_IMPLAUSIBLE = WarningKind(
    "body_size_unknown",
    "note",
    "{fault} The header's value is ignored, so no value is indexed to body surface area.",
    _BODY_SIZE_REMEDY,
)
BODY_SIZE_INCOMPLETE = WarningKind(
    "body_size_unknown", "note", "The {missing} is unknown, so no value is indexed to body surface area.", _BODY_SIZE_REMEDY
)
