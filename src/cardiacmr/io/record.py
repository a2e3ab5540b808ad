"""The hidden record in a results folder: which of its files CardiacMR wrote, and from which images."""

import hashlib
import json
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from cardiacmr.errors import InputError
from cardiacmr.io.files import printable
from cardiacmr.io.staging import LOCK, PREFIX, Stage
from cardiacmr.study import Study

RECORD = ".cardiacmr-files.json"
FORMAT_VERSION = 2
CLUTTER = (".ds_store", "thumbs.db", "desktop.ini", "__macosx", "$recycle.bin", "lost+found", "system volume information")
"""What file managers and operating systems leave in folders, in lower case."""
_CLOCK_STEP_S = 2  # the coarsest of any file system


@dataclass(frozen=True, kw_only=True)
class Record:
    """What the last run says of itself. It holds no identity.

    Attributes:
        files: the digest of each file that it wrote.
        images: the `fingerprint` of its study; empty in format 1.
        choices: the options that the reader gave for this one study.
        drawn_papillary: whether the papillary mask is the reader's.
    """

    files: Mapping[str, str] = field(default_factory=dict)
    images: str = ""
    anonymous: bool = False
    choices: Mapping[str, Any] = field(default_factory=dict)
    drawn_papillary: bool = False

    def wrote(self, path: Path) -> bool:
        """Whether the file is still as that run wrote it."""
        return path.name in self.files and path.is_file() and self.files[path.name] == digest_of(path)


def read_record(folder: Path) -> Record:
    """An empty one where there is none."""
    try:
        content = json.loads((folder / RECORD).read_bytes())
        version = content.pop("format_version")
        if version == 1:  # names alone: a file that is younger than the record was changed afterwards
            written = (folder / RECORD).stat().st_mtime + _CLOCK_STEP_S
            paths = [path for path in folder.iterdir() if path.name in content["files"] and path.is_file()]
            return Record(files={path.name: digest_of(path) if path.stat().st_mtime <= written else "" for path in paths})
        return Record(**content | {"files": dict(content["files"])})
    except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError, AttributeError):
        return Record()


def commit_recorded(stage: Stage, record: Record, ours: Collection[str], *, last: str = "") -> list[Path]:
    """Commit the stage with a record of it, in place of the files `ours`. Any other file in the way is kept under a new name.

    Returns the kept files, then the new ones.
    """
    names, folder = stage.names(), stage.destination
    kept = {name: _free_name(folder, name) for name in names if name not in ours and (folder / name).is_file()}
    record = replace(record, files={name: digest_of(stage.folder / name) for name in names})
    (stage.folder / RECORD).write_text(json.dumps({"format_version": FORMAT_VERSION, **asdict(record)}), "utf-8")
    written = stage.commit(remove=ours, rename=kept, last=last)
    return [*(folder / name for name in kept.values()), *(path for path in written if path.name != RECORD)]


def is_kept(path: Path) -> bool:
    """Whether `commit_recorded` gave the file its name."""
    return ".kept-" in path.name


def _free_name(folder: Path, name: str) -> str:
    stem, _, ending = name.partition(".")
    return next(new for number in count(1) if not (folder / (new := f"{stem}.kept-{number}.{ending}")).exists())


def check_only_ours(folder: Path, ours: Collection[str]) -> None:
    """Refuse to call a folder anonymous that holds anything but `ours`, which the run will replace."""
    for path in sorted(folder.iterdir()) if folder.is_dir() else ():
        if not (path.name in (*ours, RECORD, LOCK) or path.name.startswith(PREFIX) or path.name.lower() in CLUTTER):
            raise InputError(
                f"The output folder holds '{printable(path.name)}', which may name a patient. "
                "Move it away, or choose a new folder for an anonymous run."
            )


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def fingerprint(study: Study) -> str:
    """Tells a study's images from any others, whatever their files are called. Every 16th pixel is plenty for that."""
    sample = np.ascontiguousarray(study.pixels[..., ::4, ::4], "<f4")
    return hashlib.sha256(repr(study.pixels.shape).encode() + sample.tobytes()).hexdigest()
