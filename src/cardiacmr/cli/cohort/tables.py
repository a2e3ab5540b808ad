"""`cohort.csv` and the index page."""

import sys
from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

from cardiacmr.cli.cohort.member import Member
from cardiacmr.evaluate.flags import quality_flags
from cardiacmr.io.files import printable
from cardiacmr.io.staging import staged
from cardiacmr.io.tables import write_csv
from cardiacmr.measure.table import shown

TABLE, PAGE = "cohort.csv", "index.html"
Row = dict[str, Any]
_LOST = (
    "The worker's results cannot be seen from here, or the study changed meanwhile. Check that all machines share the folders."
)
_LISTS = ("segment_", "chord_", "phase_times_", "rv_volumes_")  # which are null where they were not measured
_SHOWN = {
    "cine": {"lv_edv_ml": "EDV (mL)", "lv_esv_ml": "ESV (mL)", "lv_ef_percent": "EF (%)", "lv_mass_g": "LV mass (g)"},
    "scar": {"lv_mass_g": "LV mass (g)", "scar_mass_g": "Scar (g)", "scar_percent": "Scar (%)", "mvo_mass_g": "MVO (g)"},
}
_STYLE = """body{font:15px system-ui,sans-serif;margin:2em;color:#1c2430}table{border-collapse:collapse}
th,td{padding:.35em .8em;border-bottom:1px solid #d5d9e0;text-align:left;vertical-align:top}
th{position:sticky;top:0;background:#fff;white-space:nowrap}.n{text-align:right;font-variant-numeric:tabular-nums}
.failed{background:#fde8e6}.flagged{background:#fff4d6}.pending{color:#667}"""


def row_of(member: Member, reason: str | None) -> Row:
    """From the study's folder. `reason` is what its worker answered, and None where it has not been tried."""
    row: Row = {"study": printable(member.folder.name)}
    if not (results := member.finished()):
        return row | {
            "status": "pending" if reason is None else "failed",
            "reason": printable(" ".join((reason or _LOST * (reason == "")).split())),
        }
    codes = list(dict.fromkeys(warning["code"] for warning in results["warnings"]))
    row |= {"status": "ok", "reason": "", "flags": " ".join(quality_flags(codes)), "warnings": " ".join(codes)}
    row |= {key: value for key, value in results.items() if not isinstance(value, list | dict) and not key.startswith(_LISTS)}
    for key, values in results.items():
        if key.startswith("segment_") and isinstance(values, list):
            row |= {key.replace("segment_", f"segment_{number}_"): value for number, value in enumerate(values, 1)}
    return {sys.intern(key): value for key, value in row.items()}  # a large cohort holds each column's name once


def write_tables(out: Path, members: Sequence[Member], rows: Sequence[Row]) -> None:
    with staged(out) as stage:
        write_csv(stage.folder / TABLE, rows)
        (stage.folder / PAGE).write_text(_page(members, rows), "utf-8")
        stage.commit()


def state_of(row: Row) -> str:
    return "flagged" if row.get("flags") else row["status"]


def _page(members: Sequence[Member], rows: Sequence[Row]) -> str:
    """Studies that need a reader come first, and among them those with the most flags."""
    order, job = ("flagged", "failed", "pending", "ok"), members[0].job
    states = [state_of(row) for row in rows]
    pairs = sorted(
        zip(members, rows, strict=True), key=lambda pair: (order.index(state_of(pair[1])), -len(pair[1].get("flags", "").split()))
    )
    counts = ", ".join(f"{states.count(state)} {state}" for state in order if state in states)
    titles = "".join(f'<th class="n">{title}</th>' for title in _SHOWN[job.task].values())
    lines = "\n".join(_line(member, row, _SHOWN[job.task]) for member, row in pairs)
    return f"""<!doctype html>
<html lang="en"><meta charset="utf-8"><title>Cohort</title><style>{_STYLE}</style>
<h1>Cohort: {job.task}, method {escape(job.options.method)}</h1>
<p>{len(rows)} studies: {counts}. Every value is in <a href="{TABLE}">{TABLE}</a>.
A study without a flag can still be wrong. Research software, not a medical device.</p>
<table><tr><th>Study</th><th>State</th>{titles}<th>Flags or reason</th></tr>
{lines}
</table></html>
"""


def _line(member: Member, row: Row, keys: Mapping[str, str]) -> str:
    name, done = escape(row["study"]), row["status"] == "ok"
    if done:
        target = Path(member.folder.name, "report.html" if member.job.report else "results.json")
        name = f'<a href="{quote(target.as_posix(), errors="surrogateescape")}">{name}</a>'
    numbers = "".join(f'<td class="n">{shown(row[key], 1) if done else ""}</td>' for key in keys)
    note = escape(row["reason"] or row.get("flags", "").replace(" ", ", ").replace("_", " "))
    return f'<tr class="{state_of(row)}"><td>{name}</td><td>{state_of(row)}</td>{numbers}<td>{note}</td></tr>'
