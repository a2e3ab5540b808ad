"""From what a reader marked in one phase to marks in every phase. This reads the images; measuring does not."""

from collections.abc import Sequence
from dataclasses import replace

from cardiacmr.errors import InputError
from cardiacmr.examination import LongAxisView
from cardiacmr.measure.cine.tracking import track_apex, track_valve_points
from cardiacmr.measure.long_axis.atria import find_outlines, following_placed
from cardiacmr.measure.long_axis.checks import check_long_axis
from cardiacmr.measure.long_axis.shifts import view_shifts
from cardiacmr.options import AtrialOutline, Atrium, CineOptions, ViewName
from cardiacmr.study import Study


def with_tracks(options: CineOptions, study: Study, views: Sequence[Study]) -> CineOptions:
    """The options with the hinges and the apex in every phase of `study`, and the views' breath-hold shifts."""
    check_long_axis(study, options)
    if not (options.valve_points and views):
        return options
    hinges = track_valve_points(options.valve_points, study, views)
    apex = track_apex(options.apex_points, hinges, study, views)
    return replace(options, valve_points=hinges, apex_points=apex, view_shifts=view_shifts(study, views))


def with_outlines(options: CineOptions, study: Study, views: Sequence[LongAxisView]) -> CineOptions:
    """The options with an outline in every phase for each of the `atrial_seeds`. It needs the hinges of `with_tracks`.

    Outlines that the reader placed stay as they are, and so do those of an atrium and view that has no seed.
    """
    check_long_axis(study, options)
    followed: dict[tuple[Atrium, ViewName], tuple[AtrialOutline, ...]] = {}
    for seed in options.atrial_seeds:
        found = find_outlines(seed, options.valve_points, study, views)
        if (key := found[0][:2]) in followed:
            raise InputError(f"The {seed.atrium.upper()} is marked twice in the {key[1]} view. Keep one of the marks.")
        followed[key] = following_placed(
            found, [each for each in options.atrial_outlines if each.placed and each[:2] == key], study
        )
    kept = [each for each in options.atrial_outlines if each[:2] not in followed]
    return replace(options, atrial_outlines=tuple(sorted([*kept, *(each for found in followed.values() for each in found)])))
