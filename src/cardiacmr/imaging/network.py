"""Running the shipped networks on stacks of windows."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from cardiacmr.errors import InputError
from cardiacmr.imaging.symmetry import VIEWS

WEIGHTS = Path(__file__).parents[1] / "weights"
SIZE_STEP = 16  # a window's side is a multiple of this
NEIGHBOUR_MM = 9.0  # about how far apart the slices were in training


@cache
def _session(file: Path) -> Any:
    try:
        import onnxruntime  # the papers' methods run without it
    except ImportError as error:
        raise InputError("The network method needs the onnxruntime package. Install it, or choose another method.") from error

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # whole stacks side by side use the cores better
    options.enable_mem_pattern = False  # it costs a fifth more memory and saves no time
    return onnxruntime.InferenceSession(str(file), options, providers=["CPUExecutionProvider"])


class Network:
    """One shipped network, for stacks whose slices lie `slice_mm` apart. Its members were trained alike, each by itself."""

    def __init__(self, name: str, slice_mm: float) -> None:
        self._members = [_session(file) for file in sorted(WEIGHTS.glob(f"{name}-*.onnx"))]
        self._reach = max(round(NEIGHBOUR_MM / slice_mm), 1)

    def opinion(self, windows: np.ndarray, turn: int) -> np.ndarray:
        """Probabilities (classes, phases, slices, size, size) from (channels, one or two phases, slices, size, size).

        Each turn asks the next member, and shows it the next view.
        """
        view, (channels, phases, slices, *plane) = VIEWS[turn % len(VIEWS)], windows.shape
        index, k = np.arange(phases * slices, dtype=np.int64).reshape(phases, slices), np.arange(slices)
        before, after = (index.take(k + step, 1, mode="clip") for step in (-self._reach, self._reach))
        inputs = {
            "images": np.ascontiguousarray(np.moveaxis(view.apply(windows), 0, 2), np.float32).reshape(-1, channels, *plane),
            "neighbours": np.reshape([before, after, index[::-1]], (3, -1)),
        }
        logits = self._members[turn % len(self._members)].run(None, inputs)[0]
        powers = np.exp(logits - logits.max(1, keepdims=True))
        powers /= powers.sum(1, keepdims=True)
        return view.undo(np.moveaxis(powers.reshape(phases, slices, -1, *plane), 2, 0))


def size_for(extent_mm: float, pixel_mm: float) -> int:
    """The smallest side of a window that covers the extent."""
    return SIZE_STEP * int(np.ceil(extent_mm / pixel_mm / SIZE_STEP))
