"""Batches of examples: runs of slices as a network sees them, and what it should answer.

A batch is made on the bank's device with no branch on a tensor's value, so a GPU never waits for Python.
"""

import numpy as np
import torch
from torch import Tensor

from cardiacmr.imaging.intensity import HIGHEST, LOWEST
from training import enhancement
from training.augment import posed, remodelled, rescanned, with_other_muscle
from training.bank import Bank
from training.chance import Chance
from training.enhancement import CAVITY, MUSCLE, RV
from training.recipes import Recipe, Source
from training.runs import Run, draw_run
from training.thin_walls import thinned

RUNS = 12000  # drawn beforehand
ASTRAY_MM = 70.0  # the shift of the few windows that are to miss the heart


class Examples:
    def __init__(self, recipe: Recipe, sources: list[Source], bank: Bank, random: np.random.Generator) -> None:
        self.recipe, self.bank = recipe, bank
        drawn = [
            (source.stacks[index % len(source.stacks)], source.change)
            for source in sources
            for index in range(round(source.share * RUNS))
        ]
        runs = [draw_run(stack, bank.numbers[id(stack)], recipe.shape, change, random) for stack, change in drawn]
        columns = {name: np.array(column) for name, column in zip(Run._fields, zip(*runs, strict=True), strict=True)}
        columns["late"] = np.array([stack.late_enhancement for stack, _ in drawn])
        columns["infarcted"] = np.array([stack.infarcted for stack, _ in drawn])
        real = round(sources[0].share * RUNS)
        columns["donors"] = random.choice(columns["numbers"][:real], len(runs), p=_odds(columns["infarcted"][:real]))
        self.runs = {
            name: torch.tensor(column, dtype=torch.long if column.dtype.kind == "i" else torch.float32, device=bank.axes.device)
            for name, column in columns.items()
        }

    def batch(self, strength: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The network's images and neighbours, and the (class, example, image, row, column) shares that it should find."""
        recipe, bank, chance = self.recipe, self.bank, Chance(self.recipe.examples, self.recipe.size, strength)
        chosen = torch.randint(len(self.runs["late"]), (recipe.examples,), device=strength.device)
        run = {name: column[chosen] for name, column in self.runs.items()}
        places = posed(recipe.shape, recipe.pixel_mm, recipe.shift_mm + ASTRAY_MM * chance.coin(0.02), chance)
        places = thinned(bank, run, remodelled(places, bank.axis(run["numbers"]), chance), chance)
        images, shares = bank.sample(run["numbers"], places)
        atrium = shares[CAVITY:RV] * run["atrial"][..., None, None]
        shares = torch.cat([shares[:1] + atrium.sum(0), shares[CAVITY:RV] - atrium, shares[RV:]])
        late = run["late"][:, None, None, None]
        images = with_other_muscle(images, shares, (1 - late) * chance.coin(0.25 * strength), chance)
        if recipe.name == "scar":
            images, shares = self._with_more_infarcts(images, shares, run, places, chance)
            images = enhancement.with_fainter_infarct(images, shares, chance.coin(0.45), chance)
        if recipe.name != "cine":
            images = enhancement.as_magnitude(images, shares, late * chance.coin(0.2), chance)
        images = rescanned(images, strength * recipe.rescanning, chance)
        inputs, shares = TASKS[recipe.name](images, shares, chance)
        inputs = inputs.clamp(LOWEST, HIGHEST).flatten(1, 2).transpose(0, 1)
        return inputs.contiguous(memory_format=torch.channels_last), _neighbours(recipe, chance), shares

    def _with_more_infarcts(
        self, images: Tensor, shares: Tensor, run: dict[str, Tensor], places: Tensor, chance: Chance
    ) -> tuple[Tensor, Tensor]:
        healthy = (1 - run["infarcted"])[:, None, None, None] * chance.coin(0.8 - 0.35 * run["late"][:, None, None, None])
        healthy = healthy * (shares[CAVITY].sum((2, 3), keepdim=True) > 10)
        wall, real = enhancement.wall_coordinates(self.bank, run["numbers"], places), chance.coin(0.6)
        images, shares = enhancement.with_painted_infarct(images, shares, wall, healthy * (1 - real), chance)
        return enhancement.with_transplanted_infarct(images, shares, wall, self.bank, run["donors"], healthy * real, chance)


def _odds(wanted: np.ndarray) -> np.ndarray | None:
    return wanted / wanted.sum() if wanted.any() else None


def _neighbours(recipe: Recipe, chance: Chance) -> Tensor:
    """Some runs are cut in two, and some see no other phase, as with short stacks and single phases."""
    phases, length = recipe.shape
    index = torch.arange(chance.examples * phases * length, device=chance.strength.device).view(-1, phases, length)
    k, cut = index % length, (chance.uniform(0, length) * chance.coin(0.25))[..., 0].long()
    before, after = index - ((k > 0) & (k != cut)).long(), index + ((k < length - 1) & (k + 1 != cut)).long()
    return torch.stack([before, after, torch.where(chance.coin(0.3)[..., 0] > 0, index, index.flip(1))]).flatten(1)


def _for_cine(images: Tensor, shares: Tensor, chance: Chance) -> tuple[Tensor, Tensor]:
    return images[None], torch.cat([shares[: MUSCLE + 1], shares[RV:]])


def _for_scar(images: Tensor, shares: Tensor, chance: Chance) -> tuple[Tensor, Tensor]:
    """Some examples are told their contours, in a second channel."""
    given = shares[MUSCLE:RV].sum(0) - shares[CAVITY]
    return torch.stack([images, given * chance.coin(0.35)]), shares[:RV]


def _for_locator(images: Tensor, shares: Tensor, chance: Chance) -> tuple[Tensor, Tensor]:
    """Background, left ventricle and right ventricle, with some images of noise that hold no heart at all."""
    each, empty = chance.each(images.shape[1]), chance.coin(0.05)
    fields = (torch.lerp(chance.field(cells), each.field(cells), chance.coin(0.5)) for cells in (6, 12, 24, 64))
    noise = torch.stack([field * chance.uniform() ** 2 for field in fields]).sum(0)
    images = torch.lerp(images, 0.5 + 0.25 * noise / noise.std((1, 2, 3), keepdim=True), empty)
    left, right = shares[CAVITY:RV].sum(0) * (1 - empty), shares[RV] * (1 - empty)
    return (images * torch.exp(0.1 + 0.25 * chance.normal()))[None], torch.stack([1 - left - right, left, right])


TASKS = {"cine": _for_cine, "scar": _for_scar, "locator": _for_locator}
