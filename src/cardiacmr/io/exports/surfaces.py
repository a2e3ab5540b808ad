"""Smooth closed surfaces around masks whose slices lie far apart."""

from functools import cache
from itertools import pairwise

import numpy as np
from scipy import ndimage, optimize
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonDataModel import vtkImageData, vtkPolyData
from vtkmodules.vtkCommonTransforms import vtkTransform
from vtkmodules.vtkFiltersCore import vtkFlyingEdges3D, vtkMassProperties, vtkPolyDataNormals
from vtkmodules.vtkFiltersGeneral import vtkTransformPolyDataFilter

from cardiacmr.imaging.regions import without_holes
from cardiacmr.study import Geometry

_STEP_MM = 2.0
_MAX_APEX_AREA = 0.45  # as a fraction of the largest slice's area; a smaller end slice is closed by a dome
_DOME_HEIGHT = 0.7  # as a fraction of the slice spacing
_EDGE_MM = 4.0  # over which the rim of a flat end is rounded
_MARGIN_PIXELS = 4
_VOLUME_TOLERANCE = 0.005


def surface_of(mask: np.ndarray, geometry: Geometry) -> vtkPolyData:
    """Triangles in LPS millimetres, with outward normals, around a (slice, row, column) mask. Empty for an empty mask.

    Contours are interpolated between slices by their signed distances. The surface encloses the voxels' volume within 1%.
    """
    boxes = ndimage.find_objects((mask != 0).view(np.uint8))
    if not boxes:
        return vtkPolyData()
    padding = np.array([1, _MARGIN_PIXELS, _MARGIN_PIXELS])
    steps = max(1, round(geometry.slice_mm / _STEP_MM))
    field = _signed_distance_field(np.pad(mask[boxes[0]] != 0, padding[:, None]), geometry.pixel_mm, steps)
    image = vtkImageData()
    image.SetDimensions(*field.shape[::-1])
    image.SetSpacing(1, 1, 1 / steps)
    image.SetOrigin(*([part.start for part in boxes[0]] - padding)[::-1].tolist())
    image.GetPointData().SetScalars(numpy_to_vtk(field.ravel()))
    voxels = np.count_nonzero(mask)

    @cache
    def surface_at(level: float) -> vtkPolyData:
        edges = vtkFlyingEdges3D(input_data=image, compute_normals=False, compute_scalars=False)
        edges.SetValue(0, level)
        edges.Update()
        return edges.GetOutput()

    def excess(level: float) -> float:
        share = _volume(surface_at(level)) / voxels - 1
        return share if abs(share) > _VOLUME_TOLERANCE else 0

    bound = (field.max() if excess(0) > 0 else field.min()) + 0.01
    level = optimize.brentq(excess, 0, bound) if excess(0) else 0
    return _in_patient_coordinates(surface_at(level), geometry)


def _signed_distance_field(mask: np.ndarray, pixel_mm: tuple[float, float], steps: int) -> np.ndarray:
    """The distance to the mask's border, positive inside, on `steps` planes per slice.

    A ring's inner and outer contours are interpolated separately, so that a thin wall stays closed.
    """
    filled = without_holes(mask)
    holes = filled & ~mask
    outer, inner = ([_signed_distance(image, pixel_mm) for image in images] for images in (filled, holes))
    largest_area = filled.sum((1, 2)).max()
    shares = np.arange(steps, dtype=np.float32)[:, None, None] / steps

    def interpolate(a: np.ndarray | None, b: np.ndarray | None) -> np.ndarray:
        """An outline with none in the next slice ends half way there, as its voxels do, or in a dome if it is an apex."""
        present = next((depth for depth in (a, b) if depth is not None), np.full(mask.shape[1:], -_STEP_MM, np.float32))
        if (a is None) != (b is None) and 0 < np.count_nonzero(present > 0) < _MAX_APEX_AREA * largest_area:
            away = shares if b is None else 1 - shares
            return present - present.max() * (away / _DOME_HEIGHT) ** 2
        a, b = (-np.maximum(np.abs(present), _EDGE_MM) if depth is None else depth for depth in (a, b))
        return a + shares * (b - a)

    def distance_in(index: int) -> np.ndarray | None:
        whole, hole = outer[index], inner[index]
        return whole if whole is None or hole is None else np.minimum(whole, -hole)

    planes = []
    for a, b in pairwise(range(len(mask))):
        if any(2 * (holes[one] & filled[other]).sum() > filled[other].sum() / 2 > 0 for one, other in ((a, b), (b, a))):
            planes.append(np.minimum(interpolate(outer[a], outer[b]), -interpolate(inner[a], inner[b])))
        else:
            planes.append(interpolate(distance_in(a), distance_in(b)))
    field = ndimage.gaussian_filter(np.concatenate([*planes, planes[-1][-1:] - _STEP_MM]), (steps / 4, 1, 1))
    field[[0, -1]] = field[:, [0, -1]] = field[:, :, [0, -1]] = field.min() - 1
    return field


def _signed_distance(image: np.ndarray, pixel_mm: tuple[float, float]) -> np.ndarray | None:
    if not image.any():
        return None
    inside, outside = (ndimage.distance_transform_edt(each, pixel_mm) for each in (image, ~image))
    return np.where(image, inside - min(pixel_mm) / 2, min(pixel_mm) / 2 - outside).astype(np.float32)


def _volume(surface: vtkPolyData) -> float:
    if not surface.GetNumberOfCells():
        return 0
    properties = vtkMassProperties()
    properties.SetInputData(surface)
    properties.Update()
    return properties.GetVolume()


def _in_patient_coordinates(surface: vtkPolyData, geometry: Geometry) -> vtkPolyData:
    transform = vtkTransform()
    transform.SetMatrix(geometry.voxel_to_lps.ravel())
    mirrored = bool(np.linalg.det(geometry.voxel_to_lps) < 0)
    moved = vtkTransformPolyDataFilter(input_data=surface, transform=transform)
    normals = vtkPolyDataNormals(splitting=False, consistency=mirrored, flip_normals=mirrored)
    normals.SetInputConnection(moved.GetOutputPort())
    normals.Update()
    return normals.GetOutput()
