"""Scar, MVO and grey zone from labels."""

from typing import NamedTuple

import numpy as np

from cardiacmr.errors import InputError
from cardiacmr.measure import quality
from cardiacmr.measure.body import body_size
from cardiacmr.measure.checks import check_options
from cardiacmr.measure.chords import ChordLayout, Chords, percent
from cardiacmr.measure.contrast import contrast_flags
from cardiacmr.measure.conventions import DENSITY_G_PER_ML, transmurality_bins
from cardiacmr.measure.coverage import coverage_flags
from cardiacmr.measure.labelled import LabelledHeart
from cardiacmr.measure.results import completed, plain, provenance
from cardiacmr.options import ScarOptions
from cardiacmr.results.common import Values
from cardiacmr.results.scar import ScarResults, Tissues, Transmurality
from cardiacmr.study import Label, Segmentation, Study, scar_of


def measure_scar(study: Study, segmentation: Segmentation, options: ScarOptions) -> ScarResults:
    """The content of `results.json`. Raises `InputError` for labels without myocardium and for options that do not fit."""
    check_options(study, options)
    if len(study.pixels) != 1:
        raise InputError(f"Scar is measured on one image per slice, and this study has {len(study.pixels)}. Give the LGE series.")
    heart = LabelledHeart(study, segmentation.labels)
    if not heart.wall_ml.any():
        raise InputError(
            "The labels hold no myocardium (label 2, 3 or 4), so there is nothing to measure. Segment the wall first."
        )
    grey_zone = None if segmentation.grey_zone is None else segmentation.grey_zone[(..., *heart.box)].astype(bool) & heart.wall
    layout = ChordLayout(heart, 0, options.rv_insertions)
    body, body_notices = body_size(study.patient, options)
    notices = [
        *contrast_flags(study, segmentation.labels, "scar", 0),
        *coverage_flags(heart, layout.step, 0, None),
        *quality.shape_flags(heart, layout.step, [0]),
        *layout.notices,
        *body_notices,
    ]
    results: ScarResults = {
        "task": "scar",
        **provenance(study, segmentation, notices),
        **body,
        **layout.orientation(),
        **_tissues(heart, grey_zone),
        **_transmurality(Chords(heart, 0, layout)),
    }
    return completed(results)


class _Amount(NamedTuple):
    mass_g: float
    percent: float
    slice_mass_g: Values
    slice_percent: Values


def _amount(mask: np.ndarray, heart: LabelledHeart) -> _Amount:
    discs, wall = heart.volumes_ml(mask)[0], heart.wall_ml[0]
    per_slice = plain(discs * DENSITY_G_PER_ML), plain(percent(discs, wall))
    return _Amount(discs.sum() * DENSITY_G_PER_ML, 100 * discs.sum() / wall.sum(), *per_slice)


def _tissues(heart: LabelledHeart, grey_zone: np.ndarray | None) -> Tissues:
    wall, scar, mvo = (_amount(mask, heart) for mask in (heart.wall, scar_of(heart.labels), heart.labels == Label.MVO.value))
    grey = None if grey_zone is None else _amount(grey_zone, heart)
    return {
        "lv_mass_g": wall.mass_g,
        "lv_cavity_ml": heart.cavity_ml.sum() or None,
        "scar_mass_g": scar.mass_g,
        "scar_percent": scar.percent,
        "mvo_mass_g": mvo.mass_g,
        "mvo_percent": mvo.percent,
        "grey_zone_mass_g": grey.mass_g if grey else None,
        "grey_zone_percent": grey.percent if grey else None,
        "slice_lv_mass_g": wall.slice_mass_g,
        "slice_scar_mass_g": scar.slice_mass_g,
        "slice_scar_percent": scar.slice_percent,
        "slice_mvo_mass_g": mvo.slice_mass_g,
        "slice_mvo_percent": mvo.slice_percent,
        "slice_grey_zone_mass_g": grey.slice_mass_g if grey else None,
        "slice_grey_zone_percent": grey.slice_percent if grey else None,
    }


def _transmurality(chords: Chords) -> Transmurality:
    shares = percent(chords.scar_mm, chords.wall_mm)
    scarred = shares[shares > 0]
    segments = chords.per_segment(np.nan_to_num(shares))
    return {
        "transmurality_mean_percent": scarred.mean() if scarred.size else None,
        "segments_over_half_count": None if segments is None else int(np.count_nonzero(transmurality_bins(segments) > 2)),
        "segment_scar_percent": plain(chords.per_segment(percent(chords.scar_area, chords.wall_area, 0.0), chords.wall_area)),
        "segment_transmurality_percent": plain(segments),
        "segment_transmurality_bin": None if segments is None else [_whole(grade) for grade in transmurality_bins(segments)],
        "map_slices": plain(chords.slices) or None,
        "map_transmurality_percent": plain(shares.round(1)) or None,
    }


def _whole(value: float) -> int | None:
    return None if np.isnan(value) else int(value)
