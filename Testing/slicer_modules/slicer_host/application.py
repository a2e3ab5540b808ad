"""What the Slicer application gives a scripted module, with dialogs that tests answer and read."""

import importlib.util
import sys
import time
import unittest
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import slicer

from cardiacmr.mrml.core import start_scene

from . import dicom, toolkit
from .editor import SegmentEditor
from .imitations import SELECTORS

qt, user = toolkit.qt, toolkit.user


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
        viewport: the widget that would hold the views.
        faults: exceptions in slots and observers, which Slicer would only print.
    """

    def __init__(self):
        start_scene()
        self.widgets, self.modules, self.samples = {}, {}, {}
        self.reset()
        bases = ScriptedLoadableModule, ScriptedLoadableModuleWidget, ScriptedLoadableModuleLogic, ScriptedLoadableModuleTest
        sys.modules |= {
            "qt": qt,
            "ctk": toolkit.ctk,
            "DICOMLib": dicom,
            "SampleData": SimpleNamespace(SampleDataLogic=SimpleNamespace(registerCustomSampleDataSource=self._add_sample)),
            "slicer.ScriptedLoadableModule": SimpleNamespace(**{base.__name__: base for base in bases}),
        }
        qt.QDesktopServices = SimpleNamespace(openUrl=lambda url: self.opened.append(Path(url.toLocalFile())))
        qt.QFileDialog = SimpleNamespace(
            getExistingDirectory=lambda parent, title: str(self.answers.pop(0)),
            getOpenFileNames=lambda parent, title, folder, kinds: tuple(map(str, self.answers.pop(0))),
        )
        slicer.qMRMLNodeComboBox, slicer.dicomDatabase = toolkit.qMRMLNodeComboBox, dicom.Database()
        slicer.app = SimpleNamespace(testingEnabled=lambda: False)
        slicer.app.layoutManager = lambda: SimpleNamespace(viewport=lambda: self.viewport)
        slicer.util.showStatusMessage = lambda text: setattr(self, "status", text)
        slicer.modules.sequences.showSequenceBrowser = lambda browser: setattr(self, "toolbar", browser)
        slicer.util.mainWindow = lambda: None
        slicer.util.errorDisplay = self._show_error
        slicer.util.confirmOkCancelDisplay = lambda text: self.answers.pop(0)
        slicer.util.getModuleWidget, slicer.util.selectModule = self.widget, self.select

    def reset(self):
        for widget in self.widgets.values():
            widget.cleanup()
        for selector in list(SELECTORS):
            with suppress(RuntimeError, ValueError):  # Qt has deleted it
                selector.setMRMLScene(None)
        SELECTORS.clear()
        toolkit.LIVING.clear()
        self.windows, self.viewport, self.status, self.toolbar = [], qt.QWidget(), "", None
        self.viewport.visible = True
        self.widgets, self.current = {}, None
        self.answers, self.errors, self.faults, self.opened = [], [], [], []
        start_scene()

    def load_module(self, path):
        """As Slicer does: the file's top-level class of the same name is the module."""
        spec = importlib.util.spec_from_file_location(path.stem, path)
        self.modules[path.stem] = sys.modules[path.stem] = module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        module.instance = getattr(module, path.stem)(ModuleDescription())
        self.settle()

    def reload(self, name):
        """As the Reload button: a new widget in the old one's place, which is set up and not entered."""
        self.widgets.pop(name).cleanup()
        return self.widget(name, is_entered=self.current == name)

    def widget(self, name, is_entered=False):
        if name == "SegmentEditor" and name not in self.widgets:
            self.widgets[name] = SegmentEditor()
        elif name not in self.widgets:
            self.windows.append(window := qt.QWidget())
            qt.QVBoxLayout(window)
            parent = SimpleNamespace(window=window, layout=window.layout, isEntered=is_entered)
            self.widgets[name] = getattr(self.modules[name], f"{name}Widget")(parent)
            self.widgets[name].setup()
            window.visible = True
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
            user.wait(1)
            if self.faults:
                raise self.faults.pop(0)
            if not any(each.active for each in list(toolkit.LIVING) if isinstance(each, qt.QTimer)):
                return
            assert time.monotonic() < deadline, "a panel never comes to rest"

    def press(self, button):
        """A click, without waiting for what it starts. A folded box is opened first."""
        box = button
        while (box := box.parent()) is not None:
            if getattr(box, "collapsed", False):
                box.collapsed = False
        assert button.enabled, f"{button.text} is disabled"
        assert button.visible, f"{button.text} is hidden"
        user.click(button, 8, button.height // 2)

    def click(self, button):
        self.press(button)
        self.settle()

    def keys(self, widget, sequence):
        user.keys(widget, sequence)
        self.settle()

    def choose(self, combo, item):
        """A node of a node selector, or the index or text of a combo box's item."""
        assert combo.enabled
        index = item if isinstance(item, int) else combo.findText(item) if isinstance(item, str) else combo.index_of(item)
        assert index >= 0
        combo.currentIndex = index - 1
        user.key(combo, qt.Qt.Key_Down)
        self.settle()

    def _add_sample(self, *, category, sampleName, nodeNames, customDownloader):
        self.samples[sampleName] = lambda: customDownloader(None)

    def _show_error(self, text, title, **properties):
        self.errors.append(text)
        if "detailedText" in properties:
            self.faults.append(AssertionError(properties["detailedText"]))
        user.wait(30)  # the dialog has an event loop of its own
