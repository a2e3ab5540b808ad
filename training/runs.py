"""Which images make up an example: a run of neighbouring slices, in one phase or two, and what is done to their walls."""

from typing import NamedTuple

import numpy as np

from training.stacks import LabelledStack

ATRIAL_SLICES = 3  # at most
WIDE_SHARE = 0.12  # of runs that skip every other slice, as a stack with wide gaps does


class Run(NamedTuple):
    """Each array holds one value for each image, phase by phase."""

    numbers: np.ndarray  # in the bank
    pool_scale: np.ndarray
    wall_mm: np.ndarray  # 0 where the wall stays as it is
    atrial: np.ndarray


def draw_run(
    stack: LabelledStack, numbers: np.ndarray, shape: tuple[int, int], change: str | None, random: np.random.Generator
) -> Run:
    """A run of (phases, slices) in either order. The ends of the stack, where most errors lie, are drawn most often.

    Clinical stacks reach further past the ventricle than the public ones, so an end slice without it may repeat.
    `change` is "atrium" or "aneurysm", for stacks that begin at the base, as ACDC's do.
    """
    phases, length = random.permutation(len(numbers))[: shape[0]], shape[1]
    cavity = stack.cavity[phases]
    count = cavity.shape[1]
    step = 2 if random.random() < (0.8 if count >= 14 else WIDE_SHARE) else 1
    last = max(count - (length - 1) * step - 1, 0)
    before, after = (0 if cavity[:, end].any() else 2 for end in (0, -1))
    first = np.clip(random.integers(-2 - before, last + 3 + after), -before, last + after)
    if step > 1 and count < 14:
        first = random.integers(-1, 2)
    if change == "atrium":
        first = -random.integers(1, ATRIAL_SLICES + 1)
    places = first + step * np.arange(length)
    slices = np.clip(places, 0, count - 1)
    atrial = (places < 0) & cavity[:, slices]
    pool_scale, wall_mm = random.uniform(0.7, 1.15, shape), atrial * random.uniform(1.2, 3, length)
    if change == "aneurysm":
        inside = np.flatnonzero(cavity.any(0))
        depth = slices - max(inside[int(len(inside) * random.uniform(0.35, 0.65))], 2) + 1
        pool_scale[:] = np.minimum(1 + random.uniform(0.03, 0.2) * depth, 1.7)
        wall_mm = random.uniform(1.8, 4) * (depth > 0) * cavity[:, slices]
    order = random.choice([-1, 1])
    return Run(*(part[:, ::order].ravel() for part in (numbers[phases][:, slices], pool_scale, wall_mm, atrial)))
