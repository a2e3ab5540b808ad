"""Warnings about an examination's parts taken together."""

from cardiacmr.results.warnings.kind import WarningKind

OTHER_DAY = WarningKind(
    "different_days",
    "check",
    "These images are from another day than the cine, so function and scar may not belong together.",
    "Give one examination at a time.",
)
