"""Draws the pictures of the papers' cine methods from the phantom: python docs/figures/cine_methods.py"""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image

from cardiacmr.cine import dp, fuzzy, kmeans, levelset, segment_cine
from cardiacmr.cine.steps import arcs
from cardiacmr.cine.steps.endocardium import endocardium
from cardiacmr.cine.steps.extent import whole_cavity
from cardiacmr.cine.steps.roi import region_of_interest
from cardiacmr.cine.steps.septum import septal_thickness
from cardiacmr.imaging.regions import median_filter
from cardiacmr.options import CineOptions
from cardiacmr.phantom import cine_phantom
from cardiacmr.study import Label

IMAGES = Path(__file__).parents[1] / "images"
SLICE = 6
STUDY = cine_phantom(phases=1, noise=0.05).study
ROI = region_of_interest(STUDY, None, margin_mm=dp.ROI_MARGIN_MM)
WINDOW = ROI.images[SLICE]


def show(axes: Axes, title: str, image: np.ndarray, *masks: np.ndarray) -> None:
    axes.imshow(image, cmap="gray", aspect=image.shape[1] / image.shape[0])
    for mask, colour in zip(masks, ("red", "gold"), strict=False):
        axes.contour(mask, [0.5], colors=colour, linewidths=1)
    axes.set_title(title, fontsize=10)


def show_result(axes: Axes, method: str) -> None:
    labels = segment_cine(STUDY, CineOptions(method=method)).labels[0, SLICE]
    masks = [labels == Label.CAVITY, labels > 0][: labels.max()]
    show(axes, "result", WINDOW, *(ROI.windows[SLICE].cut(mask) for mask in masks))


def draw_dp(panels: np.ndarray) -> None:
    parameters = dp.Parameters()
    lv, rv = dp.initial_segmentation(ROI, parameters.blood_from)
    cavity = whole_cavity(endocardium(lv, ROI, parameters.margin_mm), ROI)
    inner = cavity.endocardium.on_rays(dp.RAYS)
    septum_mm, polar = septal_thickness(rv, inner, cavity.inside), dp.polar_image(ROI, inner)
    path_mm = dp.optimal_path(dp.external_cost(polar, septum_mm, parameters), parameters)[SLICE]
    show(panels[0], "LV and RV", WINDOW, lv[SLICE], rv[SLICE])
    show(panels[1], "polar image", polar[SLICE].T)
    show(panels[2], "likelihood, range, path", dp.likelihood_image(polar, septum_mm)[SLICE].T)
    panels[2].axhline(dp.adaptive_range(septum_mm)[SLICE] / dp.STEP_MM, color="cyan", linewidth=1)
    panels[2].plot(path_mm / dp.STEP_MM, color="gold")


def draw_kmeans(panels: np.ndarray) -> None:
    parameters, smoothed = kmeans.Parameters(), kmeans.smooth(ROI.images)
    clustered = kmeans.cluster(smoothed, ROI, parameters.clusters, parameters.merge_within)
    show(panels[0], "smoothed", smoothed[SLICE])
    show(panels[1], "clusters and cavity", clustered[SLICE], kmeans.linked_cavity(clustered, ROI, parameters.blood_from)[SLICE])
    show(panels[2], "edges", arcs.zoomed_edges(WINDOW))


def draw_fuzzy(panels: np.ndarray) -> None:
    foreground = fuzzy.belongingness_clustering(ROI, fuzzy.Parameters().saturation)
    filtered = median_filter(foreground)
    show(panels[0], "window and fence", WINDOW, ROI.fenced[SLICE])
    show(panels[1], "two clusters", foreground[SLICE])
    show(panels[2], "median, chosen region", filtered[SLICE], fuzzy.roundest_central_region(filtered, ROI)[SLICE])


def draw_levelset(panels: np.ndarray) -> None:
    parameters = levelset.Parameters()
    speed = levelset.edge_speed(ROI, parameters.saturation)[SLICE]
    front = levelset.fast_marching(speed, levelset.clicks(ROI)[SLICE], ROI.rough.size_mm[SLICE])
    show(panels[0], "speed", speed)
    show(panels[1], "fast marching", WINDOW, front)
    show(panels[2], "level set", WINDOW, levelset.level_set(front, speed, parameters))


for name, draw in {"dp": draw_dp, "kmeans": draw_kmeans, "fuzzy": draw_fuzzy, "levelset": draw_levelset}.items():
    figure, path = Figure(figsize=(8.8, 2.45), layout="constrained"), IMAGES / f"cine-method-{name}.png"
    row = figure.subplots(1, 4, subplot_kw={"xticks": [], "yticks": []})
    draw(row)
    show_result(row[3], name)
    figure.savefig(path, dpi=100)
    Image.open(path).convert("RGB").quantize(64).save(path)
