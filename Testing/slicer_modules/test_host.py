"""The host refuses what PythonQt would, or the other tests would prove little."""

import numpy as np
import pytest

from .slicer_host.widgets import ctk, qt


@pytest.mark.parametrize(
    "misuse",
    [
        lambda: qt.QLabel().text(),
        lambda: qt.QLabel(text="keyword"),
        lambda: qt.QVBoxLayout().addWidget(qt.QLabel(), stretch=1),
        lambda: setattr(qt.QLabel(), "own_attribute", 1),
        lambda: setattr(qt.QSlider(), "value", np.int64(1)),
        lambda: qt.QPushButton().connect("click()", print),
        lambda: qt.QCheckBox().connect("checkStateChanged(Qt::CheckState)", print),
        lambda: ctk.ctkCollapsibleButton().setCollapsed(True),
        lambda: qt.QTreeView,
    ],
)
def test_a_usage_that_is_wrong_or_unlisted_fails(misuse):
    with pytest.raises((AttributeError, TypeError)):
        misuse()


def test_a_slots_default_argument_is_overwritten_and_its_exception_fails_the_test(host):
    slider = qt.QSlider()
    slider.connect("valueChanged(int)", lambda divisor=1: 1 / (divisor - 5))
    slider.value = 5
    with pytest.raises(ZeroDivisionError):
        host.settle()
