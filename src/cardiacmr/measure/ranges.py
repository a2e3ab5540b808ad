"""Normal ranges by sex and age, and a verdict on each value that has one.

`normal_ranges.csv` holds the 95% prediction intervals of Raisi-Estabragh et al., JACC Cardiovasc Imaging 17(7):746-762, 2024,
doi:10.1016/j.jcmg.2024.01.009.
"""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from math import isfinite
from pathlib import Path
from typing import NamedTuple, cast

from cardiacmr.results import Results, by_key
from cardiacmr.results.common import NormalRange, NormalRanges, Sex
from cardiacmr.results.quantity import PER_BODY_AREA
from cardiacmr.results.tasks import TaskResults
from cardiacmr.results.warnings.reading import STRESS_CINE

ADULT_YEARS = 18
_ADULTS: dict[Sex, str] = {"male": "men", "female": "women"}


class Limits(NamedTuple):
    """One quantity's range, from this age up to that of its next line. Infinite limits mark ages that have no range."""

    quantity: str
    sex: Sex
    age_from_years: float
    low: float
    high: float

    @property
    def bounds(self) -> tuple[float, float]:
        return self.low, self.high


@dataclass(frozen=True)
class RangeTable:
    """Ranges from one source. `papillary` says whether that source counts papillary muscle as cavity or as mass."""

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
    """The results with the table's normal ranges, which replace any that they had. The default is the shipped table."""
    return cast(TaskResults, {**results, **_normal_ranges(results, table or shipped_ranges())})


def with_ranges_of(results: TaskResults, earlier: NormalRanges) -> TaskResults:
    """The results rated by the ranges of an earlier measurement of this study, whose table may no longer be at hand."""
    values, ranges = by_key(results), earlier["normal_ranges"] or {}
    rated = {
        key: _with_verdict(values[key], each["low"], each["high"]) for key, each in ranges.items() if values.get(key) is not None
    }
    return cast(TaskResults, {**results, "normal_ranges": rated or None, "normal_ranges_note": earlier["normal_ranges_note"]})


def _normal_ranges(results: Results, table: RangeTable) -> NormalRanges:
    values, sex, age = by_key(results), results["sex"], results["age_years"]
    if reason := _reason_for_no_ranges(results, table):
        return _no_ranges(reason)
    assert age is not None
    applicable = _applicable_limits(table, sex, age)
    ranges = {key: _with_verdict(values[key], *each.bounds) for key, each in applicable.items() if values.get(key) is not None}
    unindexed = results["bsa_m2"] is None and any(key.endswith(PER_BODY_AREA) for key in applicable)
    if not ranges:
        return _no_ranges("height and weight are unknown" if unindexed else "the table has none for these values, age and sex")
    used = [each for each in table.limits if sex in (None, each.sex) and each.quantity in ranges]
    note = f"Normal ranges for {_age_and_sex_group(used, sex, age)}: {table.population}. Source: {table.source}."
    if unindexed:
        note += " Volumes and mass have none, as height or weight is unknown."
    if sex is None and any(_applicable_limits(table, each, age).keys() - applicable.keys() for each in _ADULTS):
        note += " Those that differ by sex are left out, as the patient's is unknown."
    return {"normal_ranges": ranges, "normal_ranges_note": note}


def _applicable_limits(table: RangeTable, sex: Sex | None, age: float) -> dict[str, Limits]:
    """Each quantity's range at this age. Where the sex is unknown, only those that are the same for both."""
    if sex is None:
        male, female = (_applicable_limits(table, each, age) for each in _ADULTS)
        return {key: each for key, each in male.items() if key in female and each.bounds == female[key].bounds}
    by_age = sorted(table.limits, key=lambda each: each.age_from_years)
    latest = {each.quantity: each for each in by_age if each.sex == sex and each.age_from_years <= age}
    return {key: each for key, each in latest.items() if isfinite(each.low)}


def _no_ranges(reason: str) -> NormalRanges:
    return {"normal_ranges": None, "normal_ranges_note": f"No normal range applies: {reason}."}


def _reason_for_no_ranges(results: Results, table: RangeTable) -> str:
    age, sex = results["age_years"], results["sex"]
    if results["task"] != "cine":
        return "ranges are for cine images"
    if any(warning["code"] == STRESS_CINE.code for warning in results["warnings"]):
        return "the cine was acquired under stress"
    if age is None:
        return "the patient's age is unknown" if sex else "the patient's age and sex are unknown"
    if age < ADULT_YEARS and all(each.age_from_years >= ADULT_YEARS for each in table.limits):
        return "the ranges are for adults"
    if sex is None and not _applicable_limits(table, None, age) and any(_applicable_limits(table, each, age) for each in _ADULTS):
        return "the patient's sex is unknown"
    if results["papillary"] != table.papillary:
        return f"the ranges count papillary muscle as {table.papillary}, and this analysis as {results['papillary']}"
    return "one phase alone is not known to be end diastole" if results["es_phase"] is None else ""


def _with_verdict(value: float, low: float, high: float) -> NormalRange:
    return {"low": low, "high": high, "verdict": "low" if value < low else "high" if value > high else "normal"}


def _age_and_sex_group(limits: Sequence[Limits], sex: Sex | None, age: float) -> str:
    """The people who get the same ranges, as in `women aged 50 to 59`."""
    start = max(each.age_from_years for each in limits if each.age_from_years <= age)
    end = min((each.age_from_years for each in limits if each.age_from_years > age), default=None)
    people = "either sex" if sex is None else _ADULTS[sex] if start >= ADULT_YEARS else f"{sex}s"
    if end is None:
        return f"{people} aged {start:g} and over"
    in_whole_years = end % 1 == 0 and end - 1 > start
    return f"{people} aged {start:g} to {end - 1:g}" if in_whole_years else f"{people} aged {start:g} to under {end:g}"
