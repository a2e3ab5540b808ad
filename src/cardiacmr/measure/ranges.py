"""Normal ranges by sex and age, and a verdict on each value that has one.

`normal_ranges.csv` holds the 95% prediction intervals of Raisi-Estabragh et al., JACC Cardiovasc Imaging 17(7):746-762, 2024,
doi:10.1016/j.jcmg.2024.01.009.
"""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple, cast

from cardiacmr.results import Results, by_key
from cardiacmr.results.common import NormalRange, Rating, Sex
from cardiacmr.results.quantity import PER_BODY_AREA
from cardiacmr.results.tasks import TaskResults

ADULT_YEARS = 18
_PEOPLE = {"male": "men", "female": "women"}


class Limits(NamedTuple):
    """One quantity's range, from this age up to that of its next line."""

    quantity: str
    sex: Sex
    age_from_years: float
    low: float
    high: float


@dataclass(frozen=True)
class RangeTable:
    """Ranges from one source. `papillary` is what its papillary muscles counted as."""

    limits: tuple[Limits, ...]
    source: str
    population: str
    papillary: str = "cavity"


@cache
def shipped_ranges() -> RangeTable:
    _, *lines = csv.reader(Path(__file__).with_name("normal_ranges.csv").read_text("utf-8").splitlines())
    return RangeTable(
        tuple(Limits(key, cast(Sex, sex), *map(float, numbers)) for key, sex, *numbers in lines),
        "Healthy Hearts Consortium (Raisi-Estabragh et al., JACC Cardiovasc Imaging 2024)",
        "95% prediction intervals in healthy White adults",
    )


def with_normal_ranges(results: TaskResults, table: RangeTable | None = None) -> TaskResults:
    """The results, rated against the table in place of any earlier one. By default that is the shipped table."""
    return cast(TaskResults, {**results, **_rating(results, table or shipped_ranges())})


def _rating(results: Results, table: RangeTable) -> Rating:
    values, sex, age = by_key(results), results["sex"], results["age_years"]
    if reason := _why_none(results, table):
        return _unrated(reason)
    assert sex is not None
    assert age is not None
    own = sorted((each for each in table.limits if each.sex == sex), key=lambda each: each.age_from_years)
    fitting = {each.quantity: each for each in own if each.age_from_years <= age}
    ranges = {key: _range(values[key], each) for key, each in fitting.items() if values.get(key) is not None}
    unindexed = results["bsa_m2"] is None and any(key.endswith(PER_BODY_AREA) for key in fitting)
    if not ranges:
        return _unrated("height and weight are unknown" if unindexed else "the table has none for these values, age and sex")
    band = _band([each for each in own if each.quantity in ranges], age)
    note = f"Normal ranges for {_PEOPLE[sex]} aged {band}: {table.population}. Source: {table.source}."
    return {
        "normal_ranges": ranges,
        "normal_ranges_note": note + " Volumes and mass have none, as height or weight is unknown." * unindexed,
    }


def _unrated(reason: str) -> Rating:
    return {"normal_ranges": None, "normal_ranges_note": f"No normal range applies: {reason}."}


def _why_none(results: Results, table: RangeTable) -> str:
    age = results["age_years"]
    if results["task"] == "scar":
        return "ranges are for cine images"
    if age is not None and age < ADULT_YEARS:
        return "the ranges are for adults"
    if missing := [name for name, value in (("age", age), ("sex", results["sex"])) if value is None]:
        return f"the patient's {' and '.join(missing)} {'are' if len(missing) > 1 else 'is'} unknown"
    if results["papillary"] != table.papillary:
        return f"the ranges count papillary muscle as {table.papillary}, and this analysis as {results['papillary']}"
    return "one phase does not show that it is end diastole" if results["es_phase"] is None else ""


def _range(value: float, limits: Limits) -> NormalRange:
    low, high = limits.low, limits.high
    return {"low": low, "high": high, "verdict": "low" if value < low else "high" if value > high else "normal"}


def _band(limits: Sequence[Limits], age: float) -> str:
    """The ages that get the same ranges."""
    start = max(ADULT_YEARS, *(each.age_from_years for each in limits if each.age_from_years <= age))
    end = min((each.age_from_years for each in limits if each.age_from_years > age), default=None)
    return f"{start:g} and over" if end is None else f"{start:g} to {end - 1:g}"
