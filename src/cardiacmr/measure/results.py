"""Putting `results.json` together."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from math import isfinite
from typing import Any

import numpy as np

from cardiacmr.measure.conventions import FORMAT_VERSION
from cardiacmr.study import Notice, Results, Segmentation, Study, Task
from cardiacmr.version import __version__


def assemble(task: Task, study: Study, segmentation: Segmentation, values: Results, notices: Iterable[Notice]) -> Results:
    warnings = dict.fromkeys((*study.warnings, *segmentation.warnings, *notices))
    return plain(
        {
            "format_version": FORMAT_VERSION,
            "software_version": __version__,
            "task": task,
            "method": segmentation.method,
            "parameters": segmentation.parameters,
            "edited": segmentation.edited,
            "warnings": [asdict(notice) for notice in warnings],
            "slice_spacing_mm": study.geometry.slice_mm,
            **values,
        }
    )


def plain(value: Any) -> Any:
    """Only what JSON holds, with None for a number that is not finite."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float):
        return value if isfinite(value) else None
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    return value
