"""The labels cropped to the heart, with the volumes, centres and rays from which all measurements start."""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cardiacmr.errors import InputError
from cardiacmr.imaging.areas import areas_of
from cardiacmr.imaging.polar import Polar, centroids
from cardiacmr.measure.checks.label_scheme import SCHEME
from cardiacmr.study import Label, Study, Ventricle, wall_of

CLOSED_RING_THRESHOLD = 0.95
"""The fraction of the cavity's circumference that myocardium must surround for the ring to count as closed."""
RING_RAYS = 60
_MAX_RAY_MM = 75.0


class Wedges(NamedTuple):
    """The wall's thickness and the areas along each ray from an image's centre, as (phase, slice, ray).

    An area is given as the difference between its squared outer and inner radii.
    """

    wall_mm: np.ndarray
    wall_mm2: np.ndarray
    cavity_mm2: np.ndarray
    apical_cap: np.ndarray
    """(phase, slice): whether the image shows the apical cap, with myocardium at its centre and no cavity."""

    @property
    def ring_fraction(self) -> np.ndarray:
        """The fraction of each cavity's circumference that myocardium surrounds. It is 0 for the apical cap."""
        return np.asarray((self.wall_mm > 0).mean(-1) * ~self.apical_cap)


class LabelledHeart:
    """The labels in the heart's bounding box, to which all positions refer. Values per image are arrays (phase, slice)."""

    def __init__(self, study: Study, labels: np.ndarray) -> None:
        if labels.shape != study.pixels.shape:
            raise InputError(
                f"The labels have the shape {labels.shape}, but the images {study.pixels.shape}. "
                "Give the labels that were drawn on these images."
            )
        projection = labels.max(axis=(0, 1))
        if projection.max() > max(Label):
            raise InputError(f"The labels contain the value {projection.max()}. Use only {SCHEME}.")
        self.geometry = study.geometry
        self.box = (_span(projection.any(1)), _span(projection.any(0)))
        self._take(labels[(..., *self.box)])

    def _take(self, labels: np.ndarray) -> None:
        self.labels = np.ascontiguousarray(labels)
        self.cavity = self.labels == Label.CAVITY.value
        self.wall = wall_of(self.labels)
        self.cavity_ml, self.wall_ml = self.volumes_ml(self.cavity), self.volumes_ml(self.wall)
        self.rv_ml = self.volumes_ml(self.labels == Label.RV.value)
        self._wedges: dict[int, Wedges] = {}

    def with_labels(self, labels: np.ndarray) -> "LabelledHeart":
        """The same box with other labels, which have the shape of this heart's."""
        if np.array_equal(labels, self.labels):
            return self
        other = object.__new__(LabelledHeart)
        other.geometry, other.box = self.geometry, self.box
        other._take(labels)
        return other

    def discs_ml(self, side: Ventricle) -> np.ndarray:
        return self.cavity_ml if side == "lv" else self.rv_ml

    def volumes_ml(self, mask: np.ndarray) -> np.ndarray:
        """The mask's volume in each image, which is one disc of the sum of discs."""
        return areas_of(mask) * self.geometry.voxel_ml

    def disc_radius_mm(self, volume_ml: float) -> float:
        """The radius of a circular disc of this volume that is one slice thick."""
        return float(np.sqrt(1000 * volume_ml / self.geometry.slice_mm / np.pi))

    @cached_property
    def centres(self) -> np.ndarray:
        """The (row, column) of the cavity's centre, or of the wall's where there is no cavity."""
        centres, no_cavity = centroids(self.cavity), self.cavity_ml == 0
        centres[no_cavity] = centroids(self.wall[no_cavity])
        return centres

    @cached_property
    def wedges(self) -> Wedges:
        """They are 0 in images without myocardium. Ray 0 points along increasing columns, and the angles are `Polar`'s."""
        return Wedges(*map(np.stack, zip(*map(self._wedges_in, range(len(self.labels))), strict=True)))

    def _wedges_in(self, phase: int) -> Wedges:
        if phase in self._wedges:
            return self._wedges[phase]
        step_mm, has_wall = 0.7 * min(self.geometry.pixel_mm), self.wall_ml[phase] > 0
        wall_mm, wall_mm2, cavity_mm2 = np.zeros((3, len(has_wall), RING_RAYS), np.float32)
        apical_cap = np.zeros_like(has_wall)
        if has_wall.any():
            rays, radii = self.rays(phase, np.flatnonzero(has_wall), RING_RAYS, step_mm)
            muscle, annuli = wall_of(rays).astype(np.float32), 2 * step_mm * radii
            wall_mm[has_wall] = muscle @ np.full_like(radii, step_mm)
            wall_mm2[has_wall] = muscle @ annuli
            cavity_mm2[has_wall] = (rays == Label.CAVITY.value).astype(np.float32) @ annuli
            apical_cap[has_wall] = (self.cavity_ml[phase, has_wall] == 0) & (muscle[:, 0, 0] > 0)
        return self._wedges.setdefault(phase, Wedges(wall_mm, wall_mm2, cavity_mm2, apical_cap))

    @cached_property
    def ring_fraction(self) -> np.ndarray:
        return self.wedges.ring_fraction

    def ringed(self, phase: int) -> np.ndarray:
        """The slices with a closed ring of myocardium, in array order. No other phase is measured for it."""
        return np.flatnonzero(self._wedges_in(phase).ring_fraction >= CLOSED_RING_THRESHOLD)

    def has_epicardium(self, phase: int) -> bool:
        """Whether myocardium surrounds at least half of the cavity, in at least half of the slices that show one."""
        has_cavity = self.cavity_ml[phase] > 0
        return bool(has_cavity.any() and np.mean(self.ring_fraction[phase, has_cavity] >= 0.5) >= 0.5)

    def rays(
        self, phase: int, slices: np.ndarray, count: int, step_mm: float, *, start_rad: float = 0.0, handedness: int = 1
    ) -> tuple[np.ndarray, np.ndarray]:
        """The labels along rays from the centre to beyond the ventricle, as (slice, ray, step), and each step's radius in mm."""
        diagonal_mm = np.hypot(*np.multiply(self.labels.shape[-2:], self.geometry.pixel_mm))
        radii = np.arange(step_mm / 2, min(_MAX_RAY_MM, diagonal_mm) + step_mm, step_mm, dtype=np.float32)
        polar = Polar(self.centres[phase, slices], self.geometry.pixel_mm, count, len(radii), step_mm, start_rad, handedness)
        return labels_along(polar, self.labels[phase, slices]), radii


def labels_along(rays: Polar, labels: np.ndarray) -> np.ndarray:
    """Labels (slice, row, column) as (slice, ray, step), sampled in the middle of each step. They are 0 outside the image."""
    padded = np.pad(labels, ((0, 0), (1, 1), (1, 1)))
    return replace(rays, centres=rays.centres + 1).sample(padded, nearest=True, start_mm=np.array([rays.step_mm / 2]))


def _span(used: np.ndarray) -> slice:
    """The range of the used indices, with a margin of four pixels."""
    indices = np.flatnonzero(used)
    return slice(max(int(indices[0]) - 4, 0), min(int(indices[-1]) + 5, len(used))) if indices.size else slice(0, 1)
