"""From a checkpoint to the ONNX file that the product runs."""

from pathlib import Path

import torch

from training.model import UNet
from training.recipes import Recipe


def export(recipe: Recipe, checkpoint: Path, target: Path) -> None:
    network = UNet(recipe.channels, recipe.classes, recipe.widths)
    average = torch.load(checkpoint)["average"]
    network.load_state_dict({key.removeprefix("module."): value for key, value in average.items() if key != "n_averaged"})
    index = torch.arange(2)
    planes = {0: "slices", 2: "rows", 3: "columns"}
    torch.onnx.export(
        network.eval(),
        (torch.zeros(2, recipe.channels, recipe.size, recipe.size), index, index.clone()),
        target,
        input_names=["images", "before", "after"],
        output_names=["logits"],
        dynamic_axes={"images": planes, "logits": planes, "before": {0: "slices"}, "after": {0: "slices"}},
        opset_version=17,
        dynamo=False,
    )
