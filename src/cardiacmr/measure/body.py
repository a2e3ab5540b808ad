"""Age, sex, body size and surface area."""

from cardiacmr.errors import InputError
from cardiacmr.options import Options
from cardiacmr.results.common import BodySize, Sex
from cardiacmr.results.warnings import measuring as warn
from cardiacmr.study import Notice, Patient

SEXES: dict[str, Sex] = {"m": "male", "male": "male", "f": "female", "female": "female"}
OLDEST_YEARS = 120
_HEIGHT_CM = (35, 250)
_WEIGHT_KG = (1, 400)
_BODY_MASS_INDEX = (8, 100)


def body_fault(height_cm: float | None, weight_kg: float | None) -> str | None:
    """A sentence that says why these cannot be a person's, or None."""
    if height_cm is not None and not _HEIGHT_CM[0] <= height_cm <= _HEIGHT_CM[1]:
        return f"A height of {height_cm:g} cm is not plausible."
    if weight_kg is not None and not _WEIGHT_KG[0] <= weight_kg <= _WEIGHT_KG[1]:
        return f"A weight of {weight_kg:g} kg is not plausible."
    if height_cm and weight_kg and not _BODY_MASS_INDEX[0] <= weight_kg / (height_cm / 100) ** 2 <= _BODY_MASS_INDEX[1]:
        return f"A height of {height_cm:g} cm with a weight of {weight_kg:g} kg is not plausible."
    return None


def check_person(options: Options) -> None:
    if options.age_years is not None and not 0 <= options.age_years <= OLDEST_YEARS:
        raise InputError(f"An age of {options.age_years:g} is not plausible. Give it in years.")
    if options.sex not in (None, *SEXES.values()):
        raise InputError(f"The sex is 'male' or 'female', not {options.sex!r}. Leave it out where neither range fits.")


def body_size(patient: Patient, options: Options) -> tuple[BodySize, list[Notice]]:
    """Age, sex, height, weight and Mosteller's area. What the user gave comes before the header, and nothing is guessed."""
    check_person(options)
    age = patient.age_years if options.age_years is None else options.age_years
    sex = options.sex or SEXES.get(patient.sex.lower())
    height = options.height_cm or patient.height_cm or None
    weight = options.weight_kg or patient.weight_kg or None
    notices = []
    if fault := body_fault(height, weight):
        notices.append(warn.BODY_SIZE_IMPLAUSIBLE(fault=fault))
        height, weight = options.height_cm, options.weight_kg
    elif (options.height_cm or options.weight_kg) and not (height and weight):
        notices.append(warn.BODY_SIZE_INCOMPLETE(missing="weight" if height else "height"))
    area = (height * weight / 3600) ** 0.5 if height and weight else None
    return {"age_years": age, "sex": sex, "height_cm": height, "weight_kg": weight, "bsa_m2": area}, notices
