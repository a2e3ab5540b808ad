"""One training example: a few neighbouring slices as a network sees them, and what it should answer."""

import numpy as np
import torch
from torch import Tensor

from cardiacmr.imaging.intensity import HIGHEST, LOWEST
from training.augment import posed, rescanned, smooth_noise, with_other_muscle
from training.enhancement import CAVITY, MUSCLE, RV, SCAR, as_magnitude, with_infarct
from training.recipes import Recipe
from training.stacks import Stack

RUN = 5  # neighbouring slices in one example
ASTRAY_MM = 70.0  # the shift of the few windows that are to miss the heart


def _run_of_slices(stack: Stack, random: np.random.Generator) -> np.ndarray:
    """Neighbouring slices in either order. The ends of the stack, where most errors lie, are drawn most often.

    Clinical stacks reach further past the ventricle than the public ones, so an end slice without it may repeat.
    """
    count = len(stack.images)
    step = 2 if count >= 14 and random.random() < 0.8 else 1
    last = max(count - (RUN - 1) * step - 1, 0)
    before, after = (0 if (stack.labels[end] == MUSCLE).any() else RUN - 2 for end in (0, -1))
    first = np.clip(random.integers(-2 - before, last + 3 + after), -before, last + after)
    return np.clip(first + step * np.arange(RUN), 0, count - 1)[:: random.choice([-1, 1])].copy()


def example(recipe: Recipe, stack: Stack, random: np.random.Generator, strength: float) -> tuple[Tensor, Tensor]:
    """The network's input, and each class's share of each pixel. `strength`, up to 1, scales the random changes."""
    slices = _run_of_slices(stack, random)
    shift_mm = ASTRAY_MM if random.random() < 0.02 else recipe.shift_mm
    images, shares = posed(
        stack, slices, size=recipe.size, pixel_mm=recipe.pixel_mm, shift_mm=shift_mm, strength=strength, random=random
    )
    if not stack.late_enhancement and random.random() < 0.25 * strength:
        images = with_other_muscle(images, shares, random)
    if recipe.name == "scar" and shares[:, SCAR].sum() == 0 and random.random() < (0.3 if stack.late_enhancement else 0.6):
        images, shares = with_infarct(images, shares, random)
    if stack.late_enhancement and random.random() < 0.2:
        images = as_magnitude(images, shares, random)
    images = rescanned(images, random, strength * (0.6 if recipe.name == "scar" else 1.0))
    if recipe.name == "locator":
        return _for_locator(images, shares, random)
    images = images.clamp(LOWEST, HIGHEST)
    if recipe.name == "cine":
        return images, shares[:, [0, CAVITY, MUSCLE, RV]]
    given = shares[:, MUSCLE:RV].sum(1, keepdim=True) - shares[:, CAVITY, None]
    return torch.cat([images, given * float(random.random() < 0.35)], 1), shares[:, :RV]


def _for_locator(images: Tensor, shares: Tensor, random: np.random.Generator) -> tuple[Tensor, Tensor]:
    """Background, left ventricle and right ventricle, with some images of noise that hold no heart at all."""
    left, right = shares[:, CAVITY:RV].sum(1, keepdim=True), shares[:, RV:]
    if random.random() < 0.05:
        noise = smooth_noise(int(random.choice([1, RUN])), images.shape[-1], int(random.integers(6, 64)))
        images, left, right = 0.5 + 0.25 * noise.expand_as(images), 0 * left, 0 * right
    images = images * float(np.exp(random.normal(0.1, 0.25)))
    return images.clamp(LOWEST, HIGHEST), torch.cat([1 - left - right, left, right], 1)
