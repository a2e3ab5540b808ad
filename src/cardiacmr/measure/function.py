"""What a ventricle's volume curve says. A phase without labels has the volume NaN."""

import numpy as np

from cardiacmr.study import Notice, Results, Study

LEAST_PHASES = 10
"""With fewer, a series is no curve: it gives no rates, and can miss end systole."""
_RATE_HALF_SPAN_MS = 35.0
_LONGEST_STEP_MS = 110.0


def extremes(volumes: np.ndarray, ed: int | None, es: int | None) -> tuple[int | None, int | None]:
    """The phases of the largest and the smallest volume, unless the reader chose labelled ones."""
    labelled = np.flatnonzero(np.isfinite(volumes)).tolist()
    es = es if es in labelled else None
    if ed not in labelled:
        ed = max((phase for phase in labelled if phase != es), key=volumes.__getitem__, default=None)
    if es is None:
        es = min((phase for phase in labelled if phase != ed), key=volumes.__getitem__, default=None)
    return ed, es


def ventricle(side: str, volumes: np.ndarray, ed: int | None, es: int | None, cycle_ms: float | None) -> Results:
    edv, esv = (np.nan if phase is None else volumes[phase] for phase in (ed, es))
    stroke = edv - esv if edv >= esv else np.nan
    return {
        f"{side}_edv_ml": edv,
        f"{side}_esv_ml": esv,
        f"{side}_sv_ml": stroke,
        f"{side}_ef_percent": 100 * stroke / edv,
        f"{side}_cardiac_output_l_per_min": stroke * 60 / cycle_ms if cycle_ms else None,
        f"{side}_volumes_ml": volumes if np.isfinite(volumes).any() else None,
    }


def is_whole_cycle(study: Study) -> bool:
    """Whether the last phase is known to be followed by the first."""
    if study.times_ms is None or not study.cycle_ms or len(study.times_ms) < 2:
        return False
    span = study.times_ms[-1] - study.times_ms[0]
    return 0 < study.cycle_ms - span <= 2 * span / (len(study.times_ms) - 1)


def peak_rates(study: Study, volumes: np.ndarray) -> Results:
    """The steepest fall and rise, by central differences over about 70 ms or two phases, whichever is longer."""
    ejection = filling = None
    times = np.array(study.times_ms or ())
    steps = np.diff(times)
    if len(times) >= LEAST_PHASES and np.isfinite(volumes).all() and 0 < steps.min() <= steps.max() <= _LONGEST_STEP_MS:
        span = 2 * int(np.clip(round(_RATE_HALF_SPAN_MS / steps.mean()), 1, len(times) // 5))
        if is_whole_cycle(study):
            times, volumes = np.append(times, times[:span] + study.cycle_ms), np.append(volumes, volumes[:span])
        slopes = 1000 * (volumes[span:] - volumes[:-span]) / (times[span:] - times[:-span])
        ejection, filling = (peak if peak > 0 else None for peak in (-slopes.min(), slopes.max()))
    return {"lv_peak_ejection_rate_ml_per_s": ejection, "lv_peak_filling_rate_ml_per_s": filling}


def sampling_notices(study: Study, volumes: np.ndarray, ed: int, es: int | None) -> list[Notice]:
    """What limits the curve's meaning. Two phases are taken to be end diastole and end systole, and raise nothing."""
    notices, missing = [], np.flatnonzero(np.isnan(volumes))
    if es is None:
        text = "Only one phase is segmented. It is taken as end diastole, and there is no ejection fraction."
        notices.append(Notice("single_phase", text, phase=ed))
    elif volumes[es] > volumes[ed]:
        text = "The volume at the chosen end systole exceeds that at end diastole, so there is no ejection fraction."
        notices.append(Notice("phases_reversed", text, phase=es))
    if es is not None and missing.size:
        text = "Some phases have no LV cavity. End diastole and end systole come from the others, and there are no rates."
        notices.append(Notice("unlabelled_phases", text, phase=int(missing[0])))
    if 2 < len(volumes) < LEAST_PHASES:
        text = f"With only {len(volumes)} phases, end systole may fall between two of them and the ejection fraction read low."
        notices.append(Notice("few_phases", text))
    if len(volumes) > 2 and study.times_ms and study.cycle_ms and np.ptp(study.times_ms) < 0.6 * study.cycle_ms:
        text = "The phases cover only part of the heartbeat, so they may miss end diastole, end systole or peak filling."
        notices.append(Notice("partial_cycle", text))
    return notices
