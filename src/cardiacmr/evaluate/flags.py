"""Which warnings are quality flags."""

from collections.abc import Iterable

ROUTINE = frozenset(
    {"series_chosen", "psir_chosen", "duplicate_images", "slice_repeated", "no_timing", "single_phase", "few_phases"}
    | {"body_size_unknown", "segments_unknown", "no_epicardium"}
)
"""Warnings that say what the input lacks or which convention was followed, and cast no doubt on the contours."""


def quality_flags(codes: Iterable[str]) -> list[str]:
    """The codes that ask for a look at the study. A code counts unless it is known to be routine."""
    return sorted(set(codes) - ROUTINE)
