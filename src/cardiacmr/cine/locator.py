"""Finding the left ventricle without a network: a round pool in an even wall, in line through the slices, that moves."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cardiacmr.cine.seed import SNAP_MM
from cardiacmr.cine.steps.pools import Pools, round_pools, shape_evidence, wall_evidence
from cardiacmr.errors import InputError
from cardiacmr.imaging.circles import circle_scores
from cardiacmr.imaging.polar import Polar
from cardiacmr.imaging.window import Window
from cardiacmr.study import Notice, Study, Voxel

PIXEL_MM = 3.0
FIELD_MM = 420.0
RADII_MM = 6 * 1.17 ** np.arange(13)
RIVAL_MM = 28.0
LEAST_SUPPORT, LEAST_SYSTOLIC_SUPPORT = 0.17, 0.06
WEAK_SUPPORT, CLEAR_SUPPORT = 0.3, 0.7

NO_VENTRICLE = (
    "No left ventricle was found: the images show no round blood pool in a ring of muscle. "
    "Check that this is a short-axis cine stack, or place a seed in the LV cavity."
)
NO_POOL_AT_SEED = f"No left ventricular blood pool lies within {SNAP_MM:g} mm of the seed. Place it in the LV cavity."
DARK_BLOOD = "The blood in these images is darker than the muscle, which this method cannot segment. Use the method kmeans."
DOUBTFUL_VENTRICLE = "What was segmented looks only faintly like a left ventricle. Check the contours."
DOUBTFUL_SEED = "Another blood pool looks more like the left ventricle than the one at the seed. Check the contours."


@dataclass(frozen=True)
class Start:
    """The clearest view of the LV cavity in the first phase.

    Attributes:
        centre: as (row, column).
        support: from 0 to 1, the share of the slices around it that show a ventricle there.
        rival_support: the most that a pool elsewhere has, which only a seed can have passed over.
    """

    slice: int
    centre: tuple[float, float]
    dark_blood: bool
    support: float
    rival_support: float

    @property
    def warnings(self) -> tuple[Notice, ...]:
        if self.support < WEAK_SUPPORT:
            return (Notice("ventricle_doubtful", DOUBTFUL_VENTRICLE),)
        return (Notice("seed_doubtful", DOUBTFUL_SEED),) if self.support < self.rival_support else ()


def locate(study: Study, seed: Voxel | None, *, allow_dark_blood: bool = False) -> Start:
    """Find the LV cavity, or with a seed the one that it lies in or within `SNAP_MM` of. Raises `InputError` if none."""
    bright, dark = _starts(study, seed)
    most_bright, most_dark = (max(start.support, start.rival_support) for start in (bright, dark))
    is_dark = most_dark > most_bright if most_dark > CLEAR_SUPPORT else allow_dark_blood and most_dark > 2.5 * most_bright
    start = dark if is_dark else bright
    outrivalled = start.rival_support > max(CLEAR_SUPPORT, start.support / 0.55)
    if outrivalled or start.support < _least_support(study):
        raise InputError(NO_POOL_AT_SEED if seed else NO_VENTRICLE)
    if is_dark and not allow_dark_blood:
        raise InputError(DARK_BLOOD)
    return start


def _least_support(study: Study) -> float:
    """A lone phase may be end systole, with hardly any cavity. It needs less, if its slices are alike as anatomy's are."""
    if len(study.pixels) > 1 or study.pixels.shape[1] < 3:
        return LEAST_SUPPORT
    slices = study.pixels[0, :, ::4, ::4].astype(np.float32)
    slices -= slices.mean((1, 2), keepdims=True)
    return LEAST_SYSTOLIC_SUPPORT if (slices[1:] * slices[:-1]).mean() > 0.4 * (slices**2).mean() else LEAST_SUPPORT


def _starts(study: Study, seed: Voxel | None) -> Iterator[Start]:
    """The best bright pool, then the best dark one."""
    shape, pixel_mm, slice_mm = study.pixels.shape[2:], study.geometry.pixel_mm, study.geometry.slice_mm
    size = max(round(min(float(np.max(np.multiply(shape, pixel_mm))), FIELD_MM) / PIXEL_MM), 8)
    window = Window(((shape[0] - 1) / 2, (shape[1] - 1) / 2), size, PIXEL_MM, (shape[0], shape[1]), pixel_mm)
    step = max(int(8 / slice_mm), 1)
    images = study.pixels[0, ::step].astype(np.float32)
    heights_mm = np.arange(len(images)) * step * slice_mm
    scores = circle_scores(window.cut(images), RADII_MM / PIXEL_MM)
    motion = _motion(study.pixels[:, ::step], window)
    for sign in (1, -1):
        pools = round_pools(sign * scores, RADII_MM, window)
        odds = shape_evidence(pools) + wall_evidence(sign * images, pools, pixel_mm) + _motion_evidence(motion, pools, window)
        off_centre = (((pools.centres - window.centre) * pixel_mm / 100) ** 2).sum(-1)
        centres_mm = pools.centres * pixel_mm
        unseeded = _support(odds - 4.5 - (4 if motion is None else 2) * off_centre, centres_mm, heights_mm)
        support = _support(odds - 3.5, centres_mm, heights_mm) if seed else unseeded
        nearness = _nearness(pools, seed, pixel_mm, heights_mm - seed[2] * slice_mm) if seed else np.ones_like(support)
        best = np.unravel_index((support * nearness).argmax(), support.shape)
        row, column = pools.centres[best].tolist()
        elsewhere = np.linalg.norm((pools.centres - (row, column)) * pixel_mm, axis=-1) > RIVAL_MM
        own, rival = float(support[best] * (nearness[best] > 0)), float((unseeded * elsewhere).max())
        yield Start(int(best[0]) * step, (row, column), sign < 0, own, rival)


def _motion(pixels: np.ndarray, window: Window) -> np.ndarray | None:
    """How much each pixel of the window changes over the cycle, from 0 to 1, or None where nothing does."""
    change = np.ptp(window.cut(pixels[:: max(len(pixels) // 4, 1)]), axis=0)
    most = np.percentile(change, 99)
    return np.minimum(change / most, 1) if most > 0 else None


def _motion_evidence(motion: np.ndarray | None, pools: Pools, window: Window) -> np.ndarray | float:
    """Log odds from the mean, around each pool, of the greatest motion near its rim."""
    if motion is None:
        return 0.0
    centres = (pools.centres - window.centre) * window.image_pixel_mm / PIXEL_MM + (window.size - 1) / 2
    polar = Polar(centres, (PIXEL_MM, PIXEL_MM), rays=16, steps=4, step_mm=PIXEL_MM)
    rim = np.repeat(pools.radii_mm[..., None] - 2 * PIXEL_MM, polar.rays, -1)
    return 4 * (polar.sample(motion[:, None], start_mm=rim).max(-1).mean(-1) - 0.6)


def _support(odds: np.ndarray, centres_mm: np.ndarray, heights_mm: np.ndarray) -> np.ndarray:
    """For each pool, the share of the slices near it that have a likely pool in line, weighted by its own chance."""
    chance = 0.5 + 0.5 * np.tanh(odds / 2)
    apart = np.abs(heights_mm[:, None] - heights_mm)[:, None, :, None]
    in_line = np.linalg.norm(centres_mm[:, :, None, None] - centres_mm, axis=-1) < 8 + 0.25 * apart
    fading = np.exp(-0.5 * (apart / 22) ** 2)
    return (chance * in_line * fading).max(-1).sum(-1) / fading.sum((1, 2, 3)).max() * np.sqrt(chance)


def _nearness(pools: Pools, seed: Voxel, pixel_mm: tuple[float, float], above_mm: np.ndarray) -> np.ndarray:
    """How well each pool explains the seed: 1 where it is centred on it, 0 where it ends more than `SNAP_MM` away."""
    distance_mm = np.linalg.norm((pools.centres - seed[1::-1]) * pixel_mm, axis=-1)
    return (distance_mm < pools.radii_mm + SNAP_MM) / (1 + (distance_mm / 15) ** 2) * np.exp(-np.abs(above_mm)[:, None] / 60)
