"""Which slices belong to a ventricle in each phase. At the base this one choice moves a volume by a tenth."""

import numpy as np

from cardiacmr.measure.function import LEAST_PHASES

LV_FROM, RV_FROM = 0.65, 0.55


def slices_inside(presence: np.ndarray, least: float) -> np.ndarray:
    """Per (phase, slice), whether it is part of the ventricle. A slice enters and leaves at most once in a heartbeat."""
    count = len(presence)
    if count < LEAST_PHASES:
        return presence > least
    sums = np.cumsum(np.tile(presence - least, (2, 1)), 0)
    before, length = np.ogrid[:count, : count + 1]
    gains = (sums[before + length] - sums[before]).reshape(-1, presence.shape[1])
    before, length = np.divmod(gains.argmax(0), count + 1)
    return np.asarray((np.arange(count)[:, None] - before - 1) % count < length)
