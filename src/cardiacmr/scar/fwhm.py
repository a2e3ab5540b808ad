"""Full width at half maximum: scar is what lies above half of the way from remote muscle to the scar's peak."""

from dataclasses import dataclass

from cardiacmr.scar.thresholds import at_threshold
from cardiacmr.scar.wall import Wall
from cardiacmr.study import Progress, Segmentation


@dataclass(frozen=True)
class Parameters:
    """The method has no settings."""


def segment(wall: Wall, *, parameters: Parameters, progress: Progress) -> Segmentation:
    return at_threshold(wall, wall.peak / 2, "fwhm")
