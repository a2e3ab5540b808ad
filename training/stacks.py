"""Labelled stacks for training: the public data's `train` split, and phantoms."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from cardiacmr.evaluate.datasets import read_cases
from cardiacmr.imaging.intensity import normalise, without_padding
from cardiacmr.imaging.network_locator import Extent
from cardiacmr.imaging.window import Window
from cardiacmr.phantom import cine_phantom, lge_phantom
from cardiacmr.study import Study

PHANTOMS = 24
VALIDATION_EVERY = {"ACDC": 7, "EMIDEC": 5}


@dataclass(frozen=True)
class Stack:
    """One phase: (slices, rows, columns) of normalised grey levels and of labels, with the heart's middle as (row, column)."""

    images: torch.Tensor
    labels: torch.Tensor
    pixel_mm: float
    centre: tuple[float, float]
    late_enhancement: bool
    validation: bool


def _stacks(study: Study, labels: np.ndarray, field_mm: float, with_rv: bool, **facts: bool) -> Iterator[Stack]:
    pixel_mm = study.geometry.pixel_mm
    for pixels, phase in zip(study.pixels, labels if with_rv else labels % 5, strict=True):
        images, centre = without_padding(pixels), Extent.of(phase > 0, pixel_mm).centre
        levels = Window(centre, 1, 1, images.shape[1:], pixel_mm).grey_levels(images, field_mm)
        images = normalise(images.astype(np.float32), levels)
        yield Stack(torch.tensor(images.copy()), torch.tensor(phase.copy()), pixel_mm[0], centre, **facts)


def public_stacks(folder: Path, field_mm: float, *, with_rv: bool, without_group: str | None = None) -> list[Stack]:
    """The stacks of ACDC or EMIDEC, with grey levels taken from a field of that width."""
    cases = read_cases(folder, ["train"])
    return [
        stack
        for number, case in enumerate(cases)
        if case.group != without_group
        for stack in _stacks(
            case.study,
            case.labels,
            field_mm,
            with_rv,
            late_enhancement=cases.task == "scar",
            validation=number % VALIDATION_EVERY[cases.name] == 3,
        )
    ]


def phantom_stacks(field_mm: float, *, with_rv: bool, late_enhancement: bool) -> list[Stack]:
    """Phantoms of random build. None has the noise seed of the demo's."""
    random = np.random.default_rng(1)
    stacks: list[Stack] = []
    for seed in range(100, 100 + PHANTOMS):
        build: dict[str, Any] = {
            "edv_ml": random.uniform(100, 260),
            "wall_mm": random.uniform(7, 16),
            "slices_above_base": int(random.integers(1, 3)),
            "noise": random.uniform(0.015, 0.05),
            "seed": seed,
        }
        if late_enhancement:
            phantom = lge_phantom(
                scar="none" if seed % 4 == 0 else "infarct",
                angle_deg=random.uniform(0, 360),
                extent_deg=random.uniform(25, 150),
                transmurality=random.uniform(0.35, 1),
                mvo=seed % 3 == 0,
                **build,
            )
        else:
            phantom = cine_phantom(phases=3, ef_percent=random.uniform(20, 75), **build)
        stacks += _stacks(phantom.study, phantom.labels, field_mm, with_rv, late_enhancement=late_enhancement, validation=False)
    return stacks
