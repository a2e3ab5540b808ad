"""Finding a method by name. Methods are imported on demand, so that each needs only its own libraries.

A method is the module `cardiacmr.<task>.<name>`. It has a frozen dataclass `Parameters`, whose fields are bool, int, float or
str and all have defaults, and the `segment` function that its task's package describes.
"""

from collections.abc import Mapping
from dataclasses import asdict
from importlib import import_module
from math import isfinite
from types import ModuleType
from typing import Any

from cardiacmr.errors import InputError
from cardiacmr.options import CINE_METHODS, SCAR_METHODS
from cardiacmr.study import Task

_TRUTHS = {"true": True, "on": True, "yes": True, "1": True, "false": False, "off": False, "no": False, "0": False}


def load_method(task: Task, name: str) -> ModuleType:
    names = CINE_METHODS if task == "cine" else SCAR_METHODS
    if name not in names:
        raise InputError(f"There is no {task} method called {name!r}. Choose from {', '.join(names)}.")
    return import_module(f"cardiacmr.{task}.{name}")


def parameters_of(method: ModuleType, overrides: Mapping[str, Any]) -> Any:
    """The method's `Parameters` with the overrides, which may be given as text."""
    defaults = asdict(method.Parameters())
    for name in overrides:
        if name not in defaults:
            raise InputError(f"This method has no parameter {name!r}. It has: {', '.join(defaults) or 'none'}.")
    return method.Parameters(**{name: _typed(name, value, type(defaults[name])) for name, value in overrides.items()})


def _typed(name: str, value: Any, kind: type) -> Any:
    try:
        typed = _TRUTHS[str(value).lower()] if kind is bool else kind(str(value))
        if kind is not float or isfinite(typed):
            return typed
    except (KeyError, ValueError):
        pass
    wanted = {bool: "true or false", int: "a whole number"}.get(kind, "a number")
    raise InputError(f"The parameter {name} must be {wanted}, not {value!r}.")
