"""The wall unfolded into (slice, angle, depth) or (slice, angle, radius), and the way back."""

import numpy as np

from cardiacmr.imaging.polar import Polar, sample_at
from cardiacmr.measure.lge.myocardium import Myocardium

ANGLES, LAYERS = 360, 10
STEP_MM = 0.5
RADIAL_STEP_MM = 1.0
MIN_COVER = 0.25  # the fraction of a site that must lie in myocardium


class Unfolding:
    """Every ray has the same number of layers between its contours, so that neighbours across slices correspond.

    Attributes:
        valid: the sites that lie in myocardium. Some do not where a ring is open or missing.
        spacing_mm: the typical distance between sites along each axis.
    """

    def __init__(self, myocardium: Myocardium) -> None:
        self._myocardium = myocardium
        reach_mm = _radii_mm(myocardium).max() + 2 * max(myocardium.pixel_mm)
        self._polar = Polar(myocardium.centres, myocardium.pixel_mm, ANGLES, int(reach_mm / STEP_MM), STEP_MM)
        wall = self._polar.sample(myocardium.mask)
        self._thickness = wall.sum(-1) * STEP_MM
        middle = (wall @ self._polar.radii_mm) * STEP_MM / np.maximum(self._thickness, STEP_MM)
        self._inner = middle - self._thickness / 2
        radii = [self._inner + self._thickness * (layer + 0.5) / LAYERS for layer in range(LAYERS)]
        self._rows, self._columns = np.moveaxis(np.stack([self._polar.points(radius) for radius in radii], 2), -1, 0)
        self._cover = sample_at(myocardium.mask, self._rows, self._columns)
        self.valid = self._cover > MIN_COVER
        rays = self.valid.any(-1)
        self.spacing_mm = (myocardium.slice_mm, 2 * np.pi * middle[rays].mean() / ANGLES, self._thickness[rays].mean() / LAYERS)

    def unfold(self, values: np.ndarray) -> np.ndarray:
        """Interpolates between voxels of myocardium only."""
        return sample_at(values * self._myocardium.mask, self._rows, self._columns) / np.maximum(self._cover, MIN_COVER)

    def fold(self, mask: np.ndarray) -> np.ndarray:
        shape = self._myocardium.mask.shape
        inner, outer = (self._polar.depth_mm(radii, shape) for radii in (self._inner, self._inner + self._thickness))
        layer = LAYERS * -inner / np.maximum(outer - inner, STEP_MM) - 0.5
        closed = np.concatenate([mask, mask[:, :1]], 1)
        return self._myocardium.mask & (sample_at(closed, self._polar.coordinates(shape)[0], layer) > 0.5)


class Radial:
    """The plain polar transform, into (slice, angle, radius)."""

    def __init__(self, myocardium: Myocardium) -> None:
        self._mask = myocardium.mask
        radii_mm = _radii_mm(myocardium)
        steps = int(radii_mm.max() / RADIAL_STEP_MM) + 3
        self._polar = Polar(myocardium.centres, myocardium.pixel_mm, ANGLES, steps, RADIAL_STEP_MM)
        self._cover = self._polar.sample(self._mask)
        self.valid = self._cover > MIN_COVER
        self.spacing_mm = (myocardium.slice_mm, 2 * np.pi * float(radii_mm.mean()) / ANGLES, RADIAL_STEP_MM)

    def unfold(self, values: np.ndarray) -> np.ndarray:
        return self._polar.sample(values * self._mask) / np.maximum(self._cover, MIN_COVER)

    def fold(self, mask: np.ndarray) -> np.ndarray:
        share, whole = (self._polar.restore(sites, self._mask.shape) for sites in (mask, self.valid))
        return self._mask & (share > whole / 2)


class Cartesian:
    """No transform: the sites are the voxels. Padding makes the number of rows even, and keeps them from wrapping round."""

    def __init__(self, myocardium: Myocardium) -> None:
        self._rows = myocardium.mask.shape[1]
        self.valid = self.unfold(myocardium.mask)
        self.spacing_mm = (myocardium.slice_mm, *myocardium.pixel_mm)

    def unfold(self, values: np.ndarray) -> np.ndarray:
        return np.pad(values, ((0, 0), (0, 2 - self._rows % 2), (0, 0)))

    def fold(self, mask: np.ndarray) -> np.ndarray:
        return mask[:, : self._rows]


def _radii_mm(myocardium: Myocardium) -> np.ndarray:
    """Of each voxel of the wall, from its slice's centre."""
    return Polar(myocardium.centres, myocardium.pixel_mm).coordinates(myocardium.mask.shape)[1][myocardium.mask]


Sites = Unfolding | Radial | Cartesian
