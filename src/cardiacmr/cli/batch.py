"""`cardiacmr batch`."""

import sys
import time
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path, PurePath

from cardiacmr.cli import arguments as shared
from cardiacmr.cli import values
from cardiacmr.cli.cohort import names
from cardiacmr.cli.cohort.cluster import run_on_cluster
from cardiacmr.cli.cohort.demographics import Body, read_demographics
from cardiacmr.cli.cohort.local import run_locally
from cardiacmr.cli.cohort.member import Member, analyse_member
from cardiacmr.cli.cohort.tables import PAGE, TABLE, Row, row_of, state_of, write_tables
from cardiacmr.cli.terminal import progress_bar
from cardiacmr.errors import InputError
from cardiacmr.imaging.cores import cores


def add_arguments(parser: ArgumentParser) -> None:
    for task, form in shared.add_tasks(parser).items():
        form.add_argument("folder", type=Path, metavar="FOLDER", help="each of its entries is one study")
        shared.add_output(form)
        where = form.add_mutually_exclusive_group()
        where.add_argument("--jobs", type=values.count, metavar="N", help="studies at a time (default: one per core)")
        where.add_argument("--scheduler", metavar="ADDRESS", help="a Dask scheduler whose workers see the same files")
        form.add_argument("--demographics", type=Path, metavar="TABLE", help="CSV or .xlsx: study, height, weight, sex")
        form.add_argument("--key", type=Path, metavar="FILE", help="for the key of --anonymous (default: DIR-key.csv)")
        shared.add_series(form)
        shared.add_method(form, task)
        if task == "cine":
            shared.add_papillary(form)
        else:
            form.add_argument("--contours", dest="pattern", help="a label file in each study's folder, as 'Contours/*.nii.gz'")
            shared.add_label_map(form)


def run(arguments: Namespace) -> None:
    out = arguments.out.resolve()
    members, key = _members(arguments, out)
    rows = {member.folder: row_of(member, None) for member in members}
    waiting = [member for member in members if rows[member.folder]["status"] != "ok"]
    _check_folder(out, members, waiting)
    out.mkdir(parents=True, exist_ok=True)
    if key:
        names.write_key(*key)
    if (out / TABLE).exists():  # if this run is killed, the table must not pass off replaced results as current
        write_tables(out, members, list(rows.values()))
    try:
        _analyse(waiting, rows, arguments)
    finally:
        write_tables(out, members, list(rows.values()))
    states = Counter(map(state_of, rows.values()))
    print(f"{len(rows) - states['failed']} analysed ({states['flagged']} flagged), {states['failed']} failed.", end=" ")
    print(f"{len(members) - len(waiting)} were finished before.\nOpen {arguments.out / PAGE}; the values are in {TABLE}.")
    if key:
        print(f"The key is {key[0]}. Keep it apart from the results.")
    if states["failed"] == len(rows):
        raise InputError(f"No study could be analysed. The first reason: {rows[members[0].folder]['reason']}")


def _members(arguments: Namespace, out: Path) -> tuple[list[Member], tuple[Path, dict[str, str]] | None]:
    """The studies, and for an anonymous run the key's place and content."""
    job, folder, pattern = (
        shared.job_of(arguments, arguments.task),
        arguments.folder.resolve(),
        getattr(arguments, "pattern", None),
    )
    key = arguments.key.resolve() if arguments.key else Path(f"{out}-key.csv")
    if folder.is_relative_to(out):
        raise InputError("The studies lie inside the folder for the results. Choose a folder beside the studies for --out.")
    if arguments.key and (not job.anonymous or key.is_relative_to(out)):
        raise InputError("--key needs --anonymous, and a place outside the folder for the results.")
    if PurePath(pattern or "").is_absolute() or (job.label_map and not pattern):
        raise InputError("--contours takes a pattern inside each study's folder, and --label-map needs it: 'Contours/*.nii.gz'.")
    entries = names.entries_of(folder, out, [key, (arguments.demographics or key).resolve()])
    bodies = _bodies(arguments.demographics, entries) if arguments.demographics else {}
    titles, table = names.numbered(entries, key) if job.anonymous else ([entry.name for entry in entries], {})
    if clash := {TABLE, PAGE} & set(titles):
        raise InputError(f"The entry {clash.pop()} has the name of a table of results. Rename it, or move it out of the folder.")
    members, parameters = [], dict(job.options.parameters)
    if parameters.get("classifier"):  # a cluster's workers start in other folders
        parameters["classifier"] = str(Path(parameters["classifier"]).expanduser().resolve(strict=True))
    for entry, title in zip(entries, titles, strict=True):
        body = bodies.get(entry.name, Body())
        options = replace(job.options, parameters=parameters, height_cm=body.height_cm, weight_kg=body.weight_kg)
        members.append(Member(entry, out / title, replace(job, options=options), arguments.overwrite, body.sex, pattern))
    return members, (key, table) if table else None


def _bodies(table: Path, entries: Sequence[Path]) -> dict[str, Body]:
    bodies, strays = read_demographics(table, [entry.name for entry in entries])
    if strays:
        lines = ", ".join(map(str, strays[:10])) + ", ..." * (len(strays) > 10)
        print(f"Warning: these lines of the table name no study, and are not used: {lines}.", file=sys.stderr)
    if unlisted := len(entries) - len(bodies):
        print(f"Warning: {unlisted} of {len(entries)} studies are not in the table. Their headers are used.", file=sys.stderr)
    return bodies


def _check_folder(out: Path, members: Sequence[Member], waiting: Sequence[Member]) -> None:
    """Refuse, before any work, to replace results unasked or to mix named ones into an anonymous folder."""
    earlier = {path.parent for path in out.glob("*/results.json")}
    if members[0].job.anonymous and not all(names.NUMBERED.fullmatch(folder.name) for folder in earlier):
        raise InputError(f"{out} holds results under their entries' names. Choose a new folder for an anonymous run.")
    stale = (earlier - {member.folder for member in members}) | (earlier & {member.folder for member in waiting})
    if stale and not members[0].overwrite:
        raise InputError(
            f"{out} holds results made with other settings, from other input or by another version ({len(stale)} of "
            f"{len(earlier)}). Choose another folder, or redo those with --overwrite."
        )


def _analyse(waiting: Sequence[Member], rows: dict[Path, Row], arguments: Namespace) -> None:
    outcomes: Generator[tuple[Member, str], None, None]
    if arguments.scheduler and waiting:
        outcomes = run_on_cluster(analyse_member, waiting, arguments.scheduler)
    else:
        outcomes = run_locally(analyse_member, waiting, arguments.jobs or cores())
    start, failed = time.monotonic(), 0
    with closing(outcomes), progress_bar(log=True) as progress:
        progress(0, f"0 of {len(waiting)} studies")
        for done, (member, reason) in enumerate(outcomes, 1):
            if reason and member.job.anonymous:
                reason = names.without_names(reason, member.entry)
            reason = reason.replace(str(member.entry), member.entry.name).replace(str(member.folder), member.folder.name)
            rows[member.folder], failed = row_of(member, reason), failed + bool(reason)
            minutes = (time.monotonic() - start) / done * (len(waiting) - done) / 60
            progress(done / len(waiting), f"{done} of {len(waiting)} studies, {failed} failed, {minutes:.0f} min left")
