"""Analysing a folder of studies: checking the arguments, resuming, and handing the cases to workers."""

import time
import warnings
from collections.abc import Callable, Collection, Generator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path, PurePath

from cardiacmr.cohort import anonymity
from cardiacmr.cohort.case import CohortCase, holds_results, results_folders
from cardiacmr.cohort.cluster import run_on_cluster
from cardiacmr.cohort.demographics import Demographics, read_demographics
from cardiacmr.cohort.entries import entries_of
from cardiacmr.cohort.local import run_locally
from cardiacmr.cohort.location import LOCATION, record_location
from cardiacmr.cohort.reviews import is_reviewed
from cardiacmr.cohort.rows import CohortRow, row_of
from cardiacmr.cohort.status import Status, has_same_input, status_of
from cardiacmr.cohort.tables import check_tables, read_table, tables_locked, write_tables
from cardiacmr.cohort.work import analyse_case
from cardiacmr.errors import InputError, Option, Private
from cardiacmr.imaging.cores import cores
from cardiacmr.io.folder.file_names import COHORT_PAGE, COHORT_TABLE
from cardiacmr.io.folder.staging import locked
from cardiacmr.measure.body import SEXES
from cardiacmr.methods import MODEL_PARAMETERS
from cardiacmr.pipeline.job import ExamJob, Job
from cardiacmr.study import Progress, no_progress


@dataclass(frozen=True)
class Cohort:
    """The outcome of a cohort run.

    Attributes:
        rows: those of `cohort.csv`.
        resumed: how many studies were finished before.
        key: for an anonymous run, the table from number to entry.
        reviewed: how many of the resumed studies were left as they are because a reader has signed or begun them.
    """

    rows: list[CohortRow]
    resumed: int
    key: Path | None
    reviewed: int = 0


def analyse_cohort(
    folder: Path | str,
    out: Path | str,
    job: Job | ExamJob,
    *,
    demographics: Path | str | None = None,
    columns: Collection[str] | None = None,
    key: Path | str | None = None,
    overwrite: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = no_progress,
    warn: Callable[[str], None] = warnings.warn,
) -> Cohort:
    """Do the job for each entry of `folder` that has no result in `out` yet, and write `cohort.csv` and `index.html`.

    A study that is refused becomes a row with its reason; `InputError` is for the run as a whole. Studies run in new
    processes, so a script must call this under `if __name__ == "__main__":`.

    Args:
        demographics: a table of height, weight, sex and age per study.
        columns: which of its other columns go into the rows. By default all do, and in an anonymous run none.
        key: where an anonymous run keeps its key. By default `out` with `-key.csv` appended.
        overwrite: redo results that were made with other settings, from other input or by another version, but never a study
            that a reader has signed or begun.
        jobs: studies at a time. By default one per core.
        scheduler: a Dask scheduler's address, in place of `jobs`.
        warn: called with each message that concerns the whole run.
    """
    folder, out = Path(folder).resolve(), Path(out).resolve()
    table = Path(demographics).resolve() if demographics else None
    key_path = Path(key).resolve() if key else anonymity.default_key(out)
    _check_arguments(folder, out, job, table, key_path if key else None, columns)
    entries = entries_of(folder, out, [key_path, table or key_path])
    people = _read_demographics(table, entries, () if columns is None and job.anonymous else columns, warn) if table else {}
    with ExitStack() as held:
        with tables_locked(out):  # taking the folder clears away unfinished files, which must not be a reader's
            held.enter_context(locked(out))
        numbering = anonymity.Numbering(entries, key_path) if job.anonymous else None
        names = numbering.numbers if numbering else [entry.name for entry in entries]
        cases = [
            _case(entry, out / name, job, people.get(entry.name, Demographics()), overwrite)
            for entry, name in zip(entries, names, strict=True)
        ]
        with tables_locked(out):
            check_tables(out, overwrite=overwrite)
            if numbering:
                anonymity.check_folder(out)
        if numbering:
            numbering.check(cases)
        waiting = _resume(out, cases, overwrite, warn)
        reasons: dict[Path, str | None] = {case.folder: None for case in waiting}
        reviewed = sum(case.folder not in reasons and is_reviewed(case.folder) for case in cases)
        if numbering:
            numbering.write()
            (out / LOCATION).unlink(missing_ok=True)
        else:
            record_location(out, folder)
        # If this run is killed, the table must not pass off replaced results as current.
        _write_rows(out, cases, reasons, warn)
        try:
            _analyse(waiting, reasons, jobs or cores(), scheduler, progress, warn)
        finally:
            rows = _write_rows(out, cases, reasons, warn)
    if numbering:
        anonymity.check_leftovers(out, [path for path, row in rows.items() if row["status"] == "ok" and not is_reviewed(path)])
    return Cohort(list(rows.values()), len(cases) - len(waiting), key_path if numbering else None, reviewed)


def _write_rows(
    out: Path, cases: Sequence[CohortCase], reasons: dict[Path, str | None], warn: Callable[[str], None]
) -> dict[Path, CohortRow]:
    """Write the tables from the folders as they are now, since readers may have worked beside the run.

    `reasons` are as for `row_of`, for the studies that this run is to analyse.
    """
    with tables_locked(out):
        taken_over = {folder: "" for folder in reasons if is_reviewed(folder) and holds_results(folder)}
        outcomes = reasons | taken_over
        rows = {case.folder: row_of(case, outcomes.get(case.folder, "")) for case in cases}
        write_tables(out, rows, anonymous=cases[0].job.anonymous, warn=warn)
    return rows


def _check_arguments(
    folder: Path, out: Path, job: Job | ExamJob, table: Path | None, key: Path | None, columns: Collection[str] | None
) -> None:
    if out.exists() and not out.is_dir():
        raise InputError("The output path is a file. Name a folder.")
    if folder.is_relative_to(out):
        raise InputError(
            "The studies lie inside the folder for the results. Choose a folder beside the studies for ", Option("--out"), "."
        )
    if key and (not job.anonymous or key.is_relative_to(out)):
        raise InputError(Option("--key"), " needs ", Option("--anonymous"), ", and a place outside the folder for the results.")
    if table and (table in (out / COHORT_TABLE, out / COHORT_PAGE) or (job.anonymous and table.is_relative_to(out))):
        raise InputError("The table of ", Option("--demographics"), " lies among the results. Move it out of their folder.")
    if columns and not table:
        raise InputError(
            Option("--columns"),
            " names columns of the table of ",
            Option("--demographics"),
            ", and none was given. Give both or neither.",
        )
    if isinstance(job, ExamJob) and (job.priors or job.scar.contours):
        raise InputError("A cohort of examinations takes neither earlier results nor contours. Give them to a single run.")
    for each in job.jobs.values():
        if PurePath(each.contours or "").is_absolute() or (each.label_map and not each.contours):
            raise InputError(
                Option("--contours"),
                " takes a pattern inside each study's folder, such as 'Contours/*.nii.gz', and ",
                Option("--label-map"),
                " needs it.",
            )
        if each.labels:
            raise InputError("One file's labels cannot be those of every study. Measure them into their own study's folder.")


def _read_demographics(
    table: Path, entries: Sequence[Path], columns: Collection[str] | None, warn: Callable[[str], None]
) -> dict[str, Demographics]:
    people, messages = read_demographics(table, [entry.name for entry in entries], columns)
    for message in messages:
        warn(message)
    return people


def _case(entry: Path, folder: Path, job: Job | ExamJob, person: Demographics, overwrite: bool) -> CohortCase:
    if folder.name.lower() in (COHORT_TABLE, COHORT_PAGE):
        raise InputError(
            "The entry ", Private(folder.name), " has the name of a table of results. Rename it, or move it out of the folder."
        )
    if isinstance(job, ExamJob):
        return CohortCase(
            entry, folder, replace(job, cine=_job_for(job.cine, person), scar=_job_for(job.scar, person)), overwrite, person
        )
    return CohortCase(entry, folder, _job_for(job, person), overwrite, person)


def _job_for(job: Job, person: Demographics) -> Job:
    """The cohort's job with one patient's demographics."""
    options, parameters = job.options, dict(job.options.parameters)
    for name in MODEL_PARAMETERS:
        if parameters.get(name):  # a cluster's workers start in other folders
            parameters[name] = str(Path(parameters[name]).expanduser().resolve(strict=True))
    options = replace(
        options,
        parameters=parameters,
        height_cm=person.height_cm or options.height_cm,
        weight_kg=person.weight_kg or options.weight_kg,
        age_years=options.age_years if person.age_years is None else person.age_years,
        sex=SEXES.get(person.sex.lower()) if person.sex else options.sex,
    )
    return replace(job, options=options)


def _resume(out: Path, cases: Sequence[CohortCase], overwrite: bool, warn: Callable[[str], None]) -> list[CohortCase]:
    """The studies that wait for work. Refuses, before any work, to replace results unasked."""
    statuses = {case.folder: status_of(case) for case in cases}
    rows = read_table(out)  # the folder of a study that was removed counts until its row has been dropped
    earlier = [folder for folder in results_folders(out) if folder in statuses or folder in rows or not rows]
    stale = [folder for folder in earlier if statuses.get(folder, Status.STALE) is Status.STALE]
    if stale and not overwrite:
        raise InputError(
            Private(out),
            f" holds results made with other settings, from other input or by another version ({len(stale)} of "
            f"{len(earlier)}). Choose another folder, or redo those with ",
            Option("--overwrite"),
            ". It keeps corrected contours.",
        )
    if older := list(statuses.values()).count(Status.OLDER):
        warn(f"{older} of the results were made by another version of cardiacmr, and are kept. --overwrite redoes them.")
    if changed := sum(statuses[case.folder] is Status.REVIEWED and not has_same_input(case) for case in cases):
        warn(f"The files of {changed} signed or begun studies have changed since their analysis. Their results are kept.")
    return [case for case in cases if not statuses[case.folder].is_valid]


def _analyse(
    waiting: Sequence[CohortCase],
    reasons: dict[Path, str | None],
    jobs: int,
    scheduler: str | None,
    progress: Progress,
    warn: Callable[[str], None],
) -> None:
    outcomes: Generator[tuple[CohortCase, str], None, None]
    if scheduler and waiting:
        outcomes = run_on_cluster(analyse_case, waiting, scheduler, warn)
    else:
        outcomes = run_locally(analyse_case, waiting, jobs)
    start, failed = time.monotonic(), 0
    with closing(outcomes):
        progress(0, f"0 of {len(waiting)} studies")
        for done, (case, reason) in enumerate(outcomes, 1):
            if not reason and not status_of(case).is_valid:
                reason = (
                    "The worker's results cannot be seen from here, or the study changed meanwhile. "
                    "Check that all machines share the folders."
                )
            reasons[case.folder], failed = reason, failed + bool(reason)
            minutes = (time.monotonic() - start) / done * (len(waiting) - done) / 60
            progress(done / len(waiting), f"{done} of {len(waiting)} studies, {failed} failed, {minutes:.0f} min left")
