"""Masks to the segments of a Slicer segmentation, and back."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import slicer
from vtk.util.numpy_support import numpy_to_vtk, vtk_to_numpy

from cardiacmr import palette
from cardiacmr.editing.segments import ENDO, EPI, GREY_ZONE, MVO, PAPILLARY, REJECTED, RV, SCAR
from cardiacmr.imaging.areas import box_of
from cardiacmr.io.exports.terminology import SEGMENTS
from cardiacmr.mrml.scene.nodes import matrix_from
from cardiacmr.study import Label

LOOKS = {
    EPI: replace(SEGMENTS[Label.MYOCARDIUM], name="Epicardium"),
    ENDO: replace(SEGMENTS[Label.CAVITY], name="Endocardium"),
    RV: SEGMENTS[Label.RV],
    GREY_ZONE: replace(SEGMENTS[Label.SCAR], name="Grey zone", colour=palette.shares(palette.GREY_ZONE)),
    SCAR: SEGMENTS[Label.SCAR],
    MVO: SEGMENTS[Label.MVO],
    PAPILLARY: replace(SEGMENTS[Label.MYOCARDIUM], name="Papillary muscle", colour=palette.shares(palette.PAPILLARY)),
    REJECTED: replace(SEGMENTS[Label.MYOCARDIUM], name="Rejected lesions", colour=palette.shares(palette.RULE)),
}
LABELMAP = "Binary labelmap"


def find_segment(segmentation: Any, key: str) -> str:
    """The ID of one of our segments, or of one that the reader added under its name. Empty if there is neither."""
    named = (
        each
        for each in segmentation.GetSegmentIDs()
        if segmentation.GetSegment(each).GetName().lower() == LOOKS[key].name.lower()
    )
    return key if segmentation.GetSegment(key) else next(named, "")


def write_masks(segmentation: Any, masks: Mapping[str, np.ndarray], grid: np.ndarray) -> None:
    """Replace these segments, adding those that are missing. Each gets a layer of its own, cropped to its content."""
    for key, mask in masks.items():
        if segment_id := find_segment(segmentation, key):
            segmentation.SeparateSegmentLabelmap(segment_id)
            segment = segmentation.GetSegment(segment_id)
            segment.SetLabelValue(1)
            segment.GetRepresentation(LABELMAP).DeepCopy(_image_of(mask, grid))
            segment.GetRepresentation(LABELMAP).Modified()
        else:
            segment = new_segment(LOOKS[key].name, LOOKS[key].colour, mask, grid)
            segment.SetTerminology(LOOKS[key].terminology)
            segmentation.AddSegment(segment, key)


def new_segment(name: str, colour: Sequence[float], mask: np.ndarray, grid: np.ndarray) -> Any:
    segment = slicer.vtkSegment()
    segment.SetName(name)
    segment.SetColor(colour)
    segment.AddRepresentation(LABELMAP, _image_of(mask, grid))
    return segment


def mask_of(segment: Any, grid: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """A segment on the study's voxels. It is empty for None."""
    image, value = (segment.GetRepresentation(LABELMAP), segment.GetLabelValue()) if segment else (None, 0)
    return read_mask(image, value, grid, shape)


def read_mask(image: Any, value: int, grid: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Where a labelmap has the value, on the study's voxels. It is resampled only if it lies on another grid."""
    mask = np.zeros(shape, bool)
    if image is None or image.IsEmpty() or image.GetPointData().GetScalars() is None:
        return mask
    to_study = np.linalg.solve(grid, matrix_from(image.GetImageToWorldMatrix))
    if not np.allclose(to_study[:3], np.column_stack([np.eye(3), to_study[:3, 3].round()]), atol=1e-3):
        resampled = slicer.vtkOrientedImageData()
        slicer.vtkOrientedImageDataResample.ResampleOrientedImageToReferenceOrientedImage(image, blank(grid, shape), resampled)
        resampled.SetImageToWorldMatrix(slicer.util.vtkMatrixFromArray(grid))
        return read_mask(resampled, value, grid, shape)
    voxels = vtk_to_numpy(image.GetPointData().GetScalars()).reshape(image.GetDimensions()[::-1])
    start = (image.GetExtent()[::2] + to_study[:3, 3].round().astype(int))[::-1]
    low, high = np.clip(start, 0, shape), np.clip(start + voxels.shape, 0, shape)
    if (high > low).all():
        mask[tuple(map(slice, low, high))] = voxels[tuple(map(slice, low - start, high - start))] == value
    return mask


def blank(grid: np.ndarray, shape: tuple[int, ...]) -> Any:
    """An image with the study's geometry and no voxels."""
    image = slicer.vtkOrientedImageData()
    image.SetImageToWorldMatrix(slicer.util.vtkMatrixFromArray(grid))
    image.SetDimensions(shape[::-1])
    return image


def _image_of(mask: np.ndarray, grid: np.ndarray) -> Any:
    box, image = box_of(mask), blank(grid, mask.shape)
    image.SetExtent([end for span in box[::-1] for end in (span.start, span.stop - 1)])
    image.GetPointData().SetScalars(numpy_to_vtk(mask[box].ravel().view(np.uint8), deep=True))
    return image
