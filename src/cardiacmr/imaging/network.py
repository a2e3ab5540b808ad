"""Running the shipped networks on stacks of windows."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from cardiacmr.errors import InputError
from cardiacmr.imaging.symmetry import Symmetry

WEIGHTS = Path(__file__).parents[1] / "weights"
SIZE_STEP = 16  # a window's side is a multiple of this
NEIGHBOUR_MM = 9.0  # about how far apart the slices were in training


@cache
def _session(name: str) -> Any:
    try:
        import onnxruntime  # the papers' methods run without it
    except ImportError as error:
        raise InputError("The network method needs the onnxruntime package. Install it, or choose another method.") from error

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # whole stacks side by side use the cores better
    return onnxruntime.InferenceSession(str(WEIGHTS / f"{name}.onnx"), options, providers=["CPUExecutionProvider"])


class Network:
    """One shipped network, for stacks whose slices lie `slice_mm` apart."""

    def __init__(self, name: str, slice_mm: float) -> None:
        self._session = _session(name)
        self._reach = max(round(NEIGHBOUR_MM / slice_mm), 1)

    def logits(self, windows: np.ndarray, view: Symmetry = Symmetry()) -> np.ndarray:  # noqa: B008 (it is frozen)
        """From (channels, slices, size, size) to (classes, slices, size, size), with the stack shown in the given view."""
        index = np.arange(windows.shape[1], dtype=np.int64)
        inputs = {
            "images": np.ascontiguousarray(view.apply(windows).swapaxes(0, 1), np.float32),
            "before": np.maximum(index - self._reach, 0),
            "after": np.minimum(index + self._reach, index[-1]),
        }
        return view.undo(self._session.run(None, inputs)[0].swapaxes(0, 1))


def probabilities(logits: np.ndarray) -> np.ndarray:
    """The softmax over the first axis."""
    powers = np.exp(logits - logits.max(0))
    return np.divide(powers, powers.sum(0), out=powers)


def size_for(extent_mm: float, pixel_mm: float) -> int:
    """The smallest side of a window that covers the extent."""
    return SIZE_STEP * int(np.ceil(extent_mm / pixel_mm / SIZE_STEP))
