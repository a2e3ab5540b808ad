"""What a series shows, as far as its headers tell."""

import re
from collections import defaultdict
from collections.abc import Sequence
from enum import IntEnum
from statistics import median
from typing import Literal

from cardiacmr.io.dicom.headers import Frame

Kind = Literal["cine", "lge", "unknown", "other"]
Component = Literal["magnitude", "phase", "real", "imaginary"]
_GE_COMPONENTS: dict[float | None, Component] = {1: "phase", 2: "real", 3: "imaginary"}
_LONGEST_BEAT_MS = 2500
_MOST_REPEATS = 3


class Psir(IntEnum):
    """The strength of the evidence that images are phase-sensitive. Both images of a pair often have PSIR in their name."""

    NONE = 0
    NAMED = 1
    TYPED = 2


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{pattern})(?![a-z])")


_OTHER = _words(
    r"\w*flow|venc|pc|tag|tagg\w+|c?spamm|grid|perf\w*|(?:t[12])?map\w*|(?:sh)?molli|sasha|t2star"
    r"|(?:ti)?scout|loc|locali[sz]\w+|survey|look.?locker"
)
_DARK_BLOOD = _words(r"t2w?|stir|tirm|tse|fse|haste")
_LGE = _words(r"lge|psir|psmde|mde|de|late|delayed|viab\w*|scar")
_CINE = re.compile("cine")
_PSIR, _MAGNITUDE = _words(r"psir|psmde"), _words(r"mag|magnitude|magir")
SHORT_AXIS = _words(r"sax?|short|kax")
LONG_AXIS = _words(r"[234][ _-]?(?:ch?|cv|chamber)|(?:two|three|four).?chamber|[hv]la|lax|long.?axis|[lr]vot")


def name_of(frame: Frame) -> str:
    return frame.text("SeriesDescription", "ProtocolName").lower()


def component_of(frame: Frame) -> Component:
    if frame.text("Manufacturer").startswith("GE") and frame.number("GEImageType") in _GE_COMPONENTS:
        return _GE_COMPONENTS[frame.number("GEImageType")]
    words = {*frame.text("FrameType", "ImageType").upper().split("\\")[2:], frame.text("ComplexImageComponent")}
    if words & {"R", "REAL", "CR", "CORRECTED_REAL", "PSIR"}:
        return "real"
    if words & {"P", "PHASE", "PHASE MAP", "VELOCITY", "VELOCITY MAP"}:
        return "phase"
    return "imaginary" if words & {"I", "IMAGINARY"} else "magnitude"


def psir_of(frame: Frame, *, alone: bool) -> Psir:
    """Some scanners type a PSIR series as phase. True phase images share their series with another component."""
    component, name = component_of(frame), name_of(frame)
    named = _PSIR.search(name) and not _MAGNITUDE.search(name)
    if component == "real" or (component == "phase" and named and alone):
        return Psir.TYPED
    return Psir.NAMED if named and component == "magnitude" else Psir.NONE


def kind_of(frames: Sequence[Frame], psir: Psir) -> Kind:
    """The kind of one series' images of one orientation and component."""
    first, name = frames[0], name_of(frames[0])
    places: dict[tuple[float, ...], list[Frame]] = defaultdict(list)
    for frame in frames:
        places[tuple(round(mm) for mm in frame.tags["ImagePositionPatient"])].append(frame)
    triggers = [{frame.trigger_ms or 0 for frame in place} for place in places.values()]
    phases = median(map(len, triggers))
    sequence = first.text("ScanningSequence").split("\\")
    inverted = "IR" in sequence or first.text("InversionRecovery") == "YES" or first.number("InversionTime", "InversionTimes")
    usable = component_of(first) == "magnitude" or psir is Psir.TYPED
    if not usable or _OTHER.search(name) or _is_parametric(next(iter(places.values()))):
        return "other"
    if phases > _MOST_REPEATS:
        return "other" if psir is Psir.TYPED or inverted or max(map(max, triggers)) > _LONGEST_BEAT_MS else "cine"
    if not (_CINE.search(name) or _LGE.search(name)) and (_DARK_BLOOD.search(name) or "SE" in sequence):
        return "other"
    if inverted or (_LGE.search(name) and not _CINE.search(name)):
        return "lge"
    images = median(len({(frame.text("SOPInstanceUID"), frame.index) for frame in place}) for place in places.values())
    moving = phases > 1 or images > _MOST_REPEATS or (first.number("CardiacNumberOfImages") or 0) > 1
    return "cine" if moving or _CINE.search(name) else "unknown"


def _is_parametric(place: Sequence[Frame]) -> bool:
    """Whether one slice's images are a map or localiser by type, or the echoes or inversion times that a map is fitted to."""
    if re.search(r"LOCALIZER|T[12][ _]?(STAR[ _]?)?MAP|PERFUSION|FLOW", place[0].text("ImageType")):
        return True
    contrasts = {(each.number("EchoTime", "EffectiveEchoTime"), each.number("InversionTime", "InversionTimes")) for each in place}
    return len(contrasts) > _MOST_REPEATS
