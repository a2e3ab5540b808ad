"""Wall thickness and systolic thickening."""

import numpy as np

from cardiacmr.measure.chords import CHORDS, Chords, Frame, percent
from cardiacmr.measure.stack import Stack
from cardiacmr.study import Results

_MAP_SECTORS = 24
_KEYS = (
    "wall_thickness_max_mm",
    "segment_thickness_ed_mm",
    "segment_thickness_es_mm",
    "segment_thickening_percent",
    "map_slices",
    "map_thickness_ed_mm",
    "map_thickening_percent",
)


def wall_motion(stack: Stack, frame: Frame, ed: int, es: int | None) -> Results:
    """Each phase has its own thirds, so a segment follows its muscle as the base descends."""
    values: Results = dict.fromkeys(_KEYS)
    relaxed = Chords(stack, ed, frame)
    if not relaxed.slices.size:
        return values
    sectors, segments = _sectors(relaxed), relaxed.per_segment(relaxed.wall_mm)
    values |= {"segment_thickness_ed_mm": segments, "map_slices": relaxed.slices, "map_thickness_ed_mm": sectors.round(1)}
    if frame.step:
        values["wall_thickness_max_mm"] = sectors[relaxed.thirds < 2].max()
    if es is None or not (contracted := Chords(stack, es, frame)).slices.size:
        return values
    same_level = np.abs(relaxed.levels[:, None] - contracted.levels).argmin(1)
    values["map_thickening_percent"] = percent(_sectors(contracted)[same_level] - sectors, sectors).round()
    values["segment_thickness_es_mm"] = thickened = contracted.per_segment(contracted.wall_mm)
    if segments is not None and thickened is not None:
        values["segment_thickening_percent"] = percent(thickened - segments, segments)
    return values


def _sectors(chords: Chords) -> np.ndarray:
    """Means over 15°, which even out the pixels' steps."""
    return chords.wall_mm.reshape(-1, _MAP_SECTORS, CHORDS // _MAP_SECTORS).mean(-1)
