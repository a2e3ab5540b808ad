"""Train a network and write its members as ONNX, or cross-validate it. A stopped run goes on from its checkpoint."""

import argparse
from dataclasses import replace
from pathlib import Path

from cardiacmr.errors import InputError
from cardiacmr.networks.runner import SHIPPED
from training.export import export
from training.recipes import RECIPES, Recipe
from training.sources import Data, sources_of
from training.train import checkpoint_name, train


def make_members(recipe: Recipe, data: Data, out: Path, *, members: int, seed: int, start: Path | None) -> None:
    """Write `NAME-1.onnx` and so on into `out`. Each member has a seed of its own, and the next starting member."""
    starts = sorted(start.glob(f"{recipe.name}-*.onnx")) if start else []
    if start and not starts:
        raise InputError(f"{start} holds no {recipe.name}-1.onnx to start from.")
    if start and start.resolve() == out.resolve():
        raise InputError("The new weights would replace those that they start from. Give another folder.")
    sources = sources_of(recipe.name, data)
    out.mkdir(parents=True, exist_ok=True)
    for member in range(members):
        first = starts[member % len(starts)] if starts else None
        checkpoint = out / checkpoint_name(recipe, sources, data.without_fold, seed + member, first)
        train(recipe, sources, checkpoint, seed=seed + member, start=first)
        export(recipe, checkpoint, out / f"{recipe.name}-{member + 1}.onnx")


def main(words: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("network", choices=RECIPES)
    parser.add_argument("--data", type=Path, help="a folder that holds the folders acdc and emidec")
    parser.add_argument("--own", type=Path, nargs=2, metavar=("STUDIES", "RESULTS"), help="a batch's input and corrected output")
    parser.add_argument("--out", type=Path, default=Path("checkpoints"), help="where the .onnx files and checkpoints go")
    parser.add_argument("--start", type=Path, nargs="?", const=SHIPPED, help="fine-tune the weights in a folder, or the shipped")
    parser.add_argument("--members", type=int, default=1)
    parser.add_argument("--steps", type=int, help="for each member, in place of the recipe's number")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--phantoms", type=int, default=Data.phantoms, help="how many synthetic hearts to learn from too")
    arguments = parser.parse_args(words)
    recipe = RECIPES[arguments.network].for_fine_tuning() if arguments.start else RECIPES[arguments.network]
    recipe = replace(recipe, steps=arguments.steps or recipe.steps)
    data = Data(arguments.data, arguments.own, phantoms=arguments.phantoms)
    try:
        make_members(recipe, data, arguments.out, members=arguments.members, seed=arguments.seed, start=arguments.start)
    except (InputError, OSError) as error:
        parser.exit(1, f"{parser.prog}: {error}\n")


if __name__ == "__main__":
    main()
