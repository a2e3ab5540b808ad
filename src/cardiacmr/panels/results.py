"""The Results section: the numbers and the bullseyes."""

from typing import Any

import qt
import slicer

from cardiacmr.measure.table import rows_of
from cardiacmr.panels.panel import Panel, has_numbers
from cardiacmr.panels.pictures import bullseye_png, bullseyes, scope
from cardiacmr.panels.widgets import fill_table, label, row, show_picture, table
from cardiacmr.study import Analysis


class ResultsSection:
    def __init__(self, panel: Panel) -> None:
        self._panel = panel
        self._shown: Analysis | None = None
        self._drawn: list[Any] = [None, None]
        self.form = panel.box("Results", needs=has_numbers)
        self.status, self.table, self.bullseyes = label(style="font-weight: bold"), table(), [qt.QLabel(), qt.QLabel()]
        self.chart_button = panel.button("Show chart", "Add the chart to the view layout", self._show_chart)
        self.scope = label(style="color: gray")
        for widget in (self.status, self.table, self.scope, row(*self.bullseyes)):
            self.form.addRow(widget)
        self._show(None)

    def update(self, case: Any) -> None:
        if (analysis := case.analysis if case else None) is not self._shown:
            self._show(analysis)

    def _show(self, analysis: Analysis | None) -> None:
        self._shown, results = analysis, analysis.results if analysis else {}
        self.status.text = _status(results) if results else "No results yet."
        rows = [each for each in rows_of(results) if each.value is not None or each.key in _ALWAYS] if results else []
        cells = [
            (each.name, f"{each.text} {each.unit}", each.indexed_text and f"{each.indexed_text} {each.indexed_unit}")
            for each in rows
        ]
        fill_table(self.table, ("Measurement", "Value", "Indexed")[: 2 + any(each.indexed_text for each in rows)], cells)
        self.scope.text = scope(results) if results else ""
        self.scope.visible = bool(self.scope.text)
        for place, bullseye in enumerate([*(bullseyes(results) if results else ()), None, None][:2]):
            content = bullseye and (bullseye.title, bullseye.named, bullseye.values.tobytes())
            if content != self._drawn[place] or not content:
                self._drawn[place] = content
                show_picture(self.bullseyes[place], bullseye_png(bullseye) if bullseye else None)

    def _show_chart(self) -> None:
        slicer.modules.plots.logic().ShowChartInLayout(self._panel.case.chart())


_ALWAYS = {"lv_ef_percent", "lv_mass_g"}  # their absence is news


def _status(results: dict[str, Any]) -> str:
    method = "own threshold" if results["parameters"].get("threshold_set_by_reader") else results["method"]
    return f"Method: {method}. " + ("Edited by the reader." if results["edited"] else "Not edited.")
