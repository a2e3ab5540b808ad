"""Installing, at first use, the packages that Slicer lacks."""

import tempfile
import tomllib
from functools import cache
from importlib import metadata
from pathlib import Path
from subprocess import CalledProcessError

from packaging.requirements import Requirement

from cardiacmr.errors import CancelledError, InputError

BUILT_IN = {"vtk", "simpleitk"}
"""Slicer's own builds, which may be unknown to pip, and which a wheel must never replace."""
_PACKAGE = Path(__file__).parents[1]


def requirements() -> list[Requirement]:
    """CMake puts pyproject.toml into the package. In a source tree it lies at the top."""
    path = next(path for folder in (_PACKAGE, _PACKAGE.parents[1]) if (path := folder / "pyproject.toml").exists())
    listed = map(Requirement, tomllib.loads(path.read_text("utf-8"))["project"]["dependencies"])
    return [each for each in listed if each.name.lower() not in BUILT_IN and (not each.marker or each.marker.evaluate())]


def missing() -> list[Requirement]:
    return [each for each in requirements() if not any(metadata.distributions(name=each.name))]


@cache
def complete() -> bool:
    return not missing()


def install() -> None:
    """After one prompt. Every package that is already there is pinned, so pip can add but not replace."""
    if not (wanted := missing()):
        return
    import slicer.packaging

    with tempfile.TemporaryDirectory() as folder:
        pins = Path(folder, "constraints.txt")
        names = {each.name for each in metadata.distributions() if each.name}
        pins.write_text("".join(f"{name}=={metadata.version(name)}\n" for name in sorted(names)), "utf-8")
        try:
            slicer.packaging.pip_ensure(wanted, constraints=pins, requester="CardiacMR")
        except RuntimeError as declined:
            raise CancelledError from declined
        except CalledProcessError as error:
            raise InputError(_failure(wanted)) from error
    complete.cache_clear()
    if wanted := missing():
        raise InputError(_failure(wanted))


def _failure(wanted: list[Requirement]) -> str:
    names = ", ".join(each.name for each in wanted)
    return f"These Python packages could not be installed: {names}. Check the network connection; the log holds pip's output."
