"""The `qt` and `ctk` modules: every class, member and signal that the panels may use.

List only what Qt 5.15 has too, and what Slicer's PythonQt exposes.
"""

from types import SimpleNamespace

from PySide6 import QtCore, QtGui, QtWidgets

from . import imitations
from .pythonqt import expose

_Qt, _W = QtCore.Qt, QtWidgets
expose(QtCore.QSize, methods="height")
expose(QtGui.QFontMetrics, methods="height")
expose(_W.QListWidgetItem)
_widget = expose(
    _W.QWidget, properties="enabled visible toolTip styleSheet sizeHint", methods="layout setFixedHeight fontMetrics"
)
_layout = expose(_W.QLayout, methods="addWidget setContentsMargins")
_button = expose(_W.QAbstractButton, _widget, properties="text checked checkable", signals="clicked()")
_view = expose(
    _W.QAbstractItemView,
    _widget,
    properties="editTriggers alternatingRowColors verticalScrollBarPolicy horizontalScrollBarPolicy",
    NoEditTriggers=_W.QAbstractItemView.NoEditTriggers,
)
_classes = [
    _widget,
    _view,
    expose(_W.QHBoxLayout, _layout),
    expose(_W.QVBoxLayout, _layout, methods="addStretch"),
    expose(_W.QFormLayout, _layout, methods="addRow"),
    expose(_W.QLabel, _widget, properties="text textFormat wordWrap alignment scaledContents", methods="setPixmap"),
    expose(_W.QPushButton, _button),
    expose(_W.QCheckBox, _button),
    expose(_W.QLineEdit, _widget, properties="text modified", signals="editingFinished()"),
    expose(_W.QComboBox, _widget, properties="count currentIndex", methods="itemText clear addItems", signals="activated(int)"),
    expose(_W.QSlider, _widget, properties="value maximum", signals="valueChanged(int) actionTriggered(int)"),
    expose(_W.QProgressBar, _widget, properties="value format"),
    expose(
        _W.QDoubleSpinBox,
        _widget,
        properties="value minimum maximum decimals singleStep suffix specialValueText keyboardTracking",
        signals="valueChanged(double)",
    ),
    expose(
        _W.QListWidget, _view, properties="wordWrap currentRow", methods="clear addItems", signals="itemClicked(QListWidgetItem*)"
    ),
    expose(
        _W.QTableWidget,
        _view,
        properties="rowCount columnCount showGrid",
        methods="setItem setHorizontalHeaderLabels horizontalHeader verticalHeader",
    ),
    expose(_W.QTableWidgetItem, methods="setTextAlignment"),
    expose(
        _W.QHeaderView,
        _view,
        properties="defaultSectionSize",
        methods="setSectionResizeMode length",
        Stretch=_W.QHeaderView.Stretch,
        ResizeToContents=_W.QHeaderView.ResizeToContents,
    ),
    expose(QtGui.QPixmap, methods="loadFromData setDevicePixelRatio"),
    expose(QtCore.QByteArray),
    expose(
        QtCore.QTimer,
        properties="active",
        methods="setSingleShot start stop",
        signals="timeout()",
        singleShot=staticmethod(lambda msec, slot: QtCore.QTimer.singleShot(msec, slot)),
    ),
]
_CONSTANTS = "AlignLeft", "AlignRight", "AlignCenter", "AlignVCenter", "Horizontal", "PlainText", "ScrollBarAlwaysOff"

qt = SimpleNamespace(
    **{each.__name__: each for each in _classes},
    Qt=SimpleNamespace(**{name: getattr(_Qt, name) for name in _CONSTANTS}),
    QUrl=SimpleNamespace(fromLocalFile=lambda path: QtCore.QUrl.fromLocalFile(path)),
)
ctk = SimpleNamespace(ctkCollapsibleButton=expose(imitations.ctkCollapsibleButton, _widget, properties="text collapsed"))
qMRMLNodeComboBox = expose(
    imitations.qMRMLNodeComboBox,
    _widget,
    properties="nodeTypes noneEnabled noneDisplay addEnabled removeEnabled",
    methods="setMRMLScene currentNode setCurrentNode",
    signals="nodeActivated(vtkMRMLNode*)",
)
