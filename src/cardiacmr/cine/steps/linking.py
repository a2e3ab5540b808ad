"""Lynch's cavity: of all the clusters' regions, those that are closest to a circle and continue from slice to slice."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from cardiacmr.cine.steps.outlines import PIXEL_MM
from cardiacmr.imaging.circles import circle_fit_errors
from cardiacmr.imaging.regions import Regions

CANDIDATES = 16
"""The regions of each slice that are tried."""
LEAST_MM2, FULL_MM2, MOST_MM2 = 15.0, 600.0, 9000.0
"""A region is too small for a cavity, large enough for its shape to count in full, and too large."""
USUAL_MISS, USUAL_GREY, LEAST_OVERLAP = 0.2, 0.3, 0.01
"""A cavity's error of circle fit as a share of its radius, its change of grey level, and the least overlap that counts."""
SHAPE_WEIGHT, SIZE_WEIGHT, PLACE_WEIGHT, OVERLAP_WEIGHT = 3.0, 0.5, 0.4, 1.0
WORST_COST = 9.0
"""Past this cost a slice has no cavity."""


@dataclass(frozen=True)
class Criteria:
    """The paper's three, each of which can be left out."""

    circle_fit: bool
    overlap: bool
    grey_level: bool


def linked_regions(clustered: np.ndarray, expected: np.ndarray, criteria: Criteria, grey: float | None = None) -> np.ndarray:
    """One region on each slice of `clustered` (slice, row, column), whose pixels hold their clusters' means: the cheapest chain.

    Args:
        expected: from 0 to 1, where the cavity may lie.
        grey: the level of a cavity that is known already.
    """
    regions = Regions(np.stack([np.searchsorted(np.unique(image), image) + 1 for image in clustered]))
    area_mm2, greys = regions.area * PIXEL_MM**2, regions.sum(clustered) / regions.area
    costs = -SIZE_WEIGHT * np.log(np.minimum(area_mm2 / FULL_MM2, 1)) - PLACE_WEIGHT * np.log(
        regions.sum(expected) / regions.area + 1e-9
    )
    costs += WORST_COST * ((area_mm2 < LEAST_MM2) | (area_mm2 > MOST_MM2))
    if criteria.circle_fit:
        costs += SHAPE_WEIGHT * np.log1p((circle_fit_errors(*regions.border(), regions.count) / USUAL_MISS) ** 2)
    if criteria.grey_level and grey is not None:
        costs += ((greys - grey) / USUAL_GREY) ** 2
    order = np.argsort(costs)
    tried = [order[regions.image[order] == index][:CANDIDATES] for index in range(len(clustered))]
    ranks = np.full(regions.count, CANDIDATES)
    for numbers in tried:
        ranks[numbers] = np.arange(len(numbers))
    ranks, totals, origins = ranks[regions.numbers], costs[tried[0]], []
    for index, (before, after) in enumerate(pairwise(tried)):
        pairs = np.bincount((ranks[index + 1] * (CANDIDATES + 1) + ranks[index]).reshape(-1), minlength=(CANDIDATES + 1) ** 2)
        overlap = (
            2
            * pairs.reshape(CANDIDATES + 1, -1)[: len(after), : len(before)]
            / (regions.area[after, None] + regions.area[before])
        )
        links = criteria.grey_level * np.log1p(((greys[after, None] - greys[before]) / USUAL_GREY) ** 2)
        arrivals = totals + links - criteria.overlap * OVERLAP_WEIGHT * np.log(overlap + LEAST_OVERLAP)
        origins.append(arrivals.argmin(1))
        totals = arrivals.min(1) + costs[after]
    chain = [int(totals.argmin())]
    for origin in reversed(origins):
        chain.append(int(origin[chain[-1]]))
    chosen = np.array([numbers[at] for numbers, at in zip(tried, chain[::-1], strict=True)])
    return (regions.numbers == chosen[:, None, None]) & (costs[chosen] < WORST_COST)[:, None, None]
