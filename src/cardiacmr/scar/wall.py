"""The wall, prepared once for whichever method classifies it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cardiacmr.scar.levels import Levels, find_levels, levels_at
from cardiacmr.scar.myocardium import Myocardium
from cardiacmr.scar.presence import infarct_zone
from cardiacmr.scar.unfolding import Unfolding
from cardiacmr.study import Segmentation, Study, Voxel

PEAK_PERCENTILE = 95
LOWEST_PEAK = 0.2


@dataclass(frozen=True, eq=False)
class Wall:
    """What every method starts from. Each part is worked out when it is first needed.

    Attributes:
        automatic: the levels without the reader's remote points.
        first_pass: for the network alone, what it labelled while it found the contours.
    """

    study: Study
    myocardium: Myocardium
    automatic: Levels
    remote: tuple[Voxel, ...] = ()
    first_pass: Segmentation | None = None

    @cached_property
    def levels(self) -> Levels:
        return levels_at(self.myocardium, self.remote, self.automatic) if self.remote else self.automatic

    @cached_property
    def unfolding(self) -> Unfolding:
        return Unfolding(self.myocardium)

    @cached_property
    def zone(self) -> np.ndarray:
        """The myocardium in the chords that may hold scar. It is empty in a healthy heart."""
        return infarct_zone(self.myocardium, self.automatic)

    @cached_property
    def peak(self) -> float:
        """The scar's highest enhancement, short of single bright voxels. With no scar it is that of blood."""
        values = self.levels.enhancement[self.zone & self.myocardium.middle]
        return max(float(np.percentile(values, PEAK_PERCENTILE)), LOWEST_PEAK) if values.size else 1.0


def prepare_wall(
    study: Study, contours: np.ndarray, remote: tuple[Voxel, ...] = (), first_pass: Segmentation | None = None
) -> Wall:
    myocardium = Myocardium(study, contours)
    return Wall(study, myocardium, find_levels(myocardium), remote, first_pass)
