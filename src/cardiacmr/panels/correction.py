"""The section "Check and correct": warnings, the Segment Editor, and results kept for their edits."""

from typing import Any

import qt
import slicer

from cardiacmr.mrml import views
from cardiacmr.mrml.segments import ENDO, find_segment
from cardiacmr.panels.panel import Panel, has_result
from cardiacmr.panels.widgets import label, set_items


class CorrectionSection:
    """A panel adds its own rows to `form`, then calls `finish`."""

    def __init__(self, panel: Panel, first_segment: str = ENDO) -> None:
        self._panel, self._first_segment = panel, first_segment
        self._notices: list[dict[str, Any]] = []
        self.form = panel.box("Check and correct", needs=lambda case: case and case.results)
        self.results = panel.on(qt.QComboBox(), "activated(int)", self._choose)
        self.results.toolTip = "Earlier results that you edited are kept here"
        self.problem = label(style="color: #c9302c")
        self.warnings = panel.on(qt.QListWidget(), "itemClicked(QListWidgetItem*)", self._jump)
        self.warnings.wordWrap, self.warnings.toolTip = True, "Click a warning to see its slice and phase"
        self.warnings.horizontalScrollBarPolicy = qt.Qt.ScrollBarAlwaysOff
        self.edit_button = panel.button("Edit contours", "Open the Segment Editor on the images on show", self._edit)
        for widget in (self.results, self.problem, self.warnings):
            self.form.addRow(widget)

    def finish(self) -> None:
        self.form.addRow(self.edit_button)

    def update(self, case: Any) -> None:
        results, result = (case.results, case.result) if case else ([], None)
        set_items(self.results, [each.segmentation.GetName() for each in results], results.index(result) if result else -1)
        self.results.visible = len(results) > bool(result)
        self.edit_button.enabled = has_result(case)
        self.problem.text = case.problem if case else ""
        self.problem.visible = bool(self.problem.text)
        notices = case.analysis.results["warnings"] if case and case.analysis else []
        if notices != self._notices:
            self._notices = notices
            self.warnings.clear()
            self.warnings.addItems([_sentence(notice, case.images.browser is not None) for notice in notices])
            self.warnings.setFixedHeight(self.warnings.fontMetrics().height() * min(3 * len(notices), 7) + 8)
        self.warnings.visible = bool(notices)

    def _choose(self) -> None:
        self._panel.case.choose(self._panel.case.results[self.results.currentIndex])

    def _jump(self) -> None:
        notice = self._notices[self.warnings.currentRow]
        views.go_to(self._panel.case.images, index=notice["slice"], phase=notice["phase"])

    def _edit(self) -> None:
        open_editor(self._panel.case, self._panel.case.result.segmentation, self._first_segment)


def open_editor(case: Any, segmentation: Any, key: str) -> None:
    views.go_to(case.images)
    segmentation.SetDisplayVisibility(True)
    slicer.util.selectModule("SegmentEditor")
    editor = slicer.util.getModuleWidget("SegmentEditor").editor
    editor.setSegmentationNode(segmentation)
    editor.setSourceVolumeNode(case.volume)
    editor.setCurrentSegmentID(find_segment(segmentation.GetSegmentation(), key))
    editor.mrmlSegmentEditorNode().SetOverwriteMode(slicer.vtkMRMLSegmentEditorNode.OverwriteNone)  # the segments overlap


def _sentence(notice: dict[str, Any], has_phases: bool) -> str:
    names = ("slice", "phase") if has_phases else ("slice",)
    place = ", ".join(f"{name} {notice[name] + 1}" for name in names if notice[name] is not None)
    return f"⚠ {place.capitalize()}: {notice['text']}" if place else f"⚠ {notice['text']}"
