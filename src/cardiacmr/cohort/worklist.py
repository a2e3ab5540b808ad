"""A reader's list of studies: what state each is in, and keeping the cohort's tables in step with the reader's work."""

import warnings
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from cardiacmr.cohort.anonymity import default_key, is_numbered, paired_by_key
from cardiacmr.cohort.case import PREVIEW, CohortTask, holds_results, results_folders, stored_results
from cardiacmr.cohort.entries import entries_of
from cardiacmr.cohort.location import LOCATION, paired_by_digest, record_location, recorded_location
from cardiacmr.cohort.origin import ORIGIN
from cardiacmr.cohort.reviews import reason_in, review_in
from cardiacmr.cohort.rows import CohortRow, is_own_column, row_in, task_of, typed
from cardiacmr.cohort.tables import TABLES_LOCK, check_tables, read_table, tables_locked, write_tables
from cardiacmr.errors import InputError, Private
from cardiacmr.io.folder.file_names import COHORT_PAGE, COHORT_TABLE
from cardiacmr.io.folder.manifest import read_manifest
from cardiacmr.io.folder.staging import locked
from cardiacmr.io.read.files import printable
from cardiacmr.results.exam import ExamAnalysis
from cardiacmr.results.review import ReviewStatus

RESULTS_SUFFIX = "-results"
"""After the name of a plain folder of studies, it names the folder for their results."""


@dataclass(frozen=True, kw_only=True)
class WorklistEntry:
    """One study of a worklist.

    Attributes:
        images: the study's file or folder, or None where that is not known.
        folder: its results folder, which need not exist yet. The cohort's folder is its parent.
        in_batch: whether only its batch may analyse it, since the list does not know the batch's options.
        open_checks: how many checks the reader has not ticked.
        failure: why the study could not be analysed, or why its results or review cannot be read.
    """

    name: str
    images: Path | None
    folder: Path
    task: CohortTask
    in_batch: bool = False
    status: ReviewStatus = "unread"
    reader: str = ""
    ef_percent: float | None = None
    scar_percent: float | None = None
    open_checks: int = 0
    failure: str = ""


def read_worklist(folder: Path | str, *, studies: Path | str | None = None, key: Path | str | None = None) -> list[WorklistEntry]:
    """The studies of a `batch` result or of a plain folder of studies, by name. Nothing is written. Raises `InputError`.

    Args:
        studies: the folder of a batch's studies, where the results do not record it.
        key: an anonymous batch's key, where it is not in its usual place. Without one, every study's files are sampled.
    """
    folder = Path(folder).resolve()
    if not folder.is_dir():
        raise InputError(Private(folder), " is not a folder. Choose a folder of studies, or the results of a batch.")
    if read_manifest(folder).kind in ("stack", "examination"):
        raise InputError(Private(folder), " holds the results of a single study. Choose the folder of the whole batch.")
    is_batch = _is_cohort(folder)
    out = folder if is_batch else Path(f"{folder}{RESULTS_SUFFIX}")
    source = folder if not is_batch else Path(studies).resolve() if studies else recorded_location(out)
    rows, key_path = read_table(out), Path(key).resolve() if key else default_key(out)
    folders = {*rows, *results_folders(out)}
    entries = entries_of(source, out, [key_path]) if source else []
    if not _is_anonymous(out, rows):
        images = {out / entry.name: entry for entry in entries}
        folders = folders if is_batch else set(images)
    else:
        images = paired_by_key(out, entries, key_path) if key or key_path.is_file() else paired_by_digest(folders, entries)
    task = task_of(rows.values())
    listed = [
        _with_state(
            WorklistEntry(name=printable(each.name), images=images.get(each), folder=each, task=task, in_batch=is_batch),
            rows.get(each, {}),
        )
        for each in folders
    ]
    return sorted(listed, key=lambda entry: entry.folder.name)


def reread(entry: WorklistEntry) -> WorklistEntry:
    """The entry as its folder is now, after this reader or another has worked on it."""
    if not holds_results(entry.folder):
        return entry
    return _with_state(
        WorklistEntry(name=entry.name, images=entry.images, folder=entry.folder, task=entry.task, in_batch=entry.in_batch), {}
    )


def cohort_files(study_folder: Path, exam: ExamAnalysis) -> dict[str, bytes]:
    """The `extra_files` with which a reader's results are written: the page's picture, and the batch's record of their input."""
    from cardiacmr.cohort.preview import preview_of  # needs packages that Slicer lacks at first

    origin = study_folder / ORIGIN
    return {PREVIEW: preview_of(exam)} | ({ORIGIN: origin.read_bytes()} if origin.is_file() else {})


def refresh_study(cohort_folder: Path | str, study_folder: Path | str, *, warn: Callable[[str], None] = warnings.warn) -> None:
    """Bring `cohort.csv` and `index.html` up to date after a study's results or review changed. Raises `InputError`.

    It waits for another reader who is doing the same. A plain folder's results get their tables at the first call.

    Args:
        warn: called where a table that the user had changed was in the way, and is kept under another name.
    """
    out, study = Path(cohort_folder).resolve(), Path(study_folder)
    if study.parent.resolve() != out:
        raise InputError(Private(study), " is not a study of this cohort. Give one of the folders in it.")
    study = out / study.name
    with tables_locked(out):
        with suppress(InputError), locked(out):  # puts back what a killed writer had moved aside, unless a batch is running
            pass
        check_tables(out, overwrite=True)
        manifest, stored = read_manifest(out), read_table(out)
        studies = out.with_name(out.name.removesuffix(RESULTS_SUFFIX))
        if manifest.kind is None and studies != out and studies.is_dir():
            record_location(out, studies)
        # The rows of an earlier release, or those that a user may have changed, are all made anew.
        is_current = manifest.wrote(out / COHORT_TABLE) and all("review_status" in cells for cells in stored.values())
        folders = sorted({*stored, study, *([] if stored else results_folders(out))}, key=lambda folder: folder.name)
        task, rows = task_of(stored.values()), dict[Path, CohortRow]()
        for folder in folders:
            cells = stored.get(folder, {})
            if is_current and folder != study:
                rows[folder] = {title: typed(cell) for title, cell in cells.items()}
            else:
                rows[folder] = _new_row(folder, cells, task, changed=folder == study, anonymous=manifest.anonymous)
        write_tables(out, rows, anonymous=manifest.anonymous, warn=warn)


def _new_row(folder: Path, cells: Mapping[str, str], task: CohortTask, *, changed: bool, anonymous: bool) -> CohortRow:
    """A study that failed or was pending stays so, unless it is the one that `changed` and now has results."""
    is_done = holds_results(folder) and (changed or cells.get("status", "ok") == "ok")
    reason = "" if is_done else cells["reason"] if cells.get("status") == "failed" else None
    users = {title: typed(cell) for title, cell in cells.items() if not is_own_column(title, task)}
    row = row_in(folder, reason, users, age_years=cells.get("age_years"), anonymous=anonymous)
    return dict.fromkeys(cells, "") | row if changed and "review_status" in cells else row  # the columns keep their order


def _is_cohort(folder: Path) -> bool:
    """The tables are absent for a moment while another reader replaces them."""
    return any((folder / name).exists() for name in (LOCATION, TABLES_LOCK)) or all(
        (folder / name).is_file() for name in (COHORT_TABLE, COHORT_PAGE)
    )


def _is_anonymous(out: Path, folders: Collection[Path]) -> bool:
    """The names tell, since the first release kept no record of it."""
    return bool(folders) and all(map(is_numbered, folders)) and not (out / LOCATION).exists()


def _with_state(entry: WorklistEntry, cells: Mapping[str, str]) -> WorklistEntry:
    """A failed study shows no numbers, since any results in its folder are from other images or settings."""
    review, damage = review_in(entry.folder)
    entry = replace(entry, status=review.status, reader=printable(review.reader), failure=damage)
    if cells.get("status") == "failed" and review.status == "unread":
        return replace(entry, failure=cells["reason"])
    try:
        task, parts = stored_results(entry.folder)
    except InputError as error:
        return replace(entry, failure=reason_in(entry.folder, error))
    return replace(
        entry,
        task=task if parts else entry.task,
        ef_percent=next((each["lv_ef_percent"] for each in parts if each["task"] == "cine"), None),
        scar_percent=next((each["scar_percent"] for each in parts if each["task"] == "scar"), None),
        open_checks=len(review.open_checks(parts)),
    )
