"""Train the members of one network on the public data, and write them as ONNX. A stopped run goes on from its checkpoint."""

import argparse
from pathlib import Path

from cardiacmr.errors import InputError
from training.export import export
from training.recipes import RECIPES, sources_of
from training.stacks import FOLDS
from training.train import train


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("network", choices=RECIPES)
    parser.add_argument("--data", type=Path, required=True, help="a folder that holds the folders acdc and emidec")
    parser.add_argument("--checkpoints", type=Path, default=Path("checkpoints"), help="where the .pt and .onnx files go")
    parser.add_argument("--steps", type=int, help="for each member, instead of the recipe's numbers")
    parser.add_argument(
        "--without-fold", type=int, choices=range(FOLDS), help="keep that part of the patients out, to validate on"
    )
    arguments = parser.parse_args()
    recipe = RECIPES[arguments.network]
    start = arguments.checkpoints / "cine-1.pt" if recipe.name == "scar" else None
    if start and not start.exists():
        parser.error("The scar network starts from the cine network. Train that first.")
    try:
        sources = sources_of(recipe, arguments.data / "acdc", arguments.data / "emidec", arguments.without_fold)
    except InputError as error:
        parser.error(str(error))
    arguments.checkpoints.mkdir(parents=True, exist_ok=True)
    for member, steps in enumerate(recipe.steps, 1):
        checkpoint = arguments.checkpoints / f"{recipe.name}-{member}.pt"
        train(recipe, sources, checkpoint, steps=arguments.steps or steps, start=start)
        export(recipe, checkpoint, checkpoint.with_suffix(".onnx"))


main()
