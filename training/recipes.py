"""What each network is, and the data that it learns from."""

from dataclasses import dataclass
from pathlib import Path

from cardiacmr.networks import locator
from cardiacmr.networks.cine import inference as cine
from cardiacmr.networks.scar import inference as scar
from training.stacks import PHANTOMS, Framing, Stack, phantom_stack, public_stacks

LOCATOR_FIELD_MM = 320.0  # a usual field of view


@dataclass(frozen=True)
class Recipe:
    name: str
    channels: int
    classes: int
    widths: tuple[int, int, int, int]
    size: int
    pixel_mm: float
    shift_mm: float  # the deviation of the heart from the middle of the window
    shape: tuple[int, int]  # the phases and slices of one example
    examples: int  # in one step
    steps: tuple[int, ...]  # of each member
    rescanning: float = 1.0  # how far the changes of appearance go


@dataclass(frozen=True)
class Source:
    """Stacks, their share of the examples, and what is done to their walls."""

    share: float
    stacks: list[Stack]
    change: str | None = None


RECIPES = {
    recipe.name: recipe
    for recipe in (
        Recipe("locator", 1, 3, (16, 32, 48, 64), 64, locator.PIXEL_MM, 45, (1, 5), 6, (12000,)),
        Recipe("cine", 1, 4, (48, 80, 128, 160), 112, cine.PIXEL_MM, 5, (2, 7), 8, (30000, 15000)),
        Recipe("scar", 2, 5, (48, 80, 128, 160), 96, scar.PIXEL_MM, 4, (1, 6), 12, (14000,) * 3, rescanning=0.6),
    )
}


def _phantoms(framing: Framing, *, late_enhancement: bool) -> list[Stack]:
    return [phantom_stack(number, framing, late_enhancement=late_enhancement) for number in range(PHANTOMS)]


def sources_of(recipe: Recipe, acdc: Path, emidec: Path, without_fold: int | None) -> list[Source]:
    """The first source holds the real scans of the network's own task."""
    if recipe.name == "cine":
        framing = Framing(cine.GREY_FIELD_MM, 1.3, with_rv=True)
        stacks = public_stacks(acdc, framing, without_fold=without_fold)
        thin = [stack for stack in stacks if stack.group != "HCM"]
        return [
            Source(0.76, stacks),
            Source(0.09, thin, "aneurysm"),
            Source(0.08, stacks, "atrium"),
            Source(0.07, _phantoms(framing, late_enhancement=False)),
        ]
    if recipe.name == "scar":
        # EMIDEC has no slice past the base or the apex. Cine stacks have, and their dark muscle takes infarcts.
        framing = Framing(scar.GREY_FIELD_MM, 1.3, with_rv=False)
        stacks = [stack for stack in public_stacks(acdc, framing, without_fold=None) if stack.group != "MINF"]
        return [
            Source(0.74, public_stacks(emidec, framing, without_fold=without_fold)),
            Source(0.17, stacks),
            Source(0.03, stacks, "atrium"),
            Source(0.06, _phantoms(framing, late_enhancement=True)),
        ]
    both, left = (Framing(LOCATOR_FIELD_MM, 2.0, with_rv) for with_rv in (True, False))
    return [
        Source(0.6, public_stacks(acdc, both, without_fold=without_fold)),
        Source(0.34, public_stacks(emidec, left, without_fold=without_fold)),
        Source(0.03, _phantoms(both, late_enhancement=False)),
        Source(0.03, _phantoms(left, late_enhancement=True)),
    ]
