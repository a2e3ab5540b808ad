"""Random changes of geometry and appearance that stand for other patients, scanners and breath-holds.

Images are (examples, images, size, size). Places (x or y) and labels' shares have one more axis in front.
"""

import torch
from torch import Tensor
from torch.nn import functional

from cardiacmr.study import Label
from training.chance import Chance


def blurred(images: Tensor) -> Tensor:
    padded = functional.pad(images, (1, 1, 1, 1), mode="replicate")
    rows = padded[..., :-2, :] + 2 * padded[..., 1:-1, :] + padded[..., 2:, :]
    return (rows[..., :-2] + 2 * rows[..., 1:-1] + rows[..., 2:]) / 16


def level(images: Tensor, share: Tensor, *, by_image: bool = False) -> Tensor:
    """A tissue's mean grey level."""
    axes = (2, 3) if by_image else (1, 2, 3)
    return (images * share).sum(axes, keepdim=True) / (share.sum(axes, keepdim=True) + 1e-3)


def posed(shape: tuple[int, int], pixel_mm: float, shift_mm: Tensor, chance: Chance) -> Tensor:
    """The places of windows on (phases, slices) that are turned, mirrored, stretched, warped and shifted."""
    strength = chance.strength
    line = (torch.arange(chance.size, device=strength.device) - (chance.size - 1) / 2) * pixel_mm
    zoom, angle = 0.11 * chance.normal(), chance.uniform(0, 2 * torch.pi)
    x, y = (along * torch.exp(strength * (zoom + 0.05 * chance.normal())) for along in (line, line[:, None]))
    y = y * (2 * chance.coin(0.5) - 1)
    warp_mm, breath_mm = chance.uniform(0, 2.5) * strength, chance.coin(0.5) * (1 + 2 * chance.coin(0.4))
    turned = x * angle.cos() - y * angle.sin(), x * angle.sin() + y * angle.cos()
    return torch.stack(
        [
            along
            + warp_mm * chance.field(7)
            + shift_mm * chance.normal()
            + breath_mm * chance.each(shape[1]).normal().repeat(1, shape[0], 1, 1)
            for along in turned
        ]
    )


def remodelled(places: Tensor, axis: Tensor, chance: Chance) -> Tensor:
    """Pull the tissue towards the LV's axis or push it away, which thickens or thins the wall."""
    outwards = places - axis
    pull = chance.uniform(-0.35, 0.6) * chance.coin(0.4 * chance.strength)
    return places + outwards * pull * torch.exp(-outwards.square().sum(0) / (2 * chance.uniform(12, 24) ** 2))


def with_other_muscle(images: Tensor, shares: Tensor, where: Tensor, chance: Chance) -> Tensor:
    """Change the contrast within the heart alone, as contrast agent and slow flow do."""
    heart, blood = blurred(blurred(1 - shares[0])) * where, level(images, shares[Label.CAVITY.value])
    return images + heart * ((blood - images) * chance.uniform(-0.15, 0.45) - images * chance.uniform(0, 0.3))


def rescanned(images: Tensor, strength: Tensor, chance: Chance) -> Tensor:
    """The images with another contrast, coil shading, resolution and noise."""
    images = images.sign() * images.abs() ** torch.exp(0.27 * strength * chance.normal() * chance.coin(0.7))
    ripple = 0.05 * strength * chance.normal() * chance.coin(0.3)
    images = images + ripple * torch.sin(images * chance.uniform(4, 9) + chance.uniform(0, 7))
    shading = torch.lerp(chance.field(2), chance.field(4), chance.coin(0.5)) * chance.uniform(0, 0.35)
    images = images * torch.exp((shading + 0.08 * chance.each(images.shape[1]).field(3)) * strength * chance.coin(0.7))
    choice, soft = chance.uniform() / strength, blurred(images)
    images = torch.where(choice < 0.4, images + chance.uniform(0, 1.2) * (images - soft), images)
    images = torch.where(choice < 0.06, blurred(soft), torch.where(choice < 0.2, soft, images))
    noise = torch.randn_like(images)
    noise = torch.lerp(noise, 2.5 * blurred(noise), chance.coin(0.5)) * chance.uniform(0, 0.06) * chance.coin(0.4 * strength)
    return (images + noise) * torch.exp(0.15 * chance.normal()) + 0.04 * chance.normal()
