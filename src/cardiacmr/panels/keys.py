"""Undo and redo, and the arrow keys."""

from collections.abc import Callable, Iterable
from typing import Any

import qt
import slicer

from cardiacmr.mrml import views
from cardiacmr.mrml.case import Case
from cardiacmr.panels.panel import Panel
from cardiacmr.panels.widgets import row

_ARROWS = {"Up": (1, 0), "Down": (-1, 0), "Right": (0, 1), "Left": (0, -1)}


class Undo:
    """Its keys work anywhere in the window while its buttons are on show, so the Segment Editor keeps its own."""

    def __init__(self, panel: Panel, form: Any) -> None:
        def undo() -> None:
            panel.case.undo()

        def redo() -> None:
            panel.case.redo()

        self.undo_button = panel.button("Undo", "The last correction, of any kind (Ctrl+Z)", undo)
        self.redo_button = panel.button("Redo", "Ctrl+Y or Ctrl+Shift+Z", redo)
        self.layout_button = panel.button("Cardiac layout", "Short axis, long axes, 3D and chart", panel.logic.show_layout)
        self.widget = row(self.undo_button, self.redo_button, self.layout_button)
        actions = {"Ctrl+Z": undo, "Ctrl+Y": redo, "Ctrl+Shift+Z": redo}
        self._shortcuts = [_shortcut(panel, self.widget, keys, action) for keys, action in actions.items()]
        form.addRow(self.widget)

    def update(self, case: Case | None) -> None:
        self.undo_button.enabled, self.redo_button.enabled = (bool(case and case.history.can_move(by)) for by in (-1, 1))


class Arrows:
    """Up and down step through the slices, and right and left through the phases, while the views or `widgets` have the focus."""

    def __init__(self, panel: Panel, widgets: Iterable[Any]) -> None:
        self._panel, manager = panel, slicer.app.layoutManager()
        parents = [*widgets, *([manager.viewport()] if manager else [])]
        self._shortcuts = [self._arrow(parent, key, *steps) for parent in parents for key, steps in _ARROWS.items()]

    def update(self, case: Case | None) -> None:
        """Slicer's views have their own use for these keys, which they keep in other modules and over other images."""
        enabled = bool(case and self._panel.study.is_active and case.in_view)
        for shortcut in self._shortcuts:
            shortcut.enabled = enabled

    def _arrow(self, parent: Any, key: str, slices: int, phases: int) -> Any:
        shortcut = _shortcut(self._panel, parent, key, lambda: self._step(slices, phases))
        shortcut.context = qt.Qt.WidgetWithChildrenShortcut
        return shortcut

    def _step(self, to_base: int, phases: int) -> None:
        case = self._panel.case
        images, level = case.images, views.level_on_show(case.images)
        if phases:
            views.go_to(images, phase=(images.phase + phases) % len(images.frames))
        elif level is not None:
            step = -to_base if case.analysis and case.analysis.results["slice_order"] == "base_to_apex" else to_base
            views.jump(images, min(max(round(level) + step, 0), images.shape[1] - 1))


def _shortcut(panel: Panel, parent: Any, keys: str, action: Callable[[], None]) -> Any:
    shortcut = qt.QShortcut(parent)
    shortcut.key = qt.QKeySequence(keys)
    return panel.on(shortcut, "activated()", action)
