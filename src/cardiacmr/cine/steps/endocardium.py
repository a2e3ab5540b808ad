"""From blood pools to the endocardium, which also takes in the papillary muscles and the trabeculae."""

import numpy as np

from cardiacmr.cine.steps.roi import Outlines, Roi
from cardiacmr.imaging.contours import fourier_fit

HARMONICS = 4
BLUR_MM = 1.5
OUTFLOW_RAYS = 4
ROUNDING = 0.3


def endocardium(pools: np.ndarray, roi: Roi, margin_mm: float) -> Outlines:
    """The smoothed convex hull of each of the pools (n, row, column), `margin_mm` wider. An empty pool has no radius."""
    hull = _without_outflow(_outer_edge(pools, roi).hull(HARMONICS), roi).hull(HARMONICS)
    size_mm = hull.size_mm[:, None]
    flats_mm = np.maximum(size_mm - hull.radii_mm, 0)  # where the hull cuts straight across a papillary muscle
    return Outlines(hull.centres, (hull.radii_mm + ROUNDING * flats_mm + margin_mm) * (size_mm > 1))


def _outer_edge(pools: np.ndarray, roi: Roi) -> Outlines:
    """The outermost pixel of the pools on each ray. A threshold low enough for trabeculae overshoots a crisp edge."""
    polar = roi.rough.polar(roi.rough.radii_mm.max() + 4, 0.8)
    radii_mm = (polar.sample(pools, nearest=True) * (polar.radii_mm + polar.step_mm / 2)).max(-1)
    crispness = roi.rough.polar().sample(roi.images, start_mm=np.maximum(radii_mm - 2.5, 0))[..., 0]
    return Outlines(polar.centres, np.maximum(radii_mm - BLUR_MM * np.clip(crispness, 0, 1), 0))


def _without_outflow(hull: Outlines, roi: Roi) -> Outlines:
    """Where blood goes on past the hull, into the outflow tract, continue the curve of the walled part instead."""
    walled = hull.outside(roi.images, 6, nearest=True).min(-1) < 0.15
    is_open = (~walled).sum(-1, keepdims=True) >= OUTFLOW_RAYS
    trusted = np.all([np.roll(walled, shift, -1) for shift in range(-OUTFLOW_RAYS, OUTFLOW_RAYS + 1)], 0)
    curve_mm = fourier_fit(hull.radii_mm, trusted + 1e-3, (1e-6, 1e-3, 0.3))
    return Outlines(hull.centres, np.where(is_open & ~trusted, np.clip(curve_mm, 0, hull.radii_mm), hull.radii_mm))
