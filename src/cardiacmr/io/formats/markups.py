"""Points and calipers as 3D Slicer's markups files (.mrk.json) hold them."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import isfinite
from pathlib import Path
from typing import Any

from cardiacmr.errors import InputError, Private
from cardiacmr.io.read.files import file_error, quoted
from cardiacmr.options import ApexPoint, AtrialSeed, Caliper, Position, ValvePoint

_SCHEMA = (
    "https://raw.githubusercontent.com/Slicer/Slicer/main/Modules/Loadable/Markups/Resources/Schema/markups-schema-v1.0.0.json#"
)
_LABEL = re.compile(r"\s*(mitral|tricuspid|apex|la|ra)\s*0*([1-9][0-9]{0,4})(?:-[0-9]+)?\s*", re.IGNORECASE)
_SLICER_NUMBER = re.compile(r"-[0-9]+$")
_TO_LPS = {"LPS": (1, 1, 1), "RAS": (-1, -1, 1)}
_DOUBTFUL = "doubtful track"
_MAX_BYTES = 20_000_000


@dataclass(frozen=True)
class Markups:
    """What a reader marked. Each field is named as the option that takes it."""

    valve_points: tuple[ValvePoint, ...] = ()
    apex_points: tuple[ApexPoint, ...] = ()
    atrial_seeds: tuple[AtrialSeed, ...] = ()
    calipers: tuple[Caliper, ...] = ()


def _point(label: str, lps_mm: Sequence[float], *, doubtful: bool) -> ValvePoint | ApexPoint | AtrialSeed:
    if not (named := _LABEL.fullmatch(label)):
        raise _label_error(label)
    kind, phase, place = named[1].lower(), int(named[2]) - 1, _position(lps_mm)
    if kind == "apex":
        return ApexPoint(phase, place)
    if kind in ("la", "ra"):
        return AtrialSeed("la" if kind == "la" else "ra", phase, place)
    return ValvePoint("mitral" if kind == "mitral" else "tricuspid", phase, *place, doubtful)


def _label_error(label: str) -> InputError:
    return InputError(
        "A point is labelled ",
        *quoted(label[:40]),
        ". Label each 'mitral N', 'tricuspid N', 'apex N', 'la N' or 'ra N', with a space before N, its phase, counted from 1. "
        "Slicer's own numbers, as in 'mitral-2', count points and not phases.",
    )


def _position(lps_mm: Sequence[float]) -> Position:
    left, posterior, superior = map(float, lps_mm)
    if not isfinite(left + posterior + superior):
        raise InputError("A point has no position. Place it again.")
    return left, posterior, superior


def _marks(markup: dict[str, Any]) -> list[ValvePoint | ApexPoint | AtrialSeed | Caliper]:
    """A line is a caliper, unless it is labelled as a pair of hinges. Any other markup is a list of labelled points."""
    signs = _TO_LPS[markup.get("coordinateSystem", "LPS")]
    placed = [each for each in markup.get("controlPoints", ()) if each.get("positionStatus", "defined") == "defined"]
    places = [[sign * mm for sign, mm in zip(signs, each["position"], strict=True)] for each in placed]
    if markup.get("type") == "Line" and len(placed) == 2 and not _LABEL.fullmatch(placed[0]["label"]):
        name = markup.get("name") or _SLICER_NUMBER.sub("", placed[0]["label"])
        return [Caliper(name.strip(), *map(_position, places))]
    return [
        _point(each["label"], place, doubtful=each.get("description") == _DOUBTFUL)
        for each, place in zip(placed, places, strict=True)
    ]


def read_valve_points(path: Path | str) -> tuple[ValvePoint, ...]:
    """The hinges among the file's points. Raises `InputError`."""
    return read_markups(path).valve_points


def read_markups(path: Path | str) -> Markups:
    """The placed control points of every list in the file, and its lines. Raises `InputError`."""
    path = Path(path)
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise file_error(path.name, f"is over {_MAX_BYTES // 10**6} MB, too large for valve points. Give the .mrk.json file.")
        points = [mark for markup in json.loads(path.read_bytes())["markups"] for mark in _marks(markup)]
    except InputError:
        raise
    except OSError as error:
        raise InputError(
            "The file ",
            *quoted(path.name),
            " cannot be read (",
            Private(error.strerror),
            "). Give the valve points' .mrk.json file.",
        ) from None
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError):
        raise file_error(path.name, "is no markups file of 3D Slicer, or is damaged. Save the points as .mrk.json.") from None
    if not points:
        raise file_error(path.name, "holds no placed point. Place points on the valves' hinges, and save them again.")
    return Markups(
        tuple(each for each in points if isinstance(each, ValvePoint)),
        tuple(each for each in points if isinstance(each, ApexPoint)),
        tuple(each for each in points if isinstance(each, AtrialSeed)),
        tuple(each for each in points if isinstance(each, Caliper)),
    )


def markups_of(points: Iterable[ValvePoint | ApexPoint]) -> str:
    """The content of a file that Slicer and `read_markups` open."""
    placed = [
        {
            "label": point.label,
            "position": point.lps_mm,
            "positionStatus": "defined",
            "description": _DOUBTFUL * (isinstance(point, ValvePoint) and point.doubtful),
        }
        for point in points
    ]
    return json.dumps({"@schema": _SCHEMA, "markups": [{"type": "Fiducial", "coordinateSystem": "LPS", "controlPoints": placed}]})
