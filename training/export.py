"""From a trained network to the ONNX files that the product runs."""

import io
from pathlib import Path

import numpy as np
import onnx
import torch

from training.examples import Examples
from training.model import UNet
from training.quantise import quantise


def _halve_kernels(graph: onnx.GraphProto) -> None:
    """Store the kernels as 16-bit floats. The runtime widens them once, as it loads the file."""
    for kernel in graph.initializer:
        if len(kernel.dims) == 4:
            name = kernel.name
            kernel.CopyFrom(onnx.numpy_helper.from_array(onnx.numpy_helper.to_array(kernel).astype(np.float16), f"{name}.half"))
            graph.node.insert(0, onnx.helper.make_node("Cast", [kernel.name], [name], to=onnx.TensorProto.FLOAT))


def export(network: UNet, examples: Examples, folder: Path, member: int) -> None:
    """Write `NAME-MEMBER.onnx`, and the cine network's first member in 8 bits too."""
    recipe = examples.recipe
    planes, stream = {0: "images", 2: "rows", 3: "columns"}, io.BytesIO()
    torch.onnx.export(
        network.cpu().eval(),
        (torch.zeros(2, recipe.channels, recipe.size, recipe.size), torch.zeros(3, 2, dtype=torch.long)),
        stream,  # type: ignore[arg-type]
        input_names=["images", "neighbours"],
        output_names=["logits"],
        dynamic_axes={"images": planes, "logits": planes, "neighbours": {1: "images"}},
        opset_version=17,
        dynamo=False,
    )
    model = onnx.load_from_string(stream.getvalue())
    if recipe.name == "cine" and member == 1:
        quantise(onnx.load_from_string(stream.getvalue()), examples, folder / "cine8bit-1.onnx")
    _halve_kernels(model.graph)
    onnx.save(model, folder / f"{recipe.name}-{member}.onnx")
