"""Wall motion and scar together, segment by segment, with the reader's scores in place of the software's."""

from collections.abc import Collection, Iterable, Sequence
from itertools import groupby
from statistics import median
from typing import NamedTuple

from cardiacmr.examination import listed
from cardiacmr.measure.cine import motion_scores as limits
from cardiacmr.measure.conventions import SEGMENT_NAMES, SEGMENT_NUMBERS, segment_sector
from cardiacmr.results import Results, by_key
from cardiacmr.results.review import EnhancementScore, Review
from cardiacmr.results.scar import PATTERN_NAMES, TRANSMURAL_THRESHOLD_PERCENT, Lesion
from cardiacmr.results.subjects import UNREAD
from cardiacmr.results.wall_motion import MotionScore

HYPOKINETIC_PERCENT, MIN_GAIN_MM = 20, 2
"""Thickening below both is poor. It is named in results that were stored without wall-motion scores."""
MIN_LESION_G = 0.3
"""A smaller lesion is a speck. It counts in the scar's mass, but is not described."""
WALL_MOTION_RULE = (
    f"A segment is dyskinetic if it moves outward by {limits.MIN_OUTWARD_MM:g} mm or more, without the heart's translation. "
    f"It is akinetic if it neither thickens by {limits.MIN_THICKENING_MM:g} mm nor moves inward by {limits.MIN_INWARD_MM:g} mm. "
    f"It is normal if it does both, and they add up to {limits.MIN_NORMAL_MOTION_MM:g} mm or it moves by "
    f"{limits.MIN_NORMAL_SHORTENING_PERCENT}% of the cavity's radius; "
    "in the basal septum, doing both is enough. Any other is hypokinetic."
)
_HALF_PERCENT = 50
_THINNED_THRESHOLD_MM, _THINNED_FRACTIONS = 5.5, (0.65, 0.65, 0.55)
"""A thinned wall is below that, and below its third's fraction of the median basal and mid wall. A healthy apex is thin too."""


class SegmentReading(NamedTuple):
    """One AHA segment. A value is None where it was not measured. The numbers are the labels', whatever the reader scored."""

    number: int
    thickness_ed_mm: float | None
    thickening_percent: float | None
    scar_percent: float | None
    transmurality_percent: float | None
    peak_transmurality_percent: float | None
    territory: str | None
    inward_motion_mm: float | None = None
    motion: MotionScore | None = None
    motion_by_reader: bool = False
    enhancement: EnhancementScore | None = None
    enhancement_by_reader: bool = False
    thinned: bool = False

    @property
    def name(self) -> str:
        return SEGMENT_NAMES[self.number - 1]

    @property
    def hypokinetic(self) -> bool:
        """Whether its motion is abnormal in any way."""
        return self.motion not in (None, "normal")

    @property
    def thickens_poorly(self) -> bool:
        """A thick wall's thickening is low as a percentage, so the gain in millimetres must be low as well."""
        percent, wall_mm = self.thickening_percent, self.thickness_ed_mm
        if percent is None or wall_mm is None:
            return False
        return percent < HYPOKINETIC_PERCENT and wall_mm * percent / 100 < MIN_GAIN_MM

    @property
    def over_half(self) -> bool:
        """A subendocardial infarct may reach three quarters of the wall, so that score leaves the measured value standing."""
        if self.enhancement_by_reader and self.enhancement != "subendocardial":
            return self.enhancement == "transmural"
        return (self.transmurality_percent or 0) > _HALF_PERCENT

    @property
    def weak_with_little_scar(self) -> bool:
        """It moves poorly, though at most half of its wall is infarcted."""
        return self.hypokinetic and bool(self.scar_words) and not self.over_half

    @property
    def scar_words(self) -> str:
        """The reader's score, else the mean transmurality. It is empty where neither is known."""
        if self.enhancement_by_reader and self.enhancement:
            return f"{enhancement_words(self.enhancement)} (reader)"
        if self.transmurality_percent is None:
            return ""
        return "scar " + ("over 50%" if self.over_half else "up to 50%" if round(self.transmurality_percent) else "0%")

    @property
    def remark(self) -> str:
        motion = f"{self.motion} (reader)" if self.motion_by_reader else self.motion if self.hypokinetic else ""
        scar = self.scar_words * (self.hypokinetic or self.over_half or self.enhancement_by_reader)
        return ", ".join(filter(None, (motion, "thinned" * self.thinned, scar)))


def enhancement_words(score: EnhancementScore) -> str:
    return f"{'no' if score == 'none' else PATTERN_NAMES[score]} enhancement"


def segment_readings(cine: Results | None, scar: Results | None, review: Review = UNREAD) -> list[SegmentReading]:
    """All 16, or none where neither analysis knows its segments and the reader has scored none."""
    wanted = {
        "segment_thickness_ed_mm": cine,
        "segment_thickening_percent": cine,
        "segment_scar_percent": scar,
        "segment_transmurality_percent": scar,
        "segment_transmurality_peak_percent": scar,
        "segment_territory": scar,
        "segment_inward_motion_mm": cine,
        "segment_wall_motion": cine,
    }
    columns = [by_key(results).get(key) if results else None for key, results in wanted.items()]
    if not (any(columns) or review.wall_motion or review.enhancement):
        return []
    lesions = by_key(scar).get("lesions") if scar else None
    walls_mm = list(filter(None, (columns[0] or ())[:12]))

    def reading(number: int) -> SegmentReading:
        measured = SegmentReading(number, *(each[number - 1] if each else None for each in columns))  # type: ignore[arg-type]
        scored = measured._replace(
            motion=review.wall_motion.get(number, measured.motion),
            motion_by_reader=number in review.wall_motion,
            enhancement=review.enhancement.get(number) or _enhancement(measured, lesions),
            enhancement_by_reader=number in review.enhancement,
        )
        return scored._replace(thinned=_is_thinned(scored, walls_mm))

    return list(map(reading, SEGMENT_NUMBERS))


def _enhancement(segment: SegmentReading, lesions: Sequence[Lesion] | None) -> EnhancementScore | None:
    """The pattern of its largest lesion. An infarct is transmural only in the segments where it crosses the wall."""
    if lesions is None or segment.scar_percent is None:
        return None
    lesion = next(
        (each for each in lesions if each["mass_g"] >= MIN_LESION_G and segment.number in (each["segments"] or ())), None
    )
    if lesion is None or not lesion["ischaemic"]:
        return lesion["pattern"] if lesion else "none"
    crosses = (segment.peak_transmurality_percent or 0) > TRANSMURAL_THRESHOLD_PERCENT
    return "transmural" if crosses and (lesion["pattern"] == "transmural" or segment.over_half) else "subendocardial"


def _is_thinned(segment: SegmentReading, walls_mm: Sequence[float]) -> bool:
    """A thin wall that contracts normally is not called thinned."""
    if not (segment.hypokinetic and segment.thickness_ed_mm and walls_mm):
        return False
    third = segment_sector(segment.number)[0]
    return segment.thickness_ed_mm < min(_THINNED_THRESHOLD_MM, _THINNED_FRACTIONS[third] * median(walls_mm))


def named(numbers: Iterable[int]) -> str:
    """As in `the basal and mid anterior/anteroseptal wall and the whole apical ring (segments 1, 2, 7, 8 and 13 to 16)`."""
    numbers = sorted(set(numbers))
    if len(numbers) == len(SEGMENT_NAMES):
        return numbered(numbers)
    thirds_by_place: dict[str, list[str]] = {}
    for third, names in groupby((SEGMENT_NAMES[number - 1].split() for number in numbers), lambda words: words[0]):
        walls = [wall for _, wall in names]
        whole = len(walls) == sum(name.startswith(third) for name in SEGMENT_NAMES)
        thirds_by_place.setdefault("the whole {} ring" if whole else f"the {{}} {'/'.join(walls)} wall", []).append(third)
    return f"{listed(place.format(listed(thirds)) for place, thirds in thirds_by_place.items())} ({numbered(numbers)})"


def numbered(numbers: Collection[int]) -> str:
    """As in `segments 7, 8 and 13 to 16`."""
    if len(numbers) == len(SEGMENT_NAMES):
        return "all 16 segments"
    items: list[object] = []
    for _, pairs in groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0]):
        run = [number for _, number in pairs]
        items += [f"{run[0]} to {run[-1]}"] if len(run) > 3 else run
    return f"segment{'s' * (len(numbers) > 1)} {listed(items)}"
