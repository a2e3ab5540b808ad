"""One study of a cohort."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from cardiacmr.cohort.demographics import Demographics
from cardiacmr.io.folder.file_names import RESULTS
from cardiacmr.pipeline.job import ExamJob, Job
from cardiacmr.results import Results, read_results
from cardiacmr.study import Task
from cardiacmr.tasks import TASKS
from cardiacmr.version import __version__

CohortTask = Literal["cine", "scar", "exam"]
PREVIEW = "preview.jpg"


@dataclass(frozen=True)
class CohortCase:
    """All that a worker needs to analyse one study. Paths are absolute.

    Attributes:
        entry: the study's file or folder.
        folder: where its results go. The tables call the study by this folder's name.
        version: that of the cardiacmr that started the run.
    """

    entry: Path
    folder: Path
    job: Job | ExamJob
    overwrite: bool
    demographics: Demographics = field(default_factory=Demographics)
    version: str = __version__

    @property
    def parts(self) -> dict[Task, Path]:
        """Each task's folder."""
        return self.job.part_folders(self.folder)

    @property
    def finished_parts(self) -> dict[Task, Path]:
        return {task: folder for task, folder in self.parts.items() if (folder / RESULTS).exists()}


def results_folders(out: Path) -> list[Path]:
    """The folders of a cohort that hold the results of a stack or of an examination."""
    return sorted(filter(holds_results, out.glob("*/")))


def holds_results(folder: Path) -> bool:
    return any((folder / part / RESULTS).exists() for part in ("", *TASKS))


def stored_results(folder: Path) -> tuple[CohortTask, list[Results]]:
    """What kind of run a study's folder holds, and the results of each part. Raises `InputError`."""
    if (folder / RESULTS).exists():
        results = read_results(folder)
        return results["task"], [results]
    return "exam", [read_results(folder / task) for task in TASKS if (folder / task / RESULTS).exists()]
