"""The volume curve."""

import numpy as np
from PIL import Image

from cardiacmr import palette
from cardiacmr.report.chart import Chart, span_of
from cardiacmr.results import CineResults


def curve_picture(results: CineResults, *, scale: float = 2.0) -> Image.Image | None:
    """None for a single phase. A line joins only neighbouring phases of a series, never a bare ED and ES."""
    lv, rv = np.array(results["lv_volumes_ml"], float), np.array(results["rv_volumes_ml"] or (), float)
    if len(lv) < 2:
        return None
    times_ms = results["phase_times_ms"] or ()
    timed = len(set(times_ms)) > 1
    times = np.array(times_ms) if timed else np.arange(1, len(lv) + 1)
    across = span_of(times) if timed else (0.5, len(lv) + 0.5)
    top = 1.15 * np.nanmax([*lv, *rv])
    x_label = "Time after the R wave (ms)" if timed else "Phase"
    chart = Chart(across, (0, top), x_label=x_label, y_label="mL", x_step=0 if timed else 1, scale=scale)
    colours = {"LV": palette.CAVITY} | ({"RV": palette.RV} if rv.size else {})
    for side, volumes in (("RV", rv), ("LV", lv)):
        if volumes.size > 2:
            chart.line(times, volumes, colours[side], dashed=side == "RV")
        if volumes.size:
            chart.dots(times, volumes, colours[side])
    chart.key(colours)
    for name, phase in (("ED", results["ed_phase"]), ("ES", results["es_phase"])):
        if phase is not None:
            chart.mark(times[phase], lv[phase], name)
    return chart.picture()
