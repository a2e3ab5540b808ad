"""The report's parts. Whatever comes from a header, a user or a method is escaped here."""

from collections.abc import Iterable, Sequence
from html import escape
from itertools import groupby
from typing import Any

from cardiacmr.measure.table import SEGMENT_LABELS, Column, rows_of, segment_columns, slice_columns
from cardiacmr.report.bullseye import bullseyes_of
from cardiacmr.report.conventions import conventions_of
from cardiacmr.report.curve import volume_curve
from cardiacmr.report.mosaic import Mosaic
from cardiacmr.report.pictures import data_url
from cardiacmr.study import Results

_HEADLINES = {
    "cine": ("lv_ef_percent", "lv_edv_ml", "lv_esv_ml", "lv_mass_g"),
    "scar": ("scar_percent", "scar_mass_g", "mvo_mass_g", "lv_mass_g"),
}
_MOST_FLAGGED_TILES = 12


def headlines(results: Results) -> str:
    rows = {row.key: row for row in rows_of(results)}
    cards = (
        f"<div><b>{row.text}</b> {'' if row.value is None else row.unit}<small>{row.name}</small></div>"
        for row in map(rows.__getitem__, _HEADLINES[results["task"]])
    )
    return f'<div class="headlines">{"".join(cards)}</div>'


def warnings(results: Results) -> str:
    def item(warning: dict[str, Any]) -> str:
        place = ", ".join(f"{axis} {warning[axis] + 1}" for axis in ("slice", "phase") if warning[axis] is not None)
        return f"<li>{f'<b>{place.capitalize()}.</b> ' if place else ''}{escape(warning['text'])}</li>"

    items = "".join(map(item, results["warnings"]))
    return _section("warnings", "Warnings", f"<ul>{items}</ul>" if items else "<p>None. Check the contours all the same.</p>")


def measurements(results: Results) -> str:
    """A group of which nothing was measured is left out."""
    rows = rows_of(results)
    lines: list[str] = []
    indexed = any(row.indexed is not None for row in rows)
    for group, members in groupby(rows, lambda row: row.group):
        listed = list(members)
        if all(row.value is None for row in listed):
            continue
        title = '<th colspan="2">Indexed</th>' if indexed and not lines else '<th colspan="2"></th>' * indexed
        lines.append(f'<tr class="group"><th colspan="3">{group}</th>{title}</tr>')
        for row in listed:
            cells = _quantity(row.text, "" if row.value is None else row.unit)
            cells += _quantity(row.indexed_text, row.indexed_unit if row.indexed_text else "") * indexed
            lines.append(f'<tr id="{row.key}"><th>{row.name}</th>{cells}</tr>')
    if results["task"] == "cine":
        beside = volume_curve(results)
    else:
        slices = [f"{index + 1}" for index in range(len(results["slice_lv_mass_g"]))]
        beside = _table(
            "Slice", slices, slice_columns(results), [at for at, mass in enumerate(results["slice_lv_mass_g"]) if mass]
        )
    return _section("measurements", "Measurements", f'<div class="pair"><table>{"".join(lines)}</table>{beside}</div>')


def regions(results: Results) -> str:
    maps = "".join(f'<img alt="{each.title}" src="{data_url(each.png())}">' for each in bullseyes_of(results))
    if not maps:
        return ""
    if results["rv_insertion_source"]:
        note = "Seen from the apex, with the base outermost. S is the septum and L the lateral wall."
    else:
        outermost = "the base" if results["slice_order"] else "the first slice"
        note = f"One ring per slice, with {outermost} outermost, turned as the images are. The walls cannot be named."
    body = f'<div class="maps">{maps}</div><p class="note">{note}</p>'
    if columns := segment_columns(results):
        halves = (_table("Segment", SEGMENT_LABELS, columns, half) for half in (range(8), range(8, 16)))
        body += f'<div class="pair even">{"".join(halves)}</div>'
    return _section("regions", "Regional values", body)


def contours(results: Results, mosaic: Mosaic) -> str:
    flagged = {warning["slice"] for warning in results["warnings"]}
    if results["task"] == "cine":
        phases = {results[f"{name.lower()}_phase"]: name for name in ("ED", "ES")}
        phases.pop(None, None)
        title = "Contours at " + " and ".join(f"{name} (phase {phase + 1})" for phase, name in phases.items())
        tiles = {index: "".join(mosaic.tile(phase, index, name) for phase, name in phases.items()) for index in mosaic.slices}
    else:
        title, phases = "Images without and with contours", {0: ""}
        tiles = {index: mosaic.tile(0, index, "", contours=False) + mosaic.tile(0, index, "") for index in mosaic.slices}
    figures = "".join(_figure(f"Slice {index + 1}", both, index in flagged) for index, both in tiles.items())
    page = _section("contours", title, f'{mosaic.legend()}<div class="mosaic">{figures}</div>')
    places = dict.fromkeys((warning["phase"], warning["slice"]) for warning in results["warnings"])
    others = [(phase, index) for phase, index in places if None not in (phase, index) and phase not in phases]
    if others:
        figures = "".join(
            _figure(f"Slice {index + 1}", mosaic.tile(phase, index, f"Phase {phase + 1}"), True)
            for phase, index in others[:_MOST_FLAGGED_TILES]
        )
        page += _section("flagged", "Other images named in warnings", f'<div class="mosaic">{figures}</div>')
    return page


def method(results: Results) -> str:
    settings = "; ".join(f"{name.replace('_', ' ')}: {_setting(value)}" for name, value in results["parameters"].items())
    sentences = [f"Method: {results['method']}." + (f" Settings: {settings}." if settings else ""), *conventions_of(results)]
    return _section("method", "Method and conventions", f"<ul>{''.join(f'<li>{escape(text)}</li>' for text in sentences)}</ul>")


def _setting(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_setting, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:.5g}" if isinstance(value, float) else "none" if value in (None, "") else str(value)


def _section(name: str, title: str, body: str) -> str:
    return f'<section id="{name}"><h2>{title}</h2>{body}</section>'


def _figure(caption: str, tiles: str, flagged: bool) -> str:
    caption = f'<figcaption class="flagged">{caption}: check' if flagged else f"<figcaption>{caption}"
    return f"<figure>{caption}</figcaption>{tiles}</figure>"


def _quantity(text: str, unit: str) -> str:
    return f'<td>{text}</td><td class="unit">{unit}</td>'


def _table(corner: str, names: Sequence[str], columns: list[Column], rows: Iterable[int]) -> str:
    head = "".join(f"<td>{column.name}<small>{column.unit}</small></td>" for column in columns)
    texts = [column.texts for column in columns]
    body = "".join(f"<tr><th>{names[row]}</th>{''.join(f'<td>{text[row]}</td>' for text in texts)}</tr>" for row in rows)
    return f'<table><tr class="group"><th>{corner}</th>{head}</tr>{body}</table>'
