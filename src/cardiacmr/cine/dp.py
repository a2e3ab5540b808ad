"""Qian et al. (2015): the endocardium by bias-corrected fuzzy c-means, then the epicardium by dynamic programming."""

from dataclasses import dataclass

import numpy as np

from cardiacmr.cine.steps.endocardium import endocardium
from cardiacmr.cine.steps.extent import whole_cavity
from cardiacmr.cine.steps.labels import draw_labels
from cardiacmr.cine.steps.ranges import check_ranges
from cardiacmr.cine.steps.roi import Outlines, Roi, region_of_interest
from cardiacmr.cine.steps.septum import right_ventricle, septal_thickness, wall_between
from cardiacmr.imaging.contours import fourier_smooth
from cardiacmr.imaging.fcm import bias_corrected_fcm
from cardiacmr.imaging.paths import cheapest_paths, closed_paths
from cardiacmr.imaging.regions import Regions
from cardiacmr.study import Progress, Segmentation, Study, Voxel

RAYS = 180
STEP_MM = 0.625
WIDEST_RANGE_MM = 20.0
DEPTHS_MM = np.arange(0, WIDEST_RANGE_MM + 1.5 * STEP_MM, STEP_MM, dtype=np.float32)
ROI_MARGIN_MM = 28.0
MUSCLE = 0.15
"""The level, with blood 1 above it, that muscle is given before the logarithm."""


@dataclass(frozen=True)
class Parameters:
    """The paper's three techniques, which can each be switched off, and the values that it leaves open.

    Attributes:
        external_weight: the paper's w_t, the image's share of the cost. The rest is smoothness.
        second_order_weight: the paper's w_int.
        blood_from: the share of the way from the muscle's cluster to the blood's at which the cavity begins.
        margin_mm: added to the endocardium all round.
        even_wall: the share of the wall in excess of the septum's thickness that counts as papillary muscle, and so as cavity.
    """

    likelihood_image: bool = True
    adaptive_range: bool = True
    closure: bool = True
    external_weight: float = 0.85
    second_order_weight: float = 0.5
    blood_from: float = 0.25
    margin_mm: float = 0.4
    even_wall: float = 0.6

    def __post_init__(self) -> None:
        check_ranges(self, external_weight=(0.01, 1), second_order_weight=(0, 10), blood_from=(0.1, 0.9))
        check_ranges(self, margin_mm=(-1, 3), even_wall=(0, 1))


def segment(study: Study, *, seed: Voxel | None, parameters: Parameters, progress: Progress) -> Segmentation:
    progress(0.0, "Finding the left ventricle")
    roi = region_of_interest(study, seed, margin_mm=ROI_MARGIN_MM)
    progress(0.4, "Outlining the endocardium")
    lv, rv = initial_segmentation(roi, parameters.blood_from)
    cavity = whole_cavity(endocardium(lv, roi, parameters.margin_mm), roi)
    inner = cavity.endocardium.on_rays(RAYS)
    septum_mm = septal_thickness(rv, inner, cavity.inside)
    progress(0.7, "Outlining the epicardium")
    costs = external_cost(polar_image(roi, inner), septum_mm, parameters)
    wall_mm = fourier_smooth(inner.radii_mm + optimal_path(costs, parameters), 4) - inner.radii_mm
    labels = draw_labels(roi, cavity.inside, *wall_between(inner, wall_mm, septum_mm, parameters.even_wall))
    return Segmentation(labels, "dp", warnings=cavity.warnings)


def initial_segmentation(roi: Roi, blood_from: float) -> tuple[np.ndarray, np.ndarray]:
    """Cluster into lung, muscle and blood. The LV is the region of blood at the centre, and the RV the largest other one."""
    logs = np.log(np.clip(roi.images + np.float32(MUSCLE), 0.3 * MUSCLE, 1.2 + MUSCLE))
    first_centres = np.tile(np.log([0.35 * MUSCLE, MUSCLE, 0.9 + MUSCLE]), (len(logs), 1))
    corrected, centres = bias_corrected_fcm(logs, roi.depth_mm > -8, first_centres, alpha=0.5)
    muscle, blood = centres[:, 1, None, None], centres[:, 2, None, None]
    regions = Regions((corrected > muscle + blood_from * (blood - muscle)) & roi.fenced)
    lv = regions.best(regions.sum(np.maximum(roi.depth_mm, 0)))
    return lv, right_ventricle(corrected > muscle + 0.6 * (blood - muscle), roi)


def polar_image(roi: Roi, inner: Outlines) -> np.ndarray:
    """Equation 4: the grey levels (n, rays, `DEPTHS_MM`) from the endocardium outwards."""
    return inner.outside(roi.images, float(DEPTHS_MM[-1]), STEP_MM)


def likelihood_image(polar: np.ndarray, septum_mm: np.ndarray) -> np.ndarray:
    """Equation 3: how like the inner half of the wall each grey level is. The first 1.5 mm are partly blood and left out."""
    inner_half = (np.maximum(septum_mm[:, None, None] / 2, 2.5) >= DEPTHS_MM) & (DEPTHS_MM >= 1.5)
    mean = polar.mean((1, 2), where=inner_half, keepdims=True)
    sd = np.maximum(2 * polar.std((1, 2), where=inner_half, keepdims=True), 0.15)
    return np.exp(-np.minimum(((polar - mean) / sd) ** 2, 30))


def adaptive_range(septum_mm: np.ndarray) -> np.ndarray:
    """How far from the endocardium, in mm, the epicardium is looked for."""
    return np.minimum(1.2 * septum_mm + 4, WIDEST_RANGE_MM)


def external_cost(polar: np.ndarray, septum_mm: np.ndarray, parameters: Parameters) -> np.ndarray:
    """Equation 7: low where the likelihood falls going outwards, or without it where the grey level changes either way."""
    if parameters.likelihood_image:
        costs = np.gradient(likelihood_image(polar, septum_mm), STEP_MM, axis=-1)
    else:
        costs = -np.abs(np.gradient(polar, STEP_MM, axis=-1))
    range_mm = adaptive_range(septum_mm) if parameters.adaptive_range else np.full_like(septum_mm, WIDEST_RANGE_MM)
    costs *= 0.25 * septum_mm[:, None, None] <= DEPTHS_MM
    # Where there is no edge at all, the slight pull makes the wall as thick as the septum instead of leaving it to chance.
    costs += 1e-4 * np.abs(DEPTHS_MM - septum_mm[:, None, None]) + 1e3 * (range_mm[:, None, None] < DEPTHS_MM)
    return costs


def optimal_path(costs: np.ndarray, parameters: Parameters) -> np.ndarray:
    """Equations 5, 6, 8 and 9: the wall's thickness in mm (n, rays) along the cheapest path."""
    smoothness = (1 - parameters.external_weight) / parameters.external_weight * STEP_MM**2
    search = closed_paths if parameters.closure else cheapest_paths
    return DEPTHS_MM[search(costs, smoothness, second_order=parameters.second_order_weight, most_jump=1)]
