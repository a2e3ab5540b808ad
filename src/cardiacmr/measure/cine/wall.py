"""Wall thickness, systolic thickening, inward motion and the cavity's diameter."""

from typing import cast

import numpy as np

from cardiacmr.measure.assembly import plain
from cardiacmr.measure.chords import CHORDS_PER_SLICE, Chords, percent
from cardiacmr.measure.cine.motion_scores import MIN_THICKENING_MM, motion_score
from cardiacmr.measure.conventions import SEGMENT_NUMBERS
from cardiacmr.measure.labelled_heart import LabelledHeart
from cardiacmr.results.cine import Diameters
from cardiacmr.results.wall_motion import WallMotion

_MAP_SECTORS = 24
_CHORDS_PER_SECTOR = CHORDS_PER_SLICE // _MAP_SECTORS
_MAX_EPICARDIAL_FOLLOWING = 1.0  # its inward motion for each millimetre of thickening; the cap limits noise in weak hearts
_DIAMETER_LEVEL = 0.25  # from base to apex: below the outflow tract, at the tips of the papillary muscles


def wall_motion(ed_chords: Chords, es_chords: Chords | None, *, base_known: bool) -> WallMotion:
    """Each phase has its own thirds, so a segment follows its muscle as the base descends."""
    values = cast(WallMotion, dict.fromkeys(WallMotion.__annotations__))
    if not ed_chords.slices.size:
        return values
    sectors, segments = _sectors(ed_chords), ed_chords.per_segment(ed_chords.wall_mm)
    values["segment_thickness_ed_mm"] = plain(segments)
    values["map_slices"] = plain(ed_chords.slices)
    values["map_thickness_ed_mm"] = plain(sectors.round(1))
    if base_known:
        row, sector = divmod(int(np.nan_to_num(sectors[ed_chords.thirds < 2]).argmax()), _MAP_SECTORS)
        values["wall_thickness_max_mm"], values["wall_thickness_max_slice"] = sectors[row, sector], ed_chords.slices[row]
        if ed_chords.has_segments:
            values["wall_thickness_max_segment"] = ed_chords.segments[row, sector * _CHORDS_PER_SECTOR]
    if es_chords is None or not es_chords.slices.size:
        return values
    same_level = np.abs(ed_chords.levels[:, None] - es_chords.levels).argmin(1)
    es_segments = es_chords.per_segment(es_chords.wall_mm)
    values["map_thickening_percent"] = plain(percent(_sectors(es_chords)[same_level] - sectors, sectors).round())
    values["segment_thickness_es_mm"] = plain(es_segments)
    if segments is None or es_segments is None:
        return values
    inward_mm = _inward_motion_mm(ed_chords, es_chords)
    inward, radii = (ed_chords.per_segment(np.nan_to_num(mm), np.isfinite(inward_mm)) for mm in (inward_mm, ed_chords.cavity_mm))
    assert inward is not None
    assert radii is not None
    values["segment_thickening_percent"] = plain(percent(es_segments - segments, segments))
    values["segment_inward_motion_mm"] = plain(inward)
    values["segment_wall_motion"] = list(map(motion_score, SEGMENT_NUMBERS, segments, es_segments, inward, radii))
    return values


def _inward_motion_mm(ed: Chords, es: Chords) -> np.ndarray:
    """How far the endocardium moves along each end-diastolic chord. It is negative outward, and NaN without muscle.

    A slice's translation is the shift of its epicardium's centre, but for the part that uneven contraction explains: the
    epicardium follows a wall that thickens, so its centre shifts towards one that does not.
    """
    inward_mm = _endocardial_radii_mm(ed) - _at_ed_levels(_endocardial_radii_mm(es), ed, es, closed=0.0)
    gain_mm = _at_ed_levels(es.wall_mm, ed, es, closed=np.nan) - ed.wall_mm
    known = np.isfinite(inward_mm + gain_mm)
    mean_inward_mm, mean_gain_mm = (
        np.sum(each, 1, where=known, keepdims=True) / np.maximum(known.sum(1, keepdims=True), 1) for each in (inward_mm, gain_mm)
    )
    following = np.clip(mean_inward_mm / np.maximum(mean_gain_mm, MIN_THICKENING_MM) - 1, 0, _MAX_EPICARDIAL_FOLLOWING)
    return np.asarray(inward_mm + following * _first_harmonic(np.where(known, gain_mm, mean_gain_mm)))


def _at_ed_levels(values: np.ndarray, ed: Chords, es: Chords, *, closed: float) -> np.ndarray:
    """End-systolic values, interpolated to where each end-diastolic slice has gone as the base descends and the apex stays.

    `closed` is the value on apical slices whose cavity has closed.
    """
    direction = np.sign(ed.slices[-1] - ed.slices[0])
    ed_depths, es_depths, empty = (direction * each for each in (ed.slices, es.slices, es.closed_slices))
    apical = np.sort(empty[empty > es_depths[-1]])
    followed = np.interp(ed_depths, ed_depths[[0, -1]], (direction * es.top, ed_depths[-1]))
    padded = np.pad(values, ((0, len(apical)), (0, 0)), constant_values=closed)
    return np.transpose([np.interp(followed, np.append(es_depths, apical), chord) for chord in padded.T])


def _endocardial_radii_mm(chords: Chords) -> np.ndarray:
    """From the centre of each slice's epicardium. The chords themselves start at the cavity's."""
    radii_mm = chords.cavity_mm - _first_harmonic(chords.cavity_mm + chords.wall_mm)
    return np.where(chords.outflow | (chords.wall_mm == 0), np.nan, radii_mm)


def _first_harmonic(values: np.ndarray) -> np.ndarray:
    """The part of each slice's values that varies once around the ring, as a radius does when its centre shifts."""
    harmonics = np.fft.rfft(values)
    harmonics[:, 0] = harmonics[:, 2:] = 0
    return np.fft.irfft(harmonics)


def _sectors(chords: Chords) -> np.ndarray:
    """Means over 15°, which even out the pixels' steps. NaN where a sector reaches into the outflow tract."""
    return np.where(chords.outflow, np.nan, chords.wall_mm).reshape(-1, _MAP_SECTORS, _CHORDS_PER_SECTOR).mean(-1)


def diameters(heart: LabelledHeart, apex_direction: int | None, shares: np.ndarray, ed: int, es: int | None) -> Diameters:
    """The diameters of the circle with the cavity's area, a quarter of the way from that phase's base to its apex."""

    def diameter_mm(phase: int | None) -> float | None:
        if phase is None or apex_direction is None:
            return None
        slices = np.flatnonzero(heart.cavity_ml[phase] * shares[phase])[::apex_direction]
        if len(slices) < 3:
            return None
        lengths = shares[phase, slices]
        disc_ml = np.interp(_DIAMETER_LEVEL * lengths.sum(), lengths.cumsum() - lengths / 2, heart.cavity_ml[phase, slices])
        return 2 * heart.disc_radius_mm(float(disc_ml))

    return {"lv_diameter_ed_mm": diameter_mm(ed), "lv_diameter_es_mm": diameter_mm(es)}
