"""Late-enhancement appearances that the public scans lack: more infarcts, and magnitude reconstruction."""

import numpy as np
import torch
from torch import Tensor

from cardiacmr.study import Label
from training.augment import blurred, smooth_noise

CAVITY, MUSCLE, SCAR, MVO, RV = (label.value for label in Label)


def _level(images: Tensor, share: Tensor) -> Tensor:
    return (images[:, 0] * share).sum((1, 2)).div(share.sum((1, 2)) + 1e-3)[:, None, None, None]


def with_infarct(images: Tensor, shares: Tensor, random: np.random.Generator) -> tuple[Tensor, Tensor]:
    """Paint a wedge of scar outwards from the endocardium of healthy slices, at times with a dark core."""
    count, size = len(images), images.shape[-1]
    cavity, wall = shares[:, CAVITY, None], shares[:, MUSCLE, None]
    inside, outside = cavity, shares[:, :1]
    for _ in range(12):
        inside, outside = blurred(inside), blurred(outside)
    depth = (0.5 + 0.2 * torch.log((outside + 1e-3) / (inside + 1e-3))).clamp(0, 1)
    line = torch.arange(size, dtype=torch.float32).expand(count, 1, size, size)
    rows, columns = (axis - _level(axis, cavity[:, 0]) for axis in (line.transpose(2, 3), line))
    away = torch.remainder(torch.atan2(rows, columns) - random.uniform(0, 2 * np.pi), 2 * np.pi) - np.pi
    half_width = random.uniform(0.25, 1.2) * torch.exp(0.3 * torch.randn(count, 1, 1, 1))
    reach = random.uniform(0.45, 1.4) * (1 - (away / half_width) ** 4) + 0.15 * smooth_noise(count, size, 14)
    level = torch.arange(count)[:, None, None, None] - random.uniform(0, count)
    struck = (_level(cavity, cavity[:, 0]) > 0.5) & (level.abs() < random.uniform(1, 6))
    scar = torch.sigmoid((reach - depth) * 14) * struck
    core = torch.sigmoid((reach * random.uniform(0.4, 0.7) - 0.6 * (away / half_width).abs() - depth) * 14)
    core = core * scar * float(random.random() < 0.35)
    contrast = (_level(images, cavity[:, 0]) - _level(images, wall[:, 0])).clamp(min=0)
    gain = random.uniform(0.7, 1.5) * (1 + 0.15 * smooth_noise(count, size, 20))
    images = images + contrast * gain * blurred((scar - random.uniform(0.7, 1.1) * core) * wall)
    return images, torch.cat([shares[:, :MUSCLE], wall * (1 - scar), wall * (scar - core), wall * core, shares[:, RV:]], 1)


def as_magnitude(images: Tensor, shares: Tensor, random: np.random.Generator) -> Tensor:
    """Fold the grey levels about a null point at or a little below healthy muscle, as a magnitude image does."""
    muscle, blood = (_level(images, shares[:, index]).median() for index in (MUSCLE, CAVITY))
    null = muscle - (blood - muscle) * random.uniform(-0.05, 0.5)
    folded = (images - null).abs()
    return folded / torch.quantile(folded[..., ::4, ::4], 0.97)
