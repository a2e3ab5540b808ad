"""Which images a report shows, within a budget that keeps the page under 5 MB."""

from collections.abc import Iterator, Mapping
from math import ceil
from typing import NamedTuple

from cardiacmr.report.lge import window_of
from cardiacmr.report.mosaic import Mosaic, Tile
from cardiacmr.results import CineResults, Results
from cardiacmr.study import Analysis

_MOST_FLAGGED_TILES = 12
_MOST_MOVING_IMAGES, _MOST_PHASES = 720, 60
_BEAT_BYTES, _GALLERY_BYTES, _TILE_BYTES = 1_300_000, 330_000, 10_000


class Figure(NamedTuple):
    """The tiles of one slice."""

    number: int
    flagged: bool
    tiles: list[Tile]

    @property
    def caption(self) -> str:
        return f"Slice {self.number}" + ": check" * self.flagged


class Gallery(NamedTuple):
    """`phases` are those that it plays through, counted from 1. A still one has none."""

    key: str
    title: str
    legend: dict[str, str]
    size: tuple[int, int]
    figures: list[Figure]
    phases: tuple[int, ...] = ()


def galleries_of(analysis: Analysis) -> list[Gallery]:
    results = analysis.results
    if results["task"] == "cine":
        return list(_of_cine(results, Mosaic(analysis)))
    mosaic = Mosaic(analysis, window_of(analysis))
    drawn = {index: mosaic.tile(0, index, "", _GALLERY_BYTES // 2 // len(mosaic.slices)) for index in mosaic.slices}
    tiles = {index: [tile._replace(outlines={}, insertion=None), tile] for index, tile in drawn.items()}
    return [Gallery("lge", "Images without and with contours", mosaic.legend(), mosaic.size, _figures(results, tiles))]


def _of_cine(results: CineResults, mosaic: Mosaic) -> Iterator[Gallery]:
    lv, rv = _named(results["ed_phase"], results["es_phase"]), _named(results["rv_ed_phase"], results["rv_es_phase"])
    legend, count = mosaic.legend(), len(results["lv_volumes_ml"])
    if count > 2:
        step = ceil(count / max(min(_MOST_MOVING_IMAGES // len(mosaic.slices), _MOST_PHASES), 2))
        phases, most_bytes = sorted({*range(0, count, step), *lv}), _BEAT_BYTES // len(mosaic.slices)
        tiles = {index: [mosaic.strip(phases, index, lv, most_bytes)] for index in mosaic.slices}
        moving = {name: text for name, text in legend.items() if any(name in each[0].outlines for each in tiles.values())}
        yield Gallery("beat", "The beat", moving, mosaic.size, _figures(results, tiles), tuple(each + 1 for each in phases))
    own = {phase: name for phase, name in rv.items() if lv.get(phase) != name}
    for key, whose, shown in (("contours", "the LV's " if own else "", lv), ("rv-contours", "the RV's ", own)):
        if shown:
            title = f"Contours at {whose}" + " and ".join(f"{name} (phase {phase + 1})" for phase, name in shown.items())
            most_bytes = _GALLERY_BYTES // 2 // len(mosaic.slices)
            tiles = {at: [mosaic.tile(phase, at, name, most_bytes) for phase, name in shown.items()] for at in mosaic.slices}
            yield Gallery(key, title, legend, mosaic.size, _figures(results, tiles))
    others = [
        Figure(index + 1, True, [mosaic.tile(phase, index, f"Phase {phase + 1}", _TILE_BYTES)])
        for phase, index in _checked_places(results)[:_MOST_FLAGGED_TILES]
        if phase is not None and index is not None and phase not in lv | own
    ]
    if others:
        yield Gallery("flagged", "Other images named in checks", legend, mosaic.size, others)


def _named(ed: int | None, es: int | None) -> dict[int, str]:
    return {phase: name for phase, name in ((ed, "ED"), (es, "ES")) if phase is not None}


def _checked_places(results: Results) -> list[tuple[int | None, int | None]]:
    return list(dict.fromkeys((each["phase"], each["slice"]) for each in results["warnings"] if each["level"] == "check"))


def _figures(results: Results, tiles: Mapping[int, list[Tile]]) -> list[Figure]:
    flagged = {index for _, index in _checked_places(results)}
    return [Figure(index + 1, index in flagged, shown) for index, shown in tiles.items()]
