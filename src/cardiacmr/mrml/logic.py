"""The two modules' logic: which study is chosen, and keeping every study's numbers in step with the scene."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Generic, TypeVar

import slicer
import vtk

from cardiacmr.errors import InputError
from cardiacmr.io import read_study
from cardiacmr.mrml import TASK, apart, views
from cardiacmr.mrml.case import Case
from cardiacmr.mrml.cine import CineCase
from cardiacmr.mrml.nodes import Watch, add_node, hierarchy, read_state, referenced, remove_node, roles_of, write_state
from cardiacmr.mrml.result import remove_deleted_results
from cardiacmr.mrml.scar import ScarCase
from cardiacmr.mrml.volumes import Images, add_study, remove_cine, volume_of
from cardiacmr.study import Progress, Study, no_progress

_STATE_NODE = "vtkMRMLScriptedModuleNode"
C = TypeVar("C", bound=Case)


class Logic(Generic[C]):
    """It holds nothing that the scene does not, so a reopened scene, or a new logic, carries on where the last one stopped."""

    case_class: type[C]

    def __init__(self) -> None:
        super().__init__()
        self._cases: dict[Any, C] = {}
        self._watch: Watch | None = None

    def load(self, paths: Sequence[Path | str] | Path | str, series: str | None = None, *, name: str = "") -> C:
        """Read a study as the command line does, add it to the scene and choose it."""
        paths = [paths] if isinstance(paths, Path | str) else paths
        return self.add(read_study(paths, task=self.case_class.task, series=series), name or name_of(paths), paths, series)

    def add(self, study: Study, name: str, paths: Sequence[Path | str] = (), series: str | None = None) -> C:
        """Add a study to the scene and choose it. The DICOM exports need the `paths` and `series` that it was read with."""
        volume = add_study(study, name)
        if study.source and paths:
            Images(volume).remember_dicom(paths, self.case_class.task, series)
        return self.select(volume)

    def process(self, node: Any, progress: Progress = no_progress, **settings: Any) -> C:
        """Analyse a volume, a volume sequence or a MultiVolume node. See the case's `result.sequence` and `table`."""
        case = self.select(node)
        case.change(**settings)
        case.analyse(progress)
        return case

    def select(self, node: Any) -> C:
        """Choose a study, and give it the views."""
        volume = volume_of(node)
        if not (case := next((case for case in self.cases if case.volume is volume), None)):
            case_node = add_node(_STATE_NODE, "CardiacMR case")
            case_node.SetAttribute(TASK, self.case_class.task)
            case_node.SetNodeReferenceID("volume", volume.GetID())
            write_state(case_node, window=views.window_of(volume))
            case = self._cases[case_node] = self.case_class(case_node)
        self._selection().SetNodeReferenceID("case", case.node.GetID())
        _hide_all_but(case.node)
        case.show()
        return case

    def bring_into_view(self) -> None:
        """Give the views back to the chosen study, in the phase that it was in."""
        if (case := self.case) and not case.in_view:
            phase = case.images.phase
            self.select(case.volume)
            views.go_to(case.images, phase=phase)

    def deselect(self) -> None:
        if self.case:
            _hide(self.case.node)
            self._selection().SetNodeReferenceID("case", None)

    @property
    def case(self) -> C | None:
        selection = slicer.mrmlScene.GetSingletonNode(self._tag, _STATE_NODE)
        return next(
            (case for case in self.cases if selection and case.node is selection.GetNodeReference("case") and case.volume), None
        )

    @property
    def cases(self) -> list[C]:
        nodes = [node for node in case_nodes() if node.GetAttribute(TASK) == self.case_class.task]
        self._cases = {node: self._cases.get(node) or self.case_class(node) for node in nodes}
        return list(self._cases.values())

    def refresh(self) -> None:
        """Measure again what has changed. A deleted study takes its numbers with it; its segmentations stay, hidden."""
        with suppress(InputError):  # the case of a newer format says so itself
            if self.case and self.case.on_show:  # a second scene, opened into this one, brings its own study on show
                _hide_all_but(self.case.node)
        for case in self.cases:
            if case.volume:
                case.refresh()
            else:
                _hide(case.node)
                case.outputs.clear()
                for sequence in referenced(case.node, "frames"):
                    remove_cine(sequence)
                remove_node(case.node)
        remove_deleted_results()
        if self._watch:
            scene = slicer.mrmlScene
            events = scene.NodeAddedEvent, scene.NodeRemovedEvent, scene.EndBatchProcessEvent
            self._watch.only(
                [
                    (scene, events),
                    (hierarchy() if self.cases else None, [slicer.vtkMRMLSubjectHierarchyNode.SubjectHierarchyItemModifiedEvent]),
                    *((composite, [vtk.vtkCommand.ModifiedEvent]) for composite in apart.composites()),
                    *(pair for case in self.cases for pair in case.events()),
                ]
            )

    def watch(self, callback: Callable[[], None] | None) -> None:
        """From the next `refresh` on, call back whenever another may be due. It is called amid changes: only take note."""
        if self._watch:
            self._watch.only()
        self._watch = Watch(callback) if callback else None

    @property
    def _tag(self) -> str:
        return f"CardiacMR{self.case_class.task.title()}"

    def _selection(self) -> Any:
        if not slicer.mrmlScene.GetSingletonNode(self._tag, _STATE_NODE):
            node = slicer.vtkMRMLScriptedModuleNode()
            node.SetSingletonTag(self._tag)
            slicer.mrmlScene.AddNode(node)
        return slicer.mrmlScene.GetSingletonNode(self._tag, _STATE_NODE)


class CineLogic(Logic[CineCase]):
    case_class = CineCase


class ScarLogic(Logic[ScarCase]):
    case_class = ScarCase


def case_nodes() -> list[Any]:
    return [node for node in slicer.util.getNodesByClass(_STATE_NODE) if node.GetAttribute(TASK)]


def name_of(paths: Sequence[Path | str]) -> str:
    return Path(paths[0]).absolute().name.split(".")[0] or "Study"


def _hide_all_but(case_node: Any) -> None:
    for other in case_nodes():
        if other is not case_node and not read_state(other).get("hidden"):
            _hide(other)


def _hide(case_node: Any) -> None:
    """Take a study's contours, markups, models, chart and tables out of the views."""
    write_state(case_node, hidden=True)
    nodes = [node for role in roles_of(case_node) if role != "volume" for node in referenced(case_node, role)]
    nodes += [node for result in referenced(case_node, "results") for node in referenced(result, "segmentation")]
    overlays = {node.GetID() for result in referenced(case_node, "results") for node in referenced(result, "probability")}
    for composite in apart.composites():
        if composite.GetForegroundVolumeID() in overlays:
            composite.SetForegroundVolumeID(None)
    for node in nodes:
        if node.IsA("vtkMRMLDisplayableNode") and node.GetDisplayNode():
            node.SetDisplayVisibility(False)
    for view in slicer.util.getNodesByClass("vtkMRMLPlotViewNode"):
        if view.GetPlotChartNode() in nodes:
            view.SetPlotChartNodeID(None)
    for view in slicer.util.getNodesByClass("vtkMRMLTableViewNode"):
        if view.GetTableNode() in nodes:
            view.SetTableNodeID(None)
