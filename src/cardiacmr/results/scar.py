"""The keys of a scar analysis. Each part is what one formula in `measure` returns, and tables follow the order here."""

from typing import Annotated, Literal, TypedDict

from cardiacmr.results.common import LV_MASS, BodySize, Mapped, Orientation, Provenance, Values
from cardiacmr.results.quantity import Group, Quantity

SCAR, LV = Group.SCAR, Group.LV


class Tissues(TypedDict):
    lv_mass_g: Annotated[float, LV_MASS]
    lv_cavity_ml: Annotated[
        float | None, Quantity("LV cavity volume", "mL", LV, meaning="At the moment of imaging, which need not be ED")
    ]
    scar_mass_g: Annotated[float, Quantity("Scar mass", "g", SCAR, digits=1, indexed=True, headline=2)]
    scar_percent: Annotated[float, Quantity("Scar share of myocardium", "%", SCAR, digits=1, headline=1, plausible=(0, 70))]
    mvo_mass_g: Annotated[float, Quantity("MVO mass", "g", SCAR, digits=1, headline=3)]
    mvo_percent: Annotated[float, Quantity("MVO share of myocardium", "%", SCAR, digits=1)]
    grey_zone_mass_g: Annotated[
        float | None, Quantity("Grey-zone mass", "g", SCAR, digits=1, meaning="Its definition is in `parameters`")
    ]
    grey_zone_percent: Annotated[float | None, Quantity("Grey-zone share of myocardium", "%", SCAR, digits=1)]
    slice_lv_mass_g: Annotated[Values, Quantity("Myocardium", "g", LV, digits=1, per="slice")]
    slice_scar_mass_g: Annotated[Values, Quantity("Scar", "g", SCAR, digits=1, per="slice")]
    slice_scar_percent: Annotated[Values, Quantity("Scar", "%", SCAR, digits=1, per="slice")]
    slice_mvo_mass_g: Annotated[Values, Quantity("MVO", "g", SCAR, digits=1, per="slice")]
    slice_mvo_percent: Annotated[Values, Quantity("MVO", "%", digits=1, per="slice")]
    slice_grey_zone_mass_g: Annotated[Values | None, Quantity("Grey zone", "g", SCAR, digits=1, per="slice")]
    slice_grey_zone_percent: Annotated[Values | None, Quantity("Grey zone", "%", digits=1, per="slice")]


class Transmurality(Mapped):
    transmurality_mean_percent: Annotated[
        float | None, Quantity("Mean transmurality of the scar", "%", SCAR, meaning="Over the chords that hold scar")
    ]
    segments_over_half_count: Annotated[int | None, Quantity("Segments over 50% transmural", "of 16", SCAR)]
    segment_scar_percent: Annotated[Values | None, Quantity("Scar", "%", SCAR, digits=1, per="segment")]
    segment_transmurality_percent: Annotated[Values | None, Quantity("Transmurality", "%", SCAR, digits=1, per="segment")]
    segment_transmurality_bin: Annotated[
        list[int | None] | None,
        Quantity(
            "Transmurality bin", "", per="segment", meaning="0 for none; 1 to 4 for (0, 25], (25, 50], (50, 75] and (75, 100]%"
        ),
    ]
    map_transmurality_percent: Annotated[
        list[Values] | None, Quantity("Transmurality", "%", per="sector", meaning="120 chords to a slice")
    ]


class ScarResults(Provenance, BodySize, Orientation, Tissues, Transmurality):
    """The content of a scar analysis' `results.json`."""

    task: Annotated[Literal["scar"], "`scar`"]
