"""The left ventricle cut out of a study, with the maps and grey levels that every scar method starts from."""

from functools import cached_property

import numpy as np
from scipy import ndimage

from cardiacmr.study import Label, Study, Voxel, wall_of

SIDES = np.pad(ndimage.generate_binary_structure(2, 1)[None], ((1, 1), (0, 0), (0, 0)))
IN_PLANE = np.pad(np.ones((1, 3, 3), bool), ((1, 1), (0, 0), (0, 0)))
MARGIN_MM = 8


def box_around(mask: np.ndarray, margins: tuple[int, int]) -> tuple[slice, slice, slice]:
    """All slices, and the rows and columns of a stack's mask with a margin in pixels."""
    rows, columns = (
        slice(max(span.start - margin, 0), span.stop + margin)
        for span, margin in zip(ndimage.find_objects(mask.any(0).view(np.uint8))[0], margins, strict=True)
    )
    return slice(None), rows, columns


class Heart:
    """Arrays are (slice, row, column), cropped to the ventricle."""

    def __init__(self, study: Study, contours: np.ndarray, remote: tuple[Voxel, ...] = ()) -> None:
        self.contours, self.remote_points = contours, remote
        self.pixel_mm, self.slice_mm = study.geometry.pixel_mm, study.geometry.slice_mm
        row, column = (round(MARGIN_MM / mm) for mm in self.pixel_mm)
        self.box = box_around(wall_of(contours[0]) | (contours[0] == Label.CAVITY), (row, column))
        self.pixels = self.cropped(study.pixels).astype(float)
        self.wall, self.cavity = wall_of(self.cropped(contours)), self.cropped(contours) == Label.CAVITY

    def cropped(self, array: np.ndarray) -> np.ndarray:
        return array[0][self.box]

    def uncropped(self, array: np.ndarray) -> np.ndarray:
        whole = np.zeros(self.contours.shape, array.dtype)
        whole[0][self.box] = array
        return whole

    def labels(self, scar: np.ndarray, mvo: np.ndarray) -> np.ndarray:
        labels = self.contours.copy()
        self.cropped(labels)[self.wall] = np.select([mvo, scar], [Label.MVO, Label.SCAR], Label.MYOCARDIUM)[self.wall]
        return labels

    @cached_property
    def remote(self) -> np.ndarray:
        return self.pixels[self.wall & (self.pixels <= np.percentile(self.pixels[self.wall], 70))]
