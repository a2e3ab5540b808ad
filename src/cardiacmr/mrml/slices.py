"""Taking a slice of a cine in or out: by shares at the base, and by its contours at the apex."""

import zlib
from base64 import b64decode, b64encode

import numpy as np

from cardiacmr.editing.slices import Discs
from cardiacmr.errors import InputError
from cardiacmr.mrml.nodes import read_state, write_state
from cardiacmr.mrml.phases import CAVITIES, NAMES
from cardiacmr.mrml.result import Result
from cardiacmr.mrml.segments import ENDO, EPI, RV
from cardiacmr.mrml.volumes import Images
from cardiacmr.results import as_cine
from cardiacmr.study import Analysis, Ventricle

_KEYS: dict[Ventricle, tuple[str, ...]] = {"lv": (ENDO, EPI), "rv": (RV,)}


def discs_of(analysis: Analysis, ventricle: Ventricle) -> Discs:
    results, labels = as_cine(analysis.results), analysis.segmentation.labels
    ed, es = (results[name] for name in NAMES[ventricle])
    if ed is None:
        raise InputError("No RV is segmented. Draw its contours first.")
    if results["slice_order"] is None:
        raise InputError("Base and apex cannot be told apart in this segmentation. Correct its contours instead.")
    heights = np.arange(labels.shape[1])[:: -1 if results["slice_order"] == "base_to_apex" else 1]
    shares = np.array(results["lv_slice_shares"] if ventricle == "lv" else results["rv_slice_shares"])
    areas = [[np.count_nonzero(image == CAVITIES[ventricle].value) for image in phase] for phase in labels]
    return Discs(ventricle, np.array(areas), shares, heights, ed, es)


class Contours:
    """One ventricle's contours. Those that are taken out are kept aside in the scene."""

    def __init__(self, images: Images, result: Result, ventricle: Ventricle) -> None:
        self._images, self._result, self._keys = images, result, _KEYS[ventricle]
        self._prefix = "" if ventricle == "lv" else "rv,"
        self._masks = np.stack([result.through_beat(images, key) for key in self._keys], 2)  # (phase, slice, key, row, column)
        self._aside = read_state(result.node).get("excluded", {})
        self._changed: set[int] = set()
        self.present = np.asarray(self._masks.any((2, 3, 4)))

    def is_aside(self, phase: int, index: int) -> bool:
        return bool(self._aside.get(f"{self._prefix}{phase},{index}"))

    def take_out(self, phase: int, index: int) -> None:
        if self.present[phase, index]:
            self._set(
                phase, index, np.zeros((1, 1, 1), bool), b64encode(zlib.compress(self._masks[phase, index].tobytes())).decode()
            )

    def put_in(self, phase: int, index: int) -> None:
        """The slice, and any between it and the ventricle, get the contours they had, the nearest phase's or the next slice's."""
        used = np.flatnonzero(self.present[phase])
        if not used.size:
            raise InputError("This phase has no contour of that ventricle to go on from. Draw one.")
        last = int(used[np.abs(used - index).argmin()])
        step, count = 1 if index > last else -1, len(self.present)
        for each in range(last + step, index + step, step):
            phases = np.flatnonzero(self.present[:, each])
            if packed := self._aside.get(f"{self._prefix}{phase},{each}"):
                contours = np.frombuffer(zlib.decompress(b64decode(packed)), bool).reshape(self._masks.shape[2:])
            elif phases.size:
                contours = self._masks[phases[np.minimum((phases - phase) % count, (phase - phases) % count).argmin()], each]
            else:
                contours = self._masks[phase, each - step]
            self._set(phase, each, contours, None)

    def write(self) -> None:
        write_state(self._result.node, excluded={place: packed for place, packed in self._aside.items() if packed})
        changes = {phase: dict(zip(self._keys, self._masks[phase].swapaxes(0, 1), strict=True)) for phase in self._changed}
        self._result.write(self._images, changes)

    def _set(self, phase: int, index: int, contours: np.ndarray, aside: str | None) -> None:
        self._masks[phase, index] = contours
        self._aside[f"{self._prefix}{phase},{index}"] = aside
        self._changed.add(phase)
