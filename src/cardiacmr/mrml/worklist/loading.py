"""Reading a worklist's study, with its results and a reader's work. It touches no node, so it can run on a thread."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from cardiacmr.cohort.case import CohortCase, holds_results
from cardiacmr.cohort.work import analyse_case
from cardiacmr.cohort.worklist import WorklistEntry, refresh_study
from cardiacmr.editing.corrections import Corrections
from cardiacmr.errors import InputError
from cardiacmr.io import list_series
from cardiacmr.io.folder.file_names import LABELS, RESULTS, SCAR_PROBABILITY, digest_of
from cardiacmr.io.folder.manifest import is_made_from, read_manifest
from cardiacmr.io.folder.review_file import draft_path, read_review
from cardiacmr.io.read.volumes.assembly import read_volume
from cardiacmr.measure.body import body_size
from cardiacmr.methods import MODEL_PARAMETERS, load_method
from cardiacmr.mrml.opening import Stack, read_stacks
from cardiacmr.mrml.scene.drafts import Draft
from cardiacmr.pipeline.job import ExamJob, Job
from cardiacmr.pipeline.read_folder import OtherImagesError, StoredStack, read_stack_folder
from cardiacmr.results import by_key
from cardiacmr.results.review import Review
from cardiacmr.study import Segmentation, Task
from cardiacmr.tasks import TASKS

CLAIM = "review-lock"


class StudyInUseError(InputError):
    """Another reader has the study open."""


@dataclass(frozen=True)
class LoadedStack:
    """`stored_corrections` give the folder's numbers. `corrections` are the same, unless the reader has saved a `draft`."""

    stack: Stack
    stored: StoredStack
    segmentation: Segmentation
    stored_corrections: Corrections
    corrections: Corrections
    draft: Draft | None

    @property
    def method(self) -> dict[str, Any]:
        """The method that made the results and its parameters, as a case's settings. A file that it named is not known."""
        results = self.stored.results
        if (name := results["method"]) not in TASKS[results["task"]].methods:
            return {}
        defaults, used = asdict(load_method(results["task"], name).Parameters()), results["parameters"]
        changed = [key for key, value in defaults.items() if key not in MODEL_PARAMETERS and used.get(key, value) != value]
        return {"method": name, "parameters": {name: {key: used[key] for key in changed}}}


@dataclass(frozen=True)
class LoadedStudy:
    """`claim` is the lock that keeps other readers out until it is released, or this program ends."""

    entry: WorklistEntry
    stacks: dict[Task, LoadedStack]
    review: Review
    claim: Any


def job_of(entry: WorklistEntry) -> Job | ExamJob:
    return ExamJob() if entry.task == "exam" else Job(options=TASKS[entry.task].options())


def read_images(entry: WorklistEntry) -> dict[Task, Stack]:
    """The stacks that the entry's results were made from. A plain folder's study is analysed first, if need be."""
    if entry.images is None:
        raise InputError("These results do not say where their studies lie. Choose that folder with Studies' folder… under List.")
    if not holds_results(entry.folder):
        if entry.in_batch:
            raise InputError(f"The batch has no results for this study. {entry.failure or 'Repeat it, or wait for it to end.'}")
        if reason := analyse_case(CohortCase(entry.images, entry.folder, job_of(entry), overwrite=False)):
            raise InputError(reason)
        refresh_study(entry.folder.parent, entry.folder)
    parts = {task: folder for task, folder in job_of(entry).part_folders(entry.folder).items() if (folder / RESULTS).exists()}
    return {task: _analysed_stack(entry.images, task, folder) for task, folder in parts.items()}


def _analysed_stack(images: Path, task: Task, folder: Path) -> Stack:
    def series_keys() -> Iterator[str | None]:
        yield None
        yield from (series.key for series in list_series([images]))  # the batch may have named one

    for key in series_keys():
        with suppress(InputError):
            if is_made_from(folder, (stack := read_stacks([images], task, key, together=False)[task]).study):
                return stack
    raise OtherImagesError("This study's results were made from other images. Analyse it again with the batch, or put them back.")


def load_study(entry: WorklistEntry, stacks: dict[Task, Stack]) -> LoadedStudy:
    """Claim the study, then read what its folder holds now. Raises `StudyInUseError`."""
    from filelock import FileLock, Timeout  # Slicer lacks it until it is first needed

    claim = FileLock(entry.folder / CLAIM, blocking=False, thread_local=False)
    try:
        claim.acquire()
    except Timeout:
        raise StudyInUseError("Another reader has this study open. Take another one, or try again later.") from None
    except OSError as error:
        raise InputError(f"Your work cannot be saved in this folder ({error.strerror}). Ask for write access.") from None
    try:
        stored, folders = read_review(entry.folder), job_of(entry).part_folders(entry.folder)
        loaded = {
            task: _loaded(stack, entry.folder, folders[task], stored.corrections.get(task)) for task, stack in stacks.items()
        }
        is_changed = any(read_manifest(folders[task]).was_changed(folders[task] / LABELS) for task in stacks)
        return LoadedStudy(entry, loaded, replace(stored.review, status="in_progress") if is_changed else stored.review, claim)
    except BaseException:
        claim.release()
        raise


def _loaded(stack: Stack, study_folder: Path, folder: Path, readers: Corrections | None) -> LoadedStack:
    stored = read_stack_folder(folder, stack.study)
    if read_manifest(folder).wrote(folder / SCAR_PROBABILITY):
        probability = read_volume(folder / SCAR_PROBABILITY).voxels
        stored = replace(stored, segmentation=replace(stored.segmentation, scar_probability=probability))
    task, values = stored.results["task"], by_key(stored.results)
    headers = body_size(stack.study.patient, TASKS[task].options())[0]
    details = {name: values[name] for name, value in headers.items() if name != "bsa_m2" and values[name] not in (None, value)}
    corrections = replace(stored.corrections, **details, papillary="mass" if values.get("papillary") == "mass" else None)
    path = draft_path(study_folder, task)
    draft = Draft.from_bytes(path.read_bytes()) if path.is_file() else None
    if draft and readers is not None and draft.basis == digest_of(folder / LABELS):  # else other contours were written since
        return LoadedStack(stack, stored, stored.segmentation, corrections, readers, draft)
    segmentation = stored.segmentation
    if task == "scar":  # the grey zone is found again
        job = Job(options=corrections.applied_to(TASKS[task].options()))
        segmentation = job.measure(stack.study, segmentation).segmentation
    return LoadedStack(stack, stored, segmentation, corrections, corrections, None)
