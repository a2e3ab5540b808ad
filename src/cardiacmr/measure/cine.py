"""Ventricular function from labels."""

import numpy as np

from cardiacmr.errors import InputError
from cardiacmr.measure import quality
from cardiacmr.measure.body import body_size
from cardiacmr.measure.checks import check_options
from cardiacmr.measure.chords import ChordLayout
from cardiacmr.measure.contrast import contrast_flags
from cardiacmr.measure.conventions import DENSITY_G_PER_ML
from cardiacmr.measure.coverage import coverage_flags, rv_edge_flags
from cardiacmr.measure.function import extremes, is_whole_cycle, lv_function, peak_rates, rv_function, sampling_notices, timing
from cardiacmr.measure.labelled import LabelledHeart
from cardiacmr.measure.papillary import papillary_of
from cardiacmr.measure.results import completed, provenance
from cardiacmr.measure.shares import slice_shares
from cardiacmr.measure.valves import ValvePlanes
from cardiacmr.measure.wall import wall_motion
from cardiacmr.options import CineOptions
from cardiacmr.results import CineResults
from cardiacmr.study import Segmentation, Study


def measure_cine(study: Study, segmentation: Segmentation, options: CineOptions) -> CineResults:
    """The content of `results.json`. Raises `InputError` for labels without an LV cavity and for options that do not fit."""
    check_options(study, options)
    heart = LabelledHeart(study, segmentation.labels)
    valves = ValvePlanes(heart, options.valve_points)
    shares = slice_shares(heart, options.shares, valves.levels)
    papillary_ml = (heart.volumes_ml(papillary_of(study, heart)) * shares["lv"]).sum(1)
    as_mass_ml = papillary_ml * (options.papillary == "mass")
    lv, rv = _curve(heart.cavity_ml * shares["lv"]) - as_mass_ml, _curve(heart.rv_ml * shares["rv"])
    ed, es = extremes(lv, options.ed_phase, options.es_phase)
    if ed is None or options.ed_phase not in (None, ed) or options.es_phase not in (None, es):
        raise InputError(
            "A phase chosen as end diastole or end systole has no LV cavity, or leaves no other. Choose another, or segment it."
            if heart.cavity_ml.any()
            else "The labels hold no LV cavity (label 1), so there is nothing to measure. Segment the left ventricle first."
        )
    rv_ed, rv_es = extremes(rv, *options.rv_phases)
    layout = ChordLayout(heart, ed, options.rv_insertions)
    has_wall = heart.has_epicardium(ed)
    body, body_notices = body_size(study.patient, options)
    notices = [
        *sampling_notices(study, lv, ed, es, by_reader=segmentation.edited),
        *contrast_flags(study, segmentation.labels, "cine", ed),
        *coverage_flags(heart, layout.step, ed, es),
        *rv_edge_flags(heart, ed if rv_ed is None else rv_ed),
        *quality.cine_flags(heart, layout.step, shares["lv"], ed, es, whole_cycle=is_whole_cycle(study)),
        *(layout.notices if has_wall else ()),
        *valves.notices(),
        *body_notices,
    ]
    results: CineResults = {
        "task": "cine",
        **provenance(study, segmentation, notices),
        **timing(study, options),
        **body,
        **layout.orientation(),
        **lv_function(lv, ed, es, study.cycle_ms),
        "lv_mass_g": (heart.wall_ml[ed] @ shares["lv"][ed] + as_mass_ml[ed]) * DENSITY_G_PER_ML if has_wall else None,
        "papillary": options.papillary,
        "papillary_mass_g": papillary_ml[ed] * DENSITY_G_PER_ML,
        **wall_motion(heart, layout, ed, es),
        **peak_rates(study, lv),
        **rv_function(rv, rv_ed, rv_es, study.cycle_ms),
        **valves.motion(lv),
        "lv_slice_shares": shares["lv"].tolist(),
        "rv_slice_shares": shares["rv"].tolist(),
    }
    return completed(results)


def _curve(discs_ml: np.ndarray) -> np.ndarray:
    return np.where(discs_ml.any(1), discs_ml.sum(1), np.nan)
