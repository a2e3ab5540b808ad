"""A spreadsheet as rows of text."""

import csv
import io
import zipfile
from collections.abc import Iterator
from pathlib import Path

from charset_normalizer import from_bytes

from cardiacmr.errors import InputError

MOST_BYTES = 50_000_000
Rows = list[list[str]]


def readings_of(path: Path) -> Iterator[Rows]:
    """Each way to read the file: a workbook's sheets, or a text split at each separator. The caller knows the right one."""
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"The table {path} is larger than {MOST_BYTES // 10**6} MB. Keep only the columns that are needed.")
    if zipfile.is_zipfile(path):
        yield from _sheets(path)
        return
    text = from_bytes(path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    if text is None:
        raise _unreadable(path)
    for separator in ";\t,|":
        try:
            yield list(csv.reader(io.StringIO(str(text), newline=""), delimiter=separator, skipinitialspace=True))
        except csv.Error:
            raise _unreadable(path) from None


def _sheets(path: Path) -> Iterator[Rows]:
    from openpyxl import load_workbook

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > 10 * MOST_BYTES:
                raise _unreadable(path)
        book = load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=True)
    except (KeyError, OSError, SyntaxError, zipfile.BadZipFile):
        raise _unreadable(path) from None
    for sheet in book.worksheets:
        yield [["" if cell is None else str(cell) for cell in row] for row in sheet.iter_rows(values_only=True)]


def _unreadable(path: Path) -> InputError:
    return InputError(f"The table {path} cannot be read. Save it as CSV or as .xlsx.")
