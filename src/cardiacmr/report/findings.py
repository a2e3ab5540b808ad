"""Findings in plain sentences, made by fixed rules from the numbers. They describe, and never diagnose.

Nothing is called normal, or absent, that was not measured or while a check on it stands.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from types import MappingProxyType

from cardiacmr.measure.table import Row, rows_of
from cardiacmr.report.changes import PAIRING, changes_of, differences, prior_of
from cardiacmr.report.segments import SegmentReading, joined, named, segment_readings
from cardiacmr.results import CineResults, Results, ScarResults, StoredNotice, shown
from cardiacmr.results.exam import SUBJECTS
from cardiacmr.results.scar import PATTERN_NAMES, Lesion
from cardiacmr.study import Task

_SIZE = {"low": "small", "normal": "normal size", "high": "dilated"}
_FUNCTION = {"low": "reduced ejection fraction", "normal": "normal ejection fraction", "high": "high ejection fraction"}
_MASS = {"low": "low mass", "normal": "normal mass", "high": "increased mass"}
_COMPARED = {
    "lv_ef_percent": "LV EF",
    "lv_edv_ml": "LV EDV",
    "lv_mass_g": "LV mass",
    "rv_ef_percent": "RV EF",
    "rv_edv_ml": "RV EDV",
    "scar_mass_g": "enhancement",
}
_MOST_LESIONS = 3
_PROVISIONAL = " Provisional: a check is open."


def findings_of(
    parts: Sequence[Results], *, refusals: Mapping[Task, str] = MappingProxyType({}), priors: Sequence[Results] = ()
) -> list[str]:
    """A line of plain text for each subject, from the results of a cine, of late enhancement, or of both."""
    cine = next((each for each in parts if each["task"] == "cine"), None)
    scar = next((each for each in parts if each["task"] == "scar"), None)
    segments = segment_readings(cine, scar)
    lines = [*_ventricles(cine), _wall_motion(cine, segments)] if cine else [_missing("cine", refusals)]
    lines.append(_enhancement(scar) if scar else _missing("scar", refusals))
    if cine and scar:
        lines.append(_motion_and_scar(segments) + _PROVISIONAL * bool(_lv_checks(cine) or _checks(scar)))
    lines += [_comparison(parts, priors), (cine and cine["normal_ranges_note"]) or ""]
    return [line for line in lines if line.removesuffix(_PROVISIONAL)]


def _missing(task: Task, refusals: Mapping[Task, str]) -> str:
    reason = " ".join(refusals.get(task, "").partition("\n")[0].split())
    return f"{SUBJECTS[task]}: not assessed. {reason.removesuffix(':') + '.' * reason.endswith(':')}".strip()


def _checks(results: Results) -> list[StoredNotice]:
    return [warning for warning in results["warnings"] if warning["level"] == "check"]


def _lv_checks(results: Results) -> list[StoredNotice]:
    """All but those that speak of the RV alone. Any check may bear on the RV."""

    def names(warning: StoredNotice, *words: str) -> bool:
        return any(re.search(rf"\b{word}\b", warning["text"]) for word in words)

    return [
        each
        for each in _checks(results)
        if not each["code"].startswith("rv_")
        and (not names(each, "RV(?! insertion)", "right ventricle") or names(each, "LV", "left", "ventricles"))
    ]


def _ventricles(results: CineResults) -> Iterator[str]:
    rows = {row.key: row for row in rows_of(results) if row.value is not None}
    for side, title, doubted in (("lv", "Left", bool(_lv_checks(results))), ("rv", "Right", bool(_checks(results)))):
        if f"{side}_edv_ml" not in rows:
            yield f"{title} ventricle: not measured."
            continue
        aspects = [("EDV", "edv_ml", _SIZE), ("EF", "ef_percent", _FUNCTION), *[("mass", "mass_g", _MASS)] * (side == "lv")]
        phrases = [_phrase(name, rows.get(f"{side}_{key}"), words, doubted=doubted) for name, key, words in aspects]
        more = {"Circumferential strain": "lv_circumferential_strain_percent", "MAPSE": "mapse_mm"}
        more = more if side == "lv" else {"TAPSE": "tapse_mm"}
        rest = "".join(f" {name} {rows[key].text_with_unit}." for name, key in more.items() if key in rows)
        yield f"{title} ventricle: {', '.join(phrases)}.{rest}{_PROVISIONAL * doubted}"


def _phrase(name: str, row: Row | None, words: Mapping[str, str], *, doubted: bool) -> str:
    if row is None:
        return f"{name} not measured"
    indexed = f"{row.indexed_text} {row.indexed_unit}" if row.indexed_text else ""
    if row.verdict is None or (doubted and row.verdict == "normal"):
        return f"{name} {row.text_with_unit}" + (f" ({indexed})" if indexed else "")
    values = ", ".join(filter(None, ("EDV " * (name == "EDV") + row.text_with_unit, indexed)))
    return f"{words[row.verdict]} ({values})"


def _wall_motion(results: CineResults, segments: Sequence[SegmentReading]) -> str:
    measured = [each for each in segments if each.thickening_percent is not None]
    doubted, thickest = bool(_lv_checks(results)), results["wall_thickness_max_mm"]
    if weak := [each.number for each in measured if each.hypokinetic]:
        text = f"hypokinesia of {named(weak)}."
    elif not measured:
        text = "not measured by segment."
    elif doubted:
        text = "see the thickening of each segment."
    else:
        text = f"none of the {len(measured)} segments measured is hypokinetic."
    place = results.get("wall_thickness_max_segment")
    wall = f" Thickest wall {shown(thickest, 1, 'mm')}{f', in {named([place])}' if place else ''}." if thickest else ""
    return f"Wall motion: {text}{wall}{_PROVISIONAL * bool(doubted and measured)}"


def _enhancement(results: ScarResults) -> str:
    doubted, lesions = bool(_checks(results)), results["lesions"] or []
    infarcts_only = any(warning["code"] == "infarcts_only" for warning in results["warnings"])
    scope = " This method looks for infarcts only." * infarcts_only
    if not results["scar_mass_g"]:
        text = "none was labelled, which does not exclude it." if doubted else "none was found."
        return f"Late enhancement: {text}{scope}{_PROVISIONAL * doubted}"
    sentences = [f"{_grams(results['scar_mass_g'])}, {results['scar_percent']:.1f}% of the myocardium."]
    sentences += (_lesion(each, alone=len(lesions) == 1) for each in lesions[:_MOST_LESIONS])
    if rest := lesions[_MOST_LESIONS:]:
        patterns = joined(dict.fromkeys(PATTERN_NAMES[each["pattern"]] for each in rest))
        sentences.append(f"{len(rest)} smaller ({patterns}), {_grams(sum(each['mass_g'] for each in rest))} in all.")
    if results["mvo_mass_g"]:
        sentences.append(f"Microvascular obstruction {_grams(results['mvo_mass_g'])}.")
    return f"Late enhancement: {' '.join(sentences)}{scope}{_PROVISIONAL * doubted}"


def _grams(mass_g: float) -> str:
    return shown(mass_g, 1, "g") if mass_g >= 0.05 else "under 0.1 g"


def _lesion(lesion: Lesion, *, alone: bool) -> str:
    pattern, segments, territories = PATTERN_NAMES[lesion["pattern"]], lesion["segments"], lesion["territories"]
    parts = [f"{pattern[0].upper()}{pattern[1:]}", *[_grams(lesion["mass_g"])] * (not alone)]
    if segments:
        parts.append(f"in {named(segments)}")
    if territories and lesion["ischaemic"]:
        parts.append(f"{joined(territories)} territor{'ies' if len(territories) > 1 else 'y'}")
    return ", ".join(parts) + "."


def _motion_and_scar(segments: Sequence[SegmentReading]) -> str:
    weak = [each for each in segments if each.hypokinetic and each.transmurality_percent is not None]
    kinds = {
        "no infarct pattern": [each.number for each in weak if not each.transmurality_percent],
        "a transmurality of up to 50%": [each.number for each in weak if each.transmurality_percent and not each.over_half],
        "a transmurality of over 50%": [each.number for each in weak if each.over_half],
    }
    phrases = [
        f"segment{'s' * (len(numbers) > 1)} {joined(map(str, numbers))} {'have' if len(numbers) > 1 else 'has'} {kind}"
        for kind, numbers in kinds.items()
        if numbers
    ]
    return f"Function and scar: of the hypokinetic wall, {'; '.join(phrases)}." if phrases else ""


def _comparison(parts: Sequence[Results], priors: Sequence[Results]) -> str:
    phrases = {}
    for results in parts:
        changes = changes_of(results, prior_of(results, priors))
        for row in rows_of(results):
            wanted = row.key in _COMPARED and (results["task"] == "cine" or row.key == "scar_mass_g")
            if wanted and row.key in changes and row.value is not None:
                phrases[row.key] = f"{_COMPARED[row.key]} {changes[row.key].earlier} to {row.text_with_unit}"
    listed = ", ".join(phrases[key] for key in _COMPARED if key in phrases) or "nothing can be compared"
    return " ".join([f"Since the earlier examination: {listed}.", *differences(parts, priors), PAIRING]) if priors else ""
