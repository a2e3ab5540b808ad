"""The user's table: height, weight, sex and age per study, and any other columns."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from cardiacmr.errors import InputError
from cardiacmr.io.files import printable
from cardiacmr.io.sheet import Rows, readings_of
from cardiacmr.measure.body import OLDEST_YEARS, body_fault

UNITS = {
    "height": {"cm": 1.0, "m": 100.0, "in": 2.54, "inch": 2.54, "inches": 2.54, "metres": 100.0, "meters": 100.0},
    "weight": {"kg": 1.0, "kgs": 1.0, "lb": 0.45359237, "lbs": 0.45359237, "pounds": 0.45359237},
    "age": {"y": 1.0, "yr": 1.0, "yrs": 1.0, "years": 1.0, "months": 1 / 12},
}
_KEYS = [word + end for word in ("study", "entry", "case", "folder", "file", "subject", "patient") for end in ("", "id", "name")]
_KEYS += ["id", "name"]
_TITLES = {
    "height": "height|ht|hgt|stature|(?<=body)length|(?<=patient)size|(?:körper)?grösse|groesse|taille|altura|altezza|lengte",
    "weight": "weight|wt|wgt|(?<=body)mass|(?:körper)?gewicht|poids|peso",
    "sex": "gender|geschlecht|geslacht|sesso|sex[eo]?",
    "age": "[aâ]ge(?:at(?:scan|exam|study|mri?|cmr))?|alter|edad|età|leeftijd",
}
_TITLE = {column: re.compile(rf"(?:patients?|body)?(?:{words})(?:in(?!ch|$))?(.*)") for column, words in _TITLES.items()}
_SEXES = {"m": "M", "male": "M", "man": "M", "f": "F", "female": "F", "woman": "F", "w": "F", "o": "O", "other": "O"}
_MISSING = {"", "-", "--", "\u2013", "\u2014", ".", "?", "na", "n/a", "n.a.", "#n/a", "nan", "null", "none", "unknown"}


@dataclass(frozen=True)
class Line:
    """What the table says of one study. `others` holds the cells of the user's own columns, under their titles."""

    height_cm: float | None = None
    weight_kg: float | None = None
    sex: str = ""
    others: Mapping[str, str] = field(default_factory=dict)
    age_years: float | None = None


@dataclass(frozen=True)
class _Header:
    """The line of the column names, counted from 1, each known column's place and unit, and the other columns' places."""

    line: int
    width: int
    places: dict[str, int]
    units: dict[str, str]
    others: dict[str, int]


def read_demographics(
    path: Path, names: Collection[str], columns: Collection[str] | None = None
) -> tuple[dict[str, Line], list[str]]:
    """What the table says of each named study, and a message for whatever in it is not used.

    `columns` are the titles of the other columns to keep; by default all.
    """
    rows, header = _table(path)
    kept = header.others if columns is None else _chosen(header.others, columns)
    spellings = defaultdict(list)
    for name in names:
        for spelling in dict.fromkeys((_plain(name), _loose(name))):
            spellings[spelling].append(name)
    bodies: dict[str, Line] = {}
    others: dict[str, dict[str, list[str]]] = defaultdict(lambda: {title: [] for title in kept})
    strays, ageless = [], []
    for line, row in enumerate(rows[header.line :], header.line + 1):
        cells = {column: _plain(row[place]) if place < len(row) else "" for column, place in header.places.items()}
        matches = spellings.get(cells["study"]) or spellings.get(_loose(cells["study"]), [])
        if not matches:
            strays += [line] * any(cell not in _MISSING for cell in cells.values())
            continue
        try:
            if any(cell.strip() for cell in row[header.width :]):
                raise InputError("there are more values than column names. Write decimals with a point, or put them in quotes.")
            name, body = _only(matches, cells["study"]), _body(cells, header.units)
            if bodies.setdefault(name, body) != body:
                raise InputError("this study has other values on an earlier line. Keep one of the two.")
        except InputError as error:
            raise InputError(f"In line {line} of {path}, {error}") from None
        ageless += [line] * (body.age_years is None and cells.get("age", "") not in _MISSING)
        for title, place in kept.items():
            others[name][title] += filter(None, map(str.strip, row[place : place + 1]))
    if not bodies:
        raise InputError(f"No line of {path} names a study. Its study column must hold the names of the folder's entries.")
    lines = {
        name: replace(body, others={title: "; ".join(dict.fromkeys(cells)) for title, cells in others[name].items()})
        for name, body in bodies.items()
    }
    return lines, _messages(header, kept, strays, ageless, len(names) - len(lines))


def _chosen(others: dict[str, int], columns: Collection[str]) -> dict[str, int]:
    wanted = set(map(_plain, columns))
    if unknown := wanted - set(map(_plain, others)):
        raise InputError(f"The table has no other column called {_listed(sorted(unknown))}. It has {_listed(others) or 'none'}.")
    return {title: place for title, place in others.items() if _plain(title) in wanted}


def _messages(header: _Header, kept: Collection[str], strays: list[int], ageless: list[int], unlisted: int) -> list[str]:
    messages = []
    for numbers, fault in ((strays, "name no study, and are"), (ageless, "give an age that is no number of years, and it is")):
        if numbers:
            lines = ", ".join(map(str, numbers[:10])) + ", ..." * (len(numbers) > 10)
            messages.append(f"These lines of the table {fault} not used: {lines}.")
    if unlisted:
        messages.append(f"The table has no line for {unlisted} of the studies. Their headers are used.")
    if header.others and (
        missing := " or ".join(column for column in ("height", "weight", "sex") if column not in header.places)
    ):
        messages.append(
            f"The table has no column called {missing}, so the headers are used. If one of these is meant, rename it: "
            f"{_listed(header.others)}."
        )
    if header.others and not kept:
        messages.append(
            f"These columns may name a patient, and are left out unless --columns names them: {_listed(header.others)}."
        )
    return messages


def _listed(titles: Collection[str]) -> str:
    return ", ".join(f"'{printable(title)}'" for title in titles)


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
    """Where no reading has a column of height, weight or sex, a table of only the user's own columns will do."""
    readings = list(readings_of(path))
    found = [(rows, header) for rows in readings if (header := _header(rows, path, least_known=1))]
    found = found or [(rows, header) for rows in readings if (header := _header(rows, path, least_known=0))]
    if not found:
        raise InputError(f"The table {path} has no line of column names. It needs study, and height, weight, age or sex.")
    if len(found) > 1:
        raise InputError(f"The table {path} has several sheets with these columns. Keep one.")
    return found[0]


def _header(rows: Rows, path: Path, *, least_known: int) -> _Header | None:
    for line, row in enumerate(rows[:50], 1):
        titles = [re.sub(r"[\W_]", "", _plain(cell)) for cell in row]
        places = next(({"study": titles.index(key)} for key in _KEYS if key in titles), {})
        units = {}
        for column in _TITLES if places else ():
            found = _candidates(column, titles)
            if len(found) > 1:
                raise InputError(f"The table {path} has two columns for {column}. Keep one.")
            if found:
                ((places[column], units[column]),) = found.items()
        if len(places) > least_known and sum(map(bool, titles)) > 1:
            below = [_plain(cell).strip("()[]") for cell in rows[line]] if line < len(rows) else []
            in_row_below = {c: below[p] for c, p in places.items() if p < len(below) and below[p] in UNITS.get(c, ())}
            width = max(place for place, title in enumerate(titles) if title) + 1
            others: dict[str, int] = {}
            for place, title in enumerate(" ".join(cell.split()) for cell in row[:width]):
                if place not in places.values() and (
                    title or any("".join(each[place : place + 1]).strip() for each in rows[line:])
                ):
                    others[title if title and title not in others else f"{title} column {place + 1}".strip()] = place
            return _Header(line + bool(in_row_below), width, places, units | in_row_below, others)
    return None


def _candidates(column: str, titles: list[str]) -> dict[int, str]:
    """The place and unit of each title that means this column. `Weight loss` does only where no `Weight` stands beside it."""
    found = {place: match[1] for place, title in enumerate(titles) if (match := _TITLE[column].fullmatch(title))}
    clear = {place: unit for place, unit in found.items() if unit in ("", "mf", "fm", *UNITS.get(column, ()))}
    if column == "age":  # an age group, or the age at some other event, is not the age at the examination
        return clear
    return clear or {place: unit for place, unit in found.items() if column in titles[place] or "gender" in titles[place]}


def _body(cells: dict[str, str], units: dict[str, str]) -> Line:
    height, weight = (_quantity(column, cells.get(column, ""), units.get(column, "")) for column in ("height", "weight"))
    sex = cells.get("sex", "")
    if sex not in _MISSING and sex not in _SEXES:
        raise InputError(f"the sex {sex!r} is not known. Write M, F or O, or leave it empty.")
    if fault := body_fault(height, weight):
        raise InputError(f"the values are wrong. {fault} Correct them, or name the unit, as in `height (in)` or `weight (lb)`.")
    return Line(height, weight, _SEXES.get(sex, ""), age_years=_age(cells.get("age", ""), units.get("age", "")))


def _age(cell: str, unit: str) -> float | None:
    """Anonymisers write the oldest as `90+` or `>89`. A band such as `40-49` is no age."""
    found = re.fullmatch(r"(?:[>≥]=? ?(?=89|90))?(\d+(?:[.,]\d*)?)(?:(?<=89|90)\+)? ?([a-z]*)", cell)
    factor = found and UNITS["age"].get(found[2] or unit or "y")
    years = found and factor and float(found[1].replace(",", ".")) * factor
    return years if years and years <= OLDEST_YEARS else None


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
