"""What DICOM SEG and SR share: the patient, the study and the equipment."""

from contextlib import suppress
from typing import Any

from pydicom import Dataset, uid
from pydicom.valuerep import DA, TM

from cardiacmr.errors import InputError
from cardiacmr.io.dicom.headers import Frame
from cardiacmr.version import __version__

EQUIPMENT: dict[str, Any] = {
    "manufacturer": "CardiacMR",
    "manufacturer_model_name": "CardiacMR",
    "software_versions": __version__,
    "device_serial_number": "0",
}
UTF_8 = "ISO_IR 192"
"""Set on the finished object: the highdicom that Slicer bundles takes no character set."""
_IDENTIFIERS = ("StudyInstanceUID", "SeriesInstanceUID", "SOPInstanceUID")
_COPIED = ("PatientName", "PatientID", "IssuerOfPatientID", "AccessionNumber", "StudyID", "StudyDescription")


def evidence_of(frame: Frame) -> Dataset:
    """An image's identity in the form that highdicom accepts.

    UIDs are kept even where they break the standard, since they are what links the objects. Impossible dates are left empty.
    """
    if not all(map(frame.text, _IDENTIFIERS)):
        raise InputError(
            "The images have no UIDs for DICOM objects to refer to. Export them again, or leave out the DICOM exports."
        )
    image = Dataset()
    for keyword in (*_IDENTIFIERS, *_COPIED):
        setattr(image, keyword, frame.text(keyword))
    image.SpecificCharacterSet, image.Modality = UTF_8, "MR"
    image.SOPClassUID = frame.text("SOPClassUID") or uid.MRImageStorage
    image.PatientSex = frame.text("PatientSex") if frame.text("PatientSex") in {"M", "F", "O"} else ""
    for keyword, kind in (("PatientBirthDate", DA), ("StudyDate", DA), ("StudyTime", TM)):
        setattr(image, keyword, "")
        with suppress(ValueError):
            setattr(image, keyword, str(kind(frame.text(keyword)) or ""))
    return image


def series_number(frame: Frame, offset: int) -> int:
    """A number that sorts after the examination's own series."""
    return abs(int(frame.number("SeriesNumber") or 0)) % 100_000 + offset
