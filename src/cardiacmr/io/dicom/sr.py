"""Measurements as a DICOM Structured Report of template 1500."""

import highdicom
from highdicom import sr
from pydicom.sr.codedict import codes

from cardiacmr.io.dicom.derived import EQUIPMENT, Save, evidence_of, series_number
from cardiacmr.io.terminology import LEFT_VENTRICLE, RIGHT_VENTRICLE
from cardiacmr.measure.table import SEGMENT_LABELS, Row, rows_of, segment_columns
from cardiacmr.results import Code, Group, Results
from cardiacmr.study import Analysis
from cardiacmr.version import __version__

_SERIES = 11_000
_SITES: dict[str, Code | None] = {Group.RV: RIGHT_VENTRICLE, Group.PATIENT: None}
_UCUM = {"of 16": "1"}


def write_sr(analysis: Analysis, save: Save) -> None:
    """A group for each table of the report, with the warnings as comments in the first. It is marked unverified."""
    frames = {frame.text("SOPInstanceUID"): frame for run in analysis.study.source.slices for frame in run}
    observer = sr.DeviceObserverIdentifyingAttributes(uid=highdicom.UID(), name="CardiacMR")
    report = sr.MeasurementReport(
        observation_context=sr.ObservationContext(observer_device_context=sr.ObserverContext(codes.DCM.Device, observer)),
        procedure_reported=codes.SCT.CardiacMRI,
        imaging_measurements=_groups(analysis.results),
    )
    document = sr.ComprehensiveSR(
        evidence=[evidence_of(frame) for frame in frames.values()],
        content=report,
        series_instance_uid=highdicom.UID(),
        series_number=series_number(analysis.study, _SERIES),
        sop_instance_uid=highdicom.UID(),
        instance_number=1,
        series_description="CardiacMR measurements",
        is_complete=True,
        **EQUIPMENT,
    )
    save(document, "sr.dcm")


def _groups(results: Results) -> list[sr.MeasurementsAndQualitativeEvaluations]:
    tables: dict[str, list[sr.Measurement]] = {}
    for row in rows_of(results):
        if row.value is not None:
            tables.setdefault(row.group.value, []).extend(_measurements(row))
    for column in segment_columns(results):
        for name, value in zip(SEGMENT_LABELS, column.values, strict=False):
            if value is not None:
                tables.setdefault(f"AHA segment {name}", []).append(_measurement(column.code, value, column.unit))
    algorithm = sr.AlgorithmIdentification(name=f"CardiacMR {results['method']}", version=__version__)
    groups = [
        sr.MeasurementsAndQualitativeEvaluations(
            tracking_identifier=sr.TrackingIdentifier(identifier=name),
            algorithm_id=algorithm,
            finding_sites=[sr.FindingSite(sr.CodedConcept(*site))] if (site := _SITES.get(name, LEFT_VENTRICLE)) else None,
            measurements=measurements,
        )
        for name, measurements in tables.items()
    ]
    for text in _comments(results):
        groups[0][0].ContentSequence.append(sr.TextContentItem(codes.DCM.Comment, text, relationship_type="CONTAINS"))
    return groups


def _measurements(row: Row) -> list[sr.Measurement]:
    """The value and its indexed value."""
    candidates = (row.code, row.value, row.unit), (row.indexed_code, row.indexed, row.indexed_unit)
    return [_measurement(code, value, unit) for code, value, unit in candidates if value is not None]


def _measurement(concept: Code, value: float, unit: str) -> sr.Measurement:
    ucum = _UCUM.get(unit, unit.replace("²", "2").replace("L", "l"))
    return sr.Measurement(sr.CodedConcept(*concept), float(value), sr.CodedConcept(ucum, "UCUM", unit.replace("²", "2")))


def _comments(results: Results) -> list[str]:
    comments = ["Research software, not a medical device."]
    if results["edited"]:
        comments.append("The contours were edited or given.")
    for notice in results["warnings"]:
        place = "".join(
            f", {axis} {index + 1}"
            for axis, index in (("slice", notice["slice"]), ("phase", notice["phase"]))
            if index is not None
        )
        comments.append(f"{'Warning' if notice['level'] == 'check' else 'Note'}{place}: {notice['text']}")
    return comments
