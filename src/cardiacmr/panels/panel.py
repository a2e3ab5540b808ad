"""What the two panels share: sections that follow the scene, and one way of acting on it."""

import traceback
from collections.abc import Callable
from typing import Any, Protocol

import qt
import slicer

from cardiacmr.errors import CancelledError, InputError
from cardiacmr.mrml.logic import Logic
from cardiacmr.panels import packages
from cardiacmr.panels.job import Job
from cardiacmr.panels.widgets import fold, label

_SETTLE_MS = 20


class Section(Protocol):
    def update(self, case: Any) -> None:
        """Show the case, or nothing for None."""


class Panel:
    """A subclass adds its `sections`, then calls `open`.

    The panel keeps watching the scene while another module is on show, for that is where edits are made.
    """

    study: Any

    def __init__(self, layout: Any, logic: Logic) -> None:
        self.layout, self.logic = layout, logic
        self.sections: list[Section] = []
        self.job = Job(self.guard)
        self._boxes: list[tuple[Any, Callable[[Any], Any]]] = []
        self._updating = False
        self._timer = qt.QTimer()
        self._timer.setSingleShot(True)
        self._timer.connect("timeout()", self.update)

    def open(self) -> None:
        self.layout.addWidget(label("Research software, not a medical device.", "color: gray"))
        self.layout.addStretch(1)
        self.logic.watch(self._note_change)
        self.update()

    def close(self) -> None:
        self.logic.watch(None)
        self.job.close()
        self._timer.stop()

    @property
    def case(self) -> Any:
        if not (case := self.logic.case):
            raise InputError("No study is chosen. Open one, or choose a loaded one under Study.")
        return case

    def box(self, title: str, *, collapsed: bool = False, needs: Callable[[Any], Any] = bool) -> Any:
        """The form of a new box, which is enabled while `needs(case)` holds and no work is running."""
        box, form = fold(self.layout, title, collapsed=collapsed)
        self._boxes.append((box, needs))
        return form

    def button(self, text: str, tip: str, action: Callable[[], Any], *, checkable: bool = False) -> Any:
        button = qt.QPushButton(text)
        button.toolTip, button.checkable = tip, checkable
        return self.on(button, "clicked()", action)

    def on(self, widget: Any, signal: str, action: Callable[[], Any]) -> Any:
        """Run the action when the user, and not `update`, causes the signal. Returns the widget."""

        def slot() -> None:
            if not self._updating:
                self.guard(action)

        widget.connect(signal, slot)
        return widget

    def guard(self, action: Callable[[], Any]) -> None:
        guarded(action)
        self.update()

    def start(self, title: str, prepare: Callable[[], Any], finish: Callable[[Any], Any]) -> None:
        """Install what is missing, then run the work that `prepare` returns."""
        packages.install()
        self.job.start(title, prepare(), finish)

    def start_on_case(self, title: str, prepare: Callable[[], Any], finish: Callable[[Any], Any]) -> None:
        """As `start`. The outcome is dropped if the study has left the scene meanwhile."""
        case = self.case
        self.start(title, prepare, lambda outcome: case in self.logic.cases and case.volume and finish(outcome))

    def update(self) -> None:
        if self._updating or slicer.mrmlScene.IsBatchProcessing():
            return
        self._updating = True
        try:
            guarded(self.study.follow)
            guarded(self.logic.refresh)
            case = self.logic.case
            for section in self.sections:
                section.update(case if case and case.is_usable else None)
            for box, needs in self._boxes:
                box.enabled = bool(needs(case)) and not self.job.running
        finally:
            self._updating = False

    def _note_change(self) -> None:
        if slicer.mrmlScene.IsClosing():
            self.job.cancel()
        if not self._timer.active:
            self._timer.start(_SETTLE_MS)


def guarded(action: Callable[[], Any]) -> Any:
    """The action's value, or None after its error has been shown as a sentence."""
    try:
        return action()
    except CancelledError:
        pass
    except InputError as error:
        slicer.util.errorDisplay(str(error), "CardiacMR", textFormat=qt.Qt.PlainText)
    except Exception as error:  # noqa: BLE001 (Slicer would only print it, and the reader would see nothing happen)
        text = f"CardiacMR met an unexpected error ({type(error).__name__}). The details say where."
        slicer.util.errorDisplay(text, "CardiacMR", detailedText=traceback.format_exc())
    return None


def has_result(case: Any) -> bool:
    return bool(case and case.result)


def has_numbers(case: Any) -> bool:
    return bool(case and case.analysis)
