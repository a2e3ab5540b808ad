"""What a series shows: by its structure first, and by its name where that leaves a doubt."""

import re
from collections import defaultdict
from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from statistics import median
from typing import Literal

import numpy as np

from cardiacmr.examination import SeriesKind
from cardiacmr.io import views
from cardiacmr.io.dicom.headers import Frame

Component = Literal["magnitude", "phase", "real", "imaginary"]
MOST_REPEATS = 3
FEWEST_BEAT_PHASES = 8
_GE_COMPONENTS: dict[float | None, Component] = {1: "phase", 2: "real", 3: "imaginary"}
_SHORTEST_BEAT_MS, _LONGEST_BEAT_MS = 250, 2500
_FAT = {"F", "FAT"}
_DIXON = {*_FAT, "W", "WATER", "IP", "IN_PHASE", "OP", "OPP_PHASE", "OUT_PHASE", "OUT_OF_PHASE"}
_NO_SERIES_WORDS = views.words(r"pc|(?<=\d)loc")  # post contrast; a count of locations


class Psir(IntEnum):
    """The strength of the evidence that images are phase-sensitive. Both images of a pair often have PSIR in their name."""

    NONE = 0
    NAMED = 1
    TYPED = 2


def name_of(frame: Frame) -> str:
    return frame.text("SeriesDescription", "ProtocolName").lower()


def series_of(frame: Frame) -> tuple[object, ...]:
    """The UID alone does not tell series apart: an anonymiser may give all of them the same."""
    return frame.text("SeriesInstanceUID"), frame.number("SeriesNumber"), name_of(frame)


def component_of(frame: Frame) -> Component:
    if frame.text("Manufacturer").startswith("GE") and frame.number("GEImageType") in _GE_COMPONENTS:
        return _GE_COMPONENTS[frame.number("GEImageType")]
    return _typed(frame.text("FrameType", "ImageType"), frame.text("ComplexImageComponent"))[0]


def contrast_of(frame: Frame) -> str:
    """Which of a sequence's images this is, where its type says: Philips's IR, FFE or SE, or one of Dixon's four."""
    return _typed(frame.text("FrameType", "ImageType"), frame.text("ComplexImageComponent"))[1]


@lru_cache(maxsize=256)
def _typed(image_type: str, complex_component: str) -> tuple[Component, str]:
    words = {*image_type.upper().split("\\")[2:], complex_component}
    philips = re.search(r"\\(?:M|R|I|P|CR)_(IR|FFE|SE)\b", image_type.upper())
    contrast = min(words & _DIXON, default=philips[1] if philips else "")
    if words & {"R", "REAL", "CR", "CORRECTED_REAL", "PSIR"}:
        return "real", contrast
    if words & {"P", "PHASE", "PHASE MAP", "VELOCITY", "VELOCITY MAP"}:
        return "phase", contrast
    return "imaginary" if words & {"I", "IMAGINARY"} else "magnitude", contrast


def inversion_of(frame: Frame) -> tuple[bool, ...]:
    """The signs of an inversion pulse, the stronger first. A PSIR series' reference image may inherit the weaker."""
    prepared = "IR" in frame.text("ScanningSequence").split("\\") or frame.text("InversionRecovery") == "YES"
    return prepared, bool(frame.number("InversionTime", "InversionTimes"))


def psir_of(frame: Frame, *, alone: bool) -> Psir:
    """Some scanners type a PSIR series as phase. True phase images share their series with another component."""
    component, name = component_of(frame), name_of(frame)
    named = views.PSIR.search(name) and not views.MAGNITUDE.search(name)
    if component == "real" or (component == "phase" and named and alone):
        return Psir.TYPED
    return Psir.NAMED if named and component == "magnitude" else Psir.NONE


def kind_of(frames: Sequence[Frame], psir: Psir) -> SeriesKind:
    """The kind of one series' images of one orientation, component and contrast."""
    first, name = frames[0], views.subject_of(name_of(frames[0]))
    places: dict[tuple[float, ...], list[Frame]] = defaultdict(list)
    for frame in frames:
        places[tuple(map(round, frame.tags["ImagePositionPatient"]))].append(frame)
    triggers = [{frame.trigger_ms or 0 for frame in place} for place in places.values()]
    phases, inverted = median(map(len, triggers)), any(inversion_of(first)) or contrast_of(first) == "IR"
    images = median(len({(frame.text("SOPInstanceUID"), frame.index) for frame in place}) for place in places.values())
    named_cine, named_lge = bool(views.CINE.search(name)), bool(views.LGE.search(name))
    usable = (component_of(first) == "magnitude" or psir is Psir.TYPED) and contrast_of(first) not in _FAT
    if not usable or views.BEATING.search(name) or _is_parametric(next(iter(places.values()))):
        return "other"
    if views.OTHER.search(name) and not _is_beat(max(triggers, key=len)):
        still = images <= MOST_REPEATS and (named_lge or (inverted and not views.OTHER.search(_NO_SERIES_WORDS.sub("", name))))
        if views.MAP.search(name) or not (named_cine or still):
            return "other"
    if phases > MOST_REPEATS:
        return "other" if psir is Psir.TYPED or inverted or max(map(max, triggers)) > _LONGEST_BEAT_MS else "cine"
    spin_echo = "SE" in first.text("ScanningSequence").split("\\")
    if not (named_cine or named_lge) and (views.DARK_BLOOD.search(name) or spin_echo):
        return "other"
    if inverted or (named_lge and not named_cine):
        return "lge"
    moving = phases > 1 or images > MOST_REPEATS or (first.number("CardiacNumberOfImages") or 0) > 1
    return "cine" if moving or named_cine else "unknown"


def _is_beat(triggers: set[float]) -> bool:
    """Whether trigger times step evenly through a heartbeat. Those of perfusion stay at one point of it."""
    if len(triggers) < FEWEST_BEAT_PHASES:
        return False
    steps = np.diff(sorted(triggers))
    return bool(_SHORTEST_BEAT_MS < np.median(steps) * len(triggers) < _LONGEST_BEAT_MS)


def _is_parametric(place: Sequence[Frame]) -> bool:
    """Whether one slice's images are typed as a map, flow or localiser, or are those that a map is fitted to."""
    first = place[0]
    if re.search(r"LOCALIZER|T[12][ _]?(STAR[ _]?)?MAP|PERFUSION|FLOW|_PCA", first.text("ImageType")):
        return True
    if first.text("PhaseContrast") == "YES" or first.text("Tagging") in {"GRID", "LINE"}:
        return True
    contrasts = {(each.number("EchoTime", "EffectiveEchoTime"), each.number("InversionTime", "InversionTimes")) for each in place}
    return len(contrasts) > MOST_REPEATS
