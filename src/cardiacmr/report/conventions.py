"""The conventions behind a report's numbers, in words."""

from cardiacmr.measure.conventions import DENSITY_G_PER_ML
from cardiacmr.study import Results

_SCAR_SCOPE = (
    "The automatic methods are made for infarcts. Mid-wall, epicardial or diffuse enhancement may go unlabelled, "
    "so a result of no scar does not exclude myocarditis or cardiomyopathy."
)


def scope_of(results: Results) -> str:
    """What a reader must know before trusting the headline numbers."""
    return _SCAR_SCOPE if results["task"] == "scar" else ""


def conventions_of(results: Results) -> list[str]:
    """Whole sentences of plain text."""
    sentences = [
        f"Volumes are sums of discs, {results['slice_spacing_mm']:.3g} mm apart. "
        f"Mass is volume times {DENSITY_G_PER_ML} g/mL. Indexed values use Mosteller's body surface area.",
        *(_cine(results) if results["task"] == "cine" else _scar()),
    ]
    if source := results["rv_insertion_source"]:
        anchor = "a given point" if source == "given" else "found from the right ventricle"
        sentences.append(
            f"AHA segments are thirds of the slices with a closed ring, counted from the anterior RV insertion ({anchor}). "
            "Segment 17 is not seen in the short axis."
        )
    return [*sentences, "Slices and phases count from 1. No normal ranges are applied."]


def _cine(results: Results) -> list[str]:
    if results["phases_chosen"]:
        phases = "The reader chose the phase of end diastole (ED), of end systole (ES), or both."
    elif len(results["lv_volumes_ml"]) == 2:
        phases = "The study has two phases: the larger volume is taken as end diastole (ED) and the smaller as end systole (ES)."
    else:
        phases = "End diastole (ED) and end systole (ES) are the phases of each ventricle's largest and smallest volume."
    if results["rv_es_phase"] is not None:
        phases += f" The RV's are phases {results['rv_ed_phase'] + 1} and {results['rv_es_phase'] + 1}."
    return [
        phases,
        f"Papillary muscles and trabeculae count as {results['papillary']}. LV mass is taken at ED.",
        "Wall thickness is measured along radial chords in the slice, which reads high where the wall slopes towards the apex.",
    ]


def _scar() -> list[str]:
    return [
        "Myocardium includes scar, and scar includes microvascular obstruction (MVO).",
        "Transmurality is the scar's share of a radial chord; a segment's is the mean over all its chords, scarred or not.",
    ]
