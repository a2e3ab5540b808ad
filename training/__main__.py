"""Train one network on the public data and write it as ONNX. A stopped run goes on from its checkpoint."""

import argparse
from pathlib import Path

from cardiacmr.errors import InputError
from training.export import export
from training.recipes import RECIPES, sources_of
from training.train import train


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("network", choices=RECIPES)
    parser.add_argument("--data", type=Path, required=True, help="a folder that holds the folders acdc and emidec")
    parser.add_argument("--checkpoints", type=Path, default=Path("checkpoints"), help="where NETWORK.pt and NETWORK.onnx go")
    parser.add_argument("--steps", type=int, help="instead of the recipe's number")
    arguments = parser.parse_args()
    recipe = RECIPES[arguments.network]
    checkpoint = arguments.checkpoints / f"{recipe.name}.pt"
    start = checkpoint.with_stem("cine") if recipe.name == "scar" else None
    if start and not start.exists():
        parser.error("The scar network starts from the cine network. Train that first.")
    try:
        sources = sources_of(recipe, arguments.data / "acdc", arguments.data / "emidec")
    except InputError as error:
        parser.error(str(error))
    arguments.checkpoints.mkdir(parents=True, exist_ok=True)
    train(recipe, sources, checkpoint, steps=arguments.steps or recipe.steps, start=start)
    export(recipe, checkpoint, checkpoint.with_suffix(".onnx"))


main()
