"""Rewrite a clean DICOM study in the ways that scanners, archives and accidents do."""

import io
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pydicom
import SimpleITK
from PIL import Image
from pydicom import Dataset, uid
from pydicom.encaps import encapsulate

from cardiacmr.io import read_study
from cardiacmr.study import Study, Task


@dataclass(repr=False)
class Exam:
    """A clean study, and its files' bytes by slice and then phase."""

    task: Task
    study: Study
    files: list[list[bytes]]

    @classmethod
    def of(cls, folder, task):
        study = read_study(folder, task=task)
        return cls(task, study, [[frame.file.path.read_bytes() for frame in run] for run in study.source.slices])

    def slices(self):
        """Fresh datasets to change."""
        return [[pydicom.dcmread(io.BytesIO(data)) for data in run] for run in self.files]

    def images(self):
        return flat(self.slices())

    def read(self, folder, **options):
        return read_study(folder, task=self.task, **options)

    def assert_same(self, study, *, atol=0):
        assert study.pixels.shape == self.study.pixels.shape
        assert np.abs(study.pixels.astype(np.float32) - self.study.pixels).max() <= atol
        np.testing.assert_allclose(study.geometry.voxel_to_lps, self.study.geometry.voxel_to_lps, atol=2e-3)


def flat(slices):
    return [image for run in slices for image in run]


def save(images, folder: Path, name="{}.dcm"):
    """Write in a shuffled order, so that no test can lean on file names. Returns the paths in the images' order."""
    paths = [folder / name.format(number) for number in np.random.default_rng(0).permutation(len(images))]
    for image, path in zip(images, paths, strict=True):
        path.parent.mkdir(parents=True, exist_ok=True)
        pydicom.dcmwrite(path, image)
    return paths


def change(images, **attributes):
    """Set attributes; None removes one."""
    for image in images:
        for keyword, value in attributes.items():
            if value is None:
                image.pop(keyword, None)
            else:
                setattr(image, keyword, value)
    return images


def as_series(images, number, **attributes):
    for image in images:
        image.SOPInstanceUID = uid.generate_uid()
    return change(images, SeriesInstanceUID=uid.generate_uid(), SeriesNumber=number, **attributes)


def set_pixels(image, pixels):
    image.Rows, image.Columns = pixels.shape[-2:]
    image.PixelData, image.PixelRepresentation = pixels.tobytes(), int(pixels.dtype.kind == "i")


def pixels_of(image):
    return np.frombuffer(image.PixelData, "<i2" if image.PixelRepresentation else "<u2").reshape(image.Rows, image.Columns)


def spoil(images):
    """Turn the pictures over, so that taking them by mistake shows."""
    for image in images:
        set_pixels(image, pixels_of(image)[::-1])
    return images


def move(images, *, columns=0.0, rows=0.0, normal_mm=0.0):
    for image in images:
        across, down = np.reshape(image.ImageOrientationPatient, (2, 3))
        shift = (
            across * columns * image.PixelSpacing[1] + down * rows * image.PixelSpacing[0] + np.cross(across, down) * normal_mm
        )
        image.ImagePositionPatient = (image.ImagePositionPatient + shift).round(5).tolist()
    return images


def long_axis(slices):
    """The slices as a stack at right angles to their own."""
    first = slices[0][0]
    across, down = np.reshape(first.ImageOrientationPatient, (2, 3))
    orientation, position = np.r_[across, np.cross(across, down)].round(6).tolist(), list(first.ImagePositionPatient)
    for index, run in enumerate(slices):
        move(change(run, ImageOrientationPatient=orientation, ImagePositionPatient=position), normal_mm=8 * index)
    return flat(slices)


def item(**attributes):
    return change([Dataset()], **attributes)


def enhanced(images):
    """One Enhanced MR file of the images, with a rescale intercept of its own for each frame."""
    first, groups, frames = images[0], [], []
    for number, image in enumerate(images):
        frames.append(pixels_of(image).astype(np.int16) + np.int16(number % 7))
        groups += item(
            PlanePositionSequence=item(ImagePositionPatient=image.ImagePositionPatient),
            CardiacSynchronizationSequence=item(NominalCardiacTriggerDelayTime=float(image.get("TriggerTime", 0))),
            PixelValueTransformationSequence=item(RescaleSlope=1, RescaleIntercept=-(number % 7)),
        )
    first.SharedFunctionalGroupsSequence = item(
        PlaneOrientationSequence=item(ImageOrientationPatient=first.ImageOrientationPatient),
        PixelMeasuresSequence=item(PixelSpacing=first.PixelSpacing, SliceThickness=first.SliceThickness),
        MRModifierSequence=item(InversionRecovery="YES" if "InversionTime" in first else "NO"),
    )
    moved = "ImagePositionPatient ImageOrientationPatient PixelSpacing TriggerTime NominalCardiacTriggerDelayTime InversionTime"
    change([first], **dict.fromkeys(moved.split()), PerFrameFunctionalGroupsSequence=groups, NumberOfFrames=len(images))
    first.SOPClassUID = first.file_meta.MediaStorageSOPClassUID = uid.EnhancedMRImageStorage
    set_pixels(first, np.stack(frames))
    return first


def compress(image, syntax, scratch):
    if syntax in (uid.RLELossless, uid.JPEGLSLossless):
        return image.compress(syntax)
    frames = np.frombuffer(image.PixelData, "<i2").reshape(-1, image.Rows, image.Columns)
    if syntax == uid.JPEG2000Lossless:  # Pillow encodes only unsigned samples
        frames = (frames.astype(np.int32) + 4096).astype(np.uint16)
        change([image], PixelRepresentation=0, RescaleSlope=1, RescaleIntercept=-4096)
    image.PixelData = encapsulate([_encoded(frame, syntax, scratch) for frame in frames])
    image["PixelData"].VR, image.file_meta.TransferSyntaxUID = "OB", syntax
    return None


def _encoded(frame, syntax, scratch):
    if syntax == uid.JPEG2000Lossless:
        Image.fromarray(frame).save(buffer := io.BytesIO(), "JPEG2000", no_jp2=True)
        return buffer.getvalue()
    SimpleITK.WriteImage(SimpleITK.GetImageFromArray(frame), scratch / "frame.dcm", True, compressor="JPEG")
    packed = pydicom.dcmread(scratch / "frame.dcm")
    assert packed.file_meta.TransferSyntaxUID == syntax
    return pydicom.encaps.get_frame(packed.PixelData, 0, number_of_frames=1)


def codes(study):
    return [notice.code for notice in study.warnings]
