"""One study under one task: its settings, markups, results and the nodes that show them. All of it lives in the scene."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar

import numpy as np
import slicer
import vtk

from cardiacmr.errors import InputError
from cardiacmr.mrml import apart, views
from cardiacmr.mrml.identity import new_name
from cardiacmr.mrml.models import Models
from cardiacmr.mrml.nodes import read_state, referenced, rename, write_state
from cardiacmr.mrml.origin import vet
from cardiacmr.mrml.outputs import Outputs
from cardiacmr.mrml.points import INSERTIONS, Points
from cardiacmr.mrml.result import Result, remove_deleted_results
from cardiacmr.mrml.volumes import Images
from cardiacmr.results import Results
from cardiacmr.study import Analysis, Label, Progress, Segmentation, Study, Task, no_progress


class Case:
    """The `prepare` methods read the scene and return work that touches only arrays, so that it can run on a thread.

    Attributes:
        analysis: the current result as of the last `refresh`, or None.
        problem: why the study cannot be used, or why its result has no numbers.
        is_usable: whether the volume can be read as a study at all.
    """

    task: ClassVar[Task]
    keys: ClassVar[tuple[str, ...]]
    defaults: ClassVar[dict[str, Any]] = {"method": "network", "parameters": {}, "height_cm": None, "weight_kg": None}

    def __init__(self, node: Any) -> None:
        self.node, self.outputs, self.points = node, Outputs(node), Points(node)
        self.models = Models(self.outputs)
        self.analysis: Analysis | None = None
        self.problem, self.is_usable = "", True
        self._results: dict[Any, Result] = {}
        self._seen: Any = None

    @property
    def volume(self) -> Any:
        return self.node.GetNodeReference("volume")

    @property
    def images(self) -> Images:
        return Images(self.volume)

    @property
    def table(self) -> Any:
        return self.outputs["results"]

    def chart(self) -> Any:
        """The chart node, made again if it was deleted."""
        self.publish(self.current())
        return self.outputs["chart"]

    @property
    def on_show(self) -> bool:
        """False while another study has the views."""
        return not read_state(self.node).get("hidden")

    @property
    def in_view(self) -> bool:
        """Whether it is on show, and the reader has not put other images in the short-axis view since."""
        layers = views.layers()
        return self.on_show and not (layers and apart.shows_other_images(layers, [self.volume, *self._overlays]))

    @property
    def _overlays(self) -> list[Any]:
        return [result.probability for result in self.results if result.probability]

    def named_nodes(self) -> list[tuple[str, Any]]:
        """The nodes that were made for the study, each with what follows the study's name in its own."""
        groups = [self.outputs.nodes, self.points.nodes, *(result.named_nodes for result in self.results)]
        return [pair for group in groups for pair in group.items()]

    def drawn_nodes(self) -> list[Any]:
        """What is drawn over the images."""
        return [*self.points.nodes.values(), *(result.segmentation for result in self.results)]

    @property
    def settings(self) -> dict[str, Any]:
        state = read_state(self.node)
        return {name: state.get(name, default) for name, default in self.defaults.items()}

    def change(self, **settings: Any) -> None:
        """Settings are named as the task's options are. `parameters` maps a method's name to its overrides."""
        if unknown := settings.keys() - self.defaults.keys():
            raise InputError(f"There is no setting {min(unknown)!r}. There are: {', '.join(self.defaults)}.")
        write_state(self.node, **settings)

    def common_options(self) -> dict[str, Any]:
        settings = self.settings
        options = {name: settings[name] for name in ("method", "height_cm", "weight_kg")}
        return options | {
            "parameters": settings["parameters"].get(settings["method"], {}),
            "rv_insertions": self.points.voxels(INSERTIONS),
        }

    @property
    def results(self) -> list[Result]:
        """Oldest first. All but the newest were kept for their edits."""
        self._results = {node: self._results.get(node) or Result(node) for node in referenced(self.node, "results")}
        return [result for result in self._results.values() if result.exists]

    @property
    def result(self) -> Result | None:
        return next((result for result in self.results if result.node is self.node.GetNodeReference("result")), None)

    def choose(self, result: Result) -> None:
        self.node.SetNodeReferenceID("result", result.node.GetID())
        for each in self.results:
            each.segmentation.SetDisplayVisibility(each is result and self.on_show)
            if each is not result and views.is_overlaid(each.probability):
                views.overlay(None)
        others = [each.segmentation for each in self.results if each is not result]
        for editor in slicer.util.getNodesByClass("vtkMRMLSegmentEditorNode"):  # or strokes would go to a hidden result
            if editor.GetSegmentationNode() in others:
                editor.SetAndObserveSegmentationNode(result.segmentation)

    @property
    def needs_network(self) -> bool:
        return bool(self.settings["method"] == "network")

    def analyse(self, progress: Progress = no_progress) -> None:
        self.adopt(self.prepare()(progress))

    def prepare(self) -> Callable[[Progress], Analysis]:
        raise NotImplementedError

    def study(self) -> Study:
        vet(self.images, self.task)
        return self.images.study()

    def adopt(self, analysis: Analysis) -> None:
        """Show a new result. Earlier ones are removed unless the reader edited them."""
        earlier = self.results
        self.add_result(analysis)
        for each in earlier:
            if not self.is_worth_keeping(each):
                each.remove()
        self.refresh()
        if self.in_view:
            self.focus()

    def add_result(self, analysis: Analysis) -> Result:
        images = self.images
        if images.shape != analysis.study.pixels.shape:
            raise InputError("The study changed during the analysis. Analyse again.")
        result = Result.create(images, self.keys, analysis.segmentation)
        self.node.AddNodeReferenceID("results", result.node.GetID())
        self.choose(self.results[-1])
        return self.results[-1]

    def is_worth_keeping(self, result: Result) -> bool:
        return result.holds_work(self.images) or result.segmentation is self.node.GetNodeReference("myocardium")

    def refresh(self) -> None:
        """Bring the numbers, tables, chart and models in step with the scene. It costs little when nothing changed."""
        remove_deleted_results()
        images, result = self.images, self.result
        self.is_usable = False
        if images.sequence:  # to find it once the volume is deleted
            self.node.SetNodeReferenceID("frames", images.sequence.GetID())
        try:
            apart.confine(self.drawn_nodes(), self.volume, self._overlays)
            self._follow_renaming(images)
            study_now = images.signature(), self.settings, self.points.voxels(INSERTIONS)
            self.is_usable = True
            if (seen := (result, result and result.signature(images), study_now)) != self._seen:
                self._seen, self.analysis, self.problem = seen, None, ""
                if result:
                    self._measure_again(images, result)
        except InputError as error:
            self._seen, self.analysis, self.problem = None, None, str(error)
        finally:
            if self.analysis is None:
                self.outputs.clear()

    def _measure_again(self, images: Images, result: Result) -> None:
        study, segmentation = images.study(), result.read(images)
        self._follow_transform()
        self.analysis = Analysis(self.task, study, segmentation, self.measure(study, segmentation))
        self.outputs.show_numbers(self.analysis.results)
        self.publish(self.analysis)

    def _follow_renaming(self, images: Images) -> None:
        """Node names and paths come from file names, which often hold the identity that the reader is taking out."""
        if not (patient := new_name(self.volume)):
            return
        images.forget_dicom()
        if read_state(self.node).get("named_after") != patient:
            write_state(self.node, named_after=patient)
            name = f"{patient} {'cine' if self.task == 'cine' else 'LGE'}"
            for part, node in [("", images.holder), ("", self.volume), ("browser", images.browser), *self.named_nodes()]:
                if node:
                    rename(node, f"{name} {part}".strip())

    def _follow_transform(self) -> None:
        nodes = [node for result in self.results for node in (result.segmentation, result.probability)]
        for node in filter(None, [*nodes, *self.points.nodes.values()]):
            node.SetAndObserveTransformNodeID(self.volume.GetTransformNodeID())

    def measure(self, study: Study, segmentation: Segmentation) -> Results:
        raise NotImplementedError

    def publish(self, analysis: Analysis) -> None:
        raise NotImplementedError

    def current(self) -> Analysis:
        self.refresh()
        if self.analysis is None:
            raise InputError(self.problem or "There is no result yet. Analyse the study first.")
        return self.analysis

    def focus(self) -> None:
        """Zoom the views on the ventricle, at end diastole."""
        if self.analysis:
            phase = self.analysis.results["ed_phase"] if self.analysis.results["task"] == "cine" else 0
            labels = self.analysis.segmentation.labels[phase]
            index, row, column = np.argwhere((labels > 0) & (labels != Label.RV.value)).mean(0)
            views.go_to(self.images, phase=phase)
            views.look_at(self.images, (column, row, round(index)))
            views.window_on(self.volume, self.analysis.study.pixels[phase][labels > 0], read_state(self.node).get("window"))
            self.aim_camera(self.analysis)

    def aim_camera(self, analysis: Analysis) -> None:
        raise NotImplementedError

    def show(self) -> None:
        """Put this study, and its result alone, in the views."""
        write_state(self.node, hidden=False)
        for node in self.points.nodes.values():
            node.SetDisplayVisibility(True)
        if self.result:
            self.choose(self.result)
        self._seen = None
        self.refresh()
        if self.is_usable:
            views.show_study(self.images)
            apart.confine(self.drawn_nodes(), self.volume, self._overlays)
            self.focus()

    def events(self) -> Iterator[tuple[Any, Sequence[int]]]:
        """What to watch in order to know when `refresh` is due."""
        segmentation, markups, modified = slicer.vtkSegmentation, slicer.vtkMRMLMarkupsNode, vtk.vtkCommand.ModifiedEvent
        yield self.volume, (modified, self.volume.TransformModifiedEvent, self.volume.ImageDataModifiedEvent)
        yield self.images.browser, (modified,)
        yield self.node, (modified,)
        for node in self.points.nodes.values():
            yield node, (markups.PointModifiedEvent, markups.PointRemovedEvent)
        if self.result:
            edits = segmentation.SourceRepresentationModified, segmentation.SegmentModified
            yield self.result.segmentation, (*edits, segmentation.SegmentAdded, segmentation.SegmentRemoved)
