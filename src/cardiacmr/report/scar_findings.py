"""The sentences on late enhancement."""

from collections.abc import Iterator
from typing import get_args

from cardiacmr.examination import listed
from cardiacmr.report.segments import MIN_LESION_G, enhancement_words, named
from cardiacmr.results import ScarResults, shown
from cardiacmr.results.review import EnhancementScore, Review
from cardiacmr.results.scar import PATTERN_NAMES, TRANSMURAL_THRESHOLD_PERCENT, Lesion
from cardiacmr.results.subjects import is_provisional

_MAX_LESIONS = 3
_MIN_CERTAIN_MVO_G = 1.0
"""Less MVO than this is a few dozen pixels, which noise or a dark rim can mimic."""
_LIMITS = {
    "low_contrast_to_noise": "The images are noisy.",
    "infarcts_only": "This method looks for infarcts only.",
    "mvo_not_sought": "This method does not look for microvascular obstruction.",
}


def scar_sentences(results: ScarResults, review: Review) -> Iterator[str]:
    """The first follows the line's heading, and so starts in lower case."""
    if results["scar_mass_g"]:
        amount = f"{_grams(results['scar_mass_g'])}, {results['scar_percent']:.1f}% of the myocardium"
        yield f"the labels hold {amount}, whatever the reader's scores." if review.enhancement else f"{amount}."
        yield from _lesions(results["lesions"] or [], review)
        yield from _obstruction(results, review)
    elif set(review.enhancement.values()) - {"none"}:
        yield "none was labelled, so it has no mass."
    elif can_exclude_enhancement(results, review):
        yield "none was found."
    else:
        yield "none was labelled, which does not exclude it."
    yield from scores_by_reader(review)
    yield from (_LIMITS[code] for code in _LIMITS if code in _codes(results))


def can_exclude_enhancement(results: ScarResults, review: Review) -> bool:
    return not is_provisional("enhancement", [results], review) and "low_contrast_to_noise" not in _codes(results)


def _codes(results: ScarResults) -> set[str]:
    return {warning["code"] for warning in results["warnings"]}


def scores_by_reader(review: Review) -> Iterator[str]:
    phrases = [
        f"{enhancement_words(score)} in {named(numbers)}"
        for score in reversed(get_args(EnhancementScore))
        if (numbers := [number for number, each in review.enhancement.items() if each == score])
    ]
    if phrases:
        yield f"The reader scored {'; '.join(phrases)}."


def _is_overruled(lesion: Lesion, review: Review) -> bool:
    """Whether the reader has scored every segment of the lesion."""
    return bool(lesion["segments"]) and set(lesion["segments"] or ()) <= set(review.enhancement)


def _lesions(lesions: list[Lesion], review: Review) -> Iterator[str]:
    larger = [each for each in lesions if each["mass_g"] >= MIN_LESION_G]
    if lesions and not larger:
        yield "It is made up of specks, too small to have a pattern."
    standing = [each for each in larger if not _is_overruled(each, review)]
    yield from (_lesion(each, review, alone=len(larger) == 1) for each in standing[:_MAX_LESIONS])
    if rest := standing[_MAX_LESIONS:]:
        patterns = listed(dict.fromkeys(PATTERN_NAMES[each["pattern"]] for each in rest))
        yield f"{len(rest)} smaller ({patterns}), {_grams(sum(each['mass_g'] for each in rest))} in all."


def _lesion(lesion: Lesion, review: Review, *, alone: bool) -> str:
    pattern, territories = PATTERN_NAMES[lesion["pattern"]], lesion["territories"]
    quartiles, peak = lesion["transmurality_quartiles_percent"], lesion["transmurality_peak_percent"]
    parts = [f"{pattern[0].upper()}{pattern[1:]} pattern"]
    if lesion["pattern"] == "subendocardial" and (peak or 0) > TRANSMURAL_THRESHOLD_PERCENT:
        parts.append("locally transmural")
    if not alone:
        parts.append(_grams(lesion["mass_g"]))
    segments = [number for number in lesion["segments"] or () if number not in review.enhancement]
    parts.append(f"in {named(segments)}" if segments else f"on {len(lesion['slices'])} of the slices")
    if territories:
        parts.append(f"{'mainly ' * (len(territories) > 1)}{territories[0]} territory")
    depth = f"; transmurality up to {peak:.0f}%" if peak else ""
    if quartiles:
        depth = f"; transmurality mostly {' to '.join(dict.fromkeys(f'{each:.0f}' for each in quartiles))}% (peak {peak:.0f}%)"
    return f"{', '.join(parts)}{depth}."


def _obstruction(results: ScarResults, review: Review) -> Iterator[str]:
    """MVO is left out where the reader has scored every lesion that holds it as no infarct."""
    mass_g = results["mvo_mass_g"]
    scores = {
        review.enhancement.get(n) for each in results["lesions"] or () if each["mvo_mass_g"] for n in each["segments"] or ()
    }
    if not mass_g or (scores and scores.isdisjoint({None, "subendocardial", "transmural"})):
        return
    if mass_g < _MIN_CERTAIN_MVO_G:
        yield f"Possible microvascular obstruction, too small to be certain ({_grams(mass_g)})."
    elif is_provisional("mvo", [results], review):
        yield f"Possible microvascular obstruction, {_grams(mass_g)} (provisional)."
    else:
        yield f"Microvascular obstruction {_grams(mass_g)}."


def _grams(mass_g: float) -> str:
    return shown(mass_g, 1, "g") if mass_g >= 0.05 else "under 0.1 g"
