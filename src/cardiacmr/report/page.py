"""One self-contained HTML page that prints on A4."""

import re
from html import escape
from importlib.resources import files

from cardiacmr.report import sections
from cardiacmr.report.conventions import scope_of
from cardiacmr.report.mosaic import Mosaic
from cardiacmr.study import Analysis, Patient

_TITLES = {"cine": "Ventricular function", "scar": "Late gadolinium enhancement"}
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_DISCLAIMER = "Research software, not a medical device"


def render_report(analysis: Analysis, *, anonymous: bool = False) -> str:
    """The report's HTML, to be saved as UTF-8. With `anonymous` it holds no name, ID, sex or date."""
    results, title = analysis.results, _TITLES[analysis.task]
    identity = {} if anonymous else _identity(analysis.study.patient)
    phases, slices = analysis.study.pixels.shape[:2]
    facts = {
        **(identity or {"Patient": "anonymous" if anonymous else "not named in the images"}),
        "Images": f"{slices} slices" + (f", {phases} phases" if phases > 1 else ""),
        "Method": results["method"],
        "Contours": "edited by the reader" if results["edited"] else "not edited",
    }
    listed = "".join(f"<div><dt>{name}</dt><dd>{escape(value)}</dd></div>" for name, value in facts.items())
    footer = f"CardiacMR {results['software_version']}. {_DISCLAIMER}."
    running = _css_text(" · ".join(identity[name] for name in ("Patient", "ID") if name in identity)[:90])
    style = files("cardiacmr.report").joinpath("style.css").read_text("utf-8")
    scope = scope_of(results)
    return f"""<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<title>CardiacMR: {title}</title>
<style>{style}
@page {{ @top-right {{ content: {running} }} @bottom-left {{ content: {_css_text(footer)} }} }}</style></head>
<body><header><h1>{title}</h1><dl>{listed}</dl></header>
{sections.headlines(results)}{f'<p class="note">{scope}</p>' if scope else ""}
{sections.warnings(results)}
{sections.measurements(results)}
{sections.regions(results)}
{sections.contours(results, Mosaic(analysis))}
{sections.method(results)}
<footer>{escape(footer)}</footer></body></html>
"""


def _identity(patient: Patient) -> dict[str, str]:
    facts = {
        "Patient": patient.name.replace("^", " ").strip(),
        "ID": patient.id,
        "Sex": patient.sex,
        "Study date": re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", patient.study_date),
    }
    return {name: value for name, value in facts.items() if value}


def _css_text(text: str) -> str:
    """A CSS string with every character escaped, so that none can end it."""
    return '"' + "".join(f"\\{ord(character):06x}" for character in text) + '"'
