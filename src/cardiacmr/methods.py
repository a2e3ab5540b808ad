"""Finding a method by name, and its parameters. Methods are imported on demand, so that each needs only its own libraries.

A method is the module `cardiacmr.<task>.methods.<name>`. It has a frozen dataclass `Parameters`, whose fields are bool, int,
float or str and all have defaults, and the `segment` function that its task's package describes. A paper's method says in the
annotations what is the paper's and what is ours:

    published: bool = False
    closure: Annotated[bool, Step()] = True
    margin_mm: Annotated[float, Addition(off=0.0), Between(-1, 3)] = 0.4
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from importlib import import_module
from math import isfinite
from types import ModuleType
from typing import Any, TypeVar, get_type_hints

from cardiacmr.errors import InputError, Option, Private
from cardiacmr.study import Task
from cardiacmr.tasks import TASKS

BASELINE = "baseline"
"""Each task's module that runs our shared steps with no method. The ablations compare with it; users are not offered it."""
MODEL_PARAMETERS = ("classifier", "weights")
"""The parameters that name a file or a folder."""
_BOOLEANS = {"true": True, "on": True, "yes": True, "1": True, "false": False, "off": False, "no": False, "0": False}


@dataclass(frozen=True)
class Step:
    """Marks one of the paper's own steps, which the value `off` switches off."""

    off: bool | float | str = False


@dataclass(frozen=True)
class Addition:
    """Marks something of ours. With `published=true` it has the value `off`."""

    off: bool | float | str = False


@dataclass(frozen=True)
class Between:
    """The range of values that give a meaningful result."""

    minimum: float
    maximum: float


Mark = TypeVar("Mark", Step, Addition, Between)


def load_method(task: Task, name: str) -> ModuleType:
    names = TASKS[task].methods
    if name not in (*names, BASELINE):
        raise InputError(f"There is no {task} method called '", Private(name), f"'. Choose from {', '.join(names)}.")
    return import_module(f"cardiacmr.{task}.methods.{name}")


def marked(method: ModuleType, kind: type[Mark]) -> dict[str, Mark]:
    """The method's parameters that carry a mark of this kind."""
    hints = get_type_hints(method.Parameters, include_extras=True)
    return {name: mark for name, hint in hints.items() for mark in getattr(hint, "__metadata__", ()) if isinstance(mark, kind)}


def parameters_of(method: ModuleType, overrides: Mapping[str, Any]) -> Any:
    """The method's `Parameters` with the overrides, which may be given as text."""
    defaults = asdict(method.Parameters())
    for name in overrides:
        if name not in defaults:
            raise InputError("This method has no parameter '", Private(name), f"'. It has: {', '.join(defaults) or 'none'}.")
    values = {name: _typed(name, value, type(defaults[name])) for name, value in overrides.items()}
    for name, limits in marked(method, Between).items():
        if name in values and not limits.minimum <= values[name] <= limits.maximum:
            raise InputError(
                f"The parameter {name} must lie between {limits.minimum:g} and {limits.maximum:g}, not {values[name]:g}."
            )
    switched_off = marked(method, Addition) if values.get("published") else {}
    for name, addition in switched_off.items():
        if values.setdefault(name, addition.off) != addition.off:
            raise InputError(
                f"The parameter {name} is our addition, which ",
                Option("--set published=true"),
                " leaves out. Set only one of them.",
            )
    return method.Parameters(**values)


def _typed(name: str, value: Any, kind: type) -> Any:
    try:
        typed = _BOOLEANS[str(value).lower()] if kind is bool else kind(str(value))
        if kind is not float or isfinite(typed):
            return typed
    except (KeyError, ValueError):
        pass
    wanted = {bool: "true or false", int: "a whole number"}.get(kind, "a number")
    raise InputError(f"The parameter {name} must be {wanted}, not ", Private(repr(value)), ".")
