"""What a series' name and plane say of it, in any file format. Names are in lower case."""

import re

import numpy as np

from cardiacmr.examination import FEWEST_SLICES

_USUAL_AXIS = np.array([0.66, -0.63, -0.41])  # from base to apex: left, forwards and down
_NEAR_AXIS, _ACROSS_AXIS = 0.75, 0.3  # cosines
_ALONG_AXIS = np.sin(np.radians(20))
_SHORTEST_VENTRICLE_MM = 50


def words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{pattern})(?![a-z])")


_BEATING = r"(?!outflow|inflow)\w*flow(?![ _-]?comp)|venc|tag|tagg\w+|c?spamm|grid|ti.?scout|look.?locker"
_MAPS = r"(?:t[12])?map\w*|(?:sh)?molli|sasha|t2star"
_AMBIGUOUS = r"pc|perf\w*|scout|loc|locali[sz]\w+|survey"
BEATING = words(_BEATING)
"""Series that have a cine's structure, so that only the name tells them from one."""
MAP = words(_MAPS)
OTHER = words(f"{_BEATING}|{_MAPS}|{_AMBIGUOUS}")
DARK_BLOOD = words(r"t2w?|stir|tirm|tse|fse|haste")
LGE = words(r"lge|psir|psmde|mde|de|late|delayed|viab\w*|scar")
CINE = re.compile("cine")
PSIR, MAGNITUDE = words(r"psir|psmde"), words(r"mag|magnitude|magir")
SHORT_AXIS = words(r"sax?|short|kax")
LONG_AXIS = words(r"[234][ _-]?(?:ch?|cv|chamber)|(?:two|three|four).?chamber|[hv]la|lax|long.?axis|[lr]vot")
HEART = words(r"cardi\w*|kardi\w*|myo[ck]ard\w*|heart|herz|coeur|cuore|corazon|cmr|short.?axis")
_ASIDE = re.compile(rf"(?<![a-z])(?:post|pre|after|before|no|non|without)[ _-]*(?:t[12][ _-]?)?{OTHER.pattern}")


def subject_of(name: str) -> str:
    """A cine's or late enhancement's name without what it says of other series, as 'post perfusion' does."""
    return _ASIDE.sub(" ", name) if CINE.search(name) or LGE.search(name) else name


def near_short_axis(normal: np.ndarray) -> bool:
    """Whether slices with this unit normal are doubly oblique in the way that most short-axis stacks are."""
    return bool(abs(normal @ _USUAL_AXIS) > _NEAR_AXIS)


def far_from_short_axis(normal: np.ndarray) -> bool:
    return bool(abs(normal @ _USUAL_AXIS) < _ACROSS_AXIS)


def is_short_axis(name: str, normal: np.ndarray, slices: int, span_mm: float) -> bool:
    """Whether parallel slices may be a short-axis stack. One that covers a ventricle in that plane is, whatever its name."""
    covers = span_mm >= _SHORTEST_VENTRICLE_MM
    if slices < FEWEST_SLICES:
        return False
    if SHORT_AXIS.search(name) or (covers and near_short_axis(normal)):
        return True
    return not LONG_AXIS.search(name) and (covers or not far_from_short_axis(normal))


def is_long_axis(name: str, normal: np.ndarray, short_axis_normal: np.ndarray | None) -> bool:
    """Whether a plane runs along the heart: across the short-axis slices or, where there are none, by its name or tilt."""
    if short_axis_normal is None:
        return bool(LONG_AXIS.search(name)) or far_from_short_axis(normal)
    return bool(abs(normal @ short_axis_normal) < _ALONG_AXIS)
