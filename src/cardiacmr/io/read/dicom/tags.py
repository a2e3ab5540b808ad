"""The few attributes that reading needs, as plain values.

Most values recur in every file of a series, so each distinct one is converted once.
"""

from functools import lru_cache
from math import isfinite
from typing import Any

from pydicom.datadict import DicomDictionary, keyword_dict
from pydicom.dataelem import RawDataElement
from pydicom.dataset import Dataset
from pydicom.errors import BytesLengthException
from pydicom.multival import MultiValue
from pydicom.tag import BaseTag
from pydicom.values import convert_value

Tags = dict[str, Any]
"""Values by keyword: a string for text, a tuple of floats for numbers. Empty and malformed attributes are absent."""

_KEYWORDS = """
    SOPClassUID SOPInstanceUID StudyInstanceUID SeriesInstanceUID Modality Manufacturer StudyDate StudyTime
    PatientName PatientID PatientSex PatientSize PatientWeight PatientBirthDate PatientAge IssuerOfPatientID BodyPartExamined
    AccessionNumber StudyID StudyDescription InstitutionName FrameOfReferenceUID LossyImageCompression
    SeriesNumber SeriesDescription ProtocolName ImageType FrameType ComplexImageComponent
    ScanningSequence InversionTime InversionTimes InversionRecovery EchoTime EffectiveEchoTime SequenceName FlipAngle
    MagneticFieldStrength ContrastBolusStartTime PhaseContrast Tagging CardiacSynchronizationTechnique
    AcquisitionDate AcquisitionTime FrameAcquisitionDateTime AcquisitionNumber SeriesTime ContentTime InstanceNumber
    TriggerTime NominalCardiacTriggerDelayTime TemporalPositionIdentifier TemporalPositionIndex CardiacNumberOfImages
    NominalInterval RRIntervalTimeNominal HeartRate
    ImagePositionPatient ImageOrientationPatient PixelSpacing SliceThickness
    Rows Columns NumberOfFrames SamplesPerPixel PhotometricInterpretation BitsAllocated BitsStored PixelRepresentation
    RescaleSlope RescaleIntercept
"""
_GROUPS = """
    PlanePositionSequence PlaneOrientationSequence PixelMeasuresSequence FrameContentSequence CardiacSynchronizationSequence
    PixelValueTransformationSequence MRImageFrameTypeSequence MRModifierSequence MREchoSequence MRImagingModifierSequence
    UnassignedSharedConvertedAttributesSequence UnassignedPerFrameConvertedAttributesSequence
"""
_FIELDS = {keyword_dict[name]: (name, DicomDictionary[keyword_dict[name]][0]) for name in _KEYWORDS.split()}
_FIELDS |= {0x0043102F: ("GEImageType", "SS"), 0x20011010: ("PhilipsCardiacSync", "CS"), 0x20011017: ("PhilipsPhases", "SL")}
_FIELDS |= {0x2001101B: ("PhilipsPrepulseDelay", "FL"), 0x2001101C: ("PhilipsPrepulseType", "CS")}
_GROUP_TAGS = {keyword_dict[name] for name in _GROUPS.split()}
_NUMERIC = {"DS", "IS", "US", "SS", "UL", "SL", "FL", "FD"}


def tags_of(dataset: Dataset) -> Tags:
    """The dataset's own attributes, with those of the functional groups directly in it."""
    encoding = dataset.original_character_set
    encodings = (encoding,) if isinstance(encoding, str) else tuple(encoding)
    tags: Tags = {}
    for element in list(dataset.values()):
        tag = int(element.tag)
        if tag in _FIELDS and element.value and isinstance(element, RawDataElement):
            name, vr = _FIELDS[tag]
            if value := _convert(vr, element.value, element.is_little_endian, encodings):
                tags[name] = value
        elif tag in _GROUP_TAGS:
            for item in dataset[tag].value[:1]:
                tags |= tags_of(item)
    return tags


@lru_cache(maxsize=4096)
def _convert(vr: str, data: bytes, little_endian: bool, encodings: tuple[str, ...]) -> str | tuple[float, ...]:
    if vr in {"UI", "TM", "DS", "IS"}:  # ASCII by definition, and different in every file
        value: Any = data.decode("ascii", "replace").strip(" \0").split("\\")
    else:
        try:
            value = convert_value(vr, RawDataElement(BaseTag(0), vr, len(data), data, 0, False, little_endian), list(encodings))
        except (BytesLengthException, ValueError):
            return ()
    values = value if isinstance(value, MultiValue | list) else [value]
    if vr not in _NUMERIC:
        return "\\".join(str(each).strip() for each in values)
    try:
        # Some exporters write their locale's decimal comma. Values are separated by backslashes, so it can mean nothing else.
        numbers = tuple(float(str(each).replace(",", ".")) for each in values)
    except ValueError:
        return ()
    return numbers if all(map(isfinite, numbers)) else ()
