"""Which slices belong to a ventricle in each phase. At the base this one choice moves a volume by a tenth."""

import numpy as np

LV_FROM, RV_FROM = 0.55, 0.45
CYCLE_PHASES = 10  # from here on, the phases are taken to be one whole heartbeat


def slices_inside(presence: np.ndarray, least: float) -> np.ndarray:
    """Per (phase, slice), whether it is part of the ventricle. A slice enters and leaves at most once in a heartbeat."""
    count = len(presence)
    if count < CYCLE_PHASES:
        return presence > least
    start, length, phase = np.ogrid[:count, : count + 1, :count]
    spells = ((phase - start) % count < length).reshape(-1, count)
    return np.asarray(spells[(spells @ (presence - least)).argmax(0)].T)
