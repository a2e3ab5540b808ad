"""The manifest of a results folder: what kind of folder it is, which of its files CardiacMR wrote, and from which scan."""

import hashlib
import json
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Any, Literal

import numpy as np

from cardiacmr.editing.corrections import Corrections
from cardiacmr.errors import InputError, Private
from cardiacmr.io.folder import migrations
from cardiacmr.io.folder.file_names import CLUTTER, PAPILLARY_MASK, digest_of
from cardiacmr.io.folder.identity import IdentityDigest
from cardiacmr.io.folder.scan_stamp import ScanStamp
from cardiacmr.io.folder.staging import LOCK, PREFIX, Stage
from cardiacmr.io.read.files import printable
from cardiacmr.study import Notice, Study

MANIFEST = ".cardiacmr-files.json"
FORMAT_VERSION = 3
Kind = Literal["stack", "examination", "cohort", "evaluation"]
_UNREADABLE = (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError, AttributeError)


@dataclass(frozen=True, kw_only=True)
class Manifest:
    """What the last run says of its folder.

    Attributes:
        kind: None for a folder that holds no results.
        files: the digest of each file that the run wrote, or None where that is not known.
        anonymous: whether the run's files are free of the patient's identity.
        images: the `fingerprint` of a stack, or None where that is not known.
        corrections: what the reader decided about a stack, or None where that was not stated.
        method_warnings: those of a stack's warnings that came from its segmentation.
        drawn_papillary: whether the papillary mask is the reader's.
    """

    kind: Kind | None
    files: Mapping[str, str | None] = field(default_factory=dict)
    anonymous: bool = False
    images: str | None = None
    corrections: Corrections | None = None
    method_warnings: tuple[Notice, ...] = ()
    drawn_papillary: bool = False

    def wrote(self, path: Path) -> bool:
        """Whether the file is still as that run wrote it."""
        return path.name in self.files and path.is_file() and self.files[path.name] == digest_of(path)

    def was_changed(self, path: Path) -> bool:
        """Whether the file is known to differ from what that run wrote."""
        return self.files.get(path.name) is not None and path.is_file() and not self.wrote(path)

    def unchanged_files(self, folder: Path) -> list[str]:
        return [name for name in self.files if self.wrote(folder / name)]


def read_manifest(folder: Path) -> Manifest:
    """The folder's manifest in today's format, whichever release wrote it."""
    version, stored = _read_stored(folder)
    stored.pop("stamp", None)
    with suppress(*_UNREADABLE):
        content = stored if version == FORMAT_VERSION else migrations.migrated(folder / MANIFEST, version, stored)
        content["files"] = dict(content["files"])
        if content.get("corrections") is not None:
            content["corrections"] = Corrections.from_json(content["corrections"])
        content["method_warnings"] = tuple(Notice(**each) for each in content.get("method_warnings", ()))
        return Manifest(**content)
    return Manifest(**migrations.without_manifest(folder))


def read_stamp(folder: Path) -> ScanStamp:
    """The manifest's date and patient. It is read apart, since an older folder's takes the slow digest to migrate."""
    version, stored = _read_stored(folder)
    if version == FORMAT_VERSION:
        with suppress(*_UNREADABLE):
            stamp = stored["stamp"]
            return ScanStamp(**stamp | {"patient": IdentityDigest(**stamp["patient"])}) if stamp else ScanStamp()
    return migrations.stamp_in_files(folder)


def is_made_from(folder: Path, study: Study) -> bool:
    """Whether a stack's folder holds the results of these images."""
    manifest, mask = read_manifest(folder), folder / PAPILLARY_MASK
    if manifest.images is None:
        return migrations.labels_fit_images(folder, study, mask if manifest.wrote(mask) else None)
    return manifest.images == fingerprint(study)


def _read_stored(folder: Path) -> tuple[int, dict[str, Any]]:
    """The format's version and the rest. A missing or damaged manifest has version 0 and no content."""
    try:
        stored = json.loads((folder / MANIFEST).read_bytes())
        version = int(stored.pop("format_version"))
    except _UNREADABLE:
        return 0, {}
    if version > FORMAT_VERSION:
        raise InputError("The results folder was written by a newer cardiacmr. Update it.")
    return version, stored


def commit_with_manifest(
    stage: Stage, manifest: Manifest, ours: Collection[str], *, last: str = "", stamp: ScanStamp | None = None
) -> list[Path]:
    """Commit the stage with its manifest, in place of the files `ours`. Any other file in the way is kept under a new name.

    `stamp` is for a stack that is not anonymous. Returns the kept files, then the new ones.
    """
    names, folder = stage.names(), stage.destination
    kept = {name: _free_name(folder, name) for name in names if name not in ours and (folder / name).is_file()}
    manifest = replace(manifest, files={name: digest_of(stage.folder / name) for name in names})
    content = {"format_version": FORMAT_VERSION, **asdict(manifest), "stamp": stamp and asdict(stamp)}
    content["corrections"] = manifest.corrections and manifest.corrections.as_json()
    (stage.folder / MANIFEST).write_text(json.dumps(content), "utf-8")
    written = stage.commit(remove=ours, rename=kept, last=last)
    return [*(folder / name for name in kept.values()), *(path for path in written if path.name != MANIFEST)]


def is_kept(path: Path) -> bool:
    """Whether `commit_with_manifest` gave the file its name."""
    return ".kept-" in path.name


def _free_name(folder: Path, name: str) -> str:
    stem, _, ending = name.partition(".")
    return next(new for number in count(1) if not (folder / (new := f"{stem}.kept-{number}.{ending}")).exists())


def check_no_foreign_files(folder: Path, ours: Collection[str]) -> None:
    """Refuse to call a folder anonymous that holds anything but `ours`, which the run will replace."""
    for path in sorted(folder.iterdir()) if folder.is_dir() else ():
        if not (path.name in (*ours, MANIFEST, LOCK) or path.name.startswith(PREFIX) or path.name.lower() in CLUTTER):
            raise InputError(
                "The output folder holds '",
                Private(printable(path.name)),
                "', which may name a patient. Move it away, or choose a new folder for an anonymous run.",
            )


def fingerprint(study: Study) -> str:
    """A digest that tells a study's images from any others, whatever their files are called. It samples every 16th pixel."""
    sample = np.ascontiguousarray(study.pixels[..., ::4, ::4], "<f4")
    return hashlib.sha256(repr(study.pixels.shape).encode() + sample.tobytes()).hexdigest()
