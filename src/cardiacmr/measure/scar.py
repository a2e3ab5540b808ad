"""Scar, MVO and grey zone from labels."""

import numpy as np

from cardiacmr.errors import InputError
from cardiacmr.measure import quality
from cardiacmr.measure.body import body_size, indexed
from cardiacmr.measure.checks import check_options
from cardiacmr.measure.chords import Chords, Frame, percent
from cardiacmr.measure.conventions import DENSITY_G_PER_ML, transmurality_bins
from cardiacmr.measure.results import assemble
from cardiacmr.measure.stack import Stack
from cardiacmr.options import ScarOptions
from cardiacmr.study import Label, Results, Segmentation, Study, scar_of


def measure_scar(study: Study, segmentation: Segmentation, options: ScarOptions) -> Results:
    """The content of `results.json`. Raises `InputError` for labels without myocardium and for options that do not fit."""
    check_options(study, options)
    if len(study.pixels) != 1:
        raise InputError(f"Scar is measured on one image per slice, and this study has {len(study.pixels)}. Give the LGE series.")
    stack = Stack(study, segmentation.labels)
    if not stack.wall_ml.any():
        raise InputError(
            "The labels hold no myocardium (label 2, 3 or 4), so there is nothing to measure. Segment the wall first."
        )
    grey_zone = None if segmentation.grey_zone is None else segmentation.grey_zone[(..., *stack.box)].astype(bool) & stack.wall
    frame = Frame(stack, 0, options.rv_insertions)
    body, body_notices = body_size(study.patient, options)
    values = {
        **body,
        "lv_mass_g": stack.wall_ml.sum() * DENSITY_G_PER_ML,
        "lv_cavity_ml": stack.cavity_ml.sum() or None,
        "slice_lv_mass_g": stack.wall_ml[0] * DENSITY_G_PER_ML,
        **_tissue("scar", scar_of(stack.labels), stack),
        **_tissue("mvo", stack.labels == Label.MVO.value, stack),
        **_tissue("grey_zone", grey_zone, stack),
    }
    values |= indexed(values, ("lv_mass_g", "scar_mass_g")) | frame.results() | _transmurality(Chords(stack, 0, frame))
    notices = [*quality.shape_flags(stack, frame.step, [0]), *quality.implausible_values(values), *frame.notices, *body_notices]
    return assemble("scar", study, segmentation, values, notices)


def _tissue(name: str, mask: np.ndarray | None, stack: Stack) -> Results:
    keys = (f"{name}_mass_g", f"{name}_percent", f"slice_{name}_mass_g", f"slice_{name}_percent")
    if mask is None:
        return dict.fromkeys(keys)
    discs, wall = stack.volumes_ml(mask)[0], stack.wall_ml[0]
    values = (discs.sum() * DENSITY_G_PER_ML, 100 * discs.sum() / wall.sum(), discs * DENSITY_G_PER_ML, percent(discs, wall))
    return dict(zip(keys, values, strict=True))


def _transmurality(chords: Chords) -> Results:
    shares = percent(chords.scar_mm, chords.wall_mm)
    scarred = shares[shares > 0]
    segments = chords.per_segment(np.nan_to_num(shares))
    return {
        "transmurality_mean_percent": scarred.mean() if scarred.size else None,
        "segments_over_half_count": None if segments is None else np.count_nonzero(transmurality_bins(segments) > 2),
        "segment_scar_percent": chords.per_segment(percent(chords.scar_area, chords.wall_area, 0.0), chords.wall_area),
        "segment_transmurality_percent": segments,
        "segment_transmurality_bin": None if segments is None else [_whole(grade) for grade in transmurality_bins(segments)],
        "map_slices": chords.slices if chords.slices.size else None,
        "map_transmurality_percent": shares.round(1) if chords.slices.size else None,
    }


def _whole(value: float) -> int | None:
    return None if np.isnan(value) else int(value)
