"""Goyal et al. (2015): two fuzzy clusters, a median filter, region labelling, and the roundest region nearest the centre."""

from dataclasses import dataclass

import numpy as np

from cardiacmr.cine.steps.endocardium import endocardium
from cardiacmr.cine.steps.extent import whole_cavity
from cardiacmr.cine.steps.labels import draw_labels
from cardiacmr.cine.steps.ranges import check_ranges
from cardiacmr.cine.steps.roi import PIXEL_MM, Roi, region_of_interest
from cardiacmr.imaging.clusters import histograms
from cardiacmr.imaging.fcm import fuzzy_c_means
from cardiacmr.imaging.regions import Regions, median_filter
from cardiacmr.study import Progress, Segmentation, Study, Voxel


@dataclass(frozen=True)
class Parameters:
    """How generously the cavity is drawn.

    Attributes:
        saturation: the share of the way from muscle to blood above which all grey levels count alike.
        margin_mm: added to the endocardium all round.
    """

    saturation: float = 0.3
    margin_mm: float = 0.6

    def __post_init__(self) -> None:
        check_ranges(self, saturation=(0.1, 1.5), margin_mm=(-1, 3))


def segment(study: Study, *, seed: Voxel | None, parameters: Parameters, progress: Progress) -> Segmentation:
    progress(0.0, "Finding the left ventricle")
    roi = region_of_interest(study, seed)
    progress(0.6, "Outlining the endocardium")
    foreground = median_filter(belongingness_clustering(roi, parameters.saturation))
    pools = roundest_central_region(foreground, roi)
    cavity = whole_cavity(endocardium(pools, roi, parameters.margin_mm), roi)
    return Segmentation(draw_labels(roi, cavity.inside, cavity.endocardium), "fuzzy", warnings=cavity.warnings)


def belongingness_clustering(roi: Roi, saturation: float) -> np.ndarray:
    """The pixels that belong more to the brighter of two clusters: those nearer to its centre."""
    levels = np.linspace(0, saturation, 32)
    _, counts = histograms(roi.images, roi.depth_mm > -6, levels)
    centres = fuzzy_c_means(levels, counts, np.tile(levels[[3, -4]], (len(counts), 1)))
    return roi.images > centres.mean(1, dtype=np.float32)[:, None, None]


def roundest_central_region(foreground: np.ndarray, roi: Roi) -> np.ndarray:
    """Label the regions, and keep the one with the least eccentricity and distance from the centre, for its size."""
    regions = Regions(foreground & roi.fenced)
    centroids, eccentricity = regions.moments()
    distance_mm = np.linalg.norm(centroids - roi.rough.centres[regions.image], axis=-1) * PIXEL_MM
    return regions.best(np.sqrt(regions.area) * (1.1 - eccentricity**2) / (1 + (distance_mm / 8) ** 2))
