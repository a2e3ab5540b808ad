"""The volume curve."""

from typing import Any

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


_WIDTH, _HEIGHT = 380, 300
_LEFT, _RIGHT, _TOP, _BOTTOM = 44, 364, 24, 260


def volume_curve(results: Any) -> str:
    """Empty for a single phase. A line joins only neighbouring phases of a series, never a bare ED and ES."""
    curves = {side: np.array(results[f"{side}_volumes_ml"], float) for side in ("rv", "lv") if results[f"{side}_volumes_ml"]}
    phases = len(curves["lv"])
    if phases < 2:
        return ""
    timed = results["phase_times_ms"] and np.ptp(results["phase_times_ms"]) > 0
    times = np.array(results["phase_times_ms"]) if timed else np.arange(1, phases + 1)
    levels = _ticks(0, 1.08 * max(np.nanmax(curve) for curve in curves.values()), beyond=True)

    def x(time: float) -> float:
        return round(float(np.interp(time, (times.min(), times.max()), (_LEFT + 14, _RIGHT))), 1)

    def y(volume: float) -> float:
        return round(float(np.interp(volume, (0, levels[-1]), (_BOTTOM, _TOP))), 1)

    parts = [
        f'<path class="grid" d="M{_LEFT} {y(level)}H{_WIDTH}"/>{_text(_LEFT - 6, y(level) + 4, level, "end")}' for level in levels
    ]
    parts += [_text(x(time), _BOTTOM + 16, time) for time in _ticks(times.min(), times.max())]
    parts += [
        _text(_LEFT - 6, 11, "mL", "end"),
        _text((_LEFT + _RIGHT) / 2, 294, "Time after the R wave (ms)" if timed else "Phase"),
    ]
    for place, (side, curve) in enumerate(curves.items()):
        known = np.isfinite(curve)
        points = {int(phase): (x(times[phase]), y(curve[phase])) for phase in np.flatnonzero(known)}
        line = "".join(f"{'L' if phase - 1 in points and phases > 2 else 'M'}{a} {b}" for phase, (a, b) in points.items())
        dots = "".join(f'<circle cx="{a}" cy="{b}" r="2.2"/>' for a, b in points.values())
        key = f'<circle cx="{_RIGHT - 22 - 48 * place}" cy="7" r="4"/>{_text(_RIGHT - 48 * place, 11, side.upper(), "end")}'
        parts.append(f'<g class="{side}"><path d="{line}"/>{dots}{key}</g>')
    for name in ("ed", "es"):
        if (phase := results[f"{name}_phase"]) is not None:
            a, b = x(times[int(phase)]), y(curves["lv"][phase])
            parts.append(f'<g class="mark"><circle cx="{a}" cy="{b}" r="5"/>{_text(a, b - 10, name.upper())}</g>')
    return f'<svg class="curve" viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="Volume curve">{"".join(parts)}</svg>'


def _ticks(low: float, high: float, *, beyond: bool = False) -> list[int]:
    """At most seven round numbers; with `beyond`, the last is not below `high`."""
    step = next(digit * 10**power for power in range(12) for digit in (1, 2, 5) if 6 * digit * 10**power >= high - low)
    return list(range(int(np.ceil(low / step)) * step, int(high) + (step + 1 if beyond else 1), step))


def _text(x: float, y: float, text: object, anchor: str = "middle") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{text}</text>'
