"""Contours as smooth curves. Each is a short tube about its slice, so a long-axis view shows a dash where it crosses."""

from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from typing import Any, ClassVar

import numpy as np
import slicer
import vtk
from vtk.util.numpy_support import numpy_to_vtk, numpy_to_vtkIdTypeArray

from cardiacmr.editing.segments import ENDO, EPI, RV, digest, masks_of
from cardiacmr.imaging.outlines import smooth_outlines
from cardiacmr.mrml.scene.images import Images
from cardiacmr.mrml.scene.nodes import Watch, add_node, in_scene, remove_node
from cardiacmr.mrml.scene.segments import LOOKS
from cardiacmr.results.analysis import Analysis

_CONTOURS = (EPI, ENDO, RV)
_HALF_LENGTH = 0.3  # of the distance between slices
_FAINT_OPACITY, _LINE_PIXELS = 0.3, 2
_MAX_KEPT_OUTLINES = 3000


class Curve:
    """Closed lines in the slices of a stack. It is never saved, since it follows from the segmentation."""

    def __init__(self, colour: Iterable[float], opacity: float = 1.0) -> None:
        self._colour, self._opacity = tuple(colour), opacity
        self._node: Any = None
        self._outlines: dict[int, list[np.ndarray]] = {}
        self._last: tuple[Any, Any] = None, None

    @property
    def node(self) -> Any:
        return self._node if in_scene(self._node) else None

    def surface_of(self, mask: np.ndarray, images: Images) -> Any:
        """The tubes around a (slice, row, column) mask, in world coordinates. The same mask gives the same surface."""
        if (made_for := (digest(mask), images.voxel_to_world.tobytes())) != self._last[0]:
            self._last = made_for, self._tubes(mask, images)
        return self._last[1]

    def _tubes(self, mask: np.ndarray, images: Images) -> Any:
        if len(self._outlines) > _MAX_KEPT_OUTLINES:
            self._outlines.clear()
        strips = []
        for index in np.flatnonzero(mask.any((1, 2))):
            if (key := digest(mask[index])) not in self._outlines:
                self._outlines[key] = smooth_outlines(mask[index])
            for line in self._outlines[key]:
                closed = np.repeat(np.vstack([line, line[:1]])[:, ::-1], 2, axis=0)
                strips.append(np.column_stack([closed, index + np.resize([-_HALF_LENGTH, _HALF_LENGTH], len(closed))]))
        surface, points, cells = vtk.vtkPolyData(), vtk.vtkPoints(), vtk.vtkCellArray()
        if strips:
            offsets = np.cumsum([0, *map(len, strips)], dtype=np.int64)
            points.SetData(numpy_to_vtk(images.world_at(np.vstack(strips)), deep=True))
            cells.SetData(*(numpy_to_vtkIdTypeArray(each, deep=True) for each in (offsets, np.arange(offsets[-1]))))
        surface.SetPoints(points)
        surface.SetStrips(cells)
        return surface

    def show(self, surface: Any) -> None:
        if not self.node:
            self._node = add_node("vtkMRMLModelNode", "Contour lines")
            self._node.CreateDefaultDisplayNodes()
            display = self._node.GetDisplayNode()
            for each in (self._node, display):
                each.SetSaveWithScene(False)
                each.SetHideFromEditors(True)
            self._node.SetSelectable(False)
            display.SetColor(self._colour)
            display.SetVisibility3D(False)
            display.SetVisibility2D(True)
            display.SetSliceIntersectionThickness(_LINE_PIXELS)
            display.SetSliceIntersectionOpacity(self._opacity)
        if self._node.GetPolyData() is not surface:  # the slice views would cut it again
            self._node.SetAndObservePolyData(surface)

    def remove(self) -> None:
        remove_node(self._node)
        self._node = None


class Curves:
    """A case's contours in the phase on show. Those past a valve plane are faint.

    They take the place of the segmentation's own outlines, which follow the pixels, while `are_wanted`: a brush needs those.
    """

    are_wanted: ClassVar[bool] = False

    def __init__(self) -> None:
        self._curves = {
            (key, counts): Curve(LOOKS[key].colour, 1 if counts else _FAINT_OPACITY)
            for key in _CONTOURS
            for counts in (True, False)
        }
        self._shown: tuple[Analysis, Images, Any] | None = None
        self._surfaces: dict[int, list[Any]] = {}
        self._playback = Watch(self._show_phase)  # at once, or the contours would lag behind a playing cine

    @property
    def nodes(self) -> list[Any]:
        return [curve.node for curve in self._curves.values() if curve.node]

    def follow(self, analysis: Analysis | None, images: Images, segmentation: Any) -> None:
        """Draw the analysis for as long as its segmentation node is visible."""
        if not (self.are_wanted and analysis and segmentation.GetDisplayVisibility() and find_spec("skimage")):
            self.remove()
            _outline_pixels(segmentation, 1)  # a scene may have been saved while the curves stood in for them
            return
        if not self._shown or self._shown[0] is not analysis:
            if self._shown and self._shown[2] is not segmentation:
                _outline_pixels(self._shown[2], 1)
            self._shown, self._surfaces = (analysis, images, segmentation), {}
            _outline_pixels(segmentation, 0)
            self._playback.only([(images.browser, [vtk.vtkCommand.ModifiedEvent])])
        self._show_phase()

    def remove(self) -> None:
        _outline_pixels(self._shown and self._shown[2], 1)
        self._shown, self._surfaces = None, {}
        self._playback.only()
        for curve in self._curves.values():
            curve.remove()

    def _show_phase(self) -> None:
        if not self._shown or not in_scene(self._shown[2]) or slicer.mrmlScene.IsBatchProcessing():
            return
        analysis, images, segmentation = self._shown
        if (phase := images.phase) not in self._surfaces:
            masks = _masks(analysis, phase)
            self._surfaces[phase] = [
                curve.surface_of(mask, images) for curve, mask in zip(self._curves.values(), masks, strict=True)
            ]
        for ((key, _), curve), surface in zip(self._curves.items(), self._surfaces[phase], strict=True):
            curve.show(surface)
            curve.node.SetDisplayVisibility(segmentation.GetDisplayNode().GetSegmentVisibility(key))


def _outline_pixels(segmentation: Any, opacity: float) -> None:
    if in_scene(segmentation) and (display := segmentation.GetDisplayNode()):
        with slicer.util.NodeModify(display):
            for key in _CONTOURS:
                if segmentation.GetSegmentation().GetSegment(key) and display.GetSegmentOpacity2DOutline(key) == 1 - opacity:
                    display.SetSegmentOpacity2DOutline(key, opacity)


def _masks(analysis: Analysis, phase: int) -> Iterator[np.ndarray]:
    """For each contour, the slices that count and then those that do not."""
    masks, results = masks_of(analysis.segmentation.labels[phase]), analysis.results
    for key in _CONTOURS:
        shares = np.ones(len(masks[key]))
        if results["task"] == "cine":
            shares = np.array((results["rv_slice_shares"] if key == RV else results["lv_slice_shares"])[phase])
        yield masks[key] & (shares > 0)[:, None, None]
        yield masks[key] & (shares <= 0)[:, None, None]
