"""Wall motion and scar together, segment by segment."""

from collections.abc import Collection, Iterable
from itertools import groupby
from typing import NamedTuple

from cardiacmr.examination import listed
from cardiacmr.measure.conventions import SEGMENT_NAMES
from cardiacmr.results import Results, by_key

HYPOKINETIC_PERCENT, HYPOKINETIC_MM = 30, 2
"""A wall that thickens by less than both. Either alone would take in the basal septum of many a healthy heart."""
HALF_PERCENT = 50
_MOST_NAMED = 6


class SegmentReading(NamedTuple):
    """One AHA segment. A value is None where it was not measured."""

    number: int
    thickness_ed_mm: float | None
    thickening_percent: float | None
    scar_percent: float | None
    transmurality_percent: float | None
    peak_transmurality_percent: float | None
    territory: str | None

    @property
    def name(self) -> str:
        return SEGMENT_NAMES[self.number - 1]

    @property
    def hypokinetic(self) -> bool:
        if self.thickening_percent is None or self.thickness_ed_mm is None:
            return False
        gain_mm = self.thickness_ed_mm * self.thickening_percent / 100
        return self.thickening_percent < HYPOKINETIC_PERCENT and gain_mm < HYPOKINETIC_MM

    @property
    def over_half(self) -> bool:
        return (self.transmurality_percent or 0) > HALF_PERCENT

    @property
    def weak_with_little_scar(self) -> bool:
        """It moves poorly, though at most half of its wall is infarcted."""
        return self.hypokinetic and self.transmurality_percent is not None and not self.over_half

    @property
    def remark(self) -> str:
        if not self.hypokinetic:
            return "scar over 50%" * self.over_half
        if self.transmurality_percent is None:
            return "hypokinetic"
        return "hypokinetic, scar " + ("over 50%" if self.over_half else "up to 50%" if self.transmurality_percent else "0%")


def segment_readings(cine: Results | None, scar: Results | None) -> list[SegmentReading]:
    """All 16, or none where neither analysis knows its segments."""
    wanted = {
        "segment_thickness_ed_mm": cine,
        "segment_thickening_percent": cine,
        "segment_scar_percent": scar,
        "segment_transmurality_percent": scar,
        "segment_transmurality_peak_percent": scar,
        "segment_territory": scar,
    }
    columns = [by_key(results).get(key) if results else None for key, results in wanted.items()]
    numbers = range(len(SEGMENT_NAMES) if any(columns) else 0)
    return [SegmentReading(at + 1, *(column[at] if column else None for column in columns)) for at in numbers]


def named(numbers: Iterable[int]) -> str:
    """As in `the basal anterior and mid anterior/anteroseptal wall (segments 1, 7 and 8)`. Many are only numbered."""
    numbers = sorted(set(numbers))
    if len(numbers) > _MOST_NAMED:
        return numbered(numbers)
    thirds = groupby((SEGMENT_NAMES[number - 1].split() for number in numbers), lambda words: words[0])
    names = joined(f"{third} {'/'.join(wall for _, wall in walls)}" for third, walls in thirds)
    return f"the {names} wall ({numbered(numbers)})"


def numbered(numbers: Collection[int]) -> str:
    if len(numbers) == len(SEGMENT_NAMES):
        return "all 16 segments"
    return f"segment{'s' * (len(numbers) > 1)} {listed(sorted(numbers))}"


def joined(words: Iterable[str]) -> str:
    *most, last = words
    return f"{', '.join(most)} and {last}" if most else last
