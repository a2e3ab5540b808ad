"""PythonQt's conventions, enforced on PySide6 objects."""

import inspect
import sys
from weakref import WeakSet

import numpy as np
from PySide6 import QtCore

CLASSES = {}
LIVING = WeakSet()


def _inward(value):
    if isinstance(value, np.generic):
        raise TypeError(f"PythonQt does not convert {type(value).__name__}")
    return value.real if isinstance(value, Proxy) else value


def _outward(value):
    if isinstance(value, list):
        return tuple(value)
    if type(value).__module__.startswith("PySide6") or isinstance(value, QtCore.QObject):
        proxy = object.__new__(next(CLASSES[kind] for kind in type(value).__mro__ if kind in CLASSES))
        proxy.__dict__["real"] = value
        return proxy
    return value


def _positional_count(slot):
    parameters = inspect.signature(slot).parameters.values()
    takes_all = not inspect.isroutine(slot) or any(each.kind is each.VAR_POSITIONAL for each in parameters)
    return None if takes_all else sum(each.kind is not each.KEYWORD_ONLY for each in parameters)


class Proxy:
    """Properties are attributes, methods take no keywords, and nothing else exists."""

    kind, properties, methods, signals = None, frozenset(), frozenset(), frozenset()

    def __init__(self, *arguments):
        self.__dict__["real"] = self.kind(*map(_inward, arguments))
        LIVING.add(self)

    def __getattr__(self, name):
        if name in self.properties:
            return _outward(self.real.property(name) if self._is_qt_property(name) else getattr(self.real, name))
        if name in self.methods:
            assert not self._is_qt_property(name), f"the property {name} hides the method"
            return lambda *arguments: _outward(getattr(self.real, name)(*map(_inward, arguments)))
        raise AttributeError(f"{type(self).__name__} has no listed member {name!r}")

    def __setattr__(self, name, value):
        if name not in self.properties:
            raise AttributeError(f"{type(self).__name__} has no listed property {name!r}")
        if not self._is_qt_property(name):
            setattr(self.real, name, _inward(value))
        else:
            getattr(self.real, f"set{name[0].upper()}{name[1:]}")(_inward(value))

    def _is_qt_property(self, name):
        return isinstance(self.real, QtCore.QObject) and self.real.metaObject().indexOfProperty(name) >= 0

    def connect(self, signature, slot):
        if signature not in self.signals:
            raise AttributeError(f"{type(self).__name__} has no listed signal {signature!r}")
        name, types = signature[:-1].split("(")
        given, wanted = len(types.split(",")) if types else 0, _positional_count(slot)

        def call(*arguments):
            try:
                slot(*[_outward(each) for each in arguments][:given][:wanted])
            except Exception:  # noqa: BLE001 (Slicer prints it and goes on; here the test fails afterwards)
                sys.excepthook(*sys.exc_info())

        getattr(self.real, name).connect(call if not given else lambda first, *rest: call(first, *rest))
        return True


def expose(kind, base=Proxy, *, properties="", methods="", signals="", **constants):
    """The class as Slicer's Python sees it, with the listed members only."""
    members = {
        "kind": kind,
        "properties": base.properties | set(properties.split()),
        "methods": base.methods | set(methods.split()),
        "signals": base.signals | set(signals.split()),
    }
    CLASSES[kind] = type(kind.__name__, (base,), members | constants)
    return CLASSES[kind]
