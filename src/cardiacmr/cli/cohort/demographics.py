"""The table of height, weight and sex per study."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from cardiacmr.cli.cohort.sheet import Rows, readings_of
from cardiacmr.errors import InputError
from cardiacmr.measure.body import body_fault

UNITS = {
    "height": {"cm": 1.0, "m": 100.0, "in": 2.54, "inch": 2.54, "inches": 2.54, "metres": 100.0, "meters": 100.0},
    "weight": {"kg": 1.0, "kgs": 1.0, "lb": 0.45359237, "lbs": 0.45359237, "pounds": 0.45359237},
}
_KEYS = [word + end for word in ("study", "entry", "case", "folder", "file", "subject", "patient") for end in ("", "id", "name")]
_KEYS += ["id", "name"]
_TITLE = re.compile(r"(?:patients?|body)?(height|weight|sex|gender)(?:in(?!ch|$))?(.*)")
_SEXES = {"m": "M", "male": "M", "man": "M", "f": "F", "female": "F", "woman": "F", "w": "F", "o": "O", "other": "O"}
_MISSING = {"", "-", "--", "\u2013", "\u2014", ".", "?", "na", "n/a", "n.a.", "#n/a", "nan", "null", "none", "unknown"}


@dataclass(frozen=True)
class Body:
    height_cm: float | None = None
    weight_kg: float | None = None
    sex: str = ""


@dataclass(frozen=True)
class _Header:
    """The line of the column names, counted from 1, and each known column's place and unit."""

    line: int
    width: int
    places: dict[str, int]
    units: dict[str, str]


def read_demographics(path: Path, names: Collection[str]) -> tuple[dict[str, Body], list[int]]:
    """What the table says of each named study, and the lines that name none of them."""
    rows, header = _table(path)
    spellings = defaultdict(list)
    for name in names:
        for spelling in dict.fromkeys((_plain(name), _loose(name))):
            spellings[spelling].append(name)
    bodies: dict[str, Body] = {}
    strays = []
    for line, row in enumerate(rows[header.line :], header.line + 1):
        cells = {column: _plain(row[place]) if place < len(row) else "" for column, place in header.places.items()}
        matches = spellings.get(cells["study"]) or spellings.get(_loose(cells["study"]), [])
        if not matches:
            strays += [line] * any(cells.values())
            continue
        try:
            if any(cell.strip() for cell in row[header.width :]):
                raise InputError("there are more values than column names. Write decimals with a point, or put them in quotes.")
            name, body = _only(matches, cells["study"]), _body(cells, header.units)
            if bodies.setdefault(name, body) != body:
                raise InputError("this study has other values on an earlier line. Keep one of the two.")
        except InputError as error:
            raise InputError(f"In line {line} of {path}, {error}") from None
    if not bodies:
        raise InputError(f"No line of {path} names a study. Its study column must hold the names of the folder's entries.")
    return bodies, strays


def _plain(text: str) -> str:
    """Without the spaces, case, invisible marks and text guards that typing and spreadsheets add."""
    text = "".join(letter for letter in unicodedata.normalize("NFKC", text) if unicodedata.category(letter) != "Cf")
    return " ".join(re.sub(r'^="(.*)"$|^\'', r"\1", text.strip()).casefold().split())


def _loose(name: str) -> str:
    """A name without its file type, and without the leading zeros that a spreadsheet drops from a number."""
    stem = re.sub(r"(\.(zip|nii|nii\.gz|nrrd|nhdr|dcm)|[/\\])$", "", _plain(name))
    return re.sub(r"^0*(\d+)([.,]0+)?$", r"\1", stem)


def _only(matches: list[str], cell: str) -> str:
    exact = [name for name in matches if _plain(name) == cell] or matches
    if len(exact) > 1:
        raise InputError(f"the name fits {len(exact)} studies. Write the entry's whole name, as text.")
    return exact[0]


def _table(path: Path) -> tuple[Rows, _Header]:
    found = [(rows, header) for rows in readings_of(path) if (header := _header(rows, path))]
    if not found:
        raise InputError(f"The table {path} has no line of column names. It needs study, and height, weight or sex.")
    if len(found) > 1:
        raise InputError(f"The table {path} has several sheets with these columns. Keep one.")
    return found[0]


def _header(rows: Rows, path: Path) -> _Header | None:
    for line, row in enumerate(rows[:50], 1):
        titles = [re.sub(r"[\W_]", "", _plain(cell)) for cell in row]
        places = next(({"study": titles.index(key)} for key in _KEYS if key in titles), {})
        units = {}
        for place, title in enumerate(titles):
            if found := _TITLE.fullmatch(title):
                column = found[1].replace("gender", "sex")
                if column in places and "study" in places:
                    raise InputError(f"The table {path} has two columns for {column}. Keep one.")
                places[column], units[column] = place, found[2]
        if "study" in places and len(places) > 1:
            below = [_plain(cell).strip("()[]") for cell in rows[line]] if line < len(rows) else []
            in_row_below = {c: below[p] for c, p in places.items() if p < len(below) and below[p] in UNITS.get(c, ())}
            width = max(place for place, title in enumerate(titles) if title) + 1
            return _Header(line + bool(in_row_below), width, places, units | in_row_below)
    return None


def _body(cells: dict[str, str], units: dict[str, str]) -> Body:
    height, weight = (_quantity(column, cells.get(column, ""), units.get(column, "")) for column in UNITS)
    sex = cells.get("sex", "")
    if sex not in _MISSING and sex not in _SEXES:
        raise InputError(f"the sex {sex!r} is not known. Write M, F or O, or leave it empty.")
    if fault := body_fault(height, weight):
        raise InputError(f"the values are wrong. {fault} Correct them, or name the unit, as in `height (in)` or `weight (lb)`.")
    return Body(height, weight, _SEXES.get(sex, ""))


def _quantity(column: str, cell: str, unit: str) -> float | None:
    """In centimetres or kilograms. No height or weight has thousands in these units, so a comma is a decimal mark."""
    if cell in _MISSING:
        return None
    found = re.fullmatch(r"\+?(\d+(?:[.,]\d*)?(?:e[+-]?\d\d?)?) ?([a-z]*)", cell)
    if not found or not (value := float(found[1].replace(",", "."))):
        raise InputError(f"the {column} {cell!r} is not a number above 0. Write it as 172.5, or leave it empty.")
    unit = found[2] or unit or ("kg" if column == "weight" else "m" if value < 3 else "cm")
    if unit not in UNITS[column]:
        raise InputError(f"the unit {unit!r} of the {column} is not known. Use one of {', '.join(UNITS[column])}.")
    return round(value * UNITS[column][unit], 6)
