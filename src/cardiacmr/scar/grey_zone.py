"""The grey zone: muscle in and beside the scar that enhances only in part."""

import numpy as np

from cardiacmr.scar.levels import Levels
from cardiacmr.scar.myocardium import Myocardium
from cardiacmr.scar.wall import PEAK_PERCENTILE
from cardiacmr.study import Label

LOW, HIGH = 0.35, 0.5
REACH_MM = 5.0  # further off, such grey levels are blood or fat blurred into the wall
DEFINITION = (
    f"{100 * LOW:.0f}-{HIGH:.0%} of the range from remote muscle to the scar's peak, within {REACH_MM:.0f} mm of the scar"
)


def grey_zone(myocardium: Myocardium, levels: Levels, labels: np.ndarray) -> np.ndarray:
    """It is empty without scar, and never holds MVO. It overlaps scar that was labelled at less than half of the peak."""
    scar = labels == Label.SCAR
    if not scar.any():
        return scar
    peak = np.percentile(levels.enhancement[scar], PEAK_PERCENTILE)
    partly = (levels.enhancement >= LOW * peak) & (levels.enhancement < HIGH * peak)
    return partly & myocardium.mask & (labels != Label.MVO) & (myocardium.distance_mm(scar) <= REACH_MM)
