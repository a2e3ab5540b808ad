"""What the two module files share."""

from typing import Any

import qt
import slicer
from slicer.ScriptedLoadableModule import ScriptedLoadableModuleWidget

from cardiacmr.mrml.logic import TASK, case_nodes
from cardiacmr.study import Task


class Widget(ScriptedLoadableModuleWidget):
    """Passes Slicer's calls on to the panel."""

    logic_class: type
    panel_class: type

    def setup(self) -> None:
        super().setup()
        self.logic = self.logic_class()
        self.panel = self.panel_class(self.layout, self.logic)

    def enter(self) -> None:
        self.panel.guard(self.panel.study.enter)

    def exit(self) -> None:
        self.panel.study.exit()

    def cleanup(self) -> None:
        self.panel.close()


def describe(parent: Any, title: str, help_text: str) -> None:
    parent.title, parent.categories, parent.helpText = title, ["Cardiac"], f"{help_text} Research software, not a medical device."
    parent.dependencies = ["DICOM", "Markups", "Plots", "SegmentEditor", "Segmentations", "Sequences", "Tables"]
    parent.contributors = ["The CardiacMR contributors"]
    parent.acknowledgementText = (
        "The networks were trained on ACDC (Bernard et al., 2018) and EMIDEC (Lalande et al., 2020). "
        "Their weights are licensed CC BY-NC-SA 4.0, for non-commercial use."
    )


def wake_for_saved_scenes(module_name: str, task: Task) -> None:
    """Build the panel when a scene with its studies is opened, so that the numbers follow edits made without visiting it."""

    def wake() -> None:
        if any(node.GetAttribute(TASK) == task for node in case_nodes()):
            slicer.util.getModuleWidget(module_name)

    def listen() -> None:
        slicer.mrmlScene.AddObserver(slicer.mrmlScene.EndImportEvent, lambda *_: qt.QTimer.singleShot(0, wake))

    slicer.app.connect("startupCompleted()", listen)
