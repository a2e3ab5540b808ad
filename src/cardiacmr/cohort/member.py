"""One study of a cohort, and whether the result in its folder still holds."""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import Any

from cardiacmr.cohort.demographics import Line
from cardiacmr.errors import InputError
from cardiacmr.io.files import Opener, list_files
from cardiacmr.io.output import LABELS, RESULTS
from cardiacmr.io.record import read_record
from cardiacmr.job import Job
from cardiacmr.version import __version__

ORIGIN = "origin.json"
FORMAT_VERSION = 2
_SAMPLE_BYTES = 4096
_OPTIONS_OF_FORMAT_1 = {
    "cine": ("seed", "papillary", "ed_phase", "es_phase"),
    "scar": ("remote", "threshold"),
}


class Standing(Enum):
    """What a study's folder holds."""

    NOTHING = auto()
    CURRENT = auto()
    OLDER = auto()
    """Another version's result for this input and these settings."""
    CORRECTED = auto()
    """A reader's contours that no run of the cohort has measured yet."""
    STALE = auto()

    @property
    def holds(self) -> bool:
        return self in (Standing.CURRENT, Standing.OLDER)


@dataclass(frozen=True)
class Member:
    """All that a worker needs. Paths are absolute.

    Attributes:
        folder: for the results. Its name is the study's in the tables.
        line: the study's in the demographics table.
    """

    entry: Path
    folder: Path
    job: Job
    overwrite: bool
    line: Line = field(default_factory=Line)
    version: str = __version__

    def origin(self) -> dict[str, Any]:
        """Digests of what the result depends on. No name or path of the study goes into them, so none can be guessed back."""
        job = self.job
        settings = [job.task, _given(job) | {"options": _given(job.options), "exports": sorted(job.exports)}, self.line.sex]
        models = [_stamps(Path(path)) for name in ("classifier", "weights") if (path := job.options.parameters.get(name))]
        return {"format_version": FORMAT_VERSION, "settings": digest(settings, models), "input": digest(_stamps(self.entry))}

    def stored(self, name: str) -> dict[str, Any]:
        """One of the folder's JSON files as it was written. It is empty where there is none."""
        with suppress(OSError, ValueError, TypeError):
            return dict(json.loads((self.folder / name).read_bytes()))
        return {}

    def is_corrected(self) -> bool:
        """Whether the folder's labels are a reader's, measured into it or changed in place."""
        return bool(self.stored(RESULTS).get("edited")) or self._has_changed_labels()

    def has_its_input(self) -> bool:
        """Whether the folder's result was made from the entry's files as they are now."""
        origin = self.stored(ORIGIN)
        with suppress(InputError, OSError):
            return origin.get("input") == digest(_stamps(self.entry, sampled=origin.get("format_version") != 1))
        return False

    def standing(self) -> Standing:
        results, origin = self.stored(RESULTS), self.stored(ORIGIN)
        if not (self.folder / RESULTS).exists():
            return Standing.NOTHING
        if self._has_changed_labels() or (results.get("edited") and origin.get("results") != digest(results)):
            return Standing.CORRECTED
        first = origin.get("format_version") == 1
        try:
            expected = self._origin_of_format_1(results["software_version"]) if first else self.origin()
        except (InputError, OSError, KeyError):
            return Standing.STALE
        if not (expected | {"results": digest(results)}).items() <= origin.items():
            return Standing.STALE
        if not first and results["software_version"] == self.version:
            return Standing.CURRENT
        names_patient = first and self.job.anonymous and any(kind.startswith("dicom") for kind in self.job.exports)
        return Standing.STALE if self.overwrite or names_patient else Standing.OLDER

    def _has_changed_labels(self) -> bool:
        record, labels = read_record(self.folder), self.folder / LABELS
        return bool(record.images) and labels.is_file() and not record.wrote(labels)

    def _origin_of_format_1(self, version: str) -> dict[str, Any]:
        job, classifier = self.job, self.job.options.parameters.get("classifier")
        names = ("method", "parameters", "rv_insertions", "height_cm", "weight_kg", *_OPTIONS_OF_FORMAT_1[job.task])
        fields = {
            name: getattr(job, name) for name in ("task", "series", "labels", "label_map", "report", "anonymous", "exports")
        }
        fields |= {"options": {name: getattr(job.options, name) for name in names}, "contours": None}
        return {
            "settings": digest(
                [version, fields, self.line.sex, job.contours], classifier and _stamps(Path(classifier), sampled=False)
            ),
            "input": digest(_stamps(self.entry, sampled=False)),
        }


def _given(settings: Any) -> dict[str, Any]:
    """Without what is unset, so that an option that a later version adds leaves the digest as it is."""
    return {name: value for name, value in vars(settings).items() if value not in (None, (), {})}


def _stamps(path: Path, *, sampled: bool = True) -> list[tuple[Any, ...]]:
    """The size, the time and a piece of every file that a reader would look at. Archives give all files the same time."""
    stamps = []
    for file in [file.path for file in list_files([path], Opener())] if path.is_dir() else [path]:
        stat = file.stat()
        stamps.append((stat.st_size, stat.st_mtime_ns, *([_sample(file, stat.st_size)] if sampled else [])))
    return sorted(stamps)


def _sample(path: Path, size: int) -> str:
    """A digest of the header, and of the middle, which lies inside an image."""
    with path.open("rb", buffering=0) as file:
        head = file.read(_SAMPLE_BYTES)
        file.seek(size // 2)
        return hashlib.sha256(head + file.read(_SAMPLE_BYTES)).hexdigest()


def digest(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True, default=str).encode()).hexdigest()
