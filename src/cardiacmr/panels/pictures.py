"""The panels' pictures as PNG or SVG, at twice the size at which they are shown.

`report` needs packages that Slicer lacks before first use, so it is imported late.
"""

from typing import Any

import numpy as np
from PIL import Image

from cardiacmr.mrml.segments import EPI, LOOKS, SCAR
from cardiacmr.panels import packages
from cardiacmr.study import Results

_CURVE_STYLE = """<style>
text { font-family: sans-serif; font-size: 12px; fill: #444 } path { fill: none; stroke-width: 1.8 }
.grid { stroke: #ddd; stroke-width: 1 } .mark circle { fill: none; stroke: #111 }
.lv circle { fill: #c9302c } .lv path { stroke: #c9302c } .rv circle { fill: #2577c2 } .rv path { stroke: #2577c2 }
</style><rect width="608" height="480" fill="white"/>"""
_SVG = '<svg xmlns="http://www.w3.org/2000/svg"'


def curve_svg(results: Results) -> bytes | None:
    if not packages.complete():
        return None
    from cardiacmr.report.curve import volume_curve

    if not (svg := volume_curve(results)):
        return None
    opening, content = svg.removeprefix("<svg").split(">", 1)
    return f'{_SVG} width="608" height="480"{opening}>{_CURVE_STYLE}{content}'.encode()


def bullseyes(results: Results) -> list[Any]:
    """The first and the last of the report's: thickness and thickening, or transmurality by segment and by chord."""
    if not packages.complete():
        return []
    from cardiacmr.report.bullseye import bullseyes_of

    maps = bullseyes_of(results)
    return [*maps[:1], *maps[1:][-1:]]


def scope(results: Results) -> str:
    if not packages.complete():
        return "The pictures need Python packages that are not installed yet. Analyse and Export offer to install them."
    from cardiacmr.report.conventions import scope_of

    return scope_of(results)


def bullseye_png(bullseye: Any) -> bytes:
    from cardiacmr.report.pictures import png_of

    picture = Image.fromarray(bullseye.pixels())
    picture.thumbnail((400, 500), Image.Resampling.BILINEAR)
    return png_of(np.asarray(picture))


def histogram_svg(edges: np.ndarray, muscle: np.ndarray, scar: np.ndarray, threshold: float) -> bytes:
    """Heights go with the root of the count, so that a small scar shows beside the peak of healthy muscle."""
    width, height, inset = 800, 180, 12  # the inset is about half of a slider's handle
    places = np.linspace(inset, width - inset, len(edges))
    parts = [f'{_SVG} width="{width}" height="{height}"><rect width="{width}" height="{height}" fill="#1b2430"/>']
    for counts, key in ((muscle, EPI), (scar, SCAR)):
        tops = height - (height - inset) * np.sqrt(counts / muscle.max())
        outline = "".join(f"V{top:.1f}H{right:.1f}" for top, right in zip(tops, places[1:], strict=True))
        colour = ",".join(str(round(255 * share)) for share in LOOKS[key].colour)
        parts.append(f'<path fill="rgb({colour})" d="M{inset} {height}{outline}V{height}Z"/>')
    if np.isfinite(threshold):
        parts.append(f'<path stroke="white" stroke-width="3" d="M{np.interp(threshold, edges, places):.1f} 0V{height}"/>')
    return "".join([*parts, "</svg>"]).encode()
