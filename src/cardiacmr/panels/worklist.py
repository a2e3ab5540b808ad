"""The step List: a folder of studies or a batch's results, with each study's status."""

from html import escape
from pathlib import Path

import qt
import slicer

from cardiacmr.cohort.worklist import WorklistEntry, read_worklist
from cardiacmr.mrml.cases.case import Case
from cardiacmr.mrml.worklist.loading import LoadedStudy
from cardiacmr.panels import packages
from cardiacmr.panels.desk import desk
from cardiacmr.panels.module import MODULES
from cardiacmr.panels.panel import CONTOURS, LIST, Panel
from cardiacmr.panels.widgets import GREY, filling, paragraph, row, table, write_cells
from cardiacmr.results import shown
from cardiacmr.results.review import STATUS_NAMES

_HEADINGS = ("Study", "Status", "EF (%)", "Scar (%)", "Checks")


class WorklistSection:
    def __init__(self, panel: Panel) -> None:
        self._panel, form = panel, panel.forms[LIST]
        self._shown: list[list[str]] | None = None
        tip = "A folder in which each entry is one study, or the results of a batch"
        self.open_button = panel.button("Open a worklist…", tip, self._choose_list, on_case=False)
        tip = "Where the studies of these results lie"
        self.studies_button = panel.button("Studies' folder…", tip, self._choose_studies, on_case=False)
        self.table, self.summary = table(), paragraph(style=GREY)
        self.table.verticalScrollBarPolicy, self.table.focusPolicy = qt.Qt.ScrollBarAsNeeded, qt.Qt.NoFocus
        self.table.selectionBehavior, self.table.selectionMode = (
            qt.QAbstractItemView.SelectRows,
            qt.QAbstractItemView.SingleSelection,
        )
        self.table.toolTip = "Click a study to open it"
        panel.on(self.table, "cellClicked(int,int)", lambda: self.open(desk().entries[self.table.currentRow()]), on_case=False)
        for widget in (row(self.open_button, self.studies_button), self.summary, filling(self.table)):
            form.addRow(widget)
        desk().listeners.append(panel.update)
        desk().resume()
        if desk().entries and not panel.logic.case:
            panel.go_to(LIST)

    def close(self) -> None:
        desk().listeners.remove(self._panel.update)

    def holds(self, case: Case | None) -> bool:
        """Whether the case belongs to the study that was opened from the list."""
        return bool(case and (study := desk().study) and study.case in case.reading.cases)

    def update(self, case: Case | None) -> None:
        if not self._panel.worker.running:  # a study that is being left is saved once the next is on show
            desk().save()
        entries, study = desk().entries, desk().study
        if (rows := [*map(_cells, entries)]) != self._shown:
            self._shown = rows
            write_cells(self.table, _HEADINGS, rows)
            for number, entry in enumerate(entries):
                remark = entry.failure or entry.reader
                self.table.item(number, 1).setToolTip(remark and f"<p>{escape(remark)}</p>")
        self.table.clearSelection()
        for number, entry in enumerate(entries):
            if study and entry.folder == study.entry.folder:
                self.table.selectRow(number)
        self.studies_button.visible = any(entry.images is None for entry in entries)
        signed = sum(entry.status == "signed" for entry in entries)
        saving = (
            "Your work is saved as you go." if not case or self.holds(case) else "Work on the study on show is not saved here."
        )
        self.summary.text = f"{signed} of {len(entries)} signed. {saving}" if entries else ""

    def _choose_list(self) -> None:
        if folder := qt.QFileDialog.getExistingDirectory(slicer.util.mainWindow(), "Open a worklist"):
            self.open_list(Path(folder))

    def _choose_studies(self) -> None:
        folder = desk().folder
        if folder and (studies := qt.QFileDialog.getExistingDirectory(slicer.util.mainWindow(), "The folder of the studies")):
            self.open_list(folder, Path(studies))

    def open_list(self, folder: Path, studies: Path | None = None) -> None:
        def finish(entries: list[WorklistEntry]) -> None:
            desk().show_list(folder, studies, entries)
            self._panel.go_to(LIST)
            desk().prepare_next()

        needs = [*packages.FOLDER, *packages.NETWORKS, *packages.REPORT]
        self._panel.start("Reading the list", lambda: lambda _: read_worklist(folder, studies=studies), finish, needs)

    def open(self, entry: WorklistEntry | None) -> None:
        """Open this study, or with None the next."""
        if entry and (study := desk().study) and study.entry.folder == entry.folder:
            _show(study.case)
        else:
            self._panel.start("Opening the study", lambda: desk().prepare_opening(entry), self._show_loaded, packages.FOLDER)

    def _show_loaded(self, loaded: LoadedStudy | None) -> None:
        if loaded:
            _show(desk().open(loaded).case)
            desk().prepare_next()
        else:  # no study is left
            desk().close_study()
            self._panel.go_to(LIST)


def _show(case: Case) -> None:
    slicer.util.selectModule(MODULES[case.task])
    panel = slicer.util.getModuleWidget(MODULES[case.task]).panel
    if panel.logic.case is not case:
        panel.logic.select(case.volume)
    panel.go_to(CONTOURS)


def _cells(entry: WorklistEntry) -> list[str]:
    numbers = ("" if value is None else shown(value, 0) for value in (entry.ef_percent, entry.scar_percent))
    return [entry.name, "Failed" if entry.failure else STATUS_NAMES[entry.status], *numbers, str(entry.open_checks or "")]
