"""A late-enhancement study in the scene."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from cardiacmr.analysis import analyse_scar
from cardiacmr.editing.corrections import Corrections
from cardiacmr.editing.lesions import LesionEdit, region_of, with_lesion_edit
from cardiacmr.editing.segments import ENDO, EPI, GREY_ZONE, MVO, REJECTED, RV, SCAR, Masks
from cardiacmr.editing.thresholds import with_slice_threshold, with_stack_threshold
from cardiacmr.measure import measure_scar
from cardiacmr.measure.conventions import DENSITY_G_PER_ML
from cardiacmr.mrml.cases.case import Case
from cardiacmr.mrml.cases.comparison import Comparison
from cardiacmr.mrml.display import views
from cardiacmr.mrml.display.curves import Curve
from cardiacmr.mrml.scene.images import Images
from cardiacmr.mrml.scene.models import heart_axes
from cardiacmr.mrml.scene.myocardium import contours_in
from cardiacmr.mrml.scene.nodes import add_node, file_under, parent_item
from cardiacmr.mrml.scene.result import BEFORE_THRESHOLD, Result
from cardiacmr.mrml.scene.segments import LOOKS, write_masks
from cardiacmr.mrml.scene.state import ResultState
from cardiacmr.mrml.tools.mouse import Tool, hovered_voxel, is_placing, voxels_in
from cardiacmr.results import Results, as_scar
from cardiacmr.results.analysis import Analysis
from cardiacmr.study import Label, Progress, Segmentation, Study, Voxel, scar_of, wall_of

_BINS = 64
_TISSUES = (GREY_ZONE, SCAR, MVO)
_NOTHING_THERE: dict[LesionEdit, str] = {
    "remove_scar": "There is no scar there.",
    "add_scar": "No muscle there stands out from the rest of its slice.",
    "remove_mvo": "There is no MVO there.",
    "add_mvo": "No dark muscle there is enclosed by scar.",
}


class ScarCase(Case):
    task = "scar"
    segments = (EPI, ENDO, RV, GREY_ZONE, SCAR, MVO)

    def __init__(self, node: Any) -> None:
        self.pointer, self.hint = Tool("Fiducial", "Lesion"), ""
        self.edit: LesionEdit = "remove_scar"
        self.preview, self._whole = Curve((1, 1, 1)), False
        self._previewed: Voxel | None = None
        super().__init__(node, lambda: [self.pointer])
        self.comparison = Comparison(self)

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

    def prepare(self) -> Callable[[Progress], Analysis]:
        study, options = self.study(), self.options()
        contours = contours_in(self.myocardium, self.images) if self.myocardium else None
        by_reader = any(each.segmentation is self.myocardium and each.read(self.images).edited for each in self.results)
        cine = self.partner.analysis if self.partner and contours is None else None
        return lambda progress: _marked(analyse_scar(study, options, contours=contours, cine=cine, progress=progress), by_reader)

    def adopt(self, analysis: Analysis) -> None:
        super().adopt(analysis)
        if self.myocardium:
            self.myocardium.SetDisplayVisibility(False)

    def measure(self, study: Study, segmentation: Segmentation, corrections: Corrections) -> Results:
        return measure_scar(study, segmentation, self.options(corrections))

    def read(self, images: Images, study: Study, result: Result) -> Segmentation:
        """The grey zone's core follows an edit. The grey zone itself is a segment, which the reader may have painted."""
        segmentation = result.read(images)
        if result.changed or segmentation.core is None:
            segmentation = replace(segmentation, core=None)
            with suppress(ImportError):  # a saved scene can be corrected without the methods' packages
                derived = self._with_grey_zone(study, segmentation)
                if derived.core is not None and segmentation.grey_zone is not None:
                    segmentation = replace(segmentation, core=derived.core & ~segmentation.grey_zone, remote=derived.remote)
        return segmentation

    def _with_grey_zone(self, study: Study, segmentation: Segmentation) -> Segmentation:
        from cardiacmr.measure.lge.grey_zone import with_grey_zone  # needs packages that Slicer lacks at first

        return with_grey_zone(study, segmentation, self.options())

    @property
    def automatic(self) -> dict[str, Any]:
        return dict(first.state.automatic or {}) if (first := self.methods_result) else super().automatic

    def point_at_lesion(self, edit: LesionEdit, *, whole: bool = False) -> None:
        """The reader's next click goes to `edit_lesion`. Until then, what it would change is outlined under the mouse."""
        self.pointer.close()
        self.edit, self._whole, self.hint, self._previewed = edit, whole, "", None
        self.pointer.show(self.images, [], LOOKS[SCAR].colour)
        self.pointer.place(1)

    def follow_tools(self, images: Images, result: Result) -> None:
        super().follow_tools(images, result)
        if not (node := self.pointer.node):
            return
        if is_placing(node):
            self._preview(images, result, hovered_voxel(node, images))
            return
        clicks, self.hint = voxels_in(node, images).tolist(), ""
        self.pointer.close()
        if clicks and not self.edit_lesion(self.edit, clicks[0], whole=self._whole):
            self.hint = _NOTHING_THERE[self.edit]

    def lines(self) -> list[Curve]:
        return [self.preview]

    def _preview(self, images: Images, result: Result, voxel: Voxel | None) -> None:
        if voxel == self._previewed or not self.analysis:
            return
        study, labels = self.analysis.study, self.analysis.segmentation.labels[0]
        self._previewed, region = voxel, np.zeros(labels.shape, bool)
        if voxel and study.holds(voxel):
            region = region_of(self.edit, study, labels, result.masks(images, 0), voxel, whole=self._whole)
        self.preview.show(self.preview.surface_of(region, images))
        mass_g, slices = region.sum() * study.geometry.voxel_ml * DENSITY_G_PER_ML, int(region.any((1, 2)).sum())
        self.hint = f"The white outline holds {mass_g:.1f} g, in {slices} slice{'s' * (slices > 1)}." if slices else ""

    def edit_lesion(self, edit: LesionEdit, voxel: Voxel, *, whole: bool = False) -> bool:
        """Remove or add the island at a (column, row, slice), or with `whole` its lesion. Returns whether there was any."""
        images, result = self.images, self.result
        study = self._study_in(images)
        if not (result and study.holds(voxel)):
            return False
        masks = result.masks(images, 0)
        region = region_of(edit, study, result.read(images).labels[0], masks, voxel, whole=whole)
        if region.any():
            changes, corrections = with_lesion_edit(edit, region, masks, self.corrections)
            if REJECTED in changes and REJECTED not in masks:
                result.derive(images, REJECTED, np.zeros(images.shape, bool))
            self._write_scar(study, result, changes, corrections)
        return bool(region.any())

    def _write_scar(self, study: Study, result: Result, masks: Masks, corrections: Corrections) -> None:
        """The grey zone follows, unless the reader has painted it."""
        result.write(self.images, {0: masks})
        self.correct(corrections)
        segmentation = result.read(self.images)
        if GREY_ZONE not in result.changed and (grey_zone := self._with_grey_zone(study, segmentation).grey_zone) is not None:
            result.derive(self.images, GREY_ZONE, grey_zone)

    def set_threshold(self, threshold: float, index: int | None = None) -> None:
        """Segment the stack, or the slice `index` alone, at a grey level. The method's result and edited scar are kept."""
        from cardiacmr.scar import segment_scar  # needs packages that Slicer lacks at first

        shown, result, corrections = self.current(), self.result, self.corrections
        assert result
        options = replace(self.options(), threshold=threshold)
        options = replace(options, parameters={"published": True}) if corrections.all_above else options
        found = segment_scar(shown.study, options, shown.segmentation.labels)
        if index is None:
            self._show_thresholded(shown, result, found)
        else:
            masks = result.masks(self.images, 0)
            self._write_scar(shown.study, result, *with_slice_threshold(masks, corrections, found.labels[0], index, threshold))
        self.refresh()

    def _show_thresholded(self, shown: Analysis, result: Result, found: Segmentation) -> None:
        """In the result of an earlier threshold, unless the reader has edited its scar, or else in a new one."""
        corrections, methods_result, rejected = self.corrections, self.methods_result, result.masks(self.images, 0).get(REJECTED)
        if corrections.slice_thresholds or rejected is not None:
            labels, rejected = with_stack_threshold(shown.segmentation.labels[0], rejected, corrections, found.labels[0])
            found = self._with_grey_zone(shown.study, replace(found, labels=labels[None]))
        edited = result.state.edited or bool(corrections.slice_thresholds)
        if methods_result and not result.changed & set(_TISSUES):
            result.store(self.images, _TISSUES, replace(found, edited=edited))
            return
        own = self.add_result(replace(found, edited=edited or bool(result.changed - set(_TISSUES))))
        own.node.SetNodeReferenceID(BEFORE_THRESHOLD, (methods_result or result).node.GetID())
        self.correct(corrections)
        if rejected is not None:
            own.derive(self.images, REJECTED, rejected[None])

    @property
    def methods_result(self) -> Result | None:
        """The result that the reader's own threshold replaced; None unless a threshold's is on show."""
        node = self.result and self.result.node.GetNodeReference(BEFORE_THRESHOLD)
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

    def refresh(self, *, always: bool = False) -> None:
        super().refresh(always=always)
        self.comparison.remove_if_outdated()
        if not self.result:
            self.pointer.close()
        if not self.pointer.node:
            self.preview.remove()

    def publish(self, analysis: Analysis) -> None:
        assert self.result
        if self.result.changed & {ENDO, EPI} and not self.result.state.reused:
            ResultState.change(self.result.node, reused=True)
            self.set_myocardium(self.result.segmentation)  # the next analysis keeps the corrected contours
        self.outputs.show_scar_by_slice(as_scar(analysis.results))

    def show_surfaces(self, analysis: Analysis) -> None:
        for model in self.models.show("3D", (EPI, ENDO, SCAR, MVO), analysis.segmentation.labels[0], analysis.study.geometry):
            model.SetDisplayVisibility(self.display.on_show)

    def aim_camera(self, analysis: Analysis) -> None:
        centre, up, aside, width_mm, height_mm = heart_axes(analysis, 0, Label.SCAR)
        views.aim_camera(centre, aside + 0.5 * np.cross(up, aside) + 0.45 * up, up, 1.45 * max(width_mm, height_mm))


def _marked(analysis: Analysis, on_edited_contours: bool) -> Analysis:
    return replace(analysis, segmentation=replace(analysis.segmentation, edited=on_edited_contours))
