"""Where the ventricles end: the share of the slice on show, and the valves."""

from typing import Any

import qt

from cardiacmr.editing.slices import discs_of, marked_valve
from cardiacmr.errors import InputError
from cardiacmr.mrml.cases.cine import CineCase
from cardiacmr.mrml.display import views
from cardiacmr.mrml.tools.mouse import is_placing
from cardiacmr.options import VALVES
from cardiacmr.panels.panel import Panel
from cardiacmr.panels.widgets import label, navigation_proof, row
from cardiacmr.study import Ventricle


class SliceShare:
    """In, out or in part, for one ventricle."""

    def __init__(self, panel: Panel[CineCase], form: Any, ventricle: Ventricle) -> None:
        self._panel, self._ventricle = panel, ventricle
        self._discs: tuple[Any, Any] = None, None
        self.title = label()
        self.in_button = panel.button(
            "In", "Count this slice wholly, or take Out back. The other phases follow.", lambda: self._take(inside=True)
        )
        self.out_button = panel.button(
            "Out",
            "Leave this slice out, or take In back. At end diastole, that is for the whole beat.",
            lambda: self._take(inside=False),
        )
        self.share = navigation_proof(qt.QDoubleSpinBox())
        self.share.maximum, self.share.decimals, self.share.singleStep = 100, 0, 10
        self.share.suffix, self.share.keyboardTracking, self.share.toolTip = "%", False, "The part of it below the valve"
        panel.on(self.share, "valueChanged(double)", lambda: self._set(self.share.value / 100))
        form.addRow(self.title, row(self.in_button, self.out_button, self.share))

    def update(self, case: CineCase | None) -> None:
        analysis = case.analysis if case else None
        if analysis is not self._discs[0]:
            try:
                self._discs = analysis, analysis and discs_of(analysis, self._ventricle)
            except InputError:  # no RV, or no telling the base
                self._discs = analysis, None
        discs, index = self._discs[1], views.slice_on_show(case.images) if case and case.display.in_view else None
        usable = case and discs and index is not None
        share = (
            min(discs.shares[case.images.phase, index], 1) * bool(discs.areas[case.images.phase, index]) if case and usable else 0
        )
        self.title.text = f"{self._ventricle.upper()}, slice{'' if index is None else f' {index + 1}'}:"
        by_valve = bool(case and usable and discs.is_basal(index) and marked_valve(case.corrections, self._ventricle))
        self.in_button.enabled = bool(
            case and usable and share < 1 and (not by_valve or discs.is_inside(case.images.phase, index))
        )
        self.out_button.enabled = bool(usable and share > 0 and not by_valve)
        self.share.enabled = bool(usable and discs.is_basal(index) and not by_valve)
        self.title.toolTip = "The valve's points decide this slice. Drag them, or clear them under Long axis." * by_valve
        if self.share.value != round(100 * share):
            self.share.value = round(100 * share)

    def _set(self, share: float) -> None:
        if image := self._image():
            self._panel.case.set_share(self._ventricle, *image, share)

    def _take(self, *, inside: bool) -> None:
        if image := self._image():
            self._panel.case.take_slice(self._ventricle, *image, inside=inside)

    def _image(self) -> tuple[int, int] | None:
        """The phase and the slice on show."""
        images = self._panel.case.images
        if (index := views.slice_on_show(images)) is None:
            return None
        views.go_to(images)
        return images.phase, index


class ValvePlane:
    def __init__(self, panel: Panel[CineCase], form: Any, ventricle: Ventricle) -> None:
        self._panel, self._valve = panel, next(valve for valve in VALVES if VALVES[valve] == ventricle)
        self.count = label()
        self.place_button = panel.button(
            "Place both hinges", "Click on both hinges in a long-axis view", self._place, checkable=True
        )
        self.clear_button = panel.button("Clear", "Remove the points", lambda: panel.case.clear_valve(self._valve))
        form.addRow(f"{self._valve.title()}:", line := row(self.count, self.place_button, self.clear_button))
        line.layout().setStretch(0, 1)

    def update(self, case: CineCase | None) -> None:
        count = len({point.phase for point in case.corrections.valve_points if point.valve == self._valve}) if case else 0
        self.count.text = {0: "automatic", 1: "1 phase"}.get(count, f"{count} phases")
        self.place_button.checked = bool(case and is_placing(case.valves.tools[self._valve].node))
        self.place_button.enabled = bool(case and (case.analysis or case.long_axes.volumes))
        self.clear_button.enabled = bool(count)

    def _place(self) -> None:
        if self.place_button.checked:
            self._panel.case.place_valve(self._valve)
        else:
            self._panel.case.valves.tools[self._valve].close()
