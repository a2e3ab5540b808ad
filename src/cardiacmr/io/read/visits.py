"""Checking that an input is of one patient, and sorting its images into visits, in any file format.

Anonymisers blank or replace names, IDs and dates, and some give every series or image a study UID of its own. So a missing
value proves nothing, and each value that two images both state must agree.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence, Sized
from dataclasses import dataclass, replace
from datetime import date

from cardiacmr.errors import InputError, Option
from cardiacmr.examination import SeriesChoiceError
from cardiacmr.results.warnings.reading import OTHER_VISIT
from cardiacmr.study import Notice, Patient, calendar_date

_PLACEHOLDER_BIRTH_DATES = {date(1900, 1, 1), date(1901, 1, 1), date(1970, 1, 1)}
_PLACEHOLDER_ID = re.compile(r"(?:anon[a-z]*|unknown|none|removed|de-?identified|patient|id|x+|0*)", re.IGNORECASE)
_MAX_SIZE_CHANGE = 0.05  # of height, weight or field strength, which a workstation may round
_SAME_START_S = 60


@dataclass(frozen=True, kw_only=True)
class Visit:
    """What one image's header says of its patient and study. Dates are kept as written, even impossible ones."""

    patient: Patient
    birth_date_text: str = ""
    study_uid: str = ""
    study_date: str = ""
    study_time_s: float = 0
    acquisition_date: str = ""
    tesla: float | None = None

    @property
    def identified(self) -> bool:
        """Whether the patient ID is more than an anonymiser's placeholder."""
        return not _PLACEHOLDER_ID.fullmatch(self.patient.id)

    def is_tied_to(self, other: "Visit") -> bool:
        """For two headers that do not conflict, whether a study UID, patient ID or study time positively links them."""
        return self.study_uid == other.study_uid or self.identified or bool(self.study_time_s)


@dataclass(frozen=True)
class StackOrigin:
    """Where a stack comes from: its header, the number of its visit in the input, and its frames of reference."""

    visit: Visit
    number: int
    frames_of_reference: frozenset[str] = frozenset()


def birth_date(text: str) -> date | None:
    """Parse a birth date. An impossible one, or an anonymiser's placeholder, gives None."""
    day = calendar_date(text)
    return None if day in _PLACEHOLDER_BIRTH_DATES else day


def check_one_patient(visits: Iterable[Visit]) -> None:
    """Refuse images that differ in the patient's name, ID, sex or birth date."""
    distinct = set(visits)
    traits: dict[str, Sized] = {
        "ID": {each.patient.id for each in distinct} - {""},
        "name": {each.patient.name.rstrip("^ ").upper() for each in distinct} - {""},
        "sex": {each.patient.sex for each in distinct} & {"M", "F"},
        "birth date": {birth_date(each.birth_date_text) for each in distinct} - {None},
    }
    for trait, values in traits.items():
        if len(values) > 1:
            raise InputError(
                f"The input holds images of {len(values)} patients: they differ in {trait}. Give each a separate folder; ",
                Option("cardiacmr batch"),
                " analyses a folder of such folders.",
            )


def number_visits(images: Sequence[tuple[Visit, str]]) -> list[int]:
    """For each image's header and series UID, the number of its visit, counted from 0 in order of time."""
    series_in_study = Counter(study for study, _ in {(visit.study_uid, series) for visit, series in images})
    studies_in_series = Counter(series for _, series in {(visit.study_uid, series) for visit, series in images})
    # Study UIDs are trusted only if a study has several series, and there are no more studies than series.
    trusted = max(series_in_study.values()) > 1 and len(series_in_study) <= len(studies_in_series)
    stated = {visit for visit, _ in images}
    comparable = {each: each if trusted or len(series_in_study) == 1 else replace(each, study_uid="") for each in stated}
    groups: list[list[Visit]] = []
    for visit in sorted(set(comparable.values()), key=_chronological):
        if group := next((group for group in groups if all(_same_visit(visit, other) for other in group)), None):
            group.append(visit)
        else:
            groups.append([visit])
    numbers = {visit: number for number, group in enumerate(groups) for visit in group}
    return [numbers[comparable[visit]] for visit, _ in images]


def pairing_notices(late: StackOrigin, cines: Sequence[StackOrigin], *, named: bool) -> list[Notice]:
    """The warnings for reporting an LGE stack together with a cine. One from another visit is refused unless the user named it.

    A stack that was chosen automatically must match every cine. For one that the user named, one matching cine is enough.
    """
    if not cines:
        return []
    cine = (min if named else max)(cines, key=lambda each: each.number != late.number)
    same_frame = bool(late.frames_of_reference & cine.frames_of_reference - {""})
    if late.number == cine.number:
        return [] if same_frame or late.visit.is_tied_to(cine.visit) else [OTHER_VISIT()]
    return _other_visit_notices(late.visit, cine.visit, same_frame=same_frame, named=named)


def _other_visit_notices(late: Visit, cine: Visit, *, same_frame: bool, named: bool) -> list[Notice]:
    """A patient who is registered twice in one day has two studies, so that case gets at most a warning."""
    if late.identified and late.study_date and late.study_date == cine.study_date and not _conflict(late, cine):
        return [] if same_frame else [OTHER_VISIT()]
    if not named:
        raise SeriesChoiceError(
            "The input holds a cine from another visit or patient than its late enhancement: their studies, dates or "
            "patient details differ. Give one examination at a time, or name the late-enhancement stack with ",
            Option("--series"),
            ".",
        )
    dated = len({late.patient.study_date, cine.patient.study_date} - {""}) > 1  # the pipeline warns of differing dates
    return [] if dated else [OTHER_VISIT()]


def _chronological(visit: Visit) -> tuple[object, ...]:
    return (
        visit.study_date,
        visit.acquisition_date,
        visit.patient.age_years or 0,
        visit.study_time_s,
        visit.study_uid,
        repr(visit),
    )


def _same_visit(a: Visit, b: Visit) -> bool:
    if _conflict(a, b):
        return False
    if a.study_uid and a.study_uid == b.study_uid:
        return True
    same_start = a.study_date == b.study_date and abs(a.study_time_s - b.study_time_s) < _SAME_START_S
    return same_start and (not (a.study_uid and b.study_uid) or bool(a.identified and a.study_time_s))


def _acquisition_day(visit: Visit) -> int | None:
    day = calendar_date(visit.acquisition_date)
    return day.toordinal() if day else None


def _conflict(a: Visit, b: Visit) -> bool:
    """Whether two headers cannot be of one visit, even under one study UID."""

    def differ(value_of: Callable[[Visit], float | None], *, by: float = 0, fraction: float = 0) -> bool:
        ours, theirs = value_of(a), value_of(b)
        return bool(ours and theirs and abs(ours - theirs) > by + fraction * max(ours, theirs))

    return (
        len({a.study_date, b.study_date} - {""}) > 1
        or differ(_acquisition_day, by=1)  # a scan may run past midnight
        or differ(lambda visit: visit.patient.age_years, by=1)
        or differ(lambda visit: visit.patient.height_cm, fraction=_MAX_SIZE_CHANGE)
        or differ(lambda visit: visit.patient.weight_kg, fraction=_MAX_SIZE_CHANGE)
        or differ(lambda visit: visit.tesla, fraction=_MAX_SIZE_CHANGE)
    )
