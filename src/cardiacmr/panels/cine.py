"""The panel of CardiacMyoSeg."""

from typing import Any

import qt

from cardiacmr.editing.phases import PHASE_NAMES, PhaseName
from cardiacmr.mrml.cases.cine import CineCase
from cardiacmr.mrml.display import views
from cardiacmr.mrml.display.layout import HEART
from cardiacmr.mrml.logic import CineLogic
from cardiacmr.mrml.scene.points import INSERTIONS, SEED
from cardiacmr.options import CINE_METHODS
from cardiacmr.panels import window
from cardiacmr.panels.checks import Checks
from cardiacmr.panels.contours import Contours
from cardiacmr.panels.correction import CorrectionSection
from cardiacmr.panels.export import ExportSection
from cardiacmr.panels.findings import FindingsSection
from cardiacmr.panels.keys import Arrows
from cardiacmr.panels.long_axis import LongAxisRows, ProposedPoints
from cardiacmr.panels.marks import INSERTIONS_TIP, Marks
from cardiacmr.panels.method import MethodSection
from cardiacmr.panels.numbers import Numbers
from cardiacmr.panels.panel import CONTOURS, LONG_AXIS, RESEARCH, STEPS, Panel, Section, has_numbers
from cardiacmr.panels.patient import PatientDetails, SiteRanges
from cardiacmr.panels.results import ResultsSection
from cardiacmr.panels.signing import Signing
from cardiacmr.panels.study import StudySection
from cardiacmr.panels.valve_planes import SliceShare, ValvePlane
from cardiacmr.panels.widgets import choice, label, row, set_items, shrinkable
from cardiacmr.panels.worklist import WorklistSection
from cardiacmr.phantom import cine_phantom
from cardiacmr.results import as_cine

_PAPILLARY = ("cavity", "mass")
_PHASES: dict[PhaseName, str] = {"ed_phase": "ED", "es_phase": "ES", "rv_ed_phase": "ED", "rv_es_phase": "ES"}


class CinePanel(Panel[CineCase]):
    def __init__(self, layout: Any, logic: CineLogic) -> None:
        super().__init__(layout, logic, STEPS)
        contours, long_axis, research = (self.forms[step] for step in (CONTOURS, LONG_AXIS, RESEARCH))
        self.study = StudySection(self, lambda: cine_phantom(long_axis=True))
        self.numbers, self.checks, self.player = Numbers(self.header), Checks(self), Player(self)
        self.patient, self.ranges = PatientDetails(self, self.study.form), SiteRanges(self, self.study.form)
        self.method = MethodSection(self, CINE_METHODS)
        self.seed = Marks(self, research, SEED, "Optional: click in the LV cavity, in the first phase")
        self.correction = CorrectionSection(self)
        self.shares = {ventricle: SliceShare(self, contours, ventricle) for ventricle in PHASE_NAMES}
        self.contours, self.phases, self.papillary = (
            Contours(self, contours, self.correction.edit_button),
            Phases(self, contours),
            Papillary(self, contours),
        )
        self.insertions = Marks(self, contours, INSERTIONS, INSERTIONS_TIP)
        self.proposal = ProposedPoints(self, long_axis)
        self.valves = {ventricle: ValvePlane(self, long_axis, ventricle) for ventricle in PHASE_NAMES}
        self.marks = LongAxisRows(self, long_axis)
        self.results, self.findings, self.export = ResultsSection(self), FindingsSection(self), ExportSection(self)
        self.worklist = WorklistSection(self)
        self.signing, self.arrows = Signing(self, self.worklist), Arrows(self)
        sections: list[Section[CineCase]] = [self.study, self.numbers, self.checks, self.player, self.patient, self.ranges]
        sections += [self.method, self.seed, self.correction, *self.shares.values(), self.contours, self.phases, self.papillary]
        sections += [self.insertions, self.proposal, *self.valves.values(), self.marks, self.results, self.findings]
        self.open([*sections, self.export, self.worklist, self.signing, self.arrows])


class Papillary:
    def __init__(self, panel: Panel[CineCase], form: Any) -> None:
        self._panel = panel
        self.choice = choice()
        panel.on(self.choice, "activated(int)", lambda: panel.case.change(papillary="mass" if self.choice.currentIndex else None))
        self.show_button = panel.button("Show the muscles", "As a segment, which you can paint", self._show, checkable=True)
        form.addRow("Papillary:", row(self.choice, self.show_button))

    def update(self, case: CineCase | None) -> None:
        set_items(
            self.choice,
            [f"counts as {each}" for each in _PAPILLARY],
            _PAPILLARY.index(case.corrections.papillary or "cavity") if case else 0,
        )
        self.show_button.enabled = has_numbers(case)
        self.show_button.checked = bool(case and case.shows_papillary)

    def _show(self) -> None:
        self._panel.case.show_papillary(self.show_button.checked)


class Player:
    """Moving through the cine, which needs no analysis, and what the 3D view shows."""

    def __init__(self, panel: Panel[CineCase]) -> None:
        self._panel = panel
        self.slider, self.number = qt.QSlider(qt.Qt.Horizontal), label()
        panel.on(self.slider, "valueChanged(int)", lambda: views.go_to(panel.case.images, phase=self.slider.value))
        self.play_button = panel.button("Play", "Play the cine with its contours", self._play, checkable=True)
        self.beat_button = panel.button("Beat in 3D", "In place of ED and ES side by side", self._beat, checkable=True)
        self.widget = row(self.number, self.slider, self.play_button, self.beat_button)
        panel.header.addWidget(self.widget)

    def update(self, case: CineCase | None) -> None:
        images = case.images if case else None
        phases, phase = (len(images.frames), images.phase) if images else (1, 0)
        self.slider.maximum, self.slider.value, self.number.text = phases - 1, phase, f"Phase {phase + 1} of {phases}"
        self.widget.visible = phases > 1
        self.play_button.checked = bool(images and images.browser and images.browser.GetPlaybackActive())
        self.beat_button.enabled, self.beat_button.checked = has_numbers(case), bool(case and case.state.beating)

    def _play(self) -> None:
        self._panel.case.images.browser.SetPlaybackActive(self.play_button.checked)

    def _beat(self) -> None:
        self._panel.case.set_beating(self.beat_button.checked)
        self._panel.case.images.browser.SetPlaybackActive(self.beat_button.checked)
        window.show_page(HEART)


class Phases:
    """Each ventricle's end diastole and end systole."""

    def __init__(self, panel: Panel[CineCase], form: Any) -> None:
        self._panel = panel
        self.go_buttons, self.set_buttons, self.offer_buttons = {}, {}, {}
        for ventricle, names in PHASE_NAMES.items():
            for name in names:
                self.go_buttons[name], self.set_buttons[name], self.offer_buttons[name] = self._phase_buttons(name)
            buttons = (each[name] for each in (self.go_buttons, self.set_buttons) for name in names)
            form.addRow(f"{ventricle.upper()} phases:", row(*buttons))
        self.offers = qt.QWidget()
        column = qt.QVBoxLayout(self.offers)
        column.setContentsMargins(0, 0, 0, 0)
        for button in self.offer_buttons.values():
            column.addWidget(shrinkable(button))
        form.addRow(self.offers)

    def update(self, case: CineCase | None) -> None:
        phases, phase = (len(case.images.frames), case.images.phase) if case else (1, 0)
        offers = case.suggested_phases if case else {}
        self.offers.visible = bool(offers)
        for name, button in self.go_buttons.items():
            found = as_cine(case.analysis.results)[name] if case and case.analysis else None
            chosen, own = getattr(case.corrections, name) if case else None, self.set_buttons[name]
            button.enabled, button.text = found is not None, f"{_PHASES[name]} {'n/a' if found is None else found + 1}"
            button.text += "" if chosen is None else " (yours)"
            own.enabled, own.text = phases > 1, f"Auto {_PHASES[name]}" if chosen == phase else f"Use as {_PHASES[name]}"
            self.offer_buttons[name].visible = name == next(iter(offers), None)  # there is room for one
            if name in offers:
                side, extreme = "RV" if name in PHASE_NAMES["rv"] else "LV", "largest" if _PHASES[name] == "ED" else "smallest"
                text = f"The {side} is now {extreme} in phase {offers[name][0] + 1} ({offers[name][1]:.0f} mL): use it"
                self.offer_buttons[name].text = text

    def _phase_buttons(self, name: PhaseName) -> tuple[Any, Any, Any]:
        panel = self._panel

        def go() -> None:
            views.go_to(panel.case.images, phase=as_cine(panel.case.current().results)[name])

        buttons = (
            panel.button("", "Show this phase", go),
            panel.button("", f"Make the phase on show this ventricle's {_PHASES[name]}", lambda: panel.case.mark_phase(name)),
            panel.button("", "A correction never moves ED or ES unasked", lambda: panel.case.accept_suggested_phase(name)),
        )
        for button in buttons[:2]:
            button.minimumWidth = 40
        return buttons
