"""Ventricular function from labels."""

from dataclasses import replace

import numpy as np

from cardiacmr.errors import InputError
from cardiacmr.measure.assembly import completed, provenance
from cardiacmr.measure.body import body_size
from cardiacmr.measure.checks import quality
from cardiacmr.measure.checks.agreement import agreement_warnings
from cardiacmr.measure.checks.contrast import contrast_warnings
from cardiacmr.measure.checks.coverage import coverage_warnings, off_axis_warnings, rv_edge_warnings
from cardiacmr.measure.checks.ef_sensitivity import VolumeCurve, with_current_base_warnings
from cardiacmr.measure.checks.options import check_options
from cardiacmr.measure.chords import ChordLayout, Chords
from cardiacmr.measure.cine.beats import beats_of, cycle_warnings, typical_beat, with_beats
from cardiacmr.measure.cine.function import (
    chosen_rv_phases,
    extremes,
    is_whole_cycle,
    lv_function,
    peak_rates,
    rv_function,
    rv_phase_warnings,
    sampling_warnings,
    timing,
)
from cardiacmr.measure.cine.papillary import papillary_of
from cardiacmr.measure.cine.shares import cut_at_valve_planes
from cardiacmr.measure.cine.strain import strain_of
from cardiacmr.measure.cine.wall import diameters, wall_motion
from cardiacmr.measure.conventions import DENSITY_G_PER_ML
from cardiacmr.measure.long_axis.quantify import measure_long_axis
from cardiacmr.measure.outflow import outflow_of
from cardiacmr.options import CineOptions
from cardiacmr.results import CineResults
from cardiacmr.study import Segmentation, Study


def measure_cine(study: Study, segmentation: Segmentation, options: CineOptions) -> CineResults:
    """The content of `results.json`. Raises `InputError` for labels without an LV cavity and for options that do not fit."""
    check_options(study, options)
    cut = cut_at_valve_planes(study, segmentation, options)
    heart, shares, valves = cut.heart, cut.shares, cut.valves

    def papillary_ml(phases: slice) -> np.ndarray:
        mask = papillary_of(study, heart, segmentation.papillary, phases)
        return np.asarray((heart.volumes_ml(mask) * shares["lv"][phases]).sum(1))

    as_mass_ml = papillary_ml(slice(None)) if options.papillary == "mass" else np.zeros(len(heart.labels))
    lv_discs, rv_discs = heart.cavity_ml * shares["lv"], heart.rv_ml * shares["rv"]
    lv, rv = _volumes_ml(lv_discs) - as_mass_ml, _volumes_ml(rv_discs)
    beats, whole_cycle = beats_of(lv), is_whole_cycle(study)
    study = with_beats(study, len(beats))
    beat = typical_beat(lv, beats, (options.ed_phase, options.es_phase))
    ed, es = extremes(np.where(beat, lv, np.nan), options.ed_phase, options.es_phase)
    if not heart.cavity_ml.any():
        raise InputError(
            "The labels contain no LV cavity (label 1), so there is nothing to measure. Segment the left ventricle first."
        )
    if ed is None or options.ed_phase not in (None, ed) or options.es_phase not in (None, es):
        raise InputError(
            "The phase chosen as end diastole or end systole has no LV cavity, or is the only phase that has one. "
            "Choose another phase, or segment the left ventricle in both."
        )
    rv_chosen = chosen_rv_phases(options)
    rv_ed, rv_es = extremes(np.where(typical_beat(lv, beats, rv_chosen), rv, np.nan), *rv_chosen)
    if es is not None and rv_es is None and rv_ed not in (None, rv_chosen[0]) and lv[rv_ed] < (lv[ed] + lv[es]) / 2:
        rv_ed, rv_es = None, rv_ed  # the RV was drawn in systole alone
    layout = ChordLayout(heart, ed, options.rv_insertions)
    outflow = outflow_of(heart, layout, ed)
    ed_chords = Chords(heart, ed, layout, shares["lv"], outflow)
    es_chords = None if es is None else Chords(heart, es, layout, shares["lv"], outflow, ed_chords)
    has_wall = heart.has_epicardium(ed)
    body, body_warnings = body_size(study.patient, options)
    lv_curve = None if es is None else VolumeCurve(lv_discs, lv, ed, es)
    rv_curve = None if rv_ed is None or rv_es is None else VolumeCurve(rv_discs, rv, rv_ed, rv_es)
    disagreements = agreement_warnings(heart, layout.apex_direction, lv_curve, rv_curve) if lv_curve else ()
    doubts = with_current_base_warnings(
        [*segmentation.warnings, *disagreements], cut, {"lv": lv_curve, "rv": rv_curve}, options.shares
    )
    long_axis, long_axis_warnings = measure_long_axis(study, options, ed, es)
    warnings = [
        *sampling_warnings(study, lv, ed, es, by_reader=segmentation.edited),
        *(() if rv_ed is None else rv_phase_warnings(rv, rv_ed, rv_es, rv_chosen)),
        *(cycle_warnings(study, lv, ed, es) if len(beats) == 1 else ()),
        *contrast_warnings(study, segmentation.labels, "cine", ed),
        *coverage_warnings(heart, layout.apex_direction, ed, es),
        *off_axis_warnings(heart, ed),
        *rv_edge_warnings(heart, shares["rv"], ed if rv_ed is None else rv_ed),
        *quality.cine_warnings(heart, layout.apex_direction, shares["lv"], ed, es, whole_cycle=whole_cycle),
        *(() if rv_ed is None else quality.rv_warnings(rv_discs, rv_ed, rv_es, whole_cycle=whole_cycle)),
        *(layout.warnings if has_wall else ()),
        *valves.warnings(),
        *long_axis_warnings,
        *body_warnings,
    ]
    results: CineResults = {
        "task": "cine",
        **provenance(study, replace(segmentation, warnings=tuple(doubts)), warnings),
        **timing(study, options),
        **body,
        **layout.orientation(),
        **lv_function(lv, ed, es, study.cycle_ms),
        "lv_mass_g": (heart.wall_ml[ed] @ shares["lv"][ed] + as_mass_ml[ed]) * DENSITY_G_PER_ML if has_wall else None,
        "papillary": options.papillary,
        "papillary_mass_g": papillary_ml(slice(ed, ed + 1))[0] * DENSITY_G_PER_ML,
        **diameters(heart, layout.apex_direction, shares["lv"], ed, es),
        **wall_motion(ed_chords, es_chords, base_known=layout.apex_direction is not None),
        **strain_of(heart, ed_chords, layout.apex_direction, ed, beat, shares["lv"], outflow),
        **peak_rates(study, lv),
        **rv_function(rv, rv_ed, rv_es, study.cycle_ms),
        **valves.motion(lv),
        **long_axis,
        "lv_slice_shares": shares["lv"].tolist(),
        "rv_slice_shares": shares["rv"].tolist(),
        "valve_plane_source": "reader" if options.shares or any(valves.levels.values()) else "contours",
    }
    return completed(results)


def _volumes_ml(discs_ml: np.ndarray) -> np.ndarray:
    """The volume in each phase, or NaN where it has no contour."""
    return np.where(discs_ml.any(1), discs_ml.sum(1), np.nan)
