"""Findings in plain sentences, made by fixed rules from the numbers and the reader's scores. They describe, and never diagnose.

Nothing is called normal, or absent, that was not measured or while a check on it is open.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from types import MappingProxyType

from cardiacmr.examination import listed
from cardiacmr.measure.table import Row, rows_of
from cardiacmr.report.changes import changes_of, date_of_prior, differences, pairing_caveats, prior_of, wall_motion_comparison
from cardiacmr.report.scar_findings import can_exclude_enhancement, scar_sentences, scores_by_reader
from cardiacmr.report.segments import segment_readings
from cardiacmr.report.wall_findings import motion_and_scar, wall_sentences
from cardiacmr.results import Results
from cardiacmr.results.common import Subject
from cardiacmr.results.exam import ExamAnalysis, Pairing
from cardiacmr.results.review import Review
from cardiacmr.results.subjects import SUBJECT_NAMES, UNREAD, doubted_subjects, is_provisional, subject_of
from cardiacmr.results.warnings import without_remedy
from cardiacmr.study import Task
from cardiacmr.tasks import TASKS

_SIZE = {"low": "small", "normal": "normal size", "high": "dilated"}
_FUNCTION = {"low": "reduced ejection fraction", "normal": "normal ejection fraction", "high": "high ejection fraction"}
_MASS = {"low": "low mass", "normal": "normal mass", "high": "increased mass"}
_ASPECTS = {
    "lv": {"lv_edv_ml": ("EDV", _SIZE), "lv_ef_percent": ("EF", _FUNCTION), "lv_mass_g": ("mass", _MASS)},
    "rv": {"rv_edv_ml": ("EDV", _SIZE), "rv_ef_percent": ("EF", _FUNCTION)},
}
_LONG_AXIS = ("mapse_mm", "tapse_mm", "lv_long_axis_strain_percent", "la_max_ml", "la_ef_percent", "ra_max_area_cm2")
_COMPARED = {
    "lv_ef_percent": "LV EF",
    "lv_edv_ml": "LV EDV",
    "lv_mass_g": "LV mass",
    "rv_ef_percent": "RV EF",
    "rv_edv_ml": "RV EDV",
    "scar_mass_g": "enhancement",
}


def findings_of_exam(exam: ExamAnalysis) -> list[str]:
    return findings_of(exam.results, refusals=exam.refusals, priors=exam.priors, pairings=exam.pairings, review=exam.review)


def findings_of(
    parts: Sequence[Results],
    *,
    refusals: Mapping[Task, str] = MappingProxyType({}),
    priors: Sequence[Results] = (),
    pairings: Mapping[Task, Pairing] = MappingProxyType({}),
    review: Review = UNREAD,
) -> list[str]:
    """A line of plain text for each subject, from the results of a cine, of late enhancement, or of both.

    The reader's ticks and scores count. The reader's own text does not: `Review.final_findings` puts it in place of these lines.
    """
    cine = next((each for each in parts if each["task"] == "cine"), None)
    scar = next((each for each in parts if each["task"] == "scar"), None)
    segments = segment_readings(cine, scar, review)

    def line(title: str, sentences: Iterable[str], *subjects: Subject) -> str:
        text = " ".join(filter(None, sentences))
        return text and f"{title}{' (provisional)' * any(is_provisional(each, parts, review) for each in subjects)}: {text}"

    if cine:
        lines = [
            line("Left ventricle", _ventricle(cine, "lv", review), "lv"),
            line("Right ventricle", _ventricle(cine, "rv", review), "rv"),
            line("Long axis", _long_axis(_rows(cine, "long_axis")), "long_axis"),
        ]
    else:
        lines = [line(TASKS["cine"].subject, _missing("cine", refusals))]
    if cine or review.wall_motion or review.aneurysm:
        wall = wall_sentences(cine, segments, review, provisional=is_provisional("wall_motion", parts, review))
        lines.append(line("Wall motion", [*wall, *_abnormal(_rows(cine, "wall_motion").values())], "wall_motion"))
    enhancement = [*scar_sentences(scar, review)] if scar else [*_missing("scar", refusals), *scores_by_reader(review)]
    can_exclude_scar = scar is not None and can_exclude_enhancement(scar, review)
    lines += [
        line(TASKS["scar"].subject, [*enhancement, *_abnormal(_rows(scar, "enhancement", "mvo").values())], "enhancement"),
        line("Function and scar", [motion_and_scar(segments, can_exclude_scar=can_exclude_scar)], "wall_motion", "enhancement"),
        "Thrombus: the reader reports a thrombus." * review.thrombus,
        _comparison(parts, priors, pairings, review),
        *(each for results in parts for each in _open_checks(results, review)),
    ]
    return list(filter(None, [*lines, cine["normal_ranges_note"] if cine else None]))


def _missing(task: Task, refusals: Mapping[Task, str]) -> list[str]:
    reason = " ".join(refusals.get(task, "").partition("\n")[0].split())
    return ["not assessed.", reason.removesuffix(":") + "." * reason.endswith(":")]


def _rows(results: Results | None, *subjects: Subject) -> dict[str, Row]:
    """The subjects' measured values, under their keys."""
    if not results:
        return {}
    return {
        row.key: row for row in rows_of(results) if row.value is not None and subject_of(results["task"], row.key) in subjects
    }


def _ventricle(results: Results, side: Subject, review: Review) -> Iterator[str]:
    rows, provisional = _rows(results, side), is_provisional(side, [results], review)
    if f"{side}_edv_ml" not in rows:
        yield "not measured."
        return
    yield (
        ", ".join(_phrase(*aspect, rows.pop(key, None), provisional=provisional) for key, aspect in _ASPECTS[side].items()) + "."
    )
    if strain := rows.get("lv_circumferential_strain_percent"):
        yield f"Circumferential strain (from contours) {strain.text_with_unit}."
    yield from _abnormal(rows.values())


def _phrase(name: str, words: Mapping[str, str], row: Row | None, *, provisional: bool) -> str:
    if row is None:
        return f"{name} not measured"
    if row.verdict is None or (provisional and row.verdict == "normal"):
        return f"{name} {_value(row)}"
    values = ", ".join(filter(None, ("EDV " * (name == "EDV") + row.text_with_unit, _indexed(row))))
    return f"{words[row.verdict]} ({values})"


def _indexed(row: Row) -> str:
    return f"{row.indexed_text} {row.indexed_unit}" if row.indexed_text else ""


def _value(row: Row) -> str:
    return row.text_with_unit + f" ({_indexed(row)})" * bool(row.indexed_text)


def _abnormal(rows: Iterable[Row]) -> list[str]:
    """A sentence for each value that lies outside its normal range."""
    return [f"{row.name} is {row.verdict}, {_value(row)}." for row in rows if row.verdict in ("low", "high")]


def _long_axis(rows: Mapping[str, Row]) -> list[str]:
    usual = [f"{row.name} {_value(row)}" for key in _LONG_AXIS if (row := rows.get(key)) and row.verdict in (None, "normal")]
    usual += [f"{row.name} {_value(row)}" for key, row in rows.items() if key.startswith("caliper_")]
    return [f"{', '.join(usual)}." * bool(usual), *_abnormal(rows.values())]


def _open_checks(results: Results, review: Review) -> Iterator[str]:
    """A line for each open check: what it concerns, where to look and what may be wrong. Those that read alike share a line."""
    task, checks = results["task"], review.open_checks([results])
    for text, check in {each["text"]: each for each in checks}.items():
        subjects, names = doubted_subjects(task, check), SUBJECT_NAMES[task]
        about = listed(names[each] for each in subjects) if 0 < len(subjects) < len(names) else TASKS[task].subject.lower()
        slices = sorted({each["slice"] + 1 for each in checks if each["text"] == text and each["slice"] is not None})
        place = f"; slice{'s' * (len(slices) > 1)} {listed(slices)}" if slices else ""
        yield f"Open check ({about}{place}): {without_remedy(text)}"


def _comparison(parts: Sequence[Results], priors: Sequence[Results], pairings: Mapping[Task, Pairing], review: Review) -> str:
    if not priors:
        return ""
    phrases, motion = {}, []
    for results in parts:
        prior = prior_of(results, priors)
        changes = changes_of(results, prior)
        for row in rows_of(results):
            wanted = row.key in _COMPARED and (results["task"] == "cine" or row.key == "scar_mass_g")
            if wanted and row.key in changes and row.value is not None:
                phrases[row.key] = f"{_COMPARED[row.key]} {row.text_with_unit} (was {changes[row.key].earlier})"
        if prior and results["task"] == "cine":
            motion.append(wall_motion_comparison(results, prior, review))
    values = ", ".join(phrases[key] for key in _COMPARED if key in phrases) or "nothing can be compared"
    caveats = pairing_caveats([pairings.get(prior["task"], Pairing()) for prior in priors])
    since = f"Since the earlier examination{date_of_prior(pairings)}: {values}."
    return " ".join([since, *motion, *differences(parts, priors), *caveats])
