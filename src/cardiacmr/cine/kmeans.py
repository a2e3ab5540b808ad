"""Lynch, Ghita and Whelan (2004): the cavity by k-means and shape, the epicardium by edge arcs and a spline."""

from dataclasses import dataclass

import numpy as np

from cardiacmr.cine.steps.arcs import RAYS, robust_arcs, spline_through, zoomed_edges
from cardiacmr.cine.steps.axis import outwards
from cardiacmr.cine.steps.endocardium import endocardium
from cardiacmr.cine.steps.extent import whole_cavity
from cardiacmr.cine.steps.labels import draw_labels
from cardiacmr.cine.steps.ranges import check_ranges
from cardiacmr.cine.steps.roi import Roi, region_of_interest
from cardiacmr.cine.steps.septum import right_ventricle, septal_thickness, wall_between
from cardiacmr.imaging.circles import circle_fit_errors
from cardiacmr.imaging.clusters import cluster_means, histograms
from cardiacmr.imaging.regions import Regions
from cardiacmr.imaging.smoothing import adaptive_smooth
from cardiacmr.study import Progress, Segmentation, Study, Voxel

ROI_MARGIN_MM = 28.0
LEVELS = np.linspace(-0.4, 1.4, 91)
"""The grey levels that are told apart, with muscle at 0 and blood at 1. The smoothing sees them as 8 bits."""


@dataclass(frozen=True)
class Parameters:
    """Grey levels are shares of the way from muscle to blood.

    Attributes:
        clusters: how many k-means starts with.
        merge_within: the difference of means below which two clusters are merged.
        blood_from: the mean from which a cluster belongs to the cavity.
        steepest_deg: the greatest angle between the epicardium and the endocardium.
        margin_mm: added to the endocardium all round.
        even_wall: the share of the wall in excess of the septum's thickness that counts as papillary muscle, and so as cavity.
    """

    clusters: int = 18
    merge_within: float = 0.06
    blood_from: float = 0.1
    steepest_deg: float = 35.0
    margin_mm: float = 0.9
    even_wall: float = 0.6

    def __post_init__(self) -> None:
        check_ranges(self, clusters=(3, 40), merge_within=(0, 0.5), blood_from=(0.05, 0.9), steepest_deg=(5, 85))
        check_ranges(self, margin_mm=(-1, 3), even_wall=(0, 1))


def segment(study: Study, *, seed: Voxel | None, parameters: Parameters, progress: Progress) -> Segmentation:
    progress(0.0, "Finding the left ventricle")
    roi = region_of_interest(study, seed, margin_mm=ROI_MARGIN_MM, allow_dark_blood=True)
    progress(0.2, "Outlining the endocardium")
    smoothed = smooth(roi.images)
    pools = linked_cavity(cluster(smoothed, roi, parameters.clusters, parameters.merge_within), roi, parameters.blood_from)
    cavity = whole_cavity(endocardium(pools, roi, parameters.margin_mm), roi)
    inner = cavity.endocardium.on_rays(RAYS)
    rv = right_ventricle(cluster(np.minimum(smoothed, 1), roi, 3) > 0.42, roi)
    septum_mm = septal_thickness(rv, inner, cavity.inside)
    wall_mm = np.zeros_like(inner.radii_mm)
    for index in np.flatnonzero(cavity.inside):
        progress(0.5 + 0.5 * int(index) / len(wall_mm), "Outlining the epicardium")
        edges = zoomed_edges(roi.images[index])
        arcs_mm = robust_arcs(edges, inner.centres[index], inner.radii_mm[index], septum_mm[index], parameters.steepest_deg)
        wall_mm[index] = spline_through(arcs_mm, septum_mm[index])
    labels = draw_labels(roi, cavity.inside, *wall_between(inner, wall_mm, septum_mm, parameters.even_wall))
    return Segmentation(labels, "kmeans", {"dark_blood": roi.start.dark_blood}, cavity.warnings)


def smooth(images: np.ndarray) -> np.ndarray:
    """Chen's adaptive smoothing with the paper's settings."""
    darkest, brightest = LEVELS[[0, -1]].tolist()
    scale = 255 / (brightest - darkest)
    return adaptive_smooth(np.clip(images, darkest, brightest) * scale) / scale


def cluster(images: np.ndarray, roi: Roi, clusters: int, merge_within: float = 0.0) -> np.ndarray:
    """The images with each pixel at the mean of its cluster."""
    bins, counts = histograms(images, roi.depth_mm > -20, LEVELS)
    means = cluster_means(LEVELS, counts, clusters, merge_within).astype(np.float32)
    return means[np.arange(len(bins))[:, None, None], bins]


def linked_cavity(clustered: np.ndarray, roi: Roi, blood_from: float) -> np.ndarray:
    """The region closest to a circle on the starting slice. On the others, overlap and grey level link it to the last one."""
    clustered, candidates = roi.by_phase(clustered), roi.by_phase((clustered > blood_from) & roi.fenced)
    pools, greys = np.zeros_like(candidates), np.zeros(candidates.shape[:2])
    start = roi.start.slice
    for index, before in [(start, start), *outwards(start, candidates.shape[1])]:
        regions = Regions(candidates[:, index])
        scores = regions.area / (1 + (circle_fit_errors(*regions.border(), regions.count) / 0.3) ** 2)
        if index != before:
            overlap, grey = (regions.sum(values) / regions.area for values in (pools[:, before], clustered[:, index]))
            scores *= (overlap + 0.05) / (1 + (grey - greys[regions.image, before]) ** 2)
        pools[:, index] = regions.best(scores)
        greys[:, index] = (clustered[:, index] * pools[:, index]).sum((1, 2)) / np.maximum(pools[:, index].sum((1, 2)), 1)
    return pools.reshape(roi.images.shape)
