"""What DICOM headers say of the patient."""

import re
from datetime import date

from cardiacmr.io.dicom.headers import Frame
from cardiacmr.study import Patient

_YEARS = {"Y": 1, "M": 1 / 12, "W": 7 / 365.25, "D": 1 / 365.25}
_OLDEST_YEARS = 110
_PLACEHOLDER_BIRTHS = {"19000101", "19010101", "19700101"}


def patient_of(frame: Frame) -> Patient:
    height, weight = frame.number("PatientSize") or 0, frame.number("PatientWeight") or 0
    height = height * 100 if height < 3 else height  # metres by the standard, but often typed in centimetres
    return Patient(
        name=frame.text("PatientName"),
        id=frame.text("PatientID"),
        study_date=frame.text("StudyDate"),
        sex=frame.text("PatientSex") if frame.text("PatientSex") in {"M", "F", "O"} else "",
        height_cm=round(height, 1) if 30 <= height <= 260 else None,
        weight_kg=weight if 1 < weight <= 400 else None,
        age_years=next((age for age in (_stated_age(frame), _age_from_dates(frame)) if 0 < age <= _OLDEST_YEARS), None),
    )


def _stated_age(frame: Frame) -> float:
    """It comes first, because anonymisers shift or replace dates more often than the age."""
    match = re.fullmatch(r"(\d{1,3}) *([YMWD]?)", frame.text("PatientAge").upper())
    return round(int(match[1]) * _YEARS[match[2] or "Y"], 2) if match else 0


def _age_from_dates(frame: Frame) -> float:
    """Completed years, as a stated age is, but for an infant."""
    try:
        born, scanned = (date.fromisoformat(frame.text(keyword)) for keyword in ("PatientBirthDate", "StudyDate"))
    except ValueError:
        return 0
    if frame.text("PatientBirthDate") in _PLACEHOLDER_BIRTHS:
        return 0
    years = scanned.year - born.year - ((scanned.month, scanned.day) < (born.month, born.day))
    return float(years) or round((scanned - born).days * _YEARS["D"], 2)
