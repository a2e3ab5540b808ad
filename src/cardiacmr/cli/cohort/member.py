"""One study of a cohort: analysing it, and knowing later whether its result still holds."""

import hashlib
import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from cardiacmr.cli.job import Job
from cardiacmr.errors import InputError
from cardiacmr.io.files import Opener, list_files
from cardiacmr.study import Results
from cardiacmr.version import __version__

ORIGIN = "origin.json"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Member:
    """All that a worker needs. Paths are absolute.

    Attributes:
        folder: for the results. Its name is the study's in the tables.
        contours: a pattern that matches one label file inside the entry.
    """

    entry: Path
    folder: Path
    job: Job
    overwrite: bool
    sex: str = ""
    contours: str | None = None
    version: str = __version__

    def origin(self) -> dict[str, Any]:
        """Digests of what the result depends on. No name or path of the study goes into them, so none can be guessed back."""
        settings = [self.version, asdict(self.job), self.sex, self.contours]
        classifier = self.job.options.parameters.get("classifier")
        return {
            "format_version": FORMAT_VERSION,
            "settings": _digest(settings, classifier and _stamps(Path(classifier))),
            "input": _digest(_stamps(self.entry)),
        }

    def finished(self) -> Results | None:
        """The results in the folder, with the study's `sex`, if this input and these settings made them.

        A reader's corrections, measured into the folder afterwards, always count: no run may replace them.
        """
        try:
            results = json.loads((self.folder / "results.json").read_bytes())
            if results["edited"] and results["task"] == self.job.task:
                return results | {"sex": self.sex}
            record = json.loads((self.folder / ORIGIN).read_bytes())
            same = self.origin().items() <= record.items() and record["results"] == _digest(results)
        except (OSError, ValueError, KeyError, TypeError):
            return None
        return results | {"sex": record["sex"]} if same else None


def analyse_member(member: Member) -> str:
    """Write the study's results, and return why not where it cannot. Nothing about one study may stop the others."""
    try:
        if member.version != __version__:
            raise InputError(f"A worker has cardiacmr {__version__}. Install {member.version} on every machine.")
        if not member.finished():  # it is where a worker died between writing and answering
            _analyse(member)
    except (InputError, OSError) as error:
        return str(error)
    except Exception as error:  # noqa: BLE001
        return f"An unexpected {type(error).__name__} ended the analysis. Run this study alone to see where."
    return ""


def _analyse(member: Member) -> None:
    origin, job = member.origin(), member.job
    if member.contours:
        found = list(member.entry.glob(member.contours))
        if len(found) != 1:
            raise InputError(f"The pattern of --contours matches {len(found)} files in this study. It must match one.")
        job = replace(job, contours=found[0])
    study = job.read([member.entry])
    study = replace(study, patient=replace(study.patient, sex=member.sex or study.patient.sex))
    analysis = job.analyse(study)
    record = origin | {"results": _digest(analysis.results), "sex": member.sex if job.anonymous else study.patient.sex}
    job.write(analysis, member.folder, overwrite=member.overwrite, extra_files={ORIGIN: json.dumps(record).encode()})


def _stamps(path: Path) -> list[tuple[int, int]]:
    """The size and time of every file that a reader would look at."""
    files = [file.path for file in list_files([path], Opener())] if path.is_dir() else [path]
    return sorted((stat.st_size, stat.st_mtime_ns) for stat in map(Path.stat, files))


def _digest(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True, default=str).encode()).hexdigest()
