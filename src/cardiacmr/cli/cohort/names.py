"""The entries of a cohort's folder, and the numbers that stand for them in an anonymous run."""

import csv
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path, PurePath

from cardiacmr.errors import InputError
from cardiacmr.io.files import Opener, list_files, printable
from cardiacmr.io.tables import write_csv

NUMBERED = re.compile(r"study-(\d{4,})")
_KEY_COLUMNS = ["study", "entry"]
_CLUTTER = ("thumbs.db", "desktop.ini", "__macosx", "$recycle.bin", "lost+found", "system volume information")


def entries_of(folder: Path, out: Path, own: Sequence[Path]) -> list[Path]:
    """In order of name, without hidden files and without the run's own files and folders."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Give a folder in which each entry is one study.")
    entries = [
        entry
        for entry in sorted(folder.iterdir(), key=lambda entry: entry.name)
        if not entry.name.startswith((".", "~$")) and entry.name.lower() not in _CLUTTER and entry not in (out, *own)
    ]
    if any(out.is_relative_to(entry) for entry in entries):
        raise InputError("The results would lie inside one of the studies. Choose a folder beside the studies for --out.")
    if not entries:
        raise InputError(f"{folder} is empty. Give a folder in which each entry is one study.")
    return entries


def numbered(entries: Sequence[Path], key: Path) -> tuple[list[str], dict[str, str]]:
    """Each entry's number, and the whole key. An entry keeps the number that an earlier key gave it."""
    table = _read_key(key) if key.exists() else {}
    unclaimed = {name: number for number, name in table.items()}
    last = max((int(number.removeprefix("study-")) for number in table), default=0)
    numbers = []
    for entry in entries:
        name = printable(entry.name)
        if not (number := unclaimed.pop(name, None) or unclaimed.pop(f"'{name}", None)):  # the writer guards formulas so
            last += 1
            number = f"study-{last:04d}"
            table[number] = name
        numbers.append(number)
    return numbers, table


def write_key(key: Path, table: Mapping[str, str]) -> None:
    write_csv(key, [_KEY_COLUMNS, *table.items()])


def _read_key(key: Path) -> dict[str, str]:
    with key.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        rows = [row for row in csv.reader(file) if row]
    if rows[:1] != [_KEY_COLUMNS] or not all(len(row) == 2 and NUMBERED.fullmatch(row[0]) for row in rows[1:]):
        raise InputError(f"{key} is not a key as cardiacmr wrote it. Put the original back, or name another file with --key.")
    return {row[0]: row[1] for row in rows[1:]}


def without_names(reason: str, entry: Path) -> str:
    """A refusal without the entry's path, the name of any file or folder in it, or a listing of its series."""
    names = {str(entry), entry.name}
    with suppress(InputError, OSError), Opener() as opener:
        names |= {part for file in list_files([entry], opener) for part in (file.name, *PurePath(file.name).parts)}
    forms = {form for name in names for form in (name, printable(name), repr(name)[1:-1]) if form in reason}
    for form in sorted(forms, key=len, reverse=True):
        reason = re.sub(rf"(?<![^\W_]){re.escape(form)}(?![^\W_])", "...", reason)
    return re.sub(r"'[^']+\.\w+'", "'...'", reason.partition("\n")[0])
