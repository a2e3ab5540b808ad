"""The images around the heart, with their contours as outlines in millimetres, which print sharply at any size."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cardiacmr.imaging.intensity import without_padding
from cardiacmr.imaging.polar import centroids
from cardiacmr.measure.papillary import papillary_mask
from cardiacmr.report.pictures import data_url, png_of
from cardiacmr.study import Analysis, Label, scar_of, wall_of

_MARGIN_MM = 12.0
_SPARE_SLICES = 2
_MOST_FLAGGED_TILES = 12
_NAMES = {
    "rv": "RV cavity",
    "epi": "Epicardium",
    "endo": "Endocardium",
    "papillary": "Papillary muscle",
    "grey": "Grey zone",
    "scar": "Scar",
    "mvo": "MVO",
}


class Tile(NamedTuple):
    """One image. `outlines` holds SVG path data under the names of the layers."""

    place: str
    tag: str
    view_box: str
    width_mm: float
    height_mm: float
    image_url: str
    outlines: dict[str, str]
    insertion_mm: tuple[float, float] | None


class Figure(NamedTuple):
    """The tiles of one slice."""

    number: int
    flagged: bool
    tiles: list[Tile]

    @property
    def caption(self) -> str:
        return f"Slice {self.number}" + ": check" * self.flagged


class Contours(NamedTuple):
    """`others` are the images that a check names at other phases than those shown."""

    title: str
    legend: dict[str, str]
    side_mm: int
    figures: list[Figure]
    others: list[Figure]


def contours_of(analysis: Analysis) -> Contours:
    results, mosaic = analysis.results, _Mosaic(analysis)
    places = dict.fromkeys((each["phase"], each["slice"]) for each in results["warnings"] if each["level"] == "check")
    if results["task"] == "cine":
        phases = {phase: name for phase, name in ((results["ed_phase"], "ED"), (results["es_phase"], "ES")) if phase is not None}
        title = "Contours at " + " and ".join(f"{name} (phase {phase + 1})" for phase, name in phases.items())
        tiles = {index: [mosaic.tile(phase, index, name) for phase, name in phases.items()] for index in mosaic.slices}
    else:
        title, phases = "Images without and with contours", {0: ""}
        drawn = {index: mosaic.tile(0, index, "") for index in mosaic.slices}
        tiles = {index: [tile._replace(outlines={}, insertion_mm=None), tile] for index, tile in drawn.items()}
    flagged = {index for _, index in places}
    others = [(phase, index) for phase, index in places if phase is not None and index is not None and phase not in phases]
    return Contours(
        title,
        mosaic.legend(),
        round(mosaic.side_mm),
        [Figure(index + 1, index in flagged, shown) for index, shown in tiles.items()],
        [Figure(at + 1, True, [mosaic.tile(phase, at, f"Phase {phase + 1}")]) for phase, at in others[:_MOST_FLAGGED_TILES]],
    )


def _corners(outline: np.ndarray) -> np.ndarray:
    """A closed outline without the points that lie on a straight stretch."""
    steps = np.diff(outline, axis=0)
    return outline[:-1][(steps != np.roll(steps, 1, 0)).any(1)]


class _Mosaic:
    """Every tile has the same crop and grey window, and shows the image as it is stored."""

    def __init__(self, analysis: Analysis) -> None:
        study, labels = analysis.study, analysis.segmentation.labels
        self._results, self._pixel_mm = analysis.results, study.geometry.pixel_mm
        seen = (labels if analysis.task == "cine" else wall_of(labels)).max(axis=(0, 1))
        ends = [np.flatnonzero(seen.any(1 - axis))[[0, -1]] for axis in (0, 1)]
        self.side_mm = max(np.ptp(pair) * mm for pair, mm in zip(ends, self._pixel_mm, strict=True)) + 2 * _MARGIN_MM
        starts = [pair.mean() + 0.5 - self.side_mm / mm / 2 for pair, mm in zip(ends, self._pixel_mm, strict=True)]
        box = [slice(max(int(at), 0), int(at + self.side_mm / mm) + 1) for at, mm in zip(starts, self._pixel_mm, strict=True)]
        self._corner_mm = [(at - span.start) * mm for at, span, mm in zip(starts, box, self._pixel_mm, strict=True)]
        crop = (slice(None), slice(None), *box)
        self._pixels, self._labels = study.pixels[crop], labels[crop]
        used = np.flatnonzero(self._labels.any((0, 2, 3)))
        self._window = np.percentile(without_padding(self._pixels[::4, used].astype(np.float32)), (0.5, 99.5))
        self._extras = {}
        if self._results["task"] == "cine" and self._results["papillary"] == "mass":
            self._extras["papillary"] = papillary_mask(study, labels)[crop]
        if analysis.segmentation.grey_zone is not None:
            self._extras["grey"] = analysis.segmentation.grey_zone[crop].astype(bool)
        slices = range(max(used[0] - _SPARE_SLICES, 0), min(used[-1] + _SPARE_SLICES + 1, labels.shape[1]))
        self.slices = slices[::-1] if analysis.results["slice_order"] == "apex_to_base" else slices
        """The labelled slices and their neighbours, base first."""

    def tile(self, phase: int, index: int, tag: str) -> Tile:
        low, high = self._window
        grey = np.clip((self._pixels[phase, index] - low) / (high - low or 1), 0, 1) ** 0.8
        (top, left), side = self._corner_mm, self.side_mm
        height, width = np.multiply(grey.shape, self._pixel_mm)
        layers = self._layers(self._labels[phase, index], {name: mask[phase, index] for name, mask in self._extras.items()})
        return Tile(
            f"Slice {index + 1}, phase {phase + 1}",
            tag,
            f"{left:.2f} {top:.2f} {side:.2f} {side:.2f}",
            round(width, 2),
            round(height, 2),
            data_url(png_of(np.rint(255 * grey).astype(np.uint8))),
            {name: self._path(mask) for name, mask in layers},
            self._insertion(phase, index),
        )

    def legend(self) -> dict[str, str]:
        names = {name: _NAMES[name] for name, _ in self._layers(self._labels, self._extras)}
        return names | ({"insertion": "Anterior RV insertion"} if self._results["rv_insertion_source"] else {})

    @staticmethod
    def _layers(labels: np.ndarray, extras: dict[str, np.ndarray]) -> Iterator[tuple[str, np.ndarray]]:
        cavity, wall = labels == Label.CAVITY.value, wall_of(labels)
        masks = {"rv": labels == Label.RV.value, "epi": wall | (cavity & wall.any()), "endo": cavity, **extras}
        masks |= {"scar": scar_of(labels), "mvo": labels == Label.MVO.value}
        return ((name, mask) for name, mask in masks.items() if mask.any())

    def _path(self, mask: np.ndarray) -> str:
        from skimage.measure import find_contours  # Slicer draws the other pictures before it has scikit-image

        outlines = (
            (_corners(outline) - 0.5) * self._pixel_mm for outline in find_contours(np.pad(mask, 1), 0.5, fully_connected="high")
        )
        return "".join("M" + " ".join(f"{x:.1f},{y:.1f}" for y, x in outline.tolist()) + "Z" for outline in outlines)

    def _insertion(self, phase: int, index: int) -> tuple[float, float] | None:
        """A dot just outside the wall, in the direction from which the segments are counted."""
        labels = self._labels[phase, index]
        wall, cavity = wall_of(labels), labels == Label.CAVITY.value
        degrees = self._results["rv_insertion_angle_deg"]
        if degrees is None or index not in (self._results["map_slices"] or ()) or not wall.any():
            return None
        angle = np.radians(degrees)
        centre, direction = centroids(cavity if cavity.any() else wall), np.array([np.sin(angle), np.cos(angle)])
        reach_mm = ((np.argwhere(wall) - centre) * self._pixel_mm @ direction).max() + 3
        y, x = (centre + 0.5) * self._pixel_mm + reach_mm * direction
        return round(x, 1), round(y, 1)
