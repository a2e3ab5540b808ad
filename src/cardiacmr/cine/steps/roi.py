"""The region of interest of the papers' methods: a window on each image, and a fence along the middle of the wall."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cardiacmr.cine.locator import Start, locate
from cardiacmr.cine.steps.axis import follow_axis
from cardiacmr.imaging.contours import convex_hull, fourier_smooth
from cardiacmr.imaging.paths import cheapest_paths
from cardiacmr.imaging.polar import Polar, centroids
from cardiacmr.imaging.window import Window
from cardiacmr.study import Study, Voxel

PIXEL_MM = 1.25
RAYS = 48
GROWTH_MM = 12.0
"""How far the cavity may reach past the circle that fits it in the first phase."""
FENCE_MM = 3.0


@dataclass(frozen=True, eq=False)
class Outlines:
    """A closed contour in each window: `centres` (n, 2) as (row, column) of the window, and `radii_mm` (n, rays)."""

    centres: np.ndarray
    radii_mm: np.ndarray

    @property
    def size_mm(self) -> np.ndarray:
        """The mean radius."""
        return self.radii_mm.mean(-1)

    def polar(self, length_mm: float = 0.0, step_mm: float = 1.0) -> Polar:
        """Rays from the centres."""
        return Polar(self.centres, (PIXEL_MM, PIXEL_MM), self.radii_mm.shape[-1], int(length_mm / step_mm) + 1, step_mm)

    def outside(self, images: np.ndarray, length_mm: float, step_mm: float = 1.0, *, nearest: bool = False) -> np.ndarray:
        """The windows' values (n, rays, steps) from the contours outwards."""
        return self.polar(length_mm, step_mm).sample(images, start_mm=self.radii_mm, nearest=nearest)

    def on_rays(self, rays: int) -> "Outlines":
        """The same smooth contours on another number of rays."""
        return Outlines(self.centres, fourier_smooth(self.radii_mm, RAYS // 4, rays))

    def hull(self, harmonics: int) -> "Outlines":
        """The smoothed convex hulls, about their own middles."""
        shifts_mm, radii_mm = convex_hull(self.radii_mm)
        return Outlines(self.centres + shifts_mm / PIXEL_MM, np.maximum(fourier_smooth(radii_mm, harmonics), 0))


@dataclass(frozen=True, eq=False)
class Roi:
    """All phases and slices of a study as one stack of n square windows, phase by phase.

    Attributes:
        images: grey levels with the slice's muscle at 0 and its blood at 1, in dark-blood studies too.
        rough: a first guess at the endocardium.
        air: each window's level (n,) of the darkest tissue, on that scale.
    """

    study: Study
    start: Start
    windows: list[Window]
    images: np.ndarray
    rough: Outlines
    air: np.ndarray

    def by_phase(self, values: np.ndarray) -> np.ndarray:
        """(n, ...) as (phase, slice, ...)."""
        return values.reshape(-1, len(self.windows), *values.shape[1:])

    @cached_property
    def depth_mm(self) -> np.ndarray:
        """How far each pixel lies inside the rough endocardium."""
        return self.rough.polar().depth_mm(self.rough.radii_mm, self.images.shape)

    @property
    def fenced(self) -> np.ndarray:
        """The pixels within the fence, past which a blood pool has leaked through a thin wall."""
        return self.depth_mm > -FENCE_MM


def region_of_interest(study: Study, seed: Voxel | None, *, margin_mm: float = 16.0, allow_dark_blood: bool = False) -> Roi:
    """Windows that reach `margin_mm` past the widest cavity."""
    start = locate(study, seed, allow_dark_blood=allow_dark_blood)
    sign, pixel_mm, phases = -1 if start.dark_blood else 1, study.geometry.pixel_mm, len(study.pixels)
    centres, radii_mm = follow_axis(sign * study.pixels[0].astype(np.float32), pixel_mm, start)
    size = 2 * round((radii_mm.max() + margin_mm) / PIXEL_MM)
    windows = [
        Window((row, column), size, PIXEL_MM, (study.pixels.shape[2], study.pixels.shape[3]), pixel_mm) for row, column in centres
    ]
    images = np.stack([window.cut(study.pixels[:, index]) for index, window in enumerate(windows)], 1).reshape(-1, size, size)
    images *= sign
    radii_mm = np.tile(radii_mm, phases)
    rough = Outlines(_bright_centres(images, radii_mm), np.repeat(radii_mm[:, None], RAYS, 1))
    narrow = radii_mm < 0.7 * radii_mm.max()
    # First the clear edge of the pool, where the muscle's level can be read. Then the faint edge of the trabeculae.
    for on_edge, saturation, crossing in ((False, 0.5, 0.03), (True, 0.25, 0.015)):
        rays = rough.polar(radii_mm.max() + GROWTH_MM + 5).sample(images)
        air, muscle, contrast = _levels(rays, rough.radii_mm, narrow, phases, on_edge)
        blood = np.clip((rays - muscle[:, None, None]) / (saturation * contrast[:, None, None]), 0, 1)
        edges = _edge_of_blood(blood, radii_mm + GROWTH_MM, crossing)
        rough = Outlines(rough.centres, edges).hull(4)
    images -= muscle[:, None, None]
    images /= contrast[:, None, None]
    return Roi(study, start, windows, images, rough, (air - muscle) / contrast)


def _bright_centres(images: np.ndarray, radii_mm: np.ndarray) -> np.ndarray:
    """Carry each slice's centre to its other phases: the centroid of what is bright near it."""
    offsets_mm = (np.arange(images.shape[-1]) - (images.shape[-1] - 1) / 2) * PIXEL_MM
    near = np.hypot(offsets_mm[:, None], offsets_mm) < 0.8 * radii_mm[:, None, None] + 2
    means = images.mean((1, 2), where=near, keepdims=True)
    return centroids(np.maximum(images - means, 0) * near)


def _levels(
    rays: np.ndarray, radii_mm: np.ndarray, narrow: np.ndarray, phases: int, on_edge: bool
) -> tuple[float, np.ndarray, np.ndarray]:
    """The grey levels of air, of muscle, and of blood above muscle, from rays sampled every millimetre.

    A slice's phases share them, since a systolic cavity may hold no pure blood. `on_edge` says that the radii follow the
    endocardium; otherwise the wall is the darkest place near them. The other slices bound the muscle's level where it may
    not be muscle at all: lung around a `narrow` pool at the apex, or blood around a wide one at the base.
    """

    def at(distances_mm: np.ndarray) -> np.ndarray:
        return np.take_along_axis(rays, np.clip(np.rint(distances_mm), 0, rays.shape[-1] - 1).astype(np.intp), -1)

    def shared(levels: np.ndarray, percentile: float) -> np.ndarray:
        return np.tile(np.percentile(levels.reshape(phases, -1), percentile, axis=0), phases)

    air = float(np.percentile(rays[:, ::4, ::2], 3))
    blood = shared(np.percentile(at(radii_mm[..., None] * np.array([0.15, 0.35, 0.55, 0.7])), 80, axis=(1, 2)), 80) - air
    if on_edge:
        band = at(radii_mm[..., None] + np.arange(2, 10)) - air
        inner = np.percentile(band[..., :3].min(-1), 70, axis=-1)[:, None, None]
        without_lung = np.where(band < 0.5 * inner, inner, band)
        muscle = shared(np.percentile(np.median(without_lung, -1), 40, axis=-1), 50)
    else:
        muscle = np.percentile(at(radii_mm[..., None] + np.arange(-2, 7)).min(-1), 70, axis=-1) - air
    ratio = np.median(muscle / np.maximum(blood, 1e-6))
    muscle = np.where(narrow, np.maximum(muscle, 0.75 * np.median(muscle)), np.minimum(muscle, (0.07 + 0.93 * ratio) * blood))
    contrast = np.maximum(blood - muscle, max(0.3 * np.median(blood - muscle), 1e-6))
    return air, (air + muscle).astype(np.float32), contrast.astype(np.float32)


def _edge_of_blood(blood: np.ndarray, limits_mm: np.ndarray, crossing: float) -> np.ndarray:
    """The smooth closed path along which `blood` (n, rays, mm) falls most, at a cost for each mm of muscle inside it."""
    steps, overlap = blood.shape[-1], RAYS // 4
    padded = np.pad(blood, ((0, 0), (0, 0), (2, 3)), "edge")
    inner, outer = (sum(padded[..., at : at + steps] for at in shifts) / len(shifts) for shifts in ((0, 1), (3, 4, 5)))
    costs = outer - inner + crossing * np.cumsum(1 - blood, -1) + np.float32(5) * (np.arange(steps) > limits_mm[:, None, None])
    paths = cheapest_paths(np.pad(costs, ((0, 0), (overlap, overlap), (0, 0)), "wrap"), 0.03)
    return paths[:, overlap:-overlap].astype(np.float32)
