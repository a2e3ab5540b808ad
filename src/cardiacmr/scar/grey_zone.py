"""The grey zone, which is the muscle in and beside the scar that enhances only in part, and its core."""

import numpy as np

from cardiacmr.scar.wall import PEAK_PERCENTILE, Wall
from cardiacmr.study import Label, scar_of

LOW, HIGH = 0.35, 0.5
REACH_MM = 5.0  # further off, such grey levels are blood or fat blurred into the wall
DEFINITION = (
    f"{100 * LOW:.0f}-{HIGH:.0%} of the range from remote muscle to the scar's peak, within {REACH_MM:.0f} mm of the scar"
)


def grey_zone_and_core(wall: Wall, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Two masks that never overlap, and are empty without scar. The core is what lies above the grey zone, with the MVO in it."""
    scar, mvo, enhancement = labels == Label.SCAR, labels == Label.MVO, wall.levels.enhancement
    if not scar.any():
        return scar, scar_of(labels)
    peak = np.percentile(enhancement[scar], PEAK_PERCENTILE)
    near = wall.myocardium.mask & ~mvo & (wall.myocardium.distance_mm(scar) <= REACH_MM)
    return near & (enhancement >= LOW * peak) & (enhancement < HIGH * peak), mvo | (near & (enhancement >= HIGH * peak))
