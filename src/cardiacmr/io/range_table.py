"""A site's own table of normal ranges."""

from math import isfinite
from pathlib import Path

from cardiacmr.errors import InputError
from cardiacmr.io.files import printable
from cardiacmr.io.sheet import readings_of
from cardiacmr.measure.body import SEXES
from cardiacmr.measure.ranges import Limits, RangeTable
from cardiacmr.results import quantities
from cardiacmr.results.common import Sex
from cardiacmr.results.quantity import PER_BODY_AREA

_OF_THE_TABLE = {"source": "the site's own table", "population": "population not stated", "papillary": "cavity"}


def read_range_table(path: Path | str) -> RangeTable:
    """CSV or .xlsx with the columns of `Limits`, and optionally `source`, `population` and `papillary`. Raises `InputError`."""
    lines = _lines(Path(path))
    limits: dict[tuple[object, ...], Limits] = {}
    for number, cells in lines.items():
        try:
            for each in _limits(cells):
                if limits.setdefault(each[:3], each) != each:
                    raise InputError("an earlier line gives this quantity, sex and age another range. Keep one of the two.")
        except InputError as error:
            raise InputError(f"In line {number} of {path}, {error}") from None
    told = {
        title: "; ".join(dict.fromkeys(printable(cells[title]).rstrip(".") for cells in lines.values() if cells.get(title)))
        or default
        for title, default in _OF_THE_TABLE.items()
    }
    if told["papillary"].lower() not in ("cavity", "mass"):
        raise InputError(f"The column papillary of {path} must say cavity in every line, or mass in every line.")
    return RangeTable(tuple(limits.values()), told["source"], told["population"], told["papillary"].lower())


def _lines(path: Path) -> dict[int, dict[str, str]]:
    """The cells under their titles, by the number of their line."""
    if not path.is_file():
        raise InputError(f"There is no table {path}. Check the path.")
    for rows in readings_of(path):
        filled = [(number, [cell.strip() for cell in row]) for number, row in enumerate(rows, 1) if "".join(row).strip()]
        for at, (_, row) in enumerate(filled[:-1]):
            titles = [cell.lower().replace(" ", "_") for cell in row]
            if set(Limits._fields) <= set(titles):
                if wide := [number for number, cells in filled[at + 1 :] if any(cells[len(titles) :])]:
                    raise InputError(f"Line {wide[0]} of {path} has more values than column names. Write decimals with a point.")
                return {number: dict(zip(titles, cells, strict=False)) for number, cells in filled[at + 1 :]}
    raise InputError(f"The table {path} holds no ranges. It needs the columns {', '.join(Limits._fields)}.")


def _limits(cells: dict[str, str]) -> list[Limits]:
    key, sex = cells.get("quantity", "").lower(), cells.get("sex", "").lower()
    quantity = quantities("cine").get(key.removesuffix(PER_BODY_AREA))
    if not quantity or quantity.per or not quantity.group or (key.endswith(PER_BODY_AREA) and not quantity.indexed):
        raise InputError(f"'{printable(key)}' is no single value of a cine's results. Name a key such as lv_edv_ml_per_m2.")
    if sex != "any" and sex not in SEXES:
        raise InputError(f"the sex '{printable(sex)}' is not known. Write male, female or any.")
    age, low, high = (_number(title, cells.get(title, "")) for title in Limits._fields[2:])
    if low >= high:
        raise InputError("low is not less than high. Swap them; of two negative limits, low is the one further from 0.")
    sexes: tuple[Sex, ...] = ("male", "female") if sex == "any" else (SEXES[sex],)
    return [Limits(key, each, age, low, high) for each in sexes]


def _number(title: str, cell: str) -> float:
    try:
        if isfinite(value := float(cell.replace(",", ".").replace("\u2212", "-"))):
            return value
    except ValueError:
        pass
    raise InputError(f"{title} is '{printable(cell)}', which is no number. Write it without a unit.")
