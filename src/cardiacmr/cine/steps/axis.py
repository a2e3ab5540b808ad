"""Carrying the cavity's centre from the starting slice to the others."""

import numpy as np

from cardiacmr.cine.locator import Start
from cardiacmr.cine.steps.pools import round_pools, shape_evidence, wall_evidence
from cardiacmr.imaging.circles import circle_scores
from cardiacmr.imaging.window import Window

PIXEL_MM = 2.0
RADII_MM = 4 * 1.17 ** np.arange(16)
DRIFT_MM = 30.0
JUMP_MM = 10.0
CLEAR_ODDS = 5.0


def follow_axis(images: np.ndarray, pixel_mm: tuple[float, float], start: Start) -> tuple[np.ndarray, np.ndarray]:
    """A circle on the cavity in each of the bright-blood images (slice, row, column): the centres and the radii in mm.

    Slices are acquired in separate breath holds, so a clear pool is followed even where it jumps.
    """
    shape = images.shape[1], images.shape[2]
    window, middle = (Window(start.centre, size, PIXEL_MM, shape, pixel_mm) for size in (60, round(2 * DRIFT_MM / PIXEL_MM)))
    kept = slice((window.size - middle.size) // 2, (window.size + middle.size) // 2)
    pools = round_pools(circle_scores(window.cut(images), RADII_MM / PIXEL_MM)[..., kept, kept], RADII_MM, middle)
    odds = shape_evidence(pools) + 1.5 * wall_evidence(images, pools, pixel_mm)
    offsets_mm = (pools.centres - start.centre) * pixel_mm
    drift_mm = np.linalg.norm(offsets_mm, axis=-1)
    gains = np.maximum(odds, -2) - (drift_mm / 25) ** 2
    gains[start.slice] -= (drift_mm[start.slice] / 8) ** 2
    chosen = np.arange(len(images)), _best_chain(gains, offsets_mm, pools.radii_mm)
    centres, radii_mm, odds = pools.centres[chosen], pools.radii_mm[chosen], odds[chosen]
    for index, before in outwards(start.slice, len(images)):
        if odds[index] < CLEAR_ODDS and np.linalg.norm((centres[index] - centres[before]) * pixel_mm) > JUMP_MM:
            centres[index], radii_mm[index] = centres[before], 0.8 * radii_mm[before]
    return centres, radii_mm


def outwards(start: int, slices: int) -> list[tuple[int, int]]:
    """Every other slice, each with its neighbour towards the start, which comes earlier in the list."""
    return [(index, index - 1) for index in range(start + 1, slices)] + [(index, index + 1) for index in range(start)[::-1]]


def _best_chain(gains: np.ndarray, centres_mm: np.ndarray, radii_mm: np.ndarray) -> list[int]:
    """One pool per slice, with the most gain less the changes of centre and radius (Viterbi)."""
    totals, origins = gains[0], []
    for index in range(1, len(gains)):
        moves = np.linalg.norm(centres_mm[index, :, None] - centres_mm[index - 1], axis=-1)
        growths = radii_mm[index, :, None] - radii_mm[index - 1]
        arrivals = totals - 3 * np.log1p((moves / 5) ** 2) - 3 * np.log1p((growths / 6) ** 2)
        origins.append(arrivals.argmax(1))
        totals = arrivals.max(1) + gains[index]
    chain = [int(totals.argmax())]
    for origin in reversed(origins):
        chain.append(int(origin[chain[-1]]))
    return chain[::-1]
