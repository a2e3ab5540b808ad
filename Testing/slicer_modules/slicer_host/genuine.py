"""The toolkit on real PythonQt."""

import ctypes
import inspect
import os
from types import SimpleNamespace
from weakref import WeakSet

from . import imitations

ctypes.PyDLL(os.environ["CARDIACMR_PYTHONQT"], ctypes.RTLD_GLOBAL).start()

from PythonQt import QtCore, QtGui, user  # noqa: E402 (the library has just made this module)

__all__ = ["LIVING", "ctk", "qMRMLNodeComboBox", "qt", "user"]
LIVING = WeakSet()


class QTimer(QtCore.QTimer):
    """Known to the host, which waits for it."""

    def __init__(self):
        super().__init__()
        LIVING.add(self)


class ctkCollapsibleButton(QtGui.QWidget, imitations.Collapsible):
    def __init__(self):
        QtGui.QWidget.__init__(self)
        self.prepare(QtGui.QLabel(self))


class qMRMLNodeComboBox(QtGui.QComboBox, imitations.NodeSelector):
    def __init__(self):
        QtGui.QComboBox.__init__(self)
        self.prepare(lambda slot: self.activated.connect(slot))

    def connect(self, signature, slot):
        assert signature == "nodeActivated(vtkMRMLNode*)"
        self.nodeActivated.connect(lambda node: slot(*[node][: len(inspect.signature(slot).parameters)]))
        return True


qt = SimpleNamespace(**vars(QtCore) | vars(QtGui) | {"QTimer": QTimer})
ctk = SimpleNamespace(ctkCollapsibleButton=ctkCollapsibleButton)
