"""Labelled stacks for training, cut to one size about the heart: real patients, and phantoms."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from cardiacmr.imaging.intensity import normalise, without_padding
from cardiacmr.imaging.window import Window
from cardiacmr.networks.locator import Extent
from cardiacmr.phantom import cine_phantom, lge_phantom
from cardiacmr.study import Label, Study

SIDE = 192


@dataclass(frozen=True)
class LabelledStack:
    """(phases, slices, SIDE, SIDE) of normalised grey levels and of labels, with the heart in the middle."""

    images: np.ndarray
    labels: np.ndarray
    pixel_mm: float
    late_enhancement: bool
    group: str

    @cached_property
    def cavity(self) -> np.ndarray:
        """Per (phase, slice), whether it shows the LV cavity."""
        return np.asarray((self.labels == Label.CAVITY.value).sum((2, 3)) > 3)

    @cached_property
    def infarcted(self) -> bool:
        return bool((self.labels == Label.SCAR.value).any())


@dataclass(frozen=True)
class Framing:
    """Grey levels are scaled by those in a field `grey_mm` wide. Pixels are kept as scanned, unless finer than `finest_mm`.

    The field is centred on the left ventricle, or `on_both`.
    """

    grey_mm: float
    finest_mm: float
    on_both: bool

    def stack(self, study: Study, labels: np.ndarray, *, late_enhancement: bool, group: str = "") -> LabelledStack:
        pixels, pixel_mm = without_padding(study.pixels), study.geometry.pixel_mm
        centred = labels[0] if self.on_both else labels[0] % Label.RV.value
        row, column = np.floor(Extent.of(centred > 0, pixel_mm).centre) + 0.5
        window = Window((row, column), SIDE, max(pixel_mm[0], self.finest_mm), pixels.shape[2:], pixel_mm)
        images = normalise(window.cut(pixels), window.grey_levels(pixels, self.grey_mm))
        labels = np.argmax([window.cut(labels == value) for value in range(labels.max() + 1)], 0)
        return LabelledStack(images.astype(np.float16), labels.astype(np.uint8), window.pixel_mm, late_enhancement, group)


def phantom_stack(number: int, framing: Framing, *, late_enhancement: bool) -> LabelledStack:
    """A phantom of random build. None has the noise seed of the demo's."""
    random = np.random.default_rng(number)
    build: dict[str, Any] = {
        "edv_ml": random.uniform(100, 260),
        "wall_mm": random.uniform(7, 16),
        "slices_above_base": int(random.integers(1, 3)),
        "noise": random.uniform(0.015, 0.05),
        "seed": 100 + number,
    }
    if late_enhancement:
        phantom = lge_phantom(
            scar="none" if number % 4 == 0 else "infarct",
            angle_deg=random.uniform(0, 360),
            extent_deg=random.uniform(25, 150),
            transmurality=random.uniform(0.35, 1),
            mvo=number % 3 == 0,
            **build,
        )
    else:
        phantom = cine_phantom(phases=3, ef_percent=random.uniform(20, 75), **build)
    return framing.stack(phantom.study, phantom.labels, late_enhancement=late_enhancement)
