"""The sentences on wall motion, and on the scar in the walls that move poorly."""

from collections.abc import Iterator, Sequence

from cardiacmr.report.segments import HYPOKINETIC_PERCENT, SegmentReading, named, numbered
from cardiacmr.results import CineResults, shown
from cardiacmr.results.review import Review

_ABNORMAL = {"dyskinetic": "dyskinesia", "akinetic": "akinesia", "hypokinetic": "hypokinesia"}
_MIN_GLOBAL_SEGMENTS = 14
_SCAR_WORDS = {
    "scar 0%": "no infarct pattern",
    "scar up to 50%": "a mean transmurality of up to 50%",
    "scar over 50%": "a mean transmurality of over 50%",
}


def wall_sentences(
    results: CineResults | None, segments: Sequence[SegmentReading], review: Review, *, provisional: bool
) -> Iterator[str]:
    """The first follows the line's heading, and so starts in lower case."""
    scored = [each for each in segments if each.motion]
    unscored = [each for each in segments if not each.motion]
    if any(each.hypokinetic for each in scored):
        yield _abnormal_motion(scored, provisional=provisional)
    elif scored:
        normal = f"normal in {numbered([each.number for each in scored])}."
        yield "no segment was scored as impaired, which does not exclude it." if provisional else normal
    else:
        yield "not scored by segment."
    if review.wall_motion:
        yield f"The reader scored {numbered(review.wall_motion)}."
    if poor := [each.number for each in unscored if each.thickens_poorly]:
        yield f"Thickening is under {HYPOKINETIC_PERCENT}% in {named(poor)}."
    if scored and unscored:
        yield f"Not judged: {named(each.number for each in unscored)}."
    if thinned := {each.number: each.thickness_ed_mm for each in segments if each.thinned}:
        yield f"Thinning of {named(thinned)}, down to {shown(min(filter(None, thinned.values())), 1, 'mm')}."
    if review.aneurysm:
        yield "The reader reports an aneurysm."
    if results and results["wall_thickness_max_mm"]:
        segment, index = results["wall_thickness_max_segment"], results["wall_thickness_max_slice"]
        place = f", in {named([segment])}" if segment else "" if index is None else f", on slice {index + 1}"
        yield f"Thickest point at end diastole {shown(results['wall_thickness_max_mm'], 1, 'mm')}{place}."


def _abnormal_motion(scored: Sequence[SegmentReading], *, provisional: bool) -> str:
    """The worst first. Hypokinesia is global where nearly every segment is abnormal, and most of those are only hypokinetic."""
    numbers = {score: [each.number for each in scored if each.motion == score] for score in (*_ABNORMAL, "normal")}
    abnormal = len(scored) - len(numbers["normal"])
    phrases = {score: f"{noun} of {named(numbers[score])}" for score, noun in _ABNORMAL.items() if numbers[score]}
    if abnormal < _MIN_GLOBAL_SEGMENTS or 2 * len(numbers["hypokinetic"]) < abnormal:
        return "; ".join(phrases.values()) + "."
    del phrases["hypokinetic"]
    worse = f", with {'; '.join(phrases.values())}" * bool(phrases)
    spared = f" Motion is {'best' if provisional else 'preserved'} in {named(numbers['normal'])}." if numbers["normal"] else ""
    return f"global hypokinesia{worse}.{spared}"


def motion_and_scar(segments: Sequence[SegmentReading], *, can_exclude_scar: bool) -> str:
    """It is empty where no segment with abnormal motion has a known enhancement."""
    weak = [each for each in segments if each.hypokinetic and each.scar_words]
    wording = _SCAR_WORDS if can_exclude_scar else _SCAR_WORDS | {"scar 0%": "no labelled infarct"}
    phrases = [
        f"{wording.get(words, words)} in {named(numbers)}"
        for words in dict.fromkeys((*reversed(_SCAR_WORDS), *(each.scar_words for each in weak)))
        if (numbers := [each.number for each in weak if each.scar_words == words])
    ]
    return f"where motion is abnormal, there is {'; '.join(phrases)}." if phrases else ""
