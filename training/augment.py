"""Random changes of geometry and appearance that stand for other patients, scanners and breath-holds."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from cardiacmr.study import Label
from training.stacks import Stack


def smooth_noise(count: int, size: int, cells: int, channels: int = 1) -> Tensor:
    """Random fields of about unit deviation that vary over `size / cells` pixels."""
    return functional.interpolate(torch.randn(count, channels, cells, cells), size=size, mode="bilinear", align_corners=True)


def blurred(images: Tensor) -> Tensor:
    padded = functional.pad(images, (1, 1, 1, 1), mode="replicate")
    rows = padded[..., :-2, :] + 2 * padded[..., 1:-1, :] + padded[..., 2:, :]
    return (rows[..., :-2] + 2 * rows[..., 1:-1] + rows[..., 2:]) / 16


def _remodelled(grid: Tensor, stack: Stack, slices: np.ndarray, random: np.random.Generator) -> Tensor:
    """Pull the tissue towards the LV's axis or push it away, which thickens or thins the wall."""
    cavity = np.argwhere(stack.labels[slices].numpy() == Label.CAVITY.value)
    if not len(cavity):
        return grid
    outwards = grid - torch.tensor(cavity.mean(0)[:0:-1].copy(), dtype=torch.float32)
    reach = random.uniform(12, 24) / stack.pixel_mm
    return grid + outwards * random.uniform(-0.35, 0.6) * torch.exp(-outwards.square().sum(-1, keepdim=True) / (2 * reach**2))


def with_other_muscle(images: Tensor, shares: Tensor, random: np.random.Generator) -> Tensor:
    """Change the contrast within the heart alone, as contrast agent and slow flow do."""
    heart = blurred(blurred(1 - shares[:, :1]))
    blood = (images * shares[:, 1:2]).sum() / (shares[:, 1].sum() + 1)
    return images + heart * (blood - images) * random.uniform(-0.15, 0.45) - heart * images * random.uniform(0, 0.3)


def posed(
    stack: Stack, slices: np.ndarray, *, size: int, pixel_mm: float, shift_mm: float, strength: float, random: np.random.Generator
) -> tuple[Tensor, Tensor]:
    """The slices turned, mirrored, stretched, warped and shifted: grey levels, and each label's share of each pixel."""
    angle = random.uniform(0, 2 * np.pi)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    stretch = np.exp(strength * (random.normal(0, 0.11) + random.normal(0, 0.05, 2))) * [1, random.choice([-1, 1])]
    line = (torch.arange(size) - (size - 1) / 2) * pixel_mm
    grid = torch.stack(torch.meshgrid(line, line, indexing="xy"), -1) @ torch.tensor(turn * stretch, dtype=torch.float32).T
    grid = grid + smooth_noise(1, size, 7, 2)[0].permute(1, 2, 0) * random.uniform(0, 2.5 * strength)
    breath_holds = random.normal(0, random.choice([0, 1, 3], p=[0.5, 0.3, 0.2]), (len(slices), 1, 1, 2))
    grid = grid + torch.tensor(breath_holds + random.normal(0, shift_mm, 2), dtype=torch.float32)
    grid = grid / stack.pixel_mm + torch.tensor(stack.centre[::-1], dtype=torch.float32)
    if random.random() < 0.4 * strength:
        grid = _remodelled(grid, stack, slices, random)
    grid = grid * (2 / (torch.tensor(stack.images.shape[:0:-1]) - 1)) - 1
    images = functional.grid_sample(stack.images[slices, None], grid, padding_mode="border", align_corners=True)
    masks = (stack.labels[slices, None] == torch.arange(1, len(Label) + 1, dtype=torch.uint8)[:, None, None]).float()
    shares = functional.grid_sample(masks, grid, align_corners=True)
    return images, torch.cat([1 - shares.sum(1, keepdim=True), shares], 1)


def rescanned(images: Tensor, random: np.random.Generator, strength: float) -> Tensor:
    """The slices with another contrast, coil shading, resolution and noise."""
    count, size = len(images), images.shape[-1]
    if random.random() < 0.7:
        images = images.sign() * images.abs() ** float(np.exp(random.normal(0, 0.27 * strength)))
    if random.random() < 0.3:
        images = images + random.normal(0, 0.05 * strength) * torch.sin(images * random.uniform(4, 9) + random.uniform(0, 7))
    if random.random() < 0.7:
        shading = (
            smooth_noise(1, size, int(random.integers(2, 5))) * random.uniform(0, 0.35) + smooth_noise(count, size, 3) * 0.08
        )
        images = images * torch.exp(shading * strength)
    choice = random.random() / strength
    if choice < 0.2:
        images = blurred(images) if choice > 0.06 else blurred(blurred(images))
    elif choice < 0.4:
        images = images + random.uniform(0, 1.2) * (images - blurred(images))
    if random.random() < 0.4 * strength:
        noise = torch.randn_like(images)
        images = images + (noise if random.random() < 0.5 else 2.5 * blurred(noise)) * random.uniform(0, 0.06)
    return images * float(np.exp(random.normal(0, 0.15))) + random.normal(0, 0.04)
