"""A late-enhancement stack as all of its networks take it."""

from dataclasses import dataclass, replace

import numpy as np

from cardiacmr.imaging.intensity import without_padding
from cardiacmr.imaging.symmetry import Symmetry, canonical
from cardiacmr.imaging.window import Window
from cardiacmr.study import Label, Study, wall_of


@dataclass(frozen=True, eq=False)
class Stack:
    """(slice, row, column) pixels without padding, in the arrangement that `stored` brings the study's arrays to."""

    pixels: np.ndarray
    pixel_mm: tuple[float, float]
    slice_mm: float
    stored: Symmetry

    @classmethod
    def of(cls, study: Study) -> "Stack":
        stored, geometry = canonical(study.pixels[0]), study.geometry
        return cls(without_padding(stored.apply(study.pixels[0])), stored.pair(geometry.pixel_mm), geometry.slice_mm, stored)

    @property
    def voxel_ml(self) -> float:
        return self.pixel_mm[0] * self.pixel_mm[1] * self.slice_mm / 1000

    def as_stored(self, array: np.ndarray) -> np.ndarray:
        """An array of this stack, in the shape and arrangement of the study's pixels."""
        return np.ascontiguousarray(self.stored.undo(array))[None]

    def muscle_and_blood(self, labels: np.ndarray) -> tuple[float, float]:
        """The grey levels of the wall's dark muscle and of the cavity."""
        return np.percentile(self.pixels[wall_of(labels)], 25), np.median(self.pixels[labels == Label.CAVITY.value])

    def magnified(self, times: float) -> "Stack":
        return replace(self, pixel_mm=(times * self.pixel_mm[0], times * self.pixel_mm[1]), slice_mm=times * self.slice_mm)

    def cropped(self, box: tuple[slice, ...]) -> "Stack":
        return replace(self, pixels=self.pixels[box])

    def window(self, centre: tuple[float, float], size: int, pixel_mm: float) -> Window:
        return Window(centre, size, pixel_mm, (self.pixels.shape[1], self.pixels.shape[2]), self.pixel_mm)
