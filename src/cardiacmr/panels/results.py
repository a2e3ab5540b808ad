"""The Results section: the numbers and the bullseyes."""

from typing import Any

import qt
import slicer

from cardiacmr.measure.table import rows_of
from cardiacmr.mrml.case import Case
from cardiacmr.panels.panel import Panel, has_numbers
from cardiacmr.panels.widgets import GREY, fill_table, label, row, show_picture, table
from cardiacmr.report.bullseye import bullseyes_of
from cardiacmr.report.conventions import method_of, scope_of
from cardiacmr.results import Results
from cardiacmr.study import Analysis

_ALWAYS = {"lv_ef_percent", "lv_mass_g"}  # their absence is news


class ResultsSection:
    def __init__(self, panel: Panel) -> None:
        self._panel = panel
        self._shown: Analysis | None = None
        self._drawn: list[Any] = [None, None]
        self.form = panel.box("Results", needs=has_numbers)
        self.status, self.table, self.bullseyes = label(style="font-weight: bold"), table(), [qt.QLabel(), qt.QLabel()]
        self.chart_button = panel.button("Show chart", "Add the chart to the view layout", self._show_chart)
        self.scope = label(style=GREY)
        for widget in (self.status, self.table, self.scope, row(*self.bullseyes)):
            self.form.addRow(widget)
        self._show(None)

    def update(self, case: Case | None) -> None:
        if (analysis := case.analysis if case else None) is not self._shown:
            self._show(analysis)

    def _show(self, analysis: Analysis | None) -> None:
        self._shown, results = analysis, analysis.results if analysis else None
        self.status.text = _status(results) if results else "No results yet."
        rows = [each for each in rows_of(results) if each.value is not None or each.key in _ALWAYS] if results else []
        cells = [
            (
                each.name,
                each.text_with_unit,
                each.indexed_text and f"{each.indexed_text} {each.indexed_unit}",
            )
            for each in rows
        ]
        fill_table(self.table, ("Measurement", "Value", "Indexed")[: 2 + any(each.indexed_text for each in rows)], cells)
        self.scope.text = scope_of(results) if results else ""
        self.scope.visible = bool(self.scope.text)
        maps = bullseyes_of(results) if results else []
        for place, bullseye in enumerate([*maps[:1], *maps[1:][-1:], None, None][:2]):  # the report's first and last
            content = bullseye and (bullseye.title, bullseye.named, bullseye.values.tobytes())
            if content != self._drawn[place] or not content:
                self._drawn[place] = content
                show_picture(self.bullseyes[place], bullseye.picture().reduce(2) if bullseye else None)

    def _show_chart(self) -> None:
        slicer.modules.plots.logic().ShowChartInLayout(self._panel.case.chart())


def _status(results: Results) -> str:
    method = "own threshold" if results["parameters"].get("threshold_set_by_reader") else method_of(results)
    return f"Method: {method}. " + ("Edited by the reader." if results["edited"] else "Not edited.")
