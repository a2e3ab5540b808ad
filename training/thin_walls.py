"""Thin walls, which the public stacks seldom show: the atrium above the base, and an aneurysm towards the apex.

The two come as a pair. A network that sees only the first learns that no thin-walled pool is a ventricle.
"""

from dataclasses import replace

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor

from cardiacmr.study import Label
from training.stacks import Stack

RAYS = 72
KEPT_SLICES = 4


def _thinned(
    stack: Stack, k: int, scale: float, lobing: float, wall_mm: float, random: np.random.Generator
) -> tuple[Tensor, Tensor]:
    """A slice and its labels, with the cavity scaled and lobed, and the muscle squeezed to about `wall_mm`."""
    image, labels = stack.images[k].numpy(), stack.labels[k].numpy()
    centre = np.argwhere(labels == Label.CAVITY.value).mean(0)[:, None, None]
    angles, steps = np.linspace(-np.pi, np.pi, RAYS, endpoint=False), np.arange(0, 60 / stack.pixel_mm, 0.25)
    rays = ndimage.map_coordinates(labels, centre + np.array([np.sin(angles), np.cos(angles)])[..., None] * steps, order=0)
    offsets = np.indices(image.shape) - centre
    radius, angle = np.hypot(*offsets) + 1e-3, np.arctan2(*offsets)

    def around(values: np.ndarray, smoothing: float) -> np.ndarray:
        return np.interp(angle, angles, ndimage.gaussian_filter1d(values, smoothing, mode="wrap"), period=2 * np.pi)

    inner = around(0.25 * (rays == Label.CAVITY.value).sum(1), 1)
    outer = inner + around(0.25 * (rays == Label.MYOCARDIUM.value).sum(1), 1) + 0.5
    pool = (inner + 1e-3) * scale * np.exp(around(random.normal(0, lobing, RAYS), 5))
    wall = wall_mm / stack.pixel_mm * np.exp(around(random.normal(0, 1, RAYS), 4))
    beyond = np.maximum(radius - pool - wall, 0)
    source = inner * np.minimum(radius / pool, 1) + (outer - inner) * np.clip((radius - pool) / wall, 0, 1) + beyond
    source += (pool + wall - outer) * (1 - np.exp(-beyond * stack.pixel_mm / 30))
    places = centre + offsets * source / radius
    moved_image = ndimage.map_coordinates(image, places, order=1, mode="nearest")
    return torch.tensor(moved_image), torch.tensor(ndimage.map_coordinates(labels, places, order=0))


def with_atrium(stacks: list[Stack]) -> list[Stack]:
    """For stacks that begin inside the ventricle at its base, as ACDC's do: their first slices under two atrial ones."""
    random = np.random.default_rng(2)
    made = []
    for stack in 2 * [stack for stack in stacks if (stack.labels[0] == Label.CAVITY.value).any()]:
        slices = [0, 0, *range(KEPT_SLICES)]
        images, labels = stack.images[slices], stack.labels[slices]
        for k in range(2):
            images[k], moved = _thinned(stack, 0, random.uniform(0.7, 1.15), 0.55, random.uniform(1.2, 3), random)
            labels[k] = moved * (moved == Label.RV.value)
        made.append(replace(stack, images=images, labels=labels))
    return made


def with_aneurysm(stacks: list[Stack]) -> list[Stack]:
    """The stacks from their middle to the apex, with a wide cavity in a thin wall."""
    random = np.random.default_rng(3)
    made = []
    for stack in 2 * stacks:
        images, labels = stack.images.clone(), stack.labels.clone()
        cavity = np.flatnonzero((labels == Label.CAVITY.value).sum((1, 2)) > 10)
        first = max(cavity[int(len(cavity) * random.uniform(0.35, 0.65))], 2)
        widening, wall_mm = random.uniform(0.03, 0.2), random.uniform(1.8, 4)
        for k in cavity[cavity >= first].tolist():
            images[k], labels[k] = _thinned(stack, k, min(1 + widening * (k - first + 1), 1.7), 0.2, wall_mm, random)
        made.append(replace(stack, images=images[first - 2 :], labels=labels[first - 2 :]))
    return made
