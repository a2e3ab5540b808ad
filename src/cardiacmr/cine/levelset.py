"""The baseline of Lynch, Ghita and Whelan (2004): fast marching from a point in the cavity, then a narrow-band level set."""

from dataclasses import dataclass

import numpy as np
import SimpleITK as sitk
from scipy import ndimage

from cardiacmr.cine.steps.endocardium import endocardium
from cardiacmr.cine.steps.extent import whole_cavity
from cardiacmr.cine.steps.labels import draw_labels
from cardiacmr.cine.steps.ranges import check_ranges
from cardiacmr.cine.steps.roi import PIXEL_MM, Roi, region_of_interest
from cardiacmr.study import Progress, Segmentation, Study, Voxel

EDGE_HEIGHT = 20.0
"""The grey levels that the speed term sees between muscle and saturated blood."""


@dataclass(frozen=True)
class Parameters:
    """The level set's weights, and how generously the cavity is drawn.

    Attributes:
        curvature: the paper's epsilon, which smooths the front.
        attraction: the paper's beta, which draws the front to edges.
        iterations: the most that the level set takes.
        saturation: the share of the way from muscle to blood above which all grey levels count alike.
        margin_mm: added to the endocardium all round.
    """

    curvature: float = 1.0
    attraction: float = 3.0
    iterations: int = 30
    saturation: float = 0.3
    margin_mm: float = 0.4

    def __post_init__(self) -> None:
        check_ranges(self, curvature=(0, 10), attraction=(0, 20), iterations=(1, 1000), saturation=(0.1, 1.5), margin_mm=(-1, 3))


def segment(study: Study, *, seed: Voxel | None, parameters: Parameters, progress: Progress) -> Segmentation:
    progress(0.0, "Finding the left ventricle")
    roi = region_of_interest(study, seed)
    pools = np.zeros(roi.images.shape, bool)
    for index, (speed, click) in enumerate(zip(edge_speed(roi, parameters.saturation), clicks(roi), strict=True)):
        progress(0.2 + 0.8 * index / len(pools), "Outlining the endocardium")
        pools[index] = level_set(fast_marching(speed, click, roi.rough.size_mm[index]), speed, parameters)
    cavity = whole_cavity(endocardium(pools, roi, parameters.margin_mm), roi)
    return Segmentation(draw_labels(roi, cavity.inside, cavity.endocardium), "levelset", warnings=cavity.warnings)


def edge_speed(roi: Roi, saturation: float) -> np.ndarray:
    """The paper's k = 1 / (1 + |grad I|), and 0 past the fence."""
    images = ndimage.gaussian_filter(EDGE_HEIGHT * np.clip(roi.images / saturation, 0, 1), (0, 0.7, 0.7))
    return (roi.fenced / (1 + np.hypot(*np.gradient(images, axis=(1, 2))))).astype(np.float32)


def clicks(roi: Roi) -> np.ndarray:
    """In place of the paper's click on every image, its most central pixel of blood: (n, 2) as (row, column)."""
    scores = (np.clip(roi.images, 0, 0.6) * (roi.depth_mm + 1)).reshape(len(roi.images), -1)
    return np.stack(np.unravel_index(scores.argmax(1), roi.images.shape[1:]), -1)


def fast_marching(speed: np.ndarray, click: np.ndarray, radius_mm: float) -> np.ndarray:
    """What a front from the click covers in the time that it would need to cross the cavity at full speed."""
    time = float(2 * radius_mm / PIXEL_MM + 2)
    arrivals = sitk.FastMarching(sitk.GetImageFromArray(speed**2 + 1e-4), [click[::-1].tolist()], 1.0, time)
    return sitk.GetArrayFromImage(arrivals) < time


def level_set(front: np.ndarray, speed: np.ndarray, parameters: Parameters) -> np.ndarray:
    """Equation 11, as a geodesic active contour: the front expands, is smoothed, and settles on edges."""
    solver = sitk.GeodesicActiveContourLevelSetImageFilter()
    solver.SetNumberOfWorkUnits(1)
    solver.SetCurvatureScaling(parameters.curvature)
    solver.SetAdvectionScaling(parameters.attraction)
    solver.SetNumberOfIterations(parameters.iterations)
    solver.SetMaximumRMSError(0.01)
    phi = solver.Execute(sitk.GetImageFromArray(0.5 - front.astype(np.float32)), sitk.GetImageFromArray(speed))
    return sitk.GetArrayFromImage(phi) < 0
