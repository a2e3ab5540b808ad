"""One stack under one task: its settings, markups, results and the nodes that show them. All of it lives in the scene."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, ClassVar, cast

import slicer
import vtk

from cardiacmr.editing.corrections import Corrections
from cardiacmr.errors import InputError
from cardiacmr.measure.ranges import RangeTable, with_normal_ranges, with_ranges_of
from cardiacmr.mrml.cases.display import Display
from cardiacmr.mrml.cases.reading import Reading
from cardiacmr.mrml.cases.undo import History
from cardiacmr.mrml.display import views
from cardiacmr.mrml.display.curves import Curve
from cardiacmr.mrml.scene.identity import new_name
from cardiacmr.mrml.scene.images import Images
from cardiacmr.mrml.scene.long_axes import LongAxes
from cardiacmr.mrml.scene.models import Models
from cardiacmr.mrml.scene.nodes import referenced, rename
from cardiacmr.mrml.scene.origin import check_images
from cardiacmr.mrml.scene.outputs import Outputs
from cardiacmr.mrml.scene.points import INSERTIONS, REMOTE, SEED, Points
from cardiacmr.mrml.scene.result import Result, remove_deleted_results
from cardiacmr.mrml.scene.state import CaseState, ResultState
from cardiacmr.mrml.tools.mouse import Tool
from cardiacmr.mrml.tools.toolbox import Toolbox
from cardiacmr.results import Results, by_key
from cardiacmr.results.analysis import Analysis
from cardiacmr.results.common import NormalRanges
from cardiacmr.study import Progress, Segmentation, Study, Task, no_progress
from cardiacmr.tasks import TASKS

_OF_THE_PATIENT = ("height_cm", "weight_kg", "age_years", "sex")
_OF_THE_RESULT = ("shares", "implied_shares", "removed_contours", "slice_thresholds", "rejected_mvo")
_OF_THE_MARKUPS = {"rv_insertions": INSERTIONS, "remote": REMOTE, "seed": SEED}


class Case:
    """Each task has a subclass. Its `prepare` reads the scene and returns work that can run on a thread.

    Attributes:
        segments: the IDs of those that each result has.
        site_ranges: a site's own normal ranges for every case, in place of the shipped ones.
        analysis: the current result as of the last `refresh`, or None.
        problem: why the study cannot be used, or why its result has no numbers.
        is_usable: whether the volume can be read as a study at all.
        partner: the case of the examination's other stack, as of the logic's last `refresh`.
        surfaces_wait: while it is set, `refresh` leaves the 3D surfaces, which are slow to build, to `follow_surfaces`.
    """

    task: ClassVar[Task]
    segments: ClassVar[tuple[str, ...]]
    site_ranges: ClassVar[RangeTable | None] = None
    surfaces_wait: ClassVar[bool] = False

    def __init__(self, node: Any, tools: Callable[[], Iterable[Tool]]) -> None:
        self.node, self.outputs, self.points, self.long_axes = node, Outputs(node), Points(node), LongAxes(node)
        self.models, self.tools = Models(self.outputs), Toolbox(self.points, tools)
        self.display, self.history, self.reading = Display(self), History(self), Reading(self)
        self.analysis: Analysis | None = None
        self.problem: InputError | None = None
        self.partner: Case | None = None
        self.is_usable = True
        self._results: dict[Any, Result] = {}
        self._measured: Any = None  # what `analysis` was made from
        self._corrections: tuple[dict[str, Any], Corrections] = {}, Corrections()
        self._study: tuple[Any, Study] | None = None
        self.has_outdated_surfaces = False

    @property
    def state(self) -> CaseState:
        return CaseState.of(self.node)

    @property
    def volume(self) -> Any:
        return self.node.GetNodeReference("volume")

    @property
    def images(self) -> Images:
        return Images(self.volume)

    @property
    def table(self) -> Any:
        return self.outputs["results"]

    @property
    def results(self) -> list[Result]:
        """Oldest first. All but the newest were kept for their edits."""
        self._results = {node: self._results.get(node) or Result(node) for node in referenced(self.node, "results")}
        return [result for result in self._results.values() if result.exists]

    @property
    def result(self) -> Result | None:
        return next((result for result in self.results if result.node is self.node.GetNodeReference("result")), None)

    @property
    def corrections(self) -> Corrections:
        """Gathered from the case, its result and its markups. Valve points lie as the volume does before any parent transform."""
        result = self.result
        points: dict[str, Any] = {name: self.points.voxels(role) for name, role in _OF_THE_MARKUPS.items()}
        points["seed"] = next(iter(points["seed"]), None)
        stored = {**self.state.corrections, **(result.state.corrections if result else {}), **points}
        if stored != self._corrections[0]:
            self._corrections = stored, Corrections.from_json(stored)
        return self._corrections[1]

    def correct(self, corrections: Corrections) -> None:
        """Write them into the scene. The examination's other stack gets the patient's details too."""
        before, decided = self.corrections, corrections.as_json()
        for name, role in _OF_THE_MARKUPS.items():
            if (voxels := getattr(corrections, name)) != getattr(before, name):
                self.points.place(role, [voxels] if role == SEED and voxels else voxels or ())
        if result := self.result:
            ResultState.change(result.node, corrections={name: decided[name] for name in _OF_THE_RESULT if name in decided})
        own = {name: value for name, value in decided.items() if name not in (*_OF_THE_RESULT, *_OF_THE_MARKUPS)}
        CaseState.change(self.node, corrections=own)
        details = {name: value for name in _OF_THE_PATIENT if (value := getattr(corrections, name)) != getattr(before, name)}
        if self.partner and details:
            CaseState.change(self.partner.node, corrections={**self.partner.state.corrections, **details})

    def change(self, **settings: Any) -> None:
        """Settings are named as the task's options are. `parameters` maps a method's name to its overrides."""
        method = {name: settings.pop(name) for name in ("method", "parameters") if name in settings}
        if unknown := settings.keys() - (known := vars(Corrections()).keys()):
            raise InputError(f"There is no setting {min(unknown)!r}. There are: method, parameters, {', '.join(known)}.")
        CaseState.change(self.node, **method)
        self.correct(replace(self.corrections, **settings))

    def options(self, corrections: Corrections | None = None) -> Any:
        """The task's options with the chosen method, and by default with the scene's corrections."""
        state = self.state
        options = TASKS[self.task].options(method=state.method, parameters=state.parameters.get(state.method, {}))
        return (corrections or self.corrections).applied_to(options)

    def choose(self, result: Result) -> None:
        self.node.SetNodeReferenceID("result", result.node.GetID())
        for each in self.results:
            each.segmentation.SetDisplayVisibility(each is result and self.display.on_show)
            if each is not result and views.is_overlaid(each.probability):
                views.overlay(None)
        others = [each.segmentation for each in self.results if each is not result]
        for editor in slicer.util.getNodesByClass("vtkMRMLSegmentEditorNode"):  # or strokes would go to a hidden result
            if editor.GetSegmentationNode() in others:
                editor.SetAndObserveSegmentationNode(result.segmentation)

    @property
    def needs_network(self) -> bool:
        return self.state.method == "network"

    def study(self) -> Study:
        check_images(self.images, self.task)
        return self._study_in(self.images)

    def _study_in(self, images: Images) -> Study:
        """The images are copied out of the scene again only once they have changed."""
        signature = images.signature()
        if not self._study or self._study[0] != signature:
            self._study = signature, images.study()
        return self._study[1]

    def analyse(self, progress: Progress = no_progress) -> None:
        self.adopt(self.prepare()(progress))

    def adopt(self, analysis: Analysis) -> None:
        """Show a new result. Earlier ones are removed unless the reader edited them."""
        earlier, self.history = self.results, History(self)
        self.add_result(analysis.segmentation)
        self.reading.untick_all()
        for each in earlier:
            if not self.is_worth_keeping(each):
                each.remove()
        self.refresh()
        if self.display.in_view:
            self.display.focus()

    def add_result(self, found: Segmentation) -> Result:
        if self.images.shape != found.labels.shape:
            raise InputError("The study changed during the analysis. Analyse again.")
        self.node.AddNodeReferenceID("results", Result.create(self.images, self.segments, found).node.GetID())
        self.choose(self.results[-1])
        return self.results[-1]

    def is_worth_keeping(self, result: Result) -> bool:
        return result.holds_work(self.images) or result.segmentation is self.node.GetNodeReference("myocardium")

    @property
    def automatic(self) -> dict[str, Any]:
        """The numbers as they were before any correction, by key."""
        return dict(self.result.state.automatic or {}) if self.result else {}

    def current(self) -> Analysis:
        self.refresh()
        if self.analysis is None:
            raise self.problem or InputError("There is no result yet. Analyse the study first.")
        return self.analysis

    def refresh(self, *, always: bool = False) -> None:
        """Take in what the mouse did, and bring numbers, tables, chart and models in step. It costs little if nothing changed."""
        remove_deleted_results()
        images, result = self.images, self.result
        self.is_usable = False
        if images.sequence:  # to find it once the volume is deleted
            self.node.SetNodeReferenceID("frames", images.sequence.GetID())
        try:
            self.display.confine()
            self._follow_renaming(images)
            signature, on_show = images.signature(), self.display.on_show
            self.is_usable = True
            self.tools.follow(images)
            if result and on_show:
                self.follow_tools(images, result)
            elif on_show:
                self.tools.handles.close()
            else:
                self.tools.close()
            if on_show:
                self.follow_marks(images)
            if always or self._inputs(signature, result) != self._measured:
                self.analysis = self.problem = self.history.present = None
                if result:
                    self._measure(images, result)
                elif self.state.signed_results:  # its result was deleted
                    self.reading.change()
                self._measured = self._inputs(signature, result)
        except InputError as error:
            self._measured, self.analysis, self.problem = None, None, error
            self.display.remove_lines()
        finally:
            if self.analysis is None:
                self.outputs.clear()
        if not Case.surfaces_wait:
            self.follow_surfaces()
        self.display.follow()
        self.tools.drags.watch(self.tools.nodes)
        if not self.tools.is_in_use:
            self.history.record()

    def follow_surfaces(self) -> None:
        is_due, self.has_outdated_surfaces = self.has_outdated_surfaces, False
        if is_due and self.analysis and self.volume:
            self.show_surfaces(self.analysis)

    def _inputs(self, signature: Any, result: Result | None) -> tuple[Any, ...]:
        """All that the numbers depend on. The labels count by their content, since saving the scene touches every labelmap."""
        return signature, result, result and result.content(self.images), self.corrections, Case.site_ranges

    def _measure(self, images: Images, result: Result) -> None:
        study = self._study_in(images)
        segmentation = self.read(images, study, result)
        self.display.follow_transform()
        try:
            corrections = self.corrections_in_force(segmentation.labels)
            results = self.reading.signed_results(study, segmentation) or self._rated(
                self.measure(study, segmentation, corrections)
            )
            if result.state.automatic is None:
                uncorrected = corrections.without_volume_changes()
                first = by_key(results if uncorrected == corrections else self.measure(study, segmentation, uncorrected))
                ResultState.change(
                    result.node, automatic={key: each for key, each in first.items() if isinstance(each, int | float)}
                )
            self.analysis = Analysis(self.task, study, segmentation, results)
            self.outputs.show_numbers(results)
            self.publish(self.analysis)
            self.has_outdated_surfaces = True
        finally:  # a correction that leaves nothing to measure can be undone too
            self.history.note_present(result)

    @staticmethod
    def range_basis(corrections: Corrections) -> list[Any]:
        """The reader's settings that decide which normal ranges apply."""
        return [getattr(corrections, name) for name in (*_OF_THE_PATIENT, "papillary")]

    def _rated(self, results: Results) -> Results:
        """A study from a results folder keeps that folder's normal ranges, unless the patient's details were changed."""
        if results["task"] != "cine":
            return results
        if (stored := self.state.stored_ranges) and stored["basis"] == self.range_basis(self.corrections):
            return with_ranges_of(results, cast(NormalRanges, stored))
        return with_normal_ranges(results, Case.site_ranges) if Case.site_ranges else results

    def _follow_renaming(self, images: Images) -> None:
        """Node names and paths come from file names, which often hold the identity that the reader is taking out."""
        if not (patient := new_name(self.volume)):
            return
        images.forget_dicom()
        if self.state.named_after == patient:
            return
        CaseState.change(self.node, named_after=patient, prior="")
        groups = [self.outputs.nodes, self.points.nodes, self.long_axes.named_nodes, *(each.named_nodes for each in self.results)]
        named = [("", images.holder), ("", self.volume), ("browser", images.browser)]
        named += [("myocardium", node) for node in referenced(self.node, "drawings")]
        for part, node in [*named, *(pair for group in groups for pair in group.items())]:
            if node:
                rename(node, f"{patient} {TASKS[self.task].stack} {part}".strip())

    def edit_contour(self, key: str | None, *, anew: bool = False) -> None:
        """Give a contour handles, or let the reader draw it where it is missing or `anew`. None takes them away."""
        views.go_to(self.images)
        if key and self.result:
            self.tools.handles.start(self.images, self.result, key, anew=anew)
        else:
            self.tools.handles.close()

    def events(self) -> Iterator[tuple[Any, Sequence[int]]]:
        """What to watch in order to know when `refresh` is due."""
        segmentation, markups, modified = slicer.vtkSegmentation, slicer.vtkMRMLMarkupsNode, vtk.vtkCommand.ModifiedEvent
        yield self.volume, (modified, self.volume.TransformModifiedEvent, self.volume.ImageDataModifiedEvent)
        yield self.images.browser, (modified,)
        yield self.node, (modified,)
        for node in self.tools.nodes:
            yield node, (markups.PointModifiedEvent, markups.PointRemovedEvent, markups.PointEndInteractionEvent)
            yield node, (markups.PointPositionDefinedEvent,)
        if self.result:
            edits = segmentation.SourceRepresentationModified, segmentation.SegmentModified
            yield self.result.segmentation, (*edits, segmentation.SegmentAdded, segmentation.SegmentRemoved)
            yield self.result.segmentation.GetDisplayNode(), (modified,)

    # What each task does in its own way.

    def follow_tools(self, images: Images, result: Result) -> None:
        if not self.tools.drags.active:
            self.tools.handles.apply(images, result)
            self.tools.handles.show(images, result)

    def follow_marks(self, images: Images) -> None:
        """Take in the markups that need no result."""

    def lines(self) -> list[Curve]:
        """What is drawn in the slice views beside the contours."""
        return []

    def read(self, images: Images, study: Study, result: Result) -> Segmentation:
        return result.read(images)

    def corrections_in_force(self, labels: Any) -> Corrections:
        """Those with which the labels give the numbers on show, in any program."""
        return self.corrections

    def prepare(self) -> Callable[[Progress], Analysis]:
        raise NotImplementedError

    def measure(self, study: Study, segmentation: Segmentation, corrections: Corrections) -> Results:
        raise NotImplementedError

    def publish(self, analysis: Analysis) -> None:
        """Show the result in the chart."""
        raise NotImplementedError

    def show_surfaces(self, analysis: Analysis) -> None:
        raise NotImplementedError

    def aim_camera(self, analysis: Analysis) -> None:
        raise NotImplementedError
