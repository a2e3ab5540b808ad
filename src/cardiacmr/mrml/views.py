"""Pointing the slice and 3D views at a study. It works through the view nodes, so it also works where there are no views."""

from typing import Any

import numpy as np
import slicer

from cardiacmr.mrml.volumes import Images

SHORT_AXIS_VIEW = "Red"
_FIELD_MM = 160.0
_ANTERIOR_WALL_RAS, _LATERAL_WALL_RAS = np.array([0.0, 0.45, 0.89]), np.array([-0.7, -0.7, 0.0])


def layers() -> Any:
    """The node that says which volumes the short-axis view shows; None where there is no such view."""
    return slicer.mrmlScene.GetSingletonNode(SHORT_AXIS_VIEW, "vtkMRMLSliceCompositeNode")


def show_study(images: Images) -> None:
    """The short axis in the red view, and the two planes across it in the others."""
    for composite in slicer.util.getNodesByClass("vtkMRMLSliceCompositeNode"):
        composite.SetBackgroundVolumeID(images.volume.GetID())
        composite.SetForegroundVolumeID(None)
    _, slices, rows, columns = images.shape
    height_mm = float(np.linalg.norm(images.voxel_to_world[:3, 1])) * rows
    look_at(images, ((columns - 1) / 2, (rows - 1) / 2, slices // 2), height_mm)


def look_at(images: Images, voxel: Any, field_mm: float = _FIELD_MM) -> None:
    """Centre the slice views on a (column, row, slice)."""
    matrix = images.voxel_to_world
    across, upwards = _screen_axes(images)
    normal = np.cross(upwards, across)
    planes = {SHORT_AXIS_VIEW: (across, upwards), "Yellow": (across, normal), "Green": (upwards, normal)}
    for view in slicer.util.getNodesByClass("vtkMRMLSliceNode"):
        if view.GetLayoutName() in planes:
            right, up = planes[view.GetLayoutName()]
            to_ras = np.eye(4)
            to_ras[:3] = np.column_stack([right, up, np.cross(right, up), (matrix @ [*voxel, 1])[:3]])
            slicer.util.updateVTKMatrixFromArray(view.GetSliceToRAS(), to_ras)
            width, height, _ = view.GetDimensions()
            pixel_mm = field_mm / max(min(width, height), 1)
            view.SetXYZOrigin(0, 0, 0)
            view.SetFieldOfView(width * pixel_mm, height * pixel_mm, view.GetFieldOfView()[2])
            view.UpdateMatrices()


def _screen_axes(images: Images) -> tuple[np.ndarray, np.ndarray]:
    """Right and up, along the pixels: as seen from the apex with the anterior wall up, or as stored where that is unknown."""
    across, down = (_unit(axis) for axis in images.voxel_to_world[:3, :2].T)
    if not images.oriented:
        return across, -down
    up = max((across, -across, down, -down), key=lambda axis: axis @ _ANTERIOR_WALL_RAS)
    right = np.cross(up, np.cross(across, down))
    return right if right @ _LATERAL_WALL_RAS > 0 else -right, up


def window_of(volume: Any) -> list[float] | None:
    display = volume.GetDisplayNode()
    return [display.GetWindow(), display.GetLevel()] if display else None


def window_on(volume: Any, grey_levels: np.ndarray, as_loaded: list[float] | None) -> None:
    """Fit the contrast to the heart, unless the reader has set it. A sequence's is never automatic, hence `as_loaded`."""
    display = volume.GetDisplayNode()
    if display and (display.GetAutoWindowLevel() or (as_loaded and np.allclose(as_loaded, window_of(volume) or 0, 1e-4))):
        low, high = np.percentile(grey_levels, (0.5, 99))
        display.AutoWindowLevelOff()
        display.SetWindowLevelMinMax(low - 0.05 * (high - low), high)


def go_to(images: Images, *, index: int | None = None, phase: int | None = None) -> None:
    """Stop the playback, and show this slice and phase."""
    if images.browser:
        images.browser.SetPlaybackActive(False)
        images.browser.SetSelectedItemNumber(images.phase if phase is None else phase)
    view = slicer.mrmlScene.GetSingletonNode(SHORT_AXIS_VIEW, "vtkMRMLSliceNode")
    if view and index is not None:
        _, _, rows, columns = images.shape
        view.JumpSliceByOffsetting(*(images.voxel_to_world @ [columns / 2, rows / 2, index, 1])[:3])


def overlay(volume: Any | None) -> None:
    """Show a map of values from 0 to 1 over the images, or none."""
    if volume and not volume.GetDisplayNode():
        volume.CreateDefaultDisplayNodes()
        display = volume.GetDisplayNode()
        display.SetAndObserveColorNodeID("vtkMRMLColorTableNodeIron")
        display.AutoWindowLevelOff()
        display.SetWindowLevelMinMax(0, 1)
        display.SetThreshold(0.05, 1)
        display.ApplyThresholdOn()
    for composite in slicer.util.getNodesByClass("vtkMRMLSliceCompositeNode"):
        composite.SetForegroundVolumeID(volume.GetID() if volume else None)
        composite.SetForegroundOpacity(0.7)


def is_overlaid(volume: Any | None) -> bool:
    composites = slicer.util.getNodesByClass("vtkMRMLSliceCompositeNode")
    return bool(volume) and any(composite.GetForegroundVolumeID() == volume.GetID() for composite in composites if volume)


def aim_camera(centre: np.ndarray, towards_viewer: np.ndarray, up: np.ndarray, field_mm: float) -> None:
    for view in slicer.util.getNodesByClass("vtkMRMLViewNode"):
        view.SetBoxVisible(False)
        view.SetAxisLabelsVisible(False)
    for camera in slicer.util.getNodesByClass("vtkMRMLCameraNode"):
        distance = field_mm / 2 / np.tan(np.radians(camera.GetViewAngle() / 2))
        camera.SetFocalPoint(centre)
        camera.SetPosition(centre + distance * _unit(towards_viewer))
        camera.SetViewUp(up)
        camera.SetParallelScale(field_mm / 2)
        camera.ResetClippingRange()


def _unit(vector: np.ndarray) -> np.ndarray:
    return np.asarray(vector / np.linalg.norm(vector))
