"""Wall thickness and systolic thickening."""

from typing import cast

import numpy as np

from cardiacmr.measure.chords import CHORDS, ChordLayout, Chords, percent
from cardiacmr.measure.labelled import LabelledHeart
from cardiacmr.measure.results import plain
from cardiacmr.results.cine import WallMotion

_MAP_SECTORS = 24


def wall_motion(heart: LabelledHeart, layout: ChordLayout, ed: int, es: int | None) -> WallMotion:
    """Each phase has its own thirds, so a segment follows its muscle as the base descends."""
    values = cast(WallMotion, dict.fromkeys(WallMotion.__annotations__))
    relaxed = Chords(heart, ed, layout)
    if not relaxed.slices.size:
        return values
    sectors, segments = _sectors(relaxed), relaxed.per_segment(relaxed.wall_mm)
    values["segment_thickness_ed_mm"] = plain(segments)
    values["map_slices"] = plain(relaxed.slices)
    values["map_thickness_ed_mm"] = plain(sectors.round(1))
    if layout.step:
        values["wall_thickness_max_mm"] = sectors[relaxed.thirds < 2].max()
    if es is None or not (contracted := Chords(heart, es, layout)).slices.size:
        return values
    same_level = np.abs(relaxed.levels[:, None] - contracted.levels).argmin(1)
    thickened = contracted.per_segment(contracted.wall_mm)
    values["map_thickening_percent"] = plain(percent(_sectors(contracted)[same_level] - sectors, sectors).round())
    values["segment_thickness_es_mm"] = plain(thickened)
    if segments is not None and thickened is not None:
        values["segment_thickening_percent"] = plain(percent(thickened - segments, segments))
    return values


def _sectors(chords: Chords) -> np.ndarray:
    """Means over 15°, which even out the pixels' steps."""
    return chords.wall_mm.reshape(-1, _MAP_SECTORS, CHORDS // _MAP_SECTORS).mean(-1)
