"""A phantom as the files that a scanner would write."""

from pathlib import Path

import numpy as np
from pydicom import Dataset
from pydicom.dataset import FileMetaDataset
from pydicom.uid import ExplicitVRLittleEndian, MRImageStorage, generate_uid
from pydicom.valuerep import format_number_as_ds

from cardiacmr.phantom.truth import Phantom
from cardiacmr.study import Study, Task


def write_dicom(study: Study, folder: Path | str, *, task: Task) -> list[Path]:
    """Write one series with a file per image, slice after slice. The grey levels must fit 16 signed bits."""
    return _write(study, _series(study, task), Path(folder), task)


def write_examination(cine: Phantom, lge: Phantom, folder: Path | str) -> list[Path]:
    """Write the two phantoms of `examination_phantom` as one DICOM study: the cine, the LGE stack and the long-axis views."""
    visit, space = generate_uid(), generate_uid()
    parts = {"cine": (cine.study, _series(cine.study, "cine")), "scar": (lge.study, _series(lge.study, "scar"))}
    parts |= {view.name: (view.study, _series(view.study, "cine")) for view in cine.long_axis}
    paths = []
    for number, (name, (study, image)) in enumerate(parts.items(), start=1):
        image.StudyInstanceUID, image.FrameOfReferenceUID, image.SeriesNumber = visit, space, number
        if study.pixels.shape[1] == 1:
            image.SeriesDescription = f"{name} cine"
        paths += _write(study, image, Path(folder), name)
    return paths


def _write(study: Study, image: Dataset, folder: Path, name: str) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    phases, slices = study.pixels.shape[:2]
    paths = []
    for number, (index, phase) in enumerate(np.ndindex(slices, phases), start=1):
        image.set_pixel_data(study.pixels[phase, index].astype(np.int16), "MONOCHROME2", 16)
        image.InstanceNumber = number
        image.ImagePositionPatient = _decimals((study.geometry.voxel_to_lps @ [0, 0, index, 1])[:3])
        if study.times_ms is not None:
            image.TriggerTime = format_number_as_ds(float(study.times_ms[phase]))
        paths.append(folder / f"{name}-{number:04d}.dcm")
        image.save_as(paths[-1], enforce_file_format=True)
    return paths


def _series(study: Study, task: Task) -> Dataset:
    """The attributes that all images share."""
    image, patient, geometry = Dataset(), study.patient, study.geometry
    image.file_meta = FileMetaDataset()
    image.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
    signed = bool(study.pixels.min() < 0)
    directions = geometry.voxel_to_lps[:3, :2] / geometry.pixel_mm[::-1]
    image.SpecificCharacterSet = "ISO_IR 192"
    image.SOPClassUID = MRImageStorage
    image.StudyInstanceUID = generate_uid()
    image.SeriesInstanceUID = generate_uid()
    image.FrameOfReferenceUID = generate_uid()
    image.Modality = "MR"
    image.Manufacturer = "CardiacMR phantom"
    image.ImageType = ["ORIGINAL", "PRIMARY", "R" if signed else "M"]
    image.SeriesDescription = "SA cine" if task == "cine" else f"SA LGE {'PSIR' if signed else 'MAG'}"
    image.ScanningSequence = "GR" if task == "cine" else ["GR", "IR"]
    image.SequenceVariant = "SS" if task == "cine" else "MP"
    image.MRAcquisitionType = "2D"
    image.BodyPartExamined = "HEART"
    image.PatientPosition = "HFS"
    image.PatientName = patient.name
    image.PatientID = patient.id
    image.PatientSex = patient.sex
    image.PatientSize = patient.height_cm and format_number_as_ds(patient.height_cm / 100)
    image.PatientWeight = patient.weight_kg and format_number_as_ds(float(patient.weight_kg))
    image.StudyDate = patient.study_date
    image.StudyTime = "120000"
    image.StudyID = "1"
    image.SeriesNumber = 1 if task == "cine" else 2
    image.PixelSpacing = _decimals(np.array(geometry.pixel_mm))
    image.SliceThickness = format_number_as_ds(round(0.8 * geometry.slice_mm, 10))
    image.SpacingBetweenSlices = format_number_as_ds(round(geometry.slice_mm, 10))
    image.ImageOrientationPatient = _decimals(directions.T.ravel())
    image.PatientBirthDate = image.AccessionNumber = image.ReferringPhysicianName = image.PositionReferenceIndicator = ""
    if task == "scar":
        image.InversionTime = 300
    if study.cycle_ms is not None:
        image.NominalInterval = round(study.cycle_ms)
        image.HeartRate = round(60_000 / study.cycle_ms)
        image.CardiacNumberOfImages = len(study.pixels)
    return image


def _decimals(values: np.ndarray) -> list[str]:
    return [format_number_as_ds(value) for value in values.round(10).tolist()]
