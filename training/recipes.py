"""What each network is, and the data that it learns from."""

from dataclasses import dataclass
from pathlib import Path

from cardiacmr.cine.network import inference as cine
from cardiacmr.imaging import network_locator as locator
from cardiacmr.scar import network as scar
from training.stacks import Stack, phantom_stacks, public_stacks
from training.thin_walls import with_aneurysm, with_atrium

LOCATOR_FIELD_MM = 320.0  # a usual field of view


@dataclass(frozen=True)
class Recipe:
    """`shift_mm` is the deviation of the heart from the middle of a window of `size` pixels."""

    name: str
    channels: int
    classes: int
    widths: tuple[int, int, int, int]
    size: int
    pixel_mm: float
    shift_mm: float
    steps: int
    gentle_steps: int = 0  # the last ones, on examples that look more like real scans


@dataclass(frozen=True)
class Source:
    """Stacks, and their share of the examples."""

    share: float
    stacks: list[Stack]


RECIPES = {
    recipe.name: recipe
    for recipe in (
        Recipe("locator", 1, 3, (16, 32, 48, 64), 64, locator.PIXEL_MM, 45, 6000),
        Recipe("cine", 1, 4, (32, 64, 96, 128), 112, cine.PIXEL_MM, 5, 48000, 10000),
        Recipe("scar", 2, 5, (32, 64, 96, 128), 96, scar.PIXEL_MM, 4, 14000, 2500),
    )
}


def sources_of(recipe: Recipe, acdc: Path, emidec: Path) -> list[Source]:
    if recipe.name == "cine":
        stacks = public_stacks(acdc, cine.GREY_FIELD_MM, with_rv=True)
        return [
            Source(0.7, stacks),
            Source(0.11, with_aneurysm(stacks)),
            Source(0.08, with_atrium(stacks)),
            Source(0.11, phantom_stacks(cine.GREY_FIELD_MM, with_rv=True, late_enhancement=False)),
        ]
    if recipe.name == "scar":
        # EMIDEC has no slice past the base or the apex. Cine stacks have, and their dark muscle takes painted infarcts.
        stacks = public_stacks(acdc, scar.GREY_FIELD_MM, with_rv=False, without_group="MINF")
        return [
            Source(0.78, public_stacks(emidec, scar.GREY_FIELD_MM, with_rv=False)),
            Source(0.13, stacks),
            Source(0.03, with_atrium(stacks)),
            Source(0.06, phantom_stacks(scar.GREY_FIELD_MM, with_rv=False, late_enhancement=True)),
        ]
    return [
        Source(0.6, public_stacks(acdc, LOCATOR_FIELD_MM, with_rv=True)),
        Source(0.34, public_stacks(emidec, LOCATOR_FIELD_MM, with_rv=False)),
        Source(0.03, phantom_stacks(LOCATOR_FIELD_MM, with_rv=True, late_enhancement=False)),
        Source(0.03, phantom_stacks(LOCATOR_FIELD_MM, with_rv=False, late_enhancement=True)),
    ]
