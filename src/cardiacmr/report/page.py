"""One self-contained HTML page that prints on A4. The template escapes all that goes into it."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.resources import files
from itertools import groupby
from typing import TYPE_CHECKING, Any, NamedTuple

from cardiacmr import palette
from cardiacmr.measure.table import SEGMENT_LABELS, Column, headlines, rows_of, segment_columns, slice_columns
from cardiacmr.report.bullseye import bullseyes_of
from cardiacmr.report.conventions import conventions_of, maps_note, method_of, scope_of
from cardiacmr.report.curve import curve_picture
from cardiacmr.report.mosaic import contours_of
from cardiacmr.report.pictures import data_url, png_of
from cardiacmr.results import Results, StoredNotice
from cardiacmr.study import Analysis, Patient

if TYPE_CHECKING:
    from jinja2 import Template

_TITLES = {"cine": "Ventricular function", "scar": "Late gadolinium enhancement"}
_DISCLAIMER = "Research software, not a medical device"


class _Table(NamedTuple):
    columns: list[Column]
    lines: list[tuple[object, list[str]]]


def render_report(analysis: Analysis, *, anonymous: bool = False) -> str:
    """The report's HTML, to be saved as UTF-8. With `anonymous` it holds no name, ID, sex or date."""
    results = analysis.results
    identity = {} if anonymous else _identity(analysis.study.patient)
    phases, slices = analysis.study.pixels.shape[:2]
    footer = f"CardiacMR {results['software_version']}. {_DISCLAIMER}."
    return _template().render(
        title=_TITLES[analysis.task],
        facts={
            **(identity or {"Patient": "anonymous" if anonymous else "not named in the images"}),
            "Images": f"{slices} slices" + (f", {phases} phases" if phases > 1 else ""),
            "Method": method_of(results),
            "Contours": "edited by the reader" if results["edited"] else "not edited",
        },
        running_head=" · ".join(identity[name] for name in ("Patient", "ID") if name in identity)[:90],
        scope=scope_of(results),
        warnings={
            level: [(_place(warning), warning["text"]) for warning in results["warnings"] if warning["level"] == level]
            for level in ("check", "note")
        },
        **_measurements(results),
        maps={bullseye.title: data_url(bullseye.png()) for bullseye in bullseyes_of(results)},
        maps_note=maps_note(results),
        segments=[_table(segment_columns(results), SEGMENT_LABELS, half) for half in (range(8), range(8, 16))],
        contours=contours_of(analysis),
        method=conventions_of(results),
        footer=footer,
    )


@cache
def _template() -> "Template":
    from jinja2 import Environment, PackageLoader, StrictUndefined  # Slicer draws the pictures before it has Jinja

    environment = Environment(loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters["css_text"] = _css_text
    colours = {name: value for name, value in vars(palette).items() if name.isupper() and isinstance(value, str)}
    variables = " ".join(f"--{name.lower().replace('_', '-')}: {colour};" for name, colour in colours.items())
    style = files(__package__).joinpath("templates", "style.css").read_text("utf-8")
    return environment.get_template("report.html", globals={"style": f":root {{ {variables} }}\n{style}", "faint": palette.FAINT})


def _measurements(results: Results) -> dict[str, Any]:
    """A group of which nothing was measured is left out."""
    rows = {row.key: row for row in rows_of(results)}
    groups = {group: list(members) for group, members in groupby(rows.values(), lambda row: row.group)}
    curve = curve_picture(results) if results["task"] == "cine" else None
    masses = results["slice_lv_mass_g"] if results["task"] == "scar" else []
    return {
        "headlines": [rows[key] for key in headlines(results["task"])],
        "groups": {group: members for group, members in groups.items() if any(row.value is not None for row in members)},
        "indexed": any(row.indexed is not None for row in rows.values()),
        "curve_url": curve and data_url(png_of(curve)),
        "slices": _table(slice_columns(results), range(1, len(masses) + 1), [at for at, mass in enumerate(masses) if mass]),
    }


def _table(columns: list[Column], names: Sequence[object], lines: Iterable[int]) -> _Table:
    texts = [column.texts for column in columns]
    return _Table(columns, [(names[line], [text[line] for text in texts]) for line in lines])


def _place(warning: StoredNotice) -> str:
    indices = {"slice": warning["slice"], "phase": warning["phase"]}
    return ", ".join(f"{axis} {index + 1}" for axis, index in indices.items() if index is not None).capitalize()


def _identity(patient: Patient) -> dict[str, str]:
    facts = {
        "Patient": patient.name.replace("^", " ").strip(),
        "ID": patient.id,
        "Sex": patient.sex,
        "Study date": re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", patient.study_date),
    }
    return {name: value for name, value in facts.items() if value}


def _css_text(text: str) -> str:
    """For a CSS string, in which HTML's escapes mean nothing. Every character is escaped, so that none can end it."""
    return "".join(f"\\{ord(character):06x}" for character in text)
