"""The two modules' logic: which study is chosen, and keeping every study's numbers in step with the scene."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

import numpy as np
import slicer
import vtk

from cardiacmr.errors import InputError
from cardiacmr.examination import MIN_STACK_SLICES
from cardiacmr.mrml import TASK
from cardiacmr.mrml.cases.case import Case
from cardiacmr.mrml.cases.cine import CineCase
from cardiacmr.mrml.cases.scar import ScarCase
from cardiacmr.mrml.display import confinement, layout, views
from cardiacmr.mrml.display.partner import PartnerView
from cardiacmr.mrml.opening import OTHER, Stack, read_stacks
from cardiacmr.mrml.scene.images import Images, add_study, remove_cine, volume_of
from cardiacmr.mrml.scene.migrations import migrate_case
from cardiacmr.mrml.scene.nodes import (
    Watch,
    add_node,
    hierarchy,
    in_scene,
    parent_item,
    referenced,
    remove_node,
)
from cardiacmr.mrml.scene.result import remove_deleted_results
from cardiacmr.mrml.scene.state import CaseState
from cardiacmr.mrml.tools import mouse
from cardiacmr.study import Progress, Study, Task, no_progress
from cardiacmr.tasks import TASKS

_STATE_NODE = "vtkMRMLScriptedModuleNode"
_CLASSES: dict[str, Callable[[Any], Case]] = {"cine": CineCase, "scar": ScarCase}
_CASES: dict[Any, Case] = {}  # by node, and shared by every logic, so that a script and a panel have one history
C = TypeVar("C", bound=Case)


class Logic(Generic[C]):
    """It holds nothing that the scene does not, so a reopened scene, or a new logic, carries on where the last one stopped."""

    case_class: type[C]

    def __init__(self) -> None:
        super().__init__()
        self._partner_view = PartnerView()
        self._watch: Watch | None = None

    def load(self, paths: Sequence[Path | str] | Path | str, series: str | None = None, *, name: str = "") -> C:
        """Read a study as the command line does, add it to the scene and choose it."""
        paths = [paths] if isinstance(paths, Path | str) else paths
        return self.add_stacks(read_stacks(paths, self.case_class.task, series, together=False), name or name_of(paths), paths)

    def add(self, study: Study, name: str, paths: Sequence[Path | str] = (), series: str | None = None) -> C:
        """Add a study to the scene and choose it. The DICOM exports need the `paths` and `series` that it was read with."""
        return self.add_stacks({self.case_class.task: Stack(study, series)}, name, paths)

    def add_stacks(self, stacks: Mapping[Task, Stack], name: str, paths: Sequence[Path | str] = ()) -> C:
        """Add an examination's stacks, and choose the first, which is this task's."""
        first = None
        for task, (study, series, long_axes) in stacks.items():
            volume = add_study(study, f"{name} {TASKS[task].stack}" if first else name, first)
            first, case = first or volume, _case_of(volume, task)
            if study.source and paths:
                case.images.remember_dicom(paths, task, series)
            for view in long_axes:
                case.long_axes.add(case.images, study, view)
        return self.select(first)

    def process(self, node: Any, progress: Progress = no_progress, **settings: Any) -> C:
        """Analyse a volume, a volume sequence or a MultiVolume node. See the case's `result.sequence` and `table`."""
        case = self.select(node)
        case.change(**settings)
        case.analyse(progress)
        return case

    def select(self, node: Any) -> C:
        """Choose a study, and give it the views."""
        case = _case_of(volume_of(node), self.case_class.task)
        _selection(case.task).SetNodeReferenceID("case", case.node.GetID())
        _pair_cases()
        partner, place = case.partner, None
        if partner:
            _selection(partner.task).SetNodeReferenceID("case", partner.node.GetID())
            place = views.centre_of(layout.SHORT_AXIS_VIEW) if views.shows(layout.SHORT_AXIS_VIEW, partner.volume) else None
        if layout.is_on_show():
            layout.show(len(case.long_axes.volumes), paired=bool(partner))
        _hide_all_but(case, always=True)
        case.display.show()
        if place is not None and case.is_usable:
            views.jump(case.images, int(np.clip(round(case.images.voxels_at(place)[0, 2]), 0, case.images.shape[1] - 1)))
        self._partner_view.reset()
        return cast(C, case)

    def suits(self, volume: Any) -> bool:
        """Whether a volume that Slicer's own readers loaded may be this task's stack.

        It is not if it is a single slice, or if it is another series of an examination whose stacks our reader has picked.
        """
        image = volume.GetImageData()
        if not image or image.GetDimensions()[2] < MIN_STACK_SLICES:
            return False
        picked = [case.volume for case in _all_cases() if case.volume and case.images.is_from_dicom]
        if any(parent_item(each) == parent_item(volume) for each in picked):
            return False
        is_cine = len(Images(volume).frames) > 1 or bool(volume.GetAttribute("MultiVolume.FrameLabels"))
        return is_cine == TASKS[self.case_class.task].has_phases

    def show_layout(self) -> None:
        """The cardiac layout, with the chosen study in it."""
        if case := self.case:
            layout.show(len(case.long_axes.volumes), paired=bool(case.partner))
            self.select(case.volume)

    def bring_into_view(self) -> None:
        """Give the views back to the chosen study, in the phase that it was in."""
        if (case := self.case) and not case.display.in_view:
            phase = case.images.phase
            self.select(case.volume)
            views.go_to(case.images, phase=phase)

    def deselect(self) -> None:
        if self.case:
            self.case.display.hide()
            _selection(self.case_class.task).SetNodeReferenceID("case", None)

    @property
    def case(self) -> C | None:
        selection = slicer.mrmlScene.GetSingletonNode(_tag(self.case_class.task), _STATE_NODE)
        return next(
            (case for case in self.cases if selection and case.node is selection.GetNodeReference("case") and case.volume), None
        )

    @property
    def cases(self) -> list[C]:
        return [case for case in _all_cases() if isinstance(case, self.case_class)]

    def refresh(self) -> None:
        """Measure again what has changed. A deleted study takes its numbers with it; its segmentations stay, hidden."""
        with suppress(InputError):  # the case of a newer format says so itself
            if self.case and self.case.display.on_show:  # a second scene, opened into this one, brings its own study on show
                _hide_all_but(self.case)
        _reopen_incomplete_examinations()
        _pair_cases()
        partner = self.case.partner if self.case else None
        if partner:
            partner.refresh()
        for case in self.cases:
            if case.volume:
                case.refresh()
            else:
                _remove_case(case)
        remove_deleted_results()
        if (shown := self.case) and shown.is_usable and shown.display.on_show:
            views.keep_fitted()
            shown.long_axes.keep_in_plane()
            self._partner_view.follow(shown)
            plot = slicer.mrmlScene.GetSingletonNode(layout.PLOT_VIEW, "vtkMRMLPlotViewNode")
            if plot and layout.is_on_show() and not plot.GetPlotChartNode() and (chart := shown.outputs["chart"]):
                plot.SetPlotChartNodeID(chart.GetID())
        if self._watch:
            planes = slicer.util.getNodesByClass("vtkMRMLSliceNode") if self.cases else []
            scene = slicer.mrmlScene
            events = scene.NodeAddedEvent, scene.NodeRemovedEvent, scene.EndBatchProcessEvent
            self._watch.only(
                [
                    (scene, events),
                    (hierarchy() if self.cases else None, [slicer.vtkMRMLSubjectHierarchyNode.SubjectHierarchyItemModifiedEvent]),
                    *((node, [vtk.vtkCommand.ModifiedEvent]) for node in (*confinement.composites(), *planes)),
                    (mouse.interaction() if self.cases else None, [slicer.vtkMRMLInteractionNode.InteractionModeChangedEvent]),
                    *(pair for case in (*self.cases, partner) if case for pair in case.events()),
                ]
            )

    def watch(self, callback: Callable[[], None] | None) -> None:
        """From the next `refresh` on, call back whenever another may be due. It is called amid changes: only take note."""
        if self._watch:
            self._watch.only()
        self._watch = Watch(callback) if callback else None


class CineLogic(Logic[CineCase]):
    case_class = CineCase


class ScarLogic(Logic[ScarCase]):
    case_class = ScarCase


LOGICS: dict[Task, type[Logic]] = {"cine": CineLogic, "scar": ScarLogic}


def remove_examination(case: Case) -> None:
    """Take a case and its partner out of the scene, with their images, results and points, and their patient."""
    tree, study_item = hierarchy(), parent_item(case.volume)
    for each in case.reading.cases:
        volume, nodes = each.volume, [*each.points.nodes.values(), *referenced(each.node, "drawings")]
        each.display.hide()
        for result in each.results:
            result.remove()
        _remove_case(each)
        for node in [*nodes, volume]:
            remove_node(node)
    tree.GetItemChildren(study_item, children := list[int]())
    for item in children:  # the application removes these with their nodes, and `slicer-core` does not
        if not in_scene(tree.GetItemDataNode(item)) and not tree.GetNumberOfItemChildren(item):
            tree.RemoveItem(item, False)
    for item in (study_item, tree.GetItemParent(study_item)):
        if tree.GetItemLevel(item) in ("Study", "Patient") and not tree.GetNumberOfItemChildren(item):
            tree.RemoveItem(item)
    _all_cases()


def _reopen_incomplete_examinations() -> None:
    """A signature covers both stacks of an examination, so it does not outlast the images of either."""
    cases = _all_cases()
    void = [case.state.review for case in cases if not case.volume and case.state.signed_results]
    for case in cases if void else ():
        if case.volume and case.state.review in void:
            case.reading.change()


def _remove_case(case: Case) -> None:
    case.display.hide()
    case.tools.close()
    case.long_axes.remove()
    case.outputs.clear()
    for sequence in referenced(case.node, "frames"):
        remove_cine(sequence)
    remove_node(case.node)


def case_nodes() -> list[Any]:
    return [node for node in slicer.util.getNodesByClass(_STATE_NODE) if node.GetAttribute(TASK)]


def _all_cases() -> list[Case]:
    cases = {node: _CASES.get(node) or _opened(node) for node in case_nodes()}
    _CASES.clear()
    _CASES.update(cases)
    return list(cases.values())


def _opened(node: Any) -> Case:
    migrate_case(node)
    return _CLASSES[node.GetAttribute(TASK)](node)


def _hide_all_but(case: Case, *, always: bool = False) -> None:
    for other in _all_cases():
        with suppress(InputError):  # a case of a newer format says so itself
            if other is not case and (always or other.display.on_show):
                other.display.hide()


def _case_of(volume: Any, task: Task) -> Case:
    """It is made, out of view, where there is none yet."""
    if case := next((case for case in _all_cases() if case.task == task and case.volume is volume), None):
        return case
    node = add_node(_STATE_NODE, "CardiacMR case")
    node.SetAttribute(TASK, task)
    node.SetNodeReferenceID("volume", volume.GetID())
    CaseState(window=views.window_of(volume), hidden=True).write(node)
    return _all_cases()[-1]


def _pair_cases() -> None:
    """A cine and a late-enhancement stack under one study of the hierarchy are partners. Of several, the newest is."""
    cases = _all_cases()
    fitting = [case for case in cases if case.volume and (len(case.images.frames) > 1) == TASKS[case.task].has_phases]
    items = {case: item for case in fitting if hierarchy().GetItemLevel(item := parent_item(case.volume)) == "Study"}
    newest = {(item, case.task): case for case, item in items.items()}
    for case in cases:
        case.partner = newest.get((items.get(case, 0), OTHER[case.task]))


def _tag(task: Task) -> str:
    return f"CardiacMR{task.title()}"


def _selection(task: Task) -> Any:
    """The node that says which study a module has chosen."""
    if not slicer.mrmlScene.GetSingletonNode(_tag(task), _STATE_NODE):
        node = slicer.vtkMRMLScriptedModuleNode()
        node.SetSingletonTag(_tag(task))
        slicer.mrmlScene.AddNode(node)
    return slicer.mrmlScene.GetSingletonNode(_tag(task), _STATE_NODE)


def name_of(paths: Sequence[Path | str]) -> str:
    return Path(paths[0]).absolute().name.split(".")[0] or "Study"
