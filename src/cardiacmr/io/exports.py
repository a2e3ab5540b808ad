"""Results in the formats that other programs read."""

from collections.abc import Sequence
from pathlib import Path

from cardiacmr.study import Analysis

EXPORTS = ("nrrd", "csv", "stl", "vtp", "dicom-seg", "dicom-sr")


def write_exports(analysis: Analysis, folder: Path, kinds: Sequence[str]) -> None:
    if kinds:
        raise NotImplementedError
