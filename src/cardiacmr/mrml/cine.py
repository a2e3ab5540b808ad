"""A cine study in the scene."""

import zlib
from base64 import b64decode, b64encode
from collections.abc import Callable
from typing import Any, ClassVar, Literal

import numpy as np
import slicer

from cardiacmr.analysis import analyse_cine
from cardiacmr.errors import InputError
from cardiacmr.measure import measure_cine
from cardiacmr.mrml import views
from cardiacmr.mrml.case import Case
from cardiacmr.mrml.models import heart_axes
from cardiacmr.mrml.nodes import read_state, write_state
from cardiacmr.mrml.points import SEED
from cardiacmr.mrml.segments import ENDO, EPI, LOOKS, RV, Masks
from cardiacmr.options import CineOptions
from cardiacmr.results import Results, as_cine
from cardiacmr.study import Analysis, Label, Progress, Segmentation, Study

End = Literal["base", "apex"]
PhaseName = Literal["ed_phase", "es_phase"]
_GAP_MM = 12.0


class CineCase(Case):
    task = "cine"
    keys = (EPI, ENDO, RV)
    defaults: ClassVar[dict[str, Any]] = {**Case.defaults, "papillary": "cavity", "ed_phase": None, "es_phase": None}

    def options(self) -> CineOptions:
        own = {name: value for name, value in self.settings.items() if name not in Case.defaults}
        return CineOptions(**self.common_options(), **own, seed=next(iter(self.points.voxels(SEED)), None))

    def prepare(self) -> Callable[[Progress], Analysis]:
        study, options = self.study(), self.options()
        return lambda progress: analyse_cine(study, options, progress=progress)

    def measure(self, study: Study, segmentation: Segmentation) -> Results:
        return measure_cine(study, segmentation, self.options())

    def mark_phase(self, name: PhaseName) -> None:
        """Make the phase on show end diastole or end systole. Whichever it was chosen as before is found anew."""
        phase, settings = self.images.phase, self.settings
        self.change(**{name: phase} | {key: None for key in ("ed_phase", "es_phase") if settings[key] == phase})

    def exclude_slice(self, end: End) -> None:
        """Take the last slice at this end out of the left ventricle, in the phase on show. Its contours are kept aside."""
        masks, used, outwards = self._ventricle(end)
        if len(used) < 2:
            raise InputError("This is the only slice of the left ventricle in this phase, so it cannot be left out.")
        index = int(used[-1] if outwards > 0 else used[0])
        packed = zlib.compress(np.stack([masks[ENDO][index], masks[EPI][index]]).tobytes())
        self._set_slice(masks, index, np.zeros(2, bool), b64encode(packed).decode())

    def include_slice(self, end: End) -> None:
        """Add the next slice: with the contours it had, else with those of the nearest phase, else with its neighbour's."""
        masks, used, outwards = self._ventricle(end)
        last = int(used[-1] if outwards > 0 else used[0])
        index, images, labels = last + outwards, self.images, self.current().segmentation.labels
        if index not in range(labels.shape[1]):
            raise InputError(f"The stack has no further slice towards the {end}.")
        assert self.result
        if packed := read_state(self.result.node).get("excluded", {}).get(f"{images.phase},{index}"):
            contours = np.frombuffer(zlib.decompress(b64decode(packed)), bool).reshape(2, *labels.shape[2:])
        else:
            phases = np.flatnonzero((labels[:, index] == Label.CAVITY.value).any((1, 2)))
            apart = np.minimum((phases - images.phase) % len(labels), (images.phase - phases) % len(labels))
            donor, place = (self.result.masks(images, int(phases[apart.argmin()])), index) if phases.size else (masks, last)
            contours = np.stack([donor[ENDO][place], donor[EPI][place]])
        self._set_slice(masks, index, contours, None)

    def _ventricle(self, end: End) -> tuple[Masks, np.ndarray, int]:
        """The phase's segments, the slices that hold the left ventricle, and the step towards the end."""
        order = self.current().results["slice_order"]
        assert self.result
        masks = self.result.masks(self.images, self.images.phase)
        used = np.flatnonzero((masks[ENDO] | masks[EPI]).any((1, 2)))
        if order is None or not used.size:
            raise InputError("Base and apex cannot be told apart in this segmentation. Correct it in the Segment Editor.")
        return masks, used, 1 if (order == "base_to_apex") == (end == "apex") else -1

    def _set_slice(self, masks: Masks, index: int, contours: np.ndarray, aside: str | None) -> None:
        assert self.result
        images = self.images
        masks[ENDO][index], masks[EPI][index] = contours
        excluded = read_state(self.result.node).get("excluded", {})
        write_state(self.result.node, excluded=excluded | {f"{images.phase},{index}": aside})
        self.result.write(images, images.phase, {key: masks[key] for key in (ENDO, EPI)})
        views.go_to(images, index=index)
        self.refresh()

    @property
    def beating(self) -> bool:
        """Whether the 3D view follows the phase on show, in place of ED and ES side by side."""
        return bool(read_state(self.node).get("beating"))

    def set_beating(self, beating: bool) -> None:
        write_state(self.node, beating=beating)
        self.publish(analysis := self.current())
        self.aim_camera(analysis)

    def refresh(self) -> None:
        super().refresh()
        if self.analysis and self.beating:
            self.models.show(
                "beating", self.keys, self.analysis.segmentation.labels[self.images.phase], self.analysis.study.geometry
            )

    def publish(self, analysis: Analysis) -> None:
        labels, geometry = analysis.segmentation.labels, analysis.study.geometry
        results = as_cine(analysis.results)
        ed, es = results["ed_phase"], results["es_phase"]
        self.outputs.show_curve(results)
        self.models.show("ED", self.keys, labels[ed], geometry)
        centre, up, aside, width_mm, height_mm = heart_axes(analysis, ed, Label.RV)
        shift = np.eye(4)
        shift[:3, 3] = -aside * (width_mm + _GAP_MM)
        transform = self.outputs.node("ES shift", "vtkMRMLLinearTransformNode")
        slicer.util.updateTransformMatrixFromArray(transform, shift)
        for model in self.models.show("ES", self.keys, np.zeros_like(labels[0]) if es is None else labels[es], geometry):
            model.SetAndObserveTransformNodeID(transform.GetID())
        top = centre + up * (height_mm / 2 + _GAP_MM)
        captions = self.models.captions({"ED": top} | ({} if es is None else {"ES": top + shift[:3, 3]}))
        captions.SetDisplayVisibility(self.on_show and not self.beating)
        if self.beating:
            self.models.show("beating", self.keys, labels[self.images.phase], geometry)
        for group in ("ED", "ES", "beating"):
            for model in filter(None, (self.outputs[f"{group} {LOOKS[key].name}"] for key in self.keys)):
                model.SetDisplayVisibility(self.on_show and self.beating == (group == "beating"))

    def aim_camera(self, analysis: Analysis) -> None:
        results = as_cine(analysis.results)
        centre, up, aside, width_mm, height_mm = heart_axes(analysis, results["ed_phase"], Label.RV)
        if not self.beating and results["es_phase"] is not None:
            centre, width_mm = centre - aside * (width_mm + _GAP_MM) / 2, 2 * width_mm + _GAP_MM
        views.aim_camera(centre, np.cross(up, aside) + 0.25 * up, up, 1.05 * max(width_mm, height_mm + 2 * _GAP_MM))
