"""One heart as a whole examination."""

from typing import Any

from cardiacmr.phantom.cine import cine_phantom
from cardiacmr.phantom.lge import lge_phantom
from cardiacmr.phantom.truth import Phantom


def examination_phantom(*, phases: int = 20, **imaging: Any) -> tuple[Phantom, Phantom]:
    """A cine with long-axis views, and an LGE stack of the same left ventricle at end diastole, in the same place.

    Args:
        imaging: fields of `Scanner`, such as `shape`, `slices`, `centre_mm` and `rotation_deg`.
    """
    shared: dict[str, Any] = {"edv_ml": 150.0, "wall_mm": 7.5, "slices": 12, **imaging}
    return cine_phantom(phases=phases, long_axis=True, **shared), lge_phantom(**shared)
