"""Digests of what a case's results depend on. No name or path of the study goes into them, so none can be guessed back."""

import hashlib
import json
from pathlib import Path
from typing import Any

from cardiacmr.cohort.case import CohortCase
from cardiacmr.io.read.files import Opener, list_files
from cardiacmr.methods import MODEL_PARAMETERS
from cardiacmr.pipeline.job import ExamJob

FileStamp = tuple[int, int, str]
"""A file's size, its time of modification, and a digest of samples of its content."""
_SAMPLE_BYTES = 4096


def digest(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True, default=str).encode()).hexdigest()


def settings_of(case: CohortCase) -> tuple[list[Any], list[list[FileStamp]]]:
    """The case's settings, and the stamps of the model files that they name. Stored digests depend on this layout."""
    settings: list[Any] = []
    models = []
    for job in case.job.jobs.values():
        given = _set_fields(job) | {"options": _set_fields(job.options), "exports": sorted(job.exports)}
        settings += [job.task, given, case.demographics.sex]
        models += [file_stamps(Path(path)) for name in MODEL_PARAMETERS if (path := job.options.parameters.get(name))]
    if isinstance(case.job, ExamJob):
        settings += [case.job.series, case.job.report]
    return settings, models


def digests_of(case: CohortCase) -> tuple[str, str]:
    """The digest of the case's settings, and that of its input.

    Age and sex are among the settings, and have few values to try. The input is mixed in, so that trying them takes the images.
    """
    stamps = file_stamps(case.entry)
    return digest(*settings_of(case), stamps), digest(stamps)


def file_stamps(path: Path) -> list[FileStamp]:
    """The stamp of every file that reading the study would open. It samples the content, as archives give all files one time."""
    stamps = []
    for file in [file.path for file in list_files([path], Opener())] if path.is_dir() else [path]:
        stat = file.stat()
        stamps.append((stat.st_size, stat.st_mtime_ns, _sample(file, stat.st_size)))
    return sorted(stamps)


def _sample(path: Path, size: int) -> str:
    """A digest of the header, and of the middle, which lies inside an image."""
    with path.open("rb", buffering=0) as file:
        head = file.read(_SAMPLE_BYTES)
        file.seek(size // 2)
        return hashlib.sha256(head + file.read(_SAMPLE_BYTES)).hexdigest()


def _set_fields(settings: Any) -> dict[str, Any]:
    """Unset fields are left out, so that an option that a later version adds leaves the digest as it is."""
    return {name: value for name, value in vars(settings).items() if value not in (None, (), {})}
