"""A cine study in the scene."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import slicer

from cardiacmr.analysis import analyse_cine
from cardiacmr.cine.steps.base_slices import with_valve_planes
from cardiacmr.editing import phases, slices
from cardiacmr.editing.corrections import Corrections
from cardiacmr.editing.fusion import with_scar
from cardiacmr.editing.image_contours import ImageContours
from cardiacmr.editing.long_axis import without_valve
from cardiacmr.editing.segments import ENDO, EPI, PAPILLARY, RV, SCAR, Masks
from cardiacmr.errors import InputError
from cardiacmr.measure import measure_cine
from cardiacmr.measure.cine.papillary import papillary_mask
from cardiacmr.mrml.cases.case import Case
from cardiacmr.mrml.display import views
from cardiacmr.mrml.display.curves import Curve, Curves
from cardiacmr.mrml.scene.images import Images
from cardiacmr.mrml.scene.long_axes import LongAxes
from cardiacmr.mrml.scene.models import heart_axes
from cardiacmr.mrml.scene.positions import under_transform
from cardiacmr.mrml.scene.segments import LOOKS
from cardiacmr.mrml.scene.state import CaseState
from cardiacmr.mrml.tools.long_axis import LongAxisMarks
from cardiacmr.mrml.tools.planes import PlaneHandles
from cardiacmr.mrml.tools.valves import Valves
from cardiacmr.options import Share, Valve
from cardiacmr.results import Results, as_cine
from cardiacmr.results.analysis import Analysis
from cardiacmr.study import Label, Progress, Segmentation, Study, Ventricle

_GAP_MM = 12.0


class CineCase(Case):
    task = "cine"
    segments = (EPI, ENDO, RV)

    def __init__(self, node: Any) -> None:
        self.valves, self.planes, self.marks = Valves(LongAxes(node)), PlaneHandles(self), LongAxisMarks(self)
        super().__init__(node, lambda: [*self.valves.tools.values(), *self.planes.tools.values(), *self.marks.tools])
        self._beat: tuple[Any, dict[int, np.ndarray]] = None, {}

    @property
    def is_corrected(self) -> bool:
        return bool(self.result and self.result.changed) or self.corrections.changes_volumes

    def corrections_in_force(self, labels: np.ndarray) -> Corrections:
        corrections = under_transform(self.corrections, self.images)
        return phases.with_automatic_phases(corrections, self.automatic, labels) if self.is_corrected else corrections

    def prepare(self) -> Callable[[Progress], Analysis]:
        study, options = self.study(), self._options_for_new_contours()
        return lambda progress: analyse_cine(study, options, progress=progress)

    def adopt(self, analysis: Analysis) -> None:
        segmentation = with_valve_planes(analysis.study, analysis.segmentation, self._options_for_new_contours())
        super().adopt(replace(analysis, segmentation=segmentation))

    def _options_for_new_contours(self) -> Any:
        return self.options(replace(under_transform(self.corrections, self.images), shares=(), implied_shares=()))

    def measure(self, study: Study, segmentation: Segmentation, corrections: Corrections) -> Results:
        return measure_cine(study, segmentation, self.options(corrections))

    def mark_phase(self, name: phases.PhaseName) -> None:
        """Make the phase on show one ventricle's end diastole or end systole, or take that choice back."""
        self.correct(phases.with_phase_toggled(self.corrections, name, self.images.phase))

    @property
    def suggested_phases(self) -> dict[phases.PhaseName, tuple[int, float]]:
        """Phases, with their volumes, that corrections have made the largest or the smallest."""
        if not (self.analysis and self.is_corrected):
            return {}
        return phases.suggested_phases(as_cine(self.analysis.results), self.corrections)

    def accept_suggested_phase(self, name: phases.PhaseName) -> None:
        views.go_to(self.images, phase=self.suggested_phases[name][0])
        self.mark_phase(name)

    def set_share(self, ventricle: Ventricle, phase: int, index: int, share: float) -> None:
        """Let so much of a basal slice count, from 0 to 1, or take an apical one out or in. The other phases follow."""
        self._set_share(Share(ventricle, phase, index, share), undoes=False)

    def take_slice(self, ventricle: Ventricle, phase: int, index: int, *, inside: bool) -> None:
        """In or Out. Each takes the other back exactly, and otherwise is a share of 1 or 0."""
        self._set_share(Share(ventricle, phase, index, float(inside)), undoes=True)

    def _set_share(self, share: Share, *, undoes: bool) -> None:
        discs, result = slices.discs_of(self.current(), share.ventricle), self.result
        assert result
        changes, corrections = slices.with_slice_share(discs, self._masks(), self.corrections, share, undoes=undoes)
        result.write(self.images, changes)
        self.correct(corrections)
        if share.share and share in corrections.shares:  # the reader may have erased its contour
            contours = ImageContours(share.ventricle, self._masks(), corrections)
            contours.put_in(share.phase, share.slice)
            result.write(self.images, contours.changes)
        self.refresh()

    def _masks(self) -> Iterator[Masks]:
        assert self.result
        yield from self.result.each_phase(self.images)

    def correct(self, corrections: Corrections) -> None:
        """A slice that a valve plane was moved into gets a contour, and gives it back once the plane leaves."""
        before, result = self.corrections, self.result
        super().correct(corrections)
        if result and before.planes != corrections.planes:
            options = self.options(under_transform(corrections, self.images))
            with suppress(InputError):  # measuring says what is wrong
                study = self._study_in(self.images)
                result.write(self.images, slices.segments_up_to_planes(study, result.read(self.images), options))

    def exclude_slice(self, end: Literal["base", "apex"]) -> None:
        """Take the last slice at this end, in the phase on show, out of the left ventricle."""
        discs, phase = slices.discs_of(self.current(), "lv"), self.images.phase
        if len(used := np.flatnonzero(discs.counted[phase])) < 2:
            raise InputError("This is the only slice of the left ventricle in this phase, so it cannot be left out.")
        index = int((max if end == "base" else min)(used, key=discs.heights.__getitem__))
        self.set_share("lv", phase, index, 0)
        views.go_to(self.images, index=index)

    def place_valve(self, valve: Valve) -> None:
        """Let the reader click on the valve's two hinges."""
        views.go_to(self.images)
        self.valves.start(valve, self.images, self.corrections)

    def clear_valve(self, valve: Valve) -> None:
        self.correct(without_valve(self.corrections, valve))

    def follow_marks(self, images: Images) -> None:
        before, dragging = self.corrections, self.tools.drags.active
        corrections = self.valves.apply(images, before, self.marks.editor, dragging=dragging)
        if (corrections := corrections if dragging else self.marks.apply(images, corrections)) != before:
            self.correct(corrections)
        if not dragging:
            for share in self.planes.dragged_shares(images):
                self.set_share(*share)
            self.valves.show(images, corrections)
            self.marks.show(images, corrections)

    def lines(self) -> list[Curve]:
        return list(self.planes.lines.values())

    @property
    def shows_papillary(self) -> bool:
        result = self.result
        return bool(result and PAPILLARY in result.keys and result.segmentation.GetDisplayNode().GetSegmentVisibility(PAPILLARY))

    def show_papillary(self, shown: bool) -> None:
        """As a segment, which is then the mask that counts. Hiding it lets the mask follow the contours again, unless edited."""
        analysis, result = self.current(), self.result
        assert result
        if PAPILLARY not in (result.keys if shown else result.changed):
            result.derive(self.images, PAPILLARY, papillary_mask(analysis.study, analysis.segmentation.labels) if shown else None)
        if PAPILLARY in result.keys:
            result.segmentation.GetDisplayNode().SetSegmentVisibility(PAPILLARY, shown)

    def set_beating(self, beating: bool) -> None:
        CaseState.change(self.node, beating=beating)
        self.show_surfaces(analysis := self.current())
        self.aim_camera(analysis)

    def refresh(self, *, always: bool = False) -> None:
        self.long_axes.remove(only_deleted=True)
        super().refresh(always=always)
        if self.is_usable and not self.tools.drags.active:
            self.planes.show(self.images, self.analysis if Curves.are_wanted and self.display.on_show else None)
            self.tools.drags.watch(self.tools.nodes)
            self.display.confine()
        if self.analysis and self.state.beating:
            self._show_beat(self.analysis)

    def _show_beat(self, analysis: Analysis) -> None:
        """With the scar of the examination's late enhancement, once that is analysed."""
        lge, phase, geometry = self.partner and self.partner.analysis, self.images.phase, analysis.study.geometry
        if self._beat[0] != (analysis, lge):
            self._beat = (analysis, lge), {}
        labels, known = analysis.segmentation.labels, self._beat[1]
        if lge and phase not in known:
            diastole = labels[as_cine(analysis.results)["ed_phase"]]
            known[phase] = with_scar(labels[phase], diastole, geometry, lge.segmentation.labels[0], lge.study.geometry)
        keys = (*self.segments, SCAR) if lge or self.outputs["beating Scar"] else self.segments
        for model in self.models.show("beating", keys, known.get(phase, labels[phase]), geometry):
            model.SetDisplayVisibility(self.display.on_show)

    def publish(self, analysis: Analysis) -> None:
        self.outputs.show_curve(as_cine(analysis.results))

    def show_surfaces(self, analysis: Analysis) -> None:
        labels, geometry = analysis.segmentation.labels, analysis.study.geometry
        results = as_cine(analysis.results)
        ed, es = results["ed_phase"], results["es_phase"]
        self.models.show("ED", self.segments, labels[ed], geometry)
        centre, up, aside, width_mm, height_mm = heart_axes(analysis, ed, Label.RV)
        shift = np.eye(4)
        shift[:3, 3] = -aside * (width_mm + _GAP_MM)
        transform = self.outputs.node("ES shift", "vtkMRMLLinearTransformNode")
        slicer.util.updateTransformMatrixFromArray(transform, shift)
        for model in self.models.show("ES", self.segments, np.zeros_like(labels[0]) if es is None else labels[es], geometry):
            model.SetAndObserveTransformNodeID(transform.GetID())
        top = centre + up * (height_mm / 2 + _GAP_MM)
        captions = self.models.captions({"ED": top} | ({} if es is None else {"ES": top + shift[:3, 3]}))
        captions.SetDisplayVisibility(self.display.on_show and not self.state.beating)
        if self.state.beating:
            self._show_beat(analysis)
        for group in ("ED", "ES", "beating"):
            for model in filter(None, (self.outputs[f"{group} {LOOKS[key].name}"] for key in (*self.segments, SCAR))):
                model.SetDisplayVisibility(self.display.on_show and self.state.beating == (group == "beating"))

    def aim_camera(self, analysis: Analysis) -> None:
        results = as_cine(analysis.results)
        centre, up, aside, width_mm, height_mm = heart_axes(analysis, results["ed_phase"], Label.RV)
        if not self.state.beating and results["es_phase"] is not None:
            centre, width_mm = centre - aside * (width_mm + _GAP_MM) / 2, 2 * width_mm + _GAP_MM
        views.aim_camera(centre, np.cross(up, aside) + 0.25 * up, up, 1.05 * max(width_mm, height_mm + 2 * _GAP_MM))
