"""What the Slicer application gives a scripted module, with dialogs that tests answer and read."""

import importlib.util
import sys
import time
import unittest
from pathlib import Path
from types import SimpleNamespace

import slicer
from PySide6 import QtCore, QtWidgets

from cardiacmr.mrml.core import start_scene

from . import dicom, widgets
from .editor import SegmentEditor
from .pythonqt import LIVING
from .widgets import qt


class ScriptedLoadableModule:
    def __init__(self, parent):
        self.parent = parent


class ScriptedLoadableModuleWidget:
    def __init__(self, parent):
        self.parent, self.layout = parent, parent.layout()

    def setup(self):
        """In Slicer this adds the developer's section."""


class ScriptedLoadableModuleLogic:
    def __init__(self):
        self.moduleName = type(self).__name__.removesuffix("Logic")


class ScriptedLoadableModuleTest(unittest.TestCase):
    def delayDisplay(self, message):
        print(message)


class ModuleDescription:
    __slots__ = ("acknowledgementText", "categories", "contributors", "dependencies", "helpText", "title")


class Host:
    """One per process. `reset` starts each test.

    Attributes:
        answers: what the user will give to the next file dialogs and questions, in order.
        errors: the error dialogs that were shown.
        faults: exceptions in slots and observers, which Slicer would only print.
    """

    def __init__(self):
        self.qt_application = QtWidgets.QApplication.instance() or QtWidgets.QApplication([])
        self.qt_application.setStyle("Fusion")
        start_scene()
        self.widgets, self.modules, self.on_startup = {}, {}, []
        self.reset()
        bases = ScriptedLoadableModule, ScriptedLoadableModuleWidget, ScriptedLoadableModuleLogic, ScriptedLoadableModuleTest
        sys.modules |= {
            "qt": qt,
            "ctk": widgets.ctk,
            "DICOMLib": dicom,
            "slicer.ScriptedLoadableModule": SimpleNamespace(**{base.__name__: base for base in bases}),
        }
        qt.QDesktopServices = SimpleNamespace(openUrl=lambda url: self.opened.append(Path(url.toLocalFile())))
        qt.QFileDialog = SimpleNamespace(
            getExistingDirectory=lambda parent, title: str(self.answers.pop(0)),
            getOpenFileNames=lambda parent, title, folder, kinds: tuple(map(str, self.answers.pop(0))),
        )
        slicer.qMRMLNodeComboBox, slicer.dicomDatabase = widgets.qMRMLNodeComboBox, dicom.Database()
        slicer.app = SimpleNamespace(connect=lambda signal, slot: {"startupCompleted()": self.on_startup}[signal].append(slot))
        slicer.util.mainWindow = lambda: None
        slicer.util.errorDisplay = self._show_error
        slicer.util.confirmOkCancelDisplay = lambda text: self.answers.pop(0)
        slicer.util.getModuleWidget, slicer.util.selectModule = self.widget, self.select

    def reset(self):
        for widget in self.widgets.values():
            widget.cleanup()
        for each in list(LIVING):
            if isinstance(each, widgets.qMRMLNodeComboBox):
                each.setMRMLScene(None)
        LIVING.clear()
        self.widgets, self.current = {}, None
        self.answers, self.errors, self.faults, self.opened = [], [], [], []
        start_scene()

    def load_module(self, path):
        """As Slicer does: the file's top-level class of the same name is the module."""
        spec = importlib.util.spec_from_file_location(path.stem, path)
        self.modules[path.stem] = sys.modules[path.stem] = module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        module.instance = getattr(module, path.stem)(ModuleDescription())
        while self.on_startup:
            self.on_startup.pop()()

    def widget(self, name):
        if name == "SegmentEditor" and name not in self.widgets:
            self.widgets[name] = SegmentEditor()
        elif name not in self.widgets:
            parent = qt.QWidget()
            qt.QVBoxLayout(parent)
            self.widgets[name] = getattr(self.modules[name], f"{name}Widget")(parent)
            self.widgets[name].setup()
            parent.visible = True
        return self.widgets[name]

    def select(self, name):
        if self.current:
            self.widgets[self.current].exit()
        self.current = name
        self.widget(name).enter()
        return self.widgets[name]

    def settle(self):
        """Run the event loop until the panels have nothing left to do."""
        deadline = time.monotonic() + 600
        while True:
            self.qt_application.processEvents()
            if self.faults:
                raise self.faults.pop(0)
            if not any(each.active for each in list(LIVING) if isinstance(each, qt.QTimer)):
                return
            assert time.monotonic() < deadline, "a panel never comes to rest"
            QtCore.QThread.msleep(1)

    def click(self, button):
        assert button.enabled, f"{button.text} is disabled"
        assert button.visible, f"{button.text} is hidden"
        button.real.click()
        self.settle()

    def choose(self, combo, item):
        """A node of a node selector, or the index or text of a combo box's item."""
        assert combo.enabled
        if isinstance(combo, widgets.qMRMLNodeComboBox):
            combo.real.choose(item)
        else:
            combo.currentIndex = index = combo.real.findText(item) if isinstance(item, str) else item
            assert 0 <= index < combo.count
            combo.real.activated.emit(index)
        self.settle()

    def _show_error(self, text, title, **properties):
        self.errors.append(text)
        if "detailedText" in properties:
            self.faults.append(AssertionError(properties["detailedText"]))
