"""Labels of exactly known shapes, drawn without the product's phantom, and ways of storing them differently."""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from cardiacmr.measure import measure_cine, measure_scar
from cardiacmr.options import CineOptions, ScarOptions
from cardiacmr.study import Geometry, Segmentation, Study

TAPER = np.array([0, 24, 25, 24, 22, 19, 15, 10, 0.0])
"""The radii of a cavity from base to apex, between two empty slices."""


def polar_grid(pixel_mm=(1.0, 1.0), side_mm=100):
    """Each pixel's distance from a point off the pixel centres, and its angle in degrees from columns towards rows."""
    down, right = (np.arange(0, side_mm, mm) - side_mm / 2 + 0.31 for mm in pixel_mm)
    return np.hypot(down[:, None], right), np.degrees(np.arctan2(down[:, None], right)) % 360


def rings(radii_mm=TAPER, wall_mm=8.0, pixel_mm=(1.0, 1.0)):
    """One phase of circular cavities inside walls of one thickness."""
    distance, radii = polar_grid(pixel_mm)[0], np.asarray(radii_mm, float)[:, None, None]
    return np.select([distance < radii, (distance < radii + wall_mm) & (radii > 0)], [1, 2]).astype(np.uint8)


def beating(shares):
    """A phase for each share of the full cavity's volume, with a constant volume of muscle."""
    distance, radii = polar_grid()[0], TAPER[:, None, None]
    wall_area = np.where(radii > 0, (radii + 8) ** 2 - radii**2, 0)
    return np.stack(
        [np.select([distance**2 < s * radii**2, distance**2 < s * radii**2 + wall_area], [1, 2]) for s in shares]
    ).astype(np.uint8)


def discs_ml(radii_mm, slice_mm=10.0):
    return np.pi * np.sum(np.square(radii_mm)) * slice_mm / 1000


def oblique(pixel_mm, slice_mm, angles_deg, shear_mm=0.0):
    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.from_euler("xyz", angles_deg, degrees=True).as_matrix() @ [
        [pixel_mm[1], 0, shear_mm],
        [0, pixel_mm[0], 0],
        [0, 0, slice_mm],
    ]
    return Geometry(matrix)


def study_of(labels, geometry=None, **fields):
    """A study whose blood is bright and whose muscle is dark."""
    return Study(np.where(labels == 1, 200, 50), geometry or Geometry.from_spacing(1, 1, 10), **fields)


def cine(labels, study=None, **options):
    return measure_cine(study or study_of(labels), Segmentation(labels, "drawn"), CineOptions(**options))


def scar(labels, study=None, grey_zone=None, **options):
    return measure_scar(study or study_of(labels), Segmentation(labels, "drawn", grey_zone=grey_zone), ScarOptions(**options))


def restored(study, labels, voxels, flips=(), transpose=False):
    """The same patient stored another way. `flips` are voxel axes: 0 columns, 1 rows, 2 slices."""
    old_of_new, pixels = np.eye(4), study.pixels
    for axis in flips:
        old_of_new[axis, [axis, 3]] = -1, labels.shape[3 - axis] - 1
        pixels, labels = np.flip(pixels, 3 - axis), np.flip(labels, 3 - axis)
    if transpose:
        old_of_new, pixels, labels = old_of_new[:, [1, 0, 2, 3]], pixels.swapaxes(2, 3), labels.swapaxes(2, 3)
    geometry = replace(study.geometry, voxel_to_lps=study.geometry.voxel_to_lps @ old_of_new)
    moved = tuple(tuple(np.linalg.solve(old_of_new, [*voxel, 1])[:3]) for voxel in voxels)
    return replace(study, pixels=pixels, geometry=geometry), labels, moved


def places(results, code):
    """The (slice, phase) of each warning with the code."""
    return [(warning["slice"], warning["phase"]) for warning in results["warnings"] if warning["code"] == code]


def codes(results):
    return {warning["code"] for warning in results["warnings"]}
