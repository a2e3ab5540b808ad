"""The thickness of the septum, from which Qian and Lynch both estimate the rest of the wall."""

import numpy as np
from scipy import ndimage

from cardiacmr.cine.steps.roi import Outlines, Roi
from cardiacmr.imaging.contours import fourier_smooth
from cardiacmr.imaging.regions import Regions

THINNEST_MM, THICKEST_MM = 4.0, 26.0
UNSEEN_MM = 13.0
"""The thickness taken where no slice shows a septum: the one that opens the search to its full range."""
THINNEST_WALL_MM = 2.0
STEP_MM = 0.5
LEAST_RV_PIXELS = 40


def right_ventricle(blood: np.ndarray, roi: Roi) -> np.ndarray:
    """The largest region of blood outside the fence, if it is big enough to be a ventricle."""
    regions = Regions(blood & ~roi.fenced)
    return regions.best(regions.area - LEAST_RV_PIXELS)


def septal_thickness(rv: np.ndarray, endocardium: Outlines, inside: np.ndarray) -> np.ndarray:
    """The mean in mm (n,) of the thinnest 20 degrees of wall between the ventricles.

    A slice that shows no septum, or one as thin as at the outflow tract, takes the thickness from its neighbours `inside`
    (phase, slice) the ventricle, and a median over five slices evens the rest.
    """
    hits = endocardium.outside(rv, THICKEST_MM, STEP_MM, nearest=True)
    distances_mm = np.sort(np.where(hits.any(-1), hits.argmax(-1) * STEP_MM, np.inf))
    measured = distances_mm[:, : distances_mm.shape[1] // 18].mean(-1).reshape(inside.shape)
    seen = inside & np.isfinite(measured) & (measured > THINNEST_MM)
    filled, slices = np.full(inside.shape, UNSEEN_MM), np.arange(inside.shape[1])
    filled[(inside & np.isfinite(measured)).any(1)] = THINNEST_MM
    for phase in np.flatnonzero(seen.any(1)):
        filled[phase] = np.interp(slices, slices[seen[phase]], measured[phase, seen[phase]])
    return ndimage.median_filter(filled, (1, 5), mode="mirror").reshape(-1)


def wall_between(endocardium: Outlines, wall_mm: np.ndarray, septum_mm: np.ndarray, evening: float) -> tuple[Outlines, Outlines]:
    """The final endocardium and epicardium of a wall `wall_mm` (n, rays) thick.

    Papillary muscles and trabeculae that lie against the wall have no blood behind them, so the hull misses them and the
    wall seems thicker than the septum. The share `evening` of that excess is given to the cavity.
    """
    outer_mm = endocardium.radii_mm + np.maximum(wall_mm, THINNEST_WALL_MM)
    inner_mm = fourier_smooth(endocardium.radii_mm + evening * np.maximum(wall_mm - septum_mm[:, None], 0), 5)
    return Outlines(endocardium.centres, inner_mm), Outlines(
        endocardium.centres, np.maximum(outer_mm, inner_mm + THINNEST_WALL_MM)
    )
