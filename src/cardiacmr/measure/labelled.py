"""Labels cut down to the heart, and the facts about each image that all measurements start from."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from cardiacmr.errors import InputError
from cardiacmr.imaging.polar import Polar, centroids
from cardiacmr.study import Label, Study, wall_of

FULL_RING = 0.95
"""The share of the way round a cavity that muscle must cover to count as a closed ring."""
_REACH_MM = 75.0
RING_RAYS = 60


class Wedges(NamedTuple):
    """What each ray from an image's centre crosses, as (phase, slice, ray). An area is its wedge's, as a squared radius."""

    wall_mm: np.ndarray
    wall_mm2: np.ndarray
    cavity_mm2: np.ndarray
    solid: np.ndarray
    """(phase, slice): whether it is the apex's cap, with muscle at its centre and no cavity."""


class LabelledHeart:
    """The heart's bounding box. Per-image values are arrays (phase, slice), and positions count within the box."""

    def __init__(self, study: Study, labels: np.ndarray) -> None:
        if labels.shape != study.pixels.shape:
            raise InputError(
                f"The labels have the shape {labels.shape}, and the images {study.pixels.shape}. Give matching labels."
            )
        seen = labels.max(axis=(0, 1))
        if seen.max() > max(Label):
            raise InputError(
                f"The labels hold the value {seen.max()}. Use 1 LV cavity, 2 myocardium, 3 scar, 4 MVO and 5 RV cavity only."
            )
        self.geometry = study.geometry
        self.box = (_span(seen.any(1)), _span(seen.any(0)))
        self.labels = np.ascontiguousarray(labels[(..., *self.box)])
        self.cavity = self.labels == Label.CAVITY.value
        self.wall = wall_of(self.labels)
        self.cavity_ml, self.wall_ml = self.volumes_ml(self.cavity), self.volumes_ml(self.wall)
        self.rv_ml = self.volumes_ml(self.labels == Label.RV.value)

    def volumes_ml(self, mask: np.ndarray) -> np.ndarray:
        """Each image's disc."""
        counts = [np.count_nonzero(image) for image in mask.reshape(-1, *mask.shape[-2:])]
        return np.reshape(counts, mask.shape[:-2]) * self.geometry.voxel_ml

    @cached_property
    def centres(self) -> np.ndarray:
        """The (row, column) of the cavity's centre, or of the wall's where there is no cavity."""
        masks, bare = self.cavity.copy(), self.cavity_ml == 0
        masks[bare] = self.wall[bare]
        return centroids(masks)

    @cached_property
    def wedges(self) -> Wedges:
        """Of the images with muscle, and 0 in the others. Ray 0 runs along the columns, and the next towards the rows."""
        step_mm = 0.7 * min(self.geometry.pixel_mm)
        wall_mm, wall_mm2, cavity_mm2 = np.zeros((3, *self.wall_ml.shape, RING_RAYS), np.float32)
        found = Wedges(wall_mm, wall_mm2, cavity_mm2, np.zeros(self.wall_ml.shape, bool))
        for phase, walled in enumerate(self.wall_ml > 0):
            if walled.any():
                rays, radii = self.rays(phase, np.flatnonzero(walled), RING_RAYS, step_mm)
                muscle, annuli = wall_of(rays).astype(np.float32), 2 * step_mm * radii
                found.wall_mm[phase, walled], found.wall_mm2[phase, walled] = (
                    muscle @ np.full_like(radii, step_mm),
                    muscle @ annuli,
                )
                found.cavity_mm2[phase, walled] = (rays == Label.CAVITY.value).astype(np.float32) @ annuli
                found.solid[phase, walled] = (self.cavity_ml[phase, walled] == 0) & (muscle[:, 0, 0] > 0)
        return found

    @cached_property
    def ring(self) -> np.ndarray:
        """The share of the directions from the centre that meet muscle. It is 0 for the solid cap of the apex."""
        return np.asarray((self.wedges.wall_mm > 0).mean(-1) * ~self.wedges.solid)

    def ringed(self, phase: int) -> np.ndarray:
        """The slices with a full ring, in array order."""
        return np.flatnonzero(self.ring[phase] >= FULL_RING)

    def has_epicardium(self, phase: int) -> bool:
        """Whether muscle rings at least half of the slices that show a cavity."""
        hollow = self.cavity_ml[phase] > 0
        return bool(hollow.any() and np.mean(self.ring[phase, hollow] >= 0.5) >= 0.5)

    def rays(
        self, phase: int, slices: np.ndarray, count: int, step_mm: float, *, start_rad: float = 0.0, turn: int = 1
    ) -> tuple[np.ndarray, np.ndarray]:
        """Labels as (slice, ray, radius) from the centre to beyond the ventricle, and the radii: the middles of equal steps."""
        diagonal_mm = np.hypot(*np.multiply(self.labels.shape[-2:], self.geometry.pixel_mm))
        radii = np.arange(step_mm / 2, min(_REACH_MM, diagonal_mm) + step_mm, step_mm, dtype=np.float32)
        polar = Polar(self.centres[phase, slices] + 1, self.geometry.pixel_mm, count, len(radii), step_mm, start_rad, turn)
        framed = np.pad(self.labels[phase, slices], ((0, 0), (1, 1), (1, 1)))
        return polar.sample(framed, nearest=True, start_mm=radii[:1]), radii


def _span(used: np.ndarray) -> slice:
    """The used indices with a margin of four."""
    indices = np.flatnonzero(used)
    return slice(max(int(indices[0]) - 4, 0), min(int(indices[-1]) + 5, len(used))) if indices.size else slice(0, 1)
