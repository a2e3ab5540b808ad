"""The names of the files in a results folder, and reading them as they were written."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

RESULTS, LABELS, REPORT, FINDINGS = "results.json", "labels.nii.gz", "report.html", "findings.txt"
PAPILLARY_MASK, SCAR_PROBABILITY, VALVE_POINTS = "papillary.nii.gz", "scar_probability.nii.gz", "valve-points.mrk.json"
COHORT_TABLE, COHORT_PAGE = "cohort.csv", "index.html"
CLUTTER = (".ds_store", "thumbs.db", "desktop.ini", "__macosx", "$recycle.bin", "lost+found", "system volume information")
"""What file managers and operating systems leave in folders, in lower case."""


def is_review_file(name: str) -> bool:
    """Whether the file holds a reader's work, which no run replaces."""
    return name == "review.json" or name.startswith("review-")


def read_json(path: Path) -> dict[str, Any]:
    """A JSON object, without any migration. It is empty where the file is missing or damaged."""
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads(path.read_bytes()))
    return {}


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
