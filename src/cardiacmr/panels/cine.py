"""The panel of CardiacMyoSeg."""

from typing import Any

import qt

from cardiacmr.mrml import views
from cardiacmr.mrml.cine import CineCase, End, PhaseName
from cardiacmr.mrml.logic import CineLogic
from cardiacmr.mrml.points import INSERTIONS, SEED
from cardiacmr.options import CINE_METHODS
from cardiacmr.panels.correction import CorrectionSection
from cardiacmr.panels.export import ExportSection
from cardiacmr.panels.marks import INSERTIONS_TIP, Marks
from cardiacmr.panels.method import MethodSection
from cardiacmr.panels.panel import Panel
from cardiacmr.panels.results import ResultsSection
from cardiacmr.panels.study import StudySection
from cardiacmr.panels.widgets import label, row, set_items, show_picture, wheel_proof
from cardiacmr.phantom import cine_phantom
from cardiacmr.report.curve import curve_picture
from cardiacmr.results import as_cine
from cardiacmr.study import Analysis

_PAPILLARY = ("cavity", "mass")
_PHASES: dict[PhaseName, str] = {"ed_phase": "End diastole", "es_phase": "End systole"}
_ENDS: dict[End, str] = {"base": "Basal slice", "apex": "Apical slice"}


class CinePanel(Panel[CineCase]):
    def __init__(self, layout: Any, logic: CineLogic) -> None:
        super().__init__(layout, logic)
        self.study = StudySection(self, cine_phantom)
        self.seed = Marks(self, self.study.form, SEED, "Optional: click in the LV cavity, in the first phase")
        self.method = MethodSection(self, CINE_METHODS)
        self.papillary = Papillary(self, self.method.form)
        self.correction = CorrectionSection(self)
        self.phases = Phases(self, self.correction.form)
        self.insertions = Marks(self, self.correction.form, INSERTIONS, INSERTIONS_TIP)
        self.correction.finish()
        self.results = ResultsSection(self)
        self.motion = Motion(self, self.results)
        self.export = ExportSection(self)
        self.sections = [self.study, self.seed, self.method, self.papillary, self.correction, self.phases, self.insertions]
        self.sections += [self.results, self.motion, self.export]
        self.open()


class Papillary:
    def __init__(self, panel: Panel[CineCase], form: Any) -> None:
        self.choice = wheel_proof(qt.QComboBox())
        panel.on(self.choice, "activated(int)", lambda: panel.case.change(papillary=_PAPILLARY[self.choice.currentIndex]))
        form.addRow("Papillary muscle:", self.choice)

    def update(self, case: CineCase | None) -> None:
        set_items(
            self.choice, [f"counts as {each}" for each in _PAPILLARY], _PAPILLARY.index(case.settings["papillary"]) if case else 0
        )


class Phases:
    """Moving through the cine, choosing ED and ES, and the basal and apical slice of the phase on show."""

    def __init__(self, panel: Panel[CineCase], form: Any) -> None:
        self._panel = panel
        self.slider, self.number = qt.QSlider(qt.Qt.Horizontal), label()
        self.number.wordWrap = False
        panel.on(self.slider, "valueChanged(int)", lambda: views.go_to(panel.case.images, phase=self.slider.value))
        self.play_button = panel.button("Play", "Play the cine with its contours", self._play, checkable=True)
        form.addRow("Phase:", row(self.slider, self.number, self.play_button))
        self.go_buttons, self.set_buttons, self.slice_buttons = {}, {}, {}
        for name, title in _PHASES.items():
            self.go_buttons[name], self.set_buttons[name] = self._phase_buttons(name)
            form.addRow(f"{title}:", row(self.go_buttons[name], self.set_buttons[name]))
        for end, title in _ENDS.items():
            self.slice_buttons[end] = self._slice_buttons(end)
            form.addRow(f"{title}:", row(*self.slice_buttons[end]))

    def update(self, case: CineCase | None) -> None:
        images = case.images if case else None
        phases, phase = (len(images.frames), images.phase) if images else (1, 0)
        self.slider.maximum, self.slider.value, self.number.text = phases - 1, phase, f"{phase + 1} of {phases}"
        self.play_button.enabled = phases > 1
        self.play_button.checked = bool(images and images.browser and images.browser.GetPlaybackActive())
        for name, button in self.go_buttons.items():
            found = as_cine(case.analysis.results)[name] if case and case.analysis else None
            chosen = case.settings[name] if case else None
            button.enabled, button.text = found is not None, "n/a" if found is None else f"Go to phase {found + 1}"
            self.set_buttons[name].enabled = phases > 1
            self.set_buttons[name].text = "Back to automatic" if chosen == phase else "Use this phase"
            button.text += "" if chosen is None else " (yours)"

    def _phase_buttons(self, name: PhaseName) -> tuple[Any, Any]:
        panel = self._panel
        return (
            panel.button(
                "", "Show it", lambda: views.go_to(panel.case.images, phase=as_cine(panel.case.current().results)[name])
            ),
            panel.button(
                "", "Overrule the largest or smallest volume with the phase on show", lambda: panel.case.mark_phase(name)
            ),
        )

    def _slice_buttons(self, end: End) -> tuple[Any, Any]:
        panel = self._panel
        return (
            panel.button(
                "Include next", f"Add one slice towards the {end}, in this phase", lambda: panel.case.include_slice(end)
            ),
            panel.button(
                "Exclude", f"Leave out the last slice at the {end}, in this phase", lambda: panel.case.exclude_slice(end)
            ),
        )

    def _play(self) -> None:
        self._panel.case.images.browser.SetPlaybackActive(self.play_button.checked)


class Motion:
    """The volume curve, and what the 3D view shows."""

    def __init__(self, panel: Panel[CineCase], results: ResultsSection) -> None:
        self._panel = panel
        self._shown: Analysis | None = None
        self.curve = qt.QLabel()
        self.beat_button = panel.button("Beating heart in 3D", "In place of ED and ES side by side", self._beat, checkable=True)
        results.form.addRow(self.curve)
        results.form.addRow(row(self.beat_button, results.chart_button))
        show_picture(self.curve, None)

    def update(self, case: CineCase | None) -> None:
        self.beat_button.enabled, self.beat_button.checked = bool(case and case.images.browser), bool(case and case.beating)
        if (analysis := case.analysis if case else None) is not self._shown:
            self._shown = analysis
            show_picture(self.curve, curve_picture(as_cine(analysis.results), scale=1.6) if analysis else None)

    def _beat(self) -> None:
        self._panel.case.set_beating(self.beat_button.checked)
        self._panel.case.images.browser.SetPlaybackActive(self.beat_button.checked)
