"""From a checkpoint to the ONNX file that the product runs."""

import io
from pathlib import Path

import numpy as np
import onnx
import torch

from training.model import UNet
from training.recipes import Recipe


def _halve_kernels(graph: onnx.GraphProto) -> None:
    """Store the kernels as 16-bit floats. The runtime widens them once, as it loads the file."""
    for kernel in graph.initializer:
        if len(kernel.dims) == 4:
            name = kernel.name
            kernel.CopyFrom(onnx.numpy_helper.from_array(onnx.numpy_helper.to_array(kernel).astype(np.float16), f"{name}.half"))
            graph.node.insert(0, onnx.helper.make_node("Cast", [kernel.name], [name], to=onnx.TensorProto.FLOAT))


def export(recipe: Recipe, checkpoint: Path, target: Path) -> None:
    network = UNet(recipe.channels, recipe.classes, recipe.widths)
    network.load_state_dict(torch.load(checkpoint, map_location="cpu")["network"])
    planes, stream = {0: "images", 2: "rows", 3: "columns"}, io.BytesIO()
    torch.onnx.export(
        network.eval(),
        (torch.zeros(2, recipe.channels, recipe.size, recipe.size), torch.zeros(3, 2, dtype=torch.long)),
        stream,  # type: ignore[arg-type]
        input_names=["images", "neighbours"],
        output_names=["logits"],
        dynamic_axes={"images": planes, "logits": planes, "neighbours": {1: "images"}},
        opset_version=17,
        dynamo=False,
    )
    model = onnx.load_from_string(stream.getvalue())
    _halve_kernels(model.graph)
    onnx.save(model, target)
