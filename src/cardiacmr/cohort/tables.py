"""`cohort.csv` and the index page."""

import re
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any
from urllib.parse import quote

from cardiacmr.cohort.member import ORIGIN, Member
from cardiacmr.errors import InputError
from cardiacmr.exam_job import ExamJob
from cardiacmr.io.files import printable
from cardiacmr.io.output import FINDINGS, REPORT, RESULTS
from cardiacmr.io.record import Record, commit_recorded, is_kept, read_record
from cardiacmr.io.staging import staged
from cardiacmr.io.tables import write_csv
from cardiacmr.job import Job
from cardiacmr.measure.table import flattened, headlines
from cardiacmr.results import Quantity, read_results, shown
from cardiacmr.results.common import BodySize
from cardiacmr.results.exam import SUBJECTS
from cardiacmr.results.quantity import PER_BODY_AREA
from cardiacmr.results.tasks import declared_keys

TABLE, PAGE = "cohort.csv", "index.html"
Row = dict[str, Any]
_LGE = "lge_"
"""In an examination's row it starts the late enhancement's keys that a cine has too."""
_STATES = ("flagged", "failed", "pending", "ok")
_OWN_COLUMNS = ("study", "status", "reason", "flags", "warnings", "sex")
_UNRECORDED_STARTS = {TABLE: "study,status,reason", PAGE: '<!doctype html>\n<html lang="en"><meta charset="utf-8"><title>Cohort<'}
"""How the tables begin in a folder from before they had a record."""


def row_of(member: Member, reason: str | None) -> Row:
    """`reason` is why the study failed. It is empty where its folder holds its results, and None where it has not been tried."""
    status = "pending" if reason is None else "failed" if reason else "ok"
    row: Row = {"study": printable(member.folder.name), "status": status, "reason": printable(" ".join((reason or "").split()))}
    row |= {"flags": "", "warnings": ""} | _own_cells(member)
    if status == "ok":
        row |= _values(member)
    return {sys.intern(key): value for key, value in row.items()}  # a large cohort holds each column's name once


def _own_cells(member: Member) -> Row:
    """The user's columns, beside ours. A signed number is no formula, and stays a number."""
    ours, cells = {*_OWN_COLUMNS, *(key for task in member.job.jobs for key in declared_keys(task))}, {}
    for title, cell in member.line.others.items():
        taken = title.removeprefix(_LGE).removesuffix("_verdict").removesuffix(PER_BODY_AREA) in ours or re.match(
            r"segment_\d", title
        )
        cells[f"table_{title}" if taken else title] = Decimal(cell) if re.fullmatch(r"-\d+(\.\d+)?", cell) else cell
    return cells


def _values(member: Member) -> Row:
    """A part that was refused is a flag, and gives the row its reason."""
    origin, parts = member.stored(ORIGIN), [read_results(folder) for folder in member.finished_parts.values()]
    notices, refusals = [notice for results in parts for notice in results["warnings"]], origin.get("refusals", {})
    flags = {notice["code"] for notice in notices if notice["level"] == "check"} | {f"{task}_refused" for task in refusals}
    row: Row = {
        "reason": printable(" ".join(f"{SUBJECTS[task]}: {' '.join(reason.split())}" for task, reason in refusals.items())),
        "flags": " ".join(sorted(flags)),
        "warnings": " ".join(dict.fromkeys(notice["code"] for notice in notices)),
        "sex": "",
    }
    for results in parts:
        cells = flattened(results)
        row |= {_in_exam(key): cell for key, cell in cells.items()} if _is_lge_of_exam(member, results["task"]) else cells
    age = member.line.age_years if row["age_years"] is None else row["age_years"]
    return row | {"task": member.job.task, "sex": origin.get("sex", ""), "age_years": age}


def _is_lge_of_exam(member: Member, task: str) -> bool:
    return task == "scar" and isinstance(member.job, ExamJob)


def _in_exam(key: str) -> str:
    shared = key.removesuffix(PER_BODY_AREA) in declared_keys("cine") and key not in ("task", *BodySize.__annotations__)
    return _LGE * shared + key


def _headlines(job: Job | ExamJob) -> dict[str, Quantity]:
    if isinstance(job, Job):
        return headlines(job.task)
    return headlines("cine") | {key: quantity for key, quantity in headlines("scar").items() if _in_exam(key) == key}


def state_of(row: Row) -> str:
    return "flagged" if row["flags"] else row["status"]


def own_tables(out: Path) -> list[str]:
    """The tables that are still as a run wrote them."""
    record, table, page = read_record(out), out / TABLE, out / PAGE
    if record.files or not _has_unrecorded_tables(out):
        return [path.name for path in (table, page) if record.wrote(path)]
    return [TABLE, PAGE] if table.stat().st_mtime_ns <= page.stat().st_mtime_ns else [PAGE]  # the page was written last


def _has_unrecorded_tables(out: Path) -> bool:
    return all(
        (out / name).is_file() and (out / name).read_text("utf-8-sig", "replace").startswith(start)
        for name, start in _UNRECORDED_STARTS.items()
    )


def check_tables(out: Path, *, overwrite: bool) -> None:
    record = read_record(out)
    if (out / RESULTS).exists() or FINDINGS in record.files:
        raise InputError(f"{out} holds the results of a single study. Choose another folder for the cohort.")
    for name in (TABLE, PAGE):
        if (out / name).exists() and name not in record.files and not overwrite and not _has_unrecorded_tables(out):
            raise InputError(
                f"The output folder already holds '{name}'. Choose another folder, or add --overwrite to have it renamed."
            )


def write_tables(
    out: Path, job: Job | ExamJob, members: Sequence[Member], rows: Sequence[Row], warn: Callable[[str], None]
) -> None:
    with staged(out) as stage:
        write_csv(stage.folder / TABLE, rows)
        (stage.folder / PAGE).write_text(_page(job, members, rows), "utf-8")
        for path in filter(is_kept, commit_recorded(stage, Record(anonymous=job.anonymous), own_tables(out))):
            warn(f"A file that was changed, or is your own, was in the way of the tables. It is kept as {path.name}.")


def _page(job: Job | ExamJob, members: Sequence[Member], rows: Sequence[Row]) -> str:
    """Studies that need a reader come first, and among them those with the most flags."""
    from jinja2 import Environment, PackageLoader, StrictUndefined  # the workers need none

    def link(member: Member) -> str:
        page = REPORT if job.report else RESULTS if isinstance(job, Job) else FINDINGS
        return quote(f"{member.folder.name}/{page}", errors="surrogateescape")

    lines: list[dict[str, Any]] = [
        {"row": row, "state": state_of(row), "link": link(member)} for member, row in zip(members, rows, strict=True)
    ]
    lines.sort(key=lambda line: (_STATES.index(line["state"]), -len(line["row"]["flags"].split())))
    counts = Counter(map(state_of, rows))
    environment = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    return environment.get_template(PAGE).render(
        job=job,
        table=TABLE,
        lines=lines,
        counts=", ".join(f"{counts[state]} {state}" for state in _STATES if counts[state]),
        methods=" and ".join(dict.fromkeys(each.options.method for each in job.jobs.values())),
        headlines=_headlines(job).items(),
        shown=shown,
    )
