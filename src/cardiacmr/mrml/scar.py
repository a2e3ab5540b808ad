"""A late-enhancement study in the scene."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from cardiacmr.analysis import analyse_scar
from cardiacmr.errors import InputError
from cardiacmr.measure import measure_scar
from cardiacmr.mrml import views
from cardiacmr.mrml.case import Case
from cardiacmr.mrml.contours import contours_in
from cardiacmr.mrml.models import heart_axes
from cardiacmr.mrml.nodes import add_node, file_under, parent_item, read_state, referenced, remove_node, write_state
from cardiacmr.mrml.outputs import edited
from cardiacmr.mrml.points import REMOTE
from cardiacmr.mrml.result import Result
from cardiacmr.mrml.segments import ENDO, EPI, GREY_ZONE, LOOKS, MVO, RV, SCAR, digest, write_masks
from cardiacmr.options import SCAR_METHODS, ScarOptions
from cardiacmr.results import Results, by_key, quantities
from cardiacmr.study import Analysis, Label, Progress, Segmentation, Study, scar_of, wall_of

Comparison = dict[str, Results | str]
"""Each method's results, or its reason for giving none."""
_COMPARED = ("scar_mass_g", "scar_percent", "mvo_mass_g", "grey_zone_mass_g")
_BINS = 64


class ScarCase(Case):
    task = "scar"
    keys = (EPI, ENDO, RV, GREY_ZONE, SCAR, MVO)
    defaults: ClassVar[dict[str, Any]] = {**Case.defaults, "all_above": False}

    def options(self) -> ScarOptions:
        return ScarOptions(**self.common_options(), remote=self.points.voxels(REMOTE))

    @property
    def myocardium(self) -> Any:
        """The segmentation node whose myocardium an analysis keeps; None lets the network find it."""
        return self.node.GetNodeReference("myocardium")

    @property
    def needs_network(self) -> bool:
        return super().needs_network or not self.myocardium

    def set_myocardium(self, node: Any | None) -> None:
        self.node.SetNodeReferenceID("myocardium", node.GetID() if node else None)

    def new_myocardium(self) -> Any:
        """An empty endocardium and epicardium to draw in."""
        node, images = add_node("vtkMRMLSegmentationNode", f"{self.images.name} myocardium"), self.images
        node.SetReferenceImageGeometryParameterFromVolumeNode(self.volume)
        node.SetAndObserveTransformNodeID(self.volume.GetTransformNodeID())
        node.CreateDefaultDisplayNodes()
        write_masks(node.GetSegmentation(), dict.fromkeys((EPI, ENDO), np.zeros(images.shape[1:], bool)), images.grid)
        file_under(parent_item(self.volume), node)
        self.node.AddNodeReferenceID("drawings", node.GetID())
        self.set_myocardium(node)
        return node

    def named_nodes(self) -> list[tuple[str, Any]]:
        return [*super().named_nodes(), *(("myocardium", node) for node in referenced(self.node, "drawings"))]

    def drawn_nodes(self) -> list[Any]:
        return [*super().drawn_nodes(), *referenced(self.node, "drawings")]

    def show(self) -> None:
        super().show()
        if self.myocardium and not self.result:
            self.myocardium.SetDisplayVisibility(True)

    def prepare(self) -> Callable[[Progress], Analysis]:
        study, options = self.study(), self.options()
        contours = contours_in(self.myocardium, self.images) if self.myocardium else None
        by_reader = any(each.segmentation is self.myocardium and each.read(self.images).edited for each in self.results)
        return lambda progress: _marked(analyse_scar(study, options, contours=contours, progress=progress), by_reader)

    def adopt(self, analysis: Analysis) -> None:
        super().adopt(analysis)
        if self.myocardium:
            self.myocardium.SetDisplayVisibility(False)

    def measure(self, study: Study, segmentation: Segmentation) -> Results:
        return measure_scar(study, segmentation, self.options())

    def set_threshold(self, threshold: float) -> None:
        """Segment at a grey level, with the methods' clean-up unless the setting `all_above` is on.

        The method's result, and scar that the reader edited, are kept.
        """
        shown, result, methods_result = self.current(), self.result, self.methods_result
        assert result
        parameters = {"published": True} if self.settings["all_above"] else self.options().parameters
        options = replace(self.options(), parameters=parameters, threshold=threshold)
        analysis = analyse_scar(shown.study, options, contours=shown.segmentation.labels)
        tissues, inherited = (GREY_ZONE, SCAR, MVO), read_state(result.node)["edited"]
        if methods_result and not result.changed & set(tissues):
            result.store(self.images, tissues, _marked(analysis, inherited).segmentation)
        else:
            own = self.add_result(_marked(analysis, inherited or bool(result.changed - set(tissues))))
            own.node.SetNodeReferenceID("before threshold", (methods_result or result).node.GetID())
        self.refresh()

    @property
    def methods_result(self) -> Result | None:
        """The result that the reader's own threshold replaced; None unless a threshold's is on show."""
        node = self.result and self.result.node.GetNodeReference("before threshold")
        return next((result for result in self.results if result.node is node), None)

    def drop_threshold(self) -> None:
        """Back to the method's result. The threshold's goes unless the reader edited it."""
        if (own := self.result) and (methods_result := self.methods_result):
            self.choose(methods_result)
            if not self.is_worth_keeping(own):
                own.remove()
            self.refresh()

    def histogram(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The edges of the bins of the myocardium's grey levels, and the counts of all its voxels and of the scar's."""
        analysis = self.analysis or self.current()
        pixels, labels = analysis.study.pixels, analysis.segmentation.labels
        levels = pixels[wall_of(labels)].astype(float)
        low, span = levels.min(), np.ptp(levels) or 1
        width = np.ceil(span / _BINS) if (levels == levels.round()).all() else span / _BINS  # whole levels in equal numbers
        edges = low + width * np.arange(span // width + 2)
        return edges, np.histogram(levels, edges)[0], np.histogram(pixels[scar_of(labels)], edges)[0]

    def prepare_comparison(self) -> Callable[[Progress], Comparison]:
        """The work of running every method on the myocardium on show."""
        shown, options, overrides = self.current(), self.options(), self.settings["parameters"]
        write_state(self.node, compared=self._compared_on(shown))

        def work(progress: Progress) -> Comparison:
            comparison: Comparison = {}
            for done, method in enumerate(SCAR_METHODS):
                progress(done / len(SCAR_METHODS), f"Running {method}")
                own = replace(options, method=method, parameters=overrides.get(method, {}))
                try:
                    comparison[method] = analyse_scar(shown.study, own, contours=shown.segmentation.labels).results
                except InputError as error:
                    comparison[method] = str(error)
            return comparison

        return work

    def adopt_comparison(self, comparison: Comparison) -> None:
        outcomes = comparison.values()
        columns = {
            f"{quantity.name} ({quantity.unit})": [None if isinstance(each, str) else by_key(each)[key] for each in outcomes]
            for key, quantity in quantities("scar").items()
            if key in _COMPARED
        }
        notes = [each if isinstance(each, str) else "" for each in outcomes]
        self.outputs.table("methods", {"Method": [*comparison], **columns, "Note": notes})
        self.refresh()

    def _compared_on(self, analysis: Analysis) -> list[Any]:
        labels = analysis.segmentation.labels
        shape = [digest(wall_of(labels)), digest(labels == Label.CAVITY.value), round(analysis.study.geometry.voxel_ml, 7)]
        return [*shape, np.round(self.points.voxels(REMOTE), 1).tolist(), self.settings["parameters"]]

    def refresh(self) -> None:
        super().refresh()
        if (
            self.outputs["methods"]
            and self.analysis
            and read_state(self.node).get("compared") != self._compared_on(self.analysis)
        ):
            remove_node(self.outputs["methods"])

    def publish(self, analysis: Analysis) -> None:
        assert self.result
        if self.result.changed & {ENDO, EPI} and not read_state(self.result.node).get("offered"):
            write_state(self.result.node, offered=True)
            self.set_myocardium(self.result.segmentation)  # the next analysis keeps the corrected contours
        edges, muscle, scar = self.histogram()
        table = self.outputs.table("histogram", {"Grey level": (edges[1:] + edges[:-1]) / 2, "Myocardium": muscle, "Scar": scar})
        series = [
            self.outputs.series(name, table, name, LOOKS[key].colour) for name, key in (("Myocardium", EPI), ("Scar", SCAR))
        ]
        self.outputs.chart(edited("Grey levels", analysis.results), "Grey level", "Voxels", series)
        for model in self.models.show("3D", (EPI, ENDO, SCAR, MVO), analysis.segmentation.labels[0], analysis.study.geometry):
            model.SetDisplayVisibility(self.on_show)

    def aim_camera(self, analysis: Analysis) -> None:
        centre, up, aside, width_mm, height_mm = heart_axes(analysis, 0, Label.SCAR)
        views.aim_camera(centre, aside + 0.5 * np.cross(up, aside) + 0.45 * up, up, 1.45 * max(width_mm, height_mm))


def _marked(analysis: Analysis, on_edited_contours: bool) -> Analysis:
    return replace(analysis, segmentation=replace(analysis.segmentation, edited=on_edited_contours))
