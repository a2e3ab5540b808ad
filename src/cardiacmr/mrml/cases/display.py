"""Putting a case in the views, and taking it out of them."""

from typing import TYPE_CHECKING, Any

import numpy as np
import slicer

from cardiacmr.mrml.display import confinement, views
from cardiacmr.mrml.display.curves import Curves
from cardiacmr.mrml.display.layout import SHORT_AXIS_VIEW
from cardiacmr.mrml.scene import long_axes
from cardiacmr.mrml.scene.nodes import referenced, roles_of
from cardiacmr.mrml.scene.state import CaseState
from cardiacmr.results.analysis import Analysis
from cardiacmr.study import Label

if TYPE_CHECKING:
    from cardiacmr.mrml.cases.case import Case

_MIN_FIELD_MM, _MARGIN = 130.0, 1.3
_TO_ATRIA_MM = 15.0  # the long-axis views are centred this far from the middle of the LV, so that they hold the atria


class Display:
    def __init__(self, case: "Case") -> None:
        self._case = case
        self.curves = Curves()

    @property
    def on_show(self) -> bool:
        """False while another study has the views."""
        return not self._case.state.hidden

    @property
    def in_view(self) -> bool:
        """Whether it is on show, and the reader has not put other images in the short-axis view since."""
        layers = views.layers()
        return self.on_show and not (layers and confinement.shows_other_images(layers, [self._case.volume, *self._overlays]))

    @property
    def _overlays(self) -> list[Any]:
        return [result.probability for result in self._case.results if result.probability]

    def show(self) -> None:
        """Put this study, and its result alone, in the views."""
        case = self._case
        CaseState.change(case.node, hidden=False)
        for node in case.points.nodes.values():
            node.SetDisplayVisibility(True)
        if case.result:
            case.choose(case.result)
        elif myocardium := case.node.GetNodeReference("myocardium"):
            myocardium.SetDisplayVisibility(True)
        case.refresh(always=True)
        if case.is_usable:
            views.show_study(case.images)
            case.long_axes.show(case.images, (np.array(case.images.shape[:0:-1]) - 1) / 2)
            self.confine()
            self.focus()

    def hide(self) -> None:
        """Take the study's contours, markups, models, chart and tables out of the views."""
        case_node = self._case.node
        CaseState.change(case_node, hidden=True)
        self.remove_lines()
        roles = [role for role in roles_of(case_node) if role not in ("volume", long_axes.ROLE)]
        nodes = [node for role in roles for node in referenced(case_node, role)]
        for node in [*nodes, *(result.segmentation for result in self._case.results)]:
            if node.IsA("vtkMRMLDisplayableNode") and node.GetDisplayNode():
                node.SetDisplayVisibility(False)
        for composite in confinement.composites():
            if composite.GetForegroundVolumeID() in {overlay.GetID() for overlay in self._overlays}:
                composite.SetForegroundVolumeID(None)
        for view in slicer.util.getNodesByClass("vtkMRMLPlotViewNode"):
            if view.GetPlotChartNode() in nodes:
                view.SetPlotChartNodeID(None)
        for view in slicer.util.getNodesByClass("vtkMRMLTableViewNode"):
            if view.GetTableNode() in nodes:
                view.SetTableNodeID(None)

    def remove_lines(self) -> None:
        self.curves.remove()
        for line in self._case.lines():
            line.remove()

    def follow(self) -> None:
        """Draw the case's present contours."""
        case, result = self._case, self._case.result
        self.curves.follow(case.analysis if result else None, case.images, result and result.segmentation)
        if self.curves.nodes:
            self.confine()

    def confine(self) -> None:
        """Draw the contours and markups only in views of this study's images."""
        case = self._case
        drawn = [
            *case.tools.nodes,
            *self.curves.nodes,
            *filter(None, (line.node for line in case.lines())),
            *(result.segmentation for result in case.results),
            *referenced(case.node, "drawings"),
        ]
        confinement.confine(drawn, case.volume, self._overlays, case.long_axes.volumes)

    def follow_transform(self) -> None:
        case = self._case
        nodes = [node for result in case.results for node in (result.segmentation, result.probability)]
        for node in filter(None, [*nodes, *case.points.nodes.values(), *case.long_axes.volumes]):
            node.SetAndObserveTransformNodeID(case.volume.GetTransformNodeID())

    def focus(self) -> None:
        """Zoom the views on both ventricles, at end diastole."""
        case = self._case
        if case.analysis:
            phase = ed_phase(case.analysis)
            labels = case.analysis.segmentation.labels[phase]
            index, row, column = np.argwhere((labels > 0) & (labels != Label.RV.value)).mean(0)
            outline = np.argwhere(labels.any(0))
            middle, size_mm = (outline.min(0) + outline.max(0)) / 2, np.ptp(outline, axis=0) * case.images.pixel_mm
            views.go_to(case.images, phase=phase)
            views.look_at(case.images, (middle[1], middle[0], round(index)), max(_MIN_FIELD_MM, _MARGIN * size_mm.max()))
            step = {"base_to_apex": -1, "apex_to_base": 1, None: 0}[case.analysis.results["slice_order"]]
            case.long_axes.show(case.images, (column, row, index + step * _TO_ATRIA_MM / case.analysis.study.geometry.slice_mm))
            self.fit_window()
            case.follow_surfaces()  # the camera is clipped to them
            case.aim_camera(case.analysis)

    def restore_long_axes(self) -> None:
        """The Segment Editor, when the reader opens it from the module list, puts the stack in their views."""
        case = self._case
        if case.is_usable and not case.long_axes.are_on_show and views.slice_view():
            case.long_axes.show(case.images, case.images.voxels_at(views.centre_of(SHORT_AXIS_VIEW))[0])

    def fit_window(self) -> None:
        if analysis := self._case.analysis:
            heart = analysis.study.pixels[ed_phase(analysis)][analysis.segmentation.labels[ed_phase(analysis)] > 0]
            views.window_on(self._case.volume, heart, self._case.state.window)


def ed_phase(analysis: Analysis) -> int:
    return analysis.results["ed_phase"] if analysis.results["task"] == "cine" else 0
