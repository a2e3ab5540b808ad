"""Labels to the overlapping segments that a reader corrects, and back.

Endocardium and epicardium are filled, and the myocardium is their difference. So shrinking the cavity or erasing scar
gives the voxels to the muscle.
"""

import zlib
from base64 import b64decode, b64encode

import numpy as np

from cardiacmr.imaging.areas import box_of
from cardiacmr.imaging.regions import without_holes
from cardiacmr.study import Label, scar_of, wall_of

Masks = dict[str, np.ndarray]
"""One phase's segments by ID, each bool (slice, row, column)."""

ENDO, EPI, RV, SCAR, MVO, GREY_ZONE = "endocardium", "epicardium", "rv_cavity", "scar", "mvo", "grey_zone"
PAPILLARY, REJECTED = "papillary", "rejected"


def masks_of(labels: np.ndarray) -> Masks:
    """A slice without muscle has no epicardium, so that correcting its cavity invents none."""
    wall, cavity = wall_of(labels), labels == Label.CAVITY.value
    return {
        EPI: (wall | cavity) & wall.any((1, 2), keepdims=True),
        ENDO: cavity,
        RV: labels == Label.RV.value,
        SCAR: scar_of(labels),
        MVO: labels == Label.MVO.value,
    }


def labels_of(masks: Masks) -> np.ndarray:
    labels = np.zeros(masks[ENDO].shape, np.uint8)
    for key, label in ((RV, Label.RV), (EPI, Label.MYOCARDIUM), (SCAR, Label.SCAR), (MVO, Label.MVO), (ENDO, Label.CAVITY)):
        if key in masks:
            labels[masks[key] & masks[EPI] if key in (SCAR, MVO) else masks[key]] = label
    return labels


def whole_epicardium(masks: Masks) -> np.ndarray:
    """An edited epicardium with the cavity in it again. By default the Segment Editor cuts a stroke out of the other segments."""
    whole, box = np.zeros_like(masks[EPI]), box_of(masks[EPI] | masks[ENDO])
    epicardium, cavity = masks[EPI][box], masks[ENDO][box]
    whole[box] = without_holes(epicardium | (cavity & epicardium.any((1, 2), keepdims=True)))
    return whole


def filled(mask: np.ndarray) -> np.ndarray:
    """Without holes in any slice."""
    whole, box = mask.copy(), box_of(mask)
    whole[box] = without_holes(mask[box])
    return whole


def digest(mask: np.ndarray) -> int:
    return zlib.crc32(np.packbits(mask).data)


def packed(mask: np.ndarray) -> bytes:
    return zlib.compress(np.packbits(mask).data, 1)


def unpacked(data: bytes, shape: tuple[int, ...]) -> np.ndarray:
    return np.unpackbits(np.frombuffer(zlib.decompress(data), np.uint8), count=int(np.prod(shape))).reshape(shape).view(bool)


def as_text(mask: np.ndarray | None) -> str | None:
    """The mask as a short text, which JSON can hold."""
    return None if mask is None else b64encode(packed(mask.astype(bool))).decode()


def from_text(text: str | None, shape: tuple[int, ...]) -> np.ndarray | None:
    return unpacked(b64decode(text), shape) if text else None
