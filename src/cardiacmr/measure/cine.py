"""Ventricular function from labels."""

import numpy as np

from cardiacmr.errors import InputError
from cardiacmr.measure import quality
from cardiacmr.measure.body import body_size, indexed
from cardiacmr.measure.checks import check_options
from cardiacmr.measure.chords import Frame
from cardiacmr.measure.conventions import DENSITY_G_PER_ML
from cardiacmr.measure.function import extremes, is_whole_cycle, peak_rates, sampling_notices, ventricle
from cardiacmr.measure.papillary import papillary_of
from cardiacmr.measure.results import assemble
from cardiacmr.measure.stack import Stack
from cardiacmr.measure.wall import wall_motion
from cardiacmr.options import CineOptions
from cardiacmr.study import Results, Segmentation, Study

_INDEXED = (
    *(f"{side}_{key}" for side in ("lv", "rv") for key in ("edv_ml", "esv_ml", "sv_ml", "cardiac_output_l_per_min")),
    "lv_mass_g",
)


def measure_cine(study: Study, segmentation: Segmentation, options: CineOptions) -> Results:
    """The content of `results.json`. Raises `InputError` for labels without an LV cavity and for options that do not fit."""
    check_options(study, options)
    stack = Stack(study, segmentation.labels)
    papillary_ml = stack.volumes_ml(papillary_of(study, stack)).sum(1)
    as_mass_ml = papillary_ml * (options.papillary == "mass")
    lv, rv = _curve(stack.cavity_ml) - as_mass_ml, _curve(stack.rv_ml)
    ed, es = extremes(lv, options.ed_phase, options.es_phase)
    if ed is None or options.ed_phase not in (None, ed) or options.es_phase not in (None, es):
        raise InputError(
            "A phase chosen as end diastole or end systole has no LV cavity, or leaves no other. Choose another, or segment it."
            if stack.cavity_ml.any()
            else "The labels hold no LV cavity (label 1), so there is nothing to measure. Segment the left ventricle first."
        )
    rv_ed, rv_es = extremes(rv, options.ed_phase, options.es_phase)
    frame = Frame(stack, ed, options.rv_insertions)
    has_wall = stack.has_epicardium(ed)
    body, body_notices = body_size(study.patient, options)
    values = {
        "papillary": options.papillary,
        "phases_chosen": options.ed_phase is not None or options.es_phase is not None,
        "ed_phase": ed,
        "es_phase": es,
        "rv_ed_phase": rv_ed,
        "rv_es_phase": rv_es,
        "heart_rate_per_min": 60_000 / study.cycle_ms if study.cycle_ms else None,
        **body,
        "lv_mass_g": (stack.wall_ml[ed].sum() + as_mass_ml[ed]) * DENSITY_G_PER_ML if has_wall else None,
        "papillary_mass_g": papillary_ml[ed] * DENSITY_G_PER_ML,
        **peak_rates(study, lv),
        **ventricle("lv", lv, ed, es, study.cycle_ms),
        **ventricle("rv", rv, rv_ed, rv_es, study.cycle_ms),
        "phase_times_ms": study.times_ms,
    }
    values |= indexed(values, _INDEXED) | frame.results() | wall_motion(stack, frame, ed, es)
    notices = [
        *sampling_notices(study, lv, ed, es),
        *quality.cine_flags(stack, frame.step, ed, es, whole_cycle=is_whole_cycle(study)),
        *quality.implausible_values(values),
        *(frame.notices if has_wall else ()),
        *body_notices,
    ]
    return assemble("cine", study, segmentation, values, notices)


def _curve(discs_ml: np.ndarray) -> np.ndarray:
    return np.where(discs_ml.any(1), discs_ml.sum(1), np.nan)
