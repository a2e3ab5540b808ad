"""What the two panels share: sections that follow the scene, and one way of acting on it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar

import qt
import slicer

from cardiacmr.errors import InputError
from cardiacmr.mrml.cases.case import Case
from cardiacmr.mrml.display import layout as view_layout
from cardiacmr.mrml.display.curves import Curves
from cardiacmr.mrml.logic import C, Logic
from cardiacmr.panels import packages, window
from cardiacmr.panels.guard import guarded
from cardiacmr.panels.widgets import GREY, form_page, paragraph
from cardiacmr.panels.worker import Worker

if TYPE_CHECKING:
    from cardiacmr.panels.worklist import WorklistSection

STEPS = LIST, STUDY, CONTOURS, LONG_AXIS, FINDINGS, EXPORT, RESEARCH = (
    "List", "Study", "Contours", "Long axis", "Findings", "Export", "Research"
)  # fmt: skip
_VIEWS = {CONTOURS: view_layout.SLICES, LONG_AXIS: view_layout.LONG_AXES, FINDINGS: view_layout.MAPS}
"""The page beside the short axis that a step brings up."""
_SETTLE_MS, _SURFACES_AFTER_MS = 20, 100
_MIN_WIDTH, _MIN_STEP_HEIGHT = 460, 200  # pixels
_Shown = TypeVar("_Shown", bound=Case, contravariant=True)


class Section(Protocol[_Shown]):
    def update(self, case: _Shown | None) -> None:
        """Show the case, or nothing for None."""


class Follower(Protocol):
    """The section that chooses the study."""

    def enter(self) -> None:
        """The module has come on show."""

    def follow(self) -> None:
        """Take up the study that the reader has put in the views."""

    def exit(self) -> None:
        """Stop doing so, because another module has come on show."""


class Panel(Generic[C]):
    """A subclass makes its sections, then calls `open`. They fill the `header`, the steps' `forms` and the `footer`.

    The panel keeps watching the scene while another module is on show, for that is where edits are made.
    """

    study: Follower
    worklist: "WorklistSection"

    def __init__(self, layout: Any, logic: Logic[C], steps: Sequence[str]) -> None:
        self.layout, self.logic = layout, logic
        self._sections: list[Section[C]] = []
        self.worker = Worker(self.guard)
        self.is_on_show = False
        self._views: list[Any] = []
        self.header, self.tabs, self.footer = qt.QVBoxLayout(), qt.QTabWidget(), qt.QVBoxLayout()
        self.tabs.tabBar().styleSheet, self.tabs.usesScrollButtons = "QTabBar::tab { padding: 5px 7px }", False
        self.tabs.sizePolicy = qt.QSizePolicy(qt.QSizePolicy.Ignored, qt.QSizePolicy.Ignored)
        self.tabs.minimumWidth, self.tabs.minimumHeight = _MIN_WIDTH, _MIN_STEP_HEIGHT
        self._steps, self.forms = list(steps), dict[str, Any]()
        for title in steps:
            page, self.forms[title] = form_page()
            self.tabs.addTab(page, title)
        self.tabs.currentIndex = self._steps.index(STUDY)
        self.tabs.connect("currentChanged(int)", self._show_views)
        layout.addLayout(self.header)
        layout.addWidget(self.tabs, 1)
        layout.addLayout(self.footer)
        self._needs: dict[str, Callable[[C | None], object]] = {CONTOURS: _has_any_result, FINDINGS: has_numbers}
        self._needs |= {LONG_AXIS: bool, EXPORT: has_numbers, RESEARCH: bool}
        self._updating = False
        self._timer, self._surface_timer = _single_shot(self.update), _single_shot(lambda: guarded(self._follow_surfaces))

    def open(self, sections: list[Section[C]]) -> None:
        self._sections = sections
        self.footer.addWidget(self.worker.widget)
        self.forms[STUDY].addRow(paragraph("Research software, not a medical device.", GREY))
        self.logic.watch(self.note_change)
        self.update()

    def enter(self) -> None:
        self.is_on_show = Curves.are_wanted = True
        window.make_room(True)
        self.guard(self.study.enter)

    def exit(self) -> None:
        """Another module has come on show. No handles are left to lie in the brush's way, and contours follow the pixels."""
        if self.is_on_show:
            self.is_on_show = Curves.are_wanted = False
            window.make_room(False)
        self.study.exit()
        if case := self.logic.case:
            case.tools.handles.close()
            for each in case.reading.cases:
                each.display.remove_lines()
            self.note_change()

    def close(self) -> None:
        self.worklist.close()
        for view in self._views:
            view.visible = False
            view.deleteLater()
        self.logic.watch(None)
        self.exit()
        self.worker.close()
        self._timer.stop()
        self._surface_timer.stop()

    @property
    def case(self) -> C:
        if not (case := self.logic.case):
            raise InputError("No study is chosen. Open one, or choose a loaded one under Study.")
        return case

    def add_view(self, page: str, widget: Any) -> None:
        """Put a widget on one of the pages beside the short axis, for as long as the panel lasts."""
        self._views.append(widget)
        window.add_to_page(page, widget)

    @property
    def step(self) -> str:
        return self._steps[self.tabs.currentIndex]

    def go_to(self, step: str) -> None:
        self.tabs.currentIndex = self._steps.index(step)
        self._show_views()

    def _show_views(self) -> None:
        if self.step in _VIEWS:
            window.show_page(_VIEWS[self.step])
        self.note_change()

    def button(self, text: str, tip: str, action: Callable[[], Any], *, checkable: bool = False, on_case: bool = True) -> Any:
        button = qt.QPushButton(text)
        button.toolTip, button.checkable = tip, checkable
        return self.on(button, "clicked()", action, on_case=on_case)

    def on(self, widget: Any, signal: str, action: Callable[[], Any], *, on_case: bool = True) -> Any:
        """Run the action when the user, and not `update`, causes the signal. Returns the widget.

        An action `on_case` first brings the chosen study into view, so that none is done blind or over other images.
        """

        def act() -> None:
            if on_case:
                self.logic.bring_into_view()
            action()

        def slot() -> None:
            if not self._updating:
                self.guard(act)

        widget.connect(signal, slot)
        return widget

    def guard(self, action: Callable[[], Any]) -> None:
        self._surface_timer.stop()
        with self._numbers_first():
            guarded(action)
        self.update()

    @contextmanager
    def _numbers_first(self) -> Iterator[None]:
        """The 3D surfaces follow once the window has been drawn."""
        before, Case.surfaces_wait = Case.surfaces_wait, True
        try:
            yield
        finally:
            Case.surfaces_wait = before
            if not self._surface_timer.active and any(case.has_outdated_surfaces for case in self._cases):
                self._surface_timer.start(_SURFACES_AFTER_MS)

    @property
    def _cases(self) -> list[Case]:
        return [each for case in self.logic.cases for each in (case, case.partner) if each]

    def _follow_surfaces(self) -> None:
        for case in self._cases:
            case.follow_surfaces()

    def start(self, title: str, prepare: Callable[[], Any], finish: Callable[[Any], Any], needs: Iterable[str]) -> None:
        """Install the packages that the step `needs`, then run the work that `prepare` returns."""
        packages.install(needs)
        self.worker.start(title, prepare(), finish)

    def start_on_case(self, title: str, prepare: Callable[[], Any], finish: Callable[[Any], Any], needs: Iterable[str]) -> None:
        """As `start`. The outcome is dropped if the study has left the scene meanwhile."""
        case = self.case
        self.start(title, prepare, lambda outcome: case in self.logic.cases and case.volume and finish(outcome), needs)

    def update(self) -> None:
        if self._updating or slicer.mrmlScene.IsBatchProcessing():
            return
        self._updating = True
        try:
            with self._numbers_first():
                guarded(self.study.follow)
                guarded(self.logic.refresh)
                case = self.logic.case
                for section in self._sections:
                    section.update(case if case and case.is_usable else None)
            for title, form in self.forms.items():
                form.parentWidget().enabled = bool(self._needs.get(title, lambda _: True)(case)) and not self.worker.running
        finally:
            self._updating = False

    def note_change(self) -> None:
        """Update soon, once the scene has come to rest."""
        if slicer.mrmlScene.IsClosing():
            self.worker.cancel()
        if not self._timer.active:
            self._timer.start(_SETTLE_MS)


def _single_shot(action: Callable[[], Any]) -> Any:
    timer = qt.QTimer()
    timer.setSingleShot(True)
    timer.connect("timeout()", action)
    return timer


def _has_any_result(case: Case | None) -> bool:
    return bool(case and case.results)


def has_result(case: Case | None) -> bool:
    return bool(case and case.result)


def has_numbers(case: Case | None) -> bool:
    return bool(case and case.analysis)
