"""The images around the heart, with their contours as SVG."""

from collections.abc import Iterator

import numpy as np
from skimage.measure import find_contours

from cardiacmr.imaging.intensity import without_padding
from cardiacmr.imaging.polar import centroids
from cardiacmr.measure.papillary import papillary_mask
from cardiacmr.report.pictures import data_url, png_of
from cardiacmr.study import Analysis, Label, scar_of, wall_of

_MARGIN_MM = 12.0
_SPARE_SLICES = 2
_NAMES = {
    "rv": "RV cavity",
    "epi": "Epicardium",
    "endo": "Endocardium",
    "papillary": "Papillary muscle",
    "grey": "Grey zone",
    "scar": "Scar",
    "mvo": "MVO",
}


class Mosaic:
    """Every tile has the same crop and grey window, and shows the image as it is stored."""

    def __init__(self, analysis: Analysis) -> None:
        study, labels = analysis.study, analysis.segmentation.labels
        self._results, self._pixel_mm = analysis.results, study.geometry.pixel_mm
        seen = (labels if analysis.task == "cine" else wall_of(labels)).max(axis=(0, 1))
        ends = [np.flatnonzero(seen.any(1 - axis))[[0, -1]] for axis in (0, 1)]
        self._side_mm = max(np.ptp(pair) * mm for pair, mm in zip(ends, self._pixel_mm, strict=True)) + 2 * _MARGIN_MM
        starts = [pair.mean() + 0.5 - self._side_mm / mm / 2 for pair, mm in zip(ends, self._pixel_mm, strict=True)]
        box = [slice(max(int(at), 0), int(at + self._side_mm / mm) + 1) for at, mm in zip(starts, self._pixel_mm, strict=True)]
        self._corner_mm = [(at - span.start) * mm for at, span, mm in zip(starts, box, self._pixel_mm, strict=True)]
        crop = (slice(None), slice(None), *box)
        self._pixels, self._labels = study.pixels[crop], labels[crop]
        used = np.flatnonzero(self._labels.any((0, 2, 3)))
        self._window = np.percentile(without_padding(self._pixels[::4, used].astype(np.float32)), (0.5, 99.5))
        self._extras = {}
        if analysis.results.get("papillary") == "mass":
            self._extras["papillary"] = papillary_mask(study, labels)[crop]
        if analysis.segmentation.grey_zone is not None:
            self._extras["grey"] = analysis.segmentation.grey_zone[crop].astype(bool)
        slices = range(max(used[0] - _SPARE_SLICES, 0), min(used[-1] + _SPARE_SLICES + 1, labels.shape[1]))
        self.slices = slices[::-1] if analysis.results["slice_order"] == "apex_to_base" else slices
        """The labelled slices and their neighbours, base first."""

    def tile(self, phase: int, index: int, tag: str, *, contours: bool = True) -> str:
        low, high = self._window
        grey = np.clip((self._pixels[phase, index] - low) / (high - low or 1), 0, 1) ** 0.8
        (top, left), side = self._corner_mm, self._side_mm
        height, width = np.multiply(grey.shape, self._pixel_mm)
        layers = self._layers(self._labels[phase, index], {name: mask[phase, index] for name, mask in self._extras.items()})
        drawn = "".join(f'<path class="{name}" d="{self._path(mask)}"/>' for name, mask in layers) + self._insertion(phase, index)
        return (
            f'<div class="tile"><svg viewBox="{left:.2f} {top:.2f} {side:.2f} {side:.2f}" role="img" '
            f'aria-label="Slice {index + 1}, phase {phase + 1}"><image width="{width:.2f}" height="{height:.2f}" '
            f'preserveAspectRatio="none" href="{data_url(png_of(np.rint(255 * grey).astype(np.uint8)))}"/>'
            f"{drawn if contours else ''}</svg><span>{tag}</span></div>"
        )

    def legend(self) -> str:
        keys = [f'<span><i class="{name}"></i>{_NAMES[name]}</span>' for name, _ in self._layers(self._labels, self._extras)]
        if self._results["rv_insertion_source"]:
            keys.append('<span><i class="insertion"></i>Anterior RV insertion</span>')
        return f'<p class="legend">{"".join(keys)}<span>Each tile is {self._side_mm:.0f} mm wide</span></p>'

    @staticmethod
    def _layers(labels: np.ndarray, extras: dict[str, np.ndarray]) -> Iterator[tuple[str, np.ndarray]]:
        cavity, wall = labels == Label.CAVITY.value, wall_of(labels)
        masks = {"rv": labels == Label.RV.value, "epi": wall | (cavity & wall.any()), "endo": cavity, **extras}
        masks |= {"scar": scar_of(labels), "mvo": labels == Label.MVO.value}
        return ((name, mask) for name, mask in masks.items() if mask.any())

    def _path(self, mask: np.ndarray) -> str:
        outlines = ((outline - 0.5) * self._pixel_mm for outline in find_contours(np.pad(mask, 1), 0.5, fully_connected="high"))
        return "".join("M" + " ".join(f"{x:.1f},{y:.1f}" for y, x in outline.tolist()) + "Z" for outline in outlines)

    def _insertion(self, phase: int, index: int) -> str:
        """A dot just outside the wall, in the direction from which the segments are counted."""
        labels = self._labels[phase, index]
        wall, cavity = wall_of(labels), labels == Label.CAVITY.value
        if self._results["rv_insertion_source"] is None or index not in self._results["map_slices"] or not wall.any():
            return ""
        angle = np.radians(self._results["rv_insertion_angle_deg"])
        centre, direction = centroids(cavity if cavity.any() else wall), np.array([np.sin(angle), np.cos(angle)])
        reach_mm = ((np.argwhere(wall) - centre) * self._pixel_mm @ direction).max() + 3
        y, x = (centre + 0.5) * self._pixel_mm + reach_mm * direction
        return f'<circle class="insertion" cx="{x:.1f}" cy="{y:.1f}" r="1.8"/>'
