"""Slices above the mitral valve, which the public stacks seldom reach: a basal slice whose muscle has been squeezed away."""

from dataclasses import replace

import numpy as np
import torch
from scipy import ndimage

from cardiacmr.study import Label
from training.stacks import Stack

RAYS = 72
KEPT_SLICES = 4


def _without_wall(stack: Stack, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The first slice with a lobed pool in a wall as thin as the atrium's, and its labels, which now hold no LV."""
    image, labels = stack.images[0].numpy(), stack.labels[0].numpy()
    centre = np.argwhere(labels == Label.CAVITY.value).mean(0)[:, None, None]
    angles, steps = np.linspace(-np.pi, np.pi, RAYS, endpoint=False), np.arange(0, 60 / stack.pixel_mm, 0.25)
    rays = ndimage.map_coordinates(labels, centre + np.array([np.sin(angles), np.cos(angles)])[..., None] * steps, order=0)
    offsets = np.indices(image.shape) - centre
    radius, angle = np.hypot(*offsets) + 1e-3, np.arctan2(*offsets)

    def around(values: np.ndarray, smoothing: float) -> np.ndarray:
        return np.interp(angle, angles, ndimage.gaussian_filter1d(values, smoothing, mode="wrap"), period=2 * np.pi)

    inner = around(0.25 * (rays == Label.CAVITY.value).sum(1), 1)
    outer = inner + around(0.25 * (rays == Label.MYOCARDIUM.value).sum(1), 1) + 0.5
    pool = inner * random.uniform(0.7, 1.15) * np.exp(around(random.normal(0, 0.55, RAYS), 5))
    wall = random.uniform(1.2, 3) / stack.pixel_mm * np.exp(around(random.normal(0, 1, RAYS), 4))
    beyond = np.maximum(radius - pool - wall, 0)
    source = inner * np.minimum(radius / pool, 1) + (outer - inner) * np.clip((radius - pool) / wall, 0, 1) + beyond
    source += (pool + wall - outer) * (1 - np.exp(-beyond * stack.pixel_mm / 30))
    places = centre + offsets * source / radius
    moved = ndimage.map_coordinates(labels, places, order=0)
    return ndimage.map_coordinates(image, places, order=1, mode="nearest"), moved * (moved == Label.RV.value)


def with_atrium(stacks: list[Stack]) -> list[Stack]:
    """For stacks that begin inside the ventricle at its base, as ACDC's do: their first slices under two such slices."""
    random = np.random.default_rng(2)
    made = []
    for stack in 2 * [stack for stack in stacks if (stack.labels[0] == Label.CAVITY.value).any()]:
        images, labels = (
            torch.tensor(np.array(part)) for part in zip(*(_without_wall(stack, random) for _ in range(2)), strict=True)
        )
        images, labels = torch.cat([images, stack.images[:KEPT_SLICES]]), torch.cat([labels, stack.labels[:KEPT_SLICES]])
        made.append(replace(stack, images=images, labels=labels))
    return made
