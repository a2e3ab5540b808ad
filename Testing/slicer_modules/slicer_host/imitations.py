"""The two CTK and Slicer widgets that the panels use, rebuilt from plain Qt."""

import slicer
from PySide6 import QtCore, QtGui, QtWidgets

HEADER = 26


class ctkCollapsibleButton(QtWidgets.QWidget):
    def __init__(self):
        super().__init__()
        self.text, self._collapsed = "", False
        self.setContentsMargins(0, HEADER, 0, 0)

    @property
    def collapsed(self):
        return self._collapsed

    @collapsed.setter
    def collapsed(self, collapsed):
        self._collapsed = collapsed
        self.setMinimumHeight(HEADER if collapsed else 0)
        self.setMaximumHeight(HEADER if collapsed else 2**24 - 1)

    def paintEvent(self, event):
        painter = QtGui.QPainter(self)
        bar = QtCore.QRect(0, 0, self.width(), HEADER - 2)
        painter.fillRect(bar, QtGui.QColor("#dcdcdc"))
        painter.drawText(bar.adjusted(8, 0, 0, 0), QtCore.Qt.AlignVCenter, f"{'▸' if self._collapsed else '▾'}  {self.text}")


class qMRMLNodeComboBox(QtWidgets.QComboBox):
    """As the real one, it follows the scene, and without `noneEnabled` it selects a node on its own."""

    nodeActivated = QtCore.Signal(object)

    def __init__(self):
        super().__init__()
        self.nodeTypes = ()
        self.noneEnabled, self.noneDisplay, self.addEnabled, self.removeEnabled = False, "None", True, True
        self._nodes, self._current, self._scene, self._tags = [], None, None, []
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)

    def setMRMLScene(self, scene):
        for tag in self._tags:
            self._scene.RemoveObserver(tag)
        events = (
            slicer.vtkMRMLScene.NodeAddedEvent,
            slicer.vtkMRMLScene.NodeRemovedEvent,
            slicer.vtkMRMLScene.EndBatchProcessEvent,
        )
        self._scene, self._tags = scene, [scene.AddObserver(event, self._follow) for event in events] if scene else []
        self._follow()

    def _listed(self, node):
        return any(map(node.IsA, self.nodeTypes)) and not node.GetHideFromEditors()

    def _follow(self, *_):
        if self._scene and self._scene.IsBatchProcessing():
            return
        self._nodes = [None] * self.noneEnabled + list(filter(self._listed, self._scene.GetNodes() if self._scene else []))
        self.clear()
        self.addItems([node.GetName() if node else self.noneDisplay for node in self._nodes])
        self.setCurrentNode(self._current if self._current in self._nodes else next(iter(self._nodes), None))

    def currentNode(self):
        return self._current

    def setCurrentNode(self, node):
        node = node if node in self._nodes else None
        self.setCurrentIndex(self._nodes.index(node) if node in self._nodes else -1)
        self._current = node

    def choose(self, node):
        """As a user would."""
        assert node in self._nodes, "the selector does not offer this node"
        self.setCurrentNode(node)
        self.nodeActivated.emit(node)
