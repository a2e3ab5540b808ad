"""A reader's marks in the long-axis views. Each edit gives corrections whose marks cover the whole heartbeat again."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from cardiacmr.editing.corrections import Corrections
from cardiacmr.errors import InputError
from cardiacmr.examination import LongAxisView
from cardiacmr.measure.cine.tracking import track_apex, track_valve_points
from cardiacmr.measure.long_axis import planes
from cardiacmr.measure.long_axis.following import with_outlines
from cardiacmr.measure.long_axis.proposal import Proposal
from cardiacmr.measure.long_axis.shifts import view_shifts
from cardiacmr.options import ApexPoint, AtrialOutline, AtrialSeed, Atrium, CineOptions, Valve, ViewShift
from cardiacmr.study import Study

_ATRIA: dict[Valve, Atrium] = {"mitral": "la", "tricuspid": "ra"}


@dataclass(frozen=True, eq=False)
class LongAxisEditor:
    """`study` is the short-axis stack or, without one, the first view."""

    study: Study
    views: Sequence[LongAxisView]

    def with_proposal(self, corrections: Corrections, proposal: Proposal) -> Corrections:
        """The proposed points in place of any hinges and apex."""
        placed = tuple(sorted({point[:2] for point in proposal.valve_points}))
        corrections = replace(corrections, valve_points=proposal.valve_points, placed_valves=placed)
        corrections = replace(
            corrections, apex_points=proposal.apex_points, placed_apex=tuple(each.phase for each in proposal.apex_points)
        )
        return self.with_hinges_tracked(corrections, *_ATRIA)

    def with_hinges_tracked(self, corrections: Corrections, *valves: Valve) -> Corrections:
        """These valves' hinges follow those that the reader placed, and the apex and their atria follow them."""
        placed = tuple(
            each for each in corrections.valve_points if each.valve in valves and each[:2] in corrections.placed_valves
        )
        tracked = track_valve_points(placed, self.study, self._cines)
        others = (each for each in corrections.valve_points if each.valve not in valves)
        corrections = replace(corrections, valve_points=(*others, *tracked), view_shifts=self._shifts if placed else ())
        if "mitral" in valves and len(corrections.apex_points) == len(corrections.placed_apex):
            corrections = self._with_apex_tracked(corrections)
        for seed in (each for each in corrections.atrial_seeds if each.atrium in map(_ATRIA.get, valves)):
            corrections = self._without_atrium_in_view(corrections, seed, keep_placed=True)
            with suppress(InputError):  # its hinges have left that view, and the outline goes with them
                corrections = self._with_outline_found(corrections, seed)
        return corrections

    def with_apex(self, corrections: Corrections, apex: ApexPoint) -> Corrections:
        others = (each for each in corrections.apex_points if each.phase != apex.phase)
        placed = tuple(sorted({*corrections.placed_apex, apex.phase}))
        return self._with_apex_tracked(replace(corrections, apex_points=(*others, apex), placed_apex=placed))

    def with_atrium(self, corrections: Corrections, seed: AtrialSeed) -> Corrections:
        """An outline from this click, in place of any that the atrium has in that view. Raises `InputError`."""
        return self._with_outline_found(self._without_atrium_in_view(corrections, seed, keep_placed=False), seed)

    def with_outline(self, corrections: Corrections, outline: AtrialOutline) -> Corrections:
        """The reader's own outline in its phase. The other phases follow it."""
        others = (each for each in corrections.atrial_outlines if each[:3] != outline[:3])
        corrections = replace(corrections, atrial_outlines=tuple(sorted([*others, outline._replace(placed=True)])))
        seeds = (each for each in corrections.atrial_seeds if (each.atrium, self._view_of(each)) == outline[:2])
        return self._with_outline_found(corrections, seed) if (seed := next(seeds, None)) else corrections

    @property
    def _cines(self) -> list[Study]:
        return [view.study for view in self.views]

    @cached_property
    def _shifts(self) -> tuple[ViewShift, ...]:
        return view_shifts(self.study, self._cines)

    def _view_of(self, seed: AtrialSeed) -> str:
        index = planes.view_holding(seed.lps_mm, self._cines)
        return "" if index is None else self.views[index].name

    def _with_apex_tracked(self, corrections: Corrections) -> Corrections:
        placed = [each for each in corrections.apex_points if each.phase in corrections.placed_apex]
        return replace(corrections, apex_points=track_apex(placed, corrections.valve_points, self.study, self._cines))

    def _with_outline_found(self, corrections: Corrections, seed: AtrialSeed) -> Corrections:
        options = replace(corrections.applied_to(CineOptions()), atrial_seeds=(seed,))
        outlines = with_outlines(options, self.study, self.views).atrial_outlines
        return replace(corrections, atrial_seeds=tuple(sorted({*corrections.atrial_seeds, seed})), atrial_outlines=outlines)

    def _without_atrium_in_view(self, corrections: Corrections, seed: AtrialSeed, *, keep_placed: bool) -> Corrections:
        place = seed.atrium, self._view_of(seed)
        seeds = tuple(each for each in corrections.atrial_seeds if (each.atrium, self._view_of(each)) != place)
        outlines = tuple(each for each in corrections.atrial_outlines if each[:2] != place or (keep_placed and each.placed))
        return replace(corrections, atrial_seeds=seeds, atrial_outlines=outlines)


def without_valve(corrections: Corrections, valve: Valve) -> Corrections:
    """Its atrium goes too, since that outline starts at the hinges."""
    points = tuple(each for each in corrections.valve_points if each.valve != valve)
    placed = tuple(each for each in corrections.placed_valves if each[0] != valve)
    shifts = corrections.view_shifts if points else ()
    return without_atrium(replace(corrections, valve_points=points, placed_valves=placed, view_shifts=shifts), _ATRIA[valve])


def without_atrium(corrections: Corrections, atrium: Atrium) -> Corrections:
    seeds = tuple(each for each in corrections.atrial_seeds if each.atrium != atrium)
    return replace(
        corrections,
        atrial_seeds=seeds,
        atrial_outlines=tuple(each for each in corrections.atrial_outlines if each.atrium != atrium),
    )
