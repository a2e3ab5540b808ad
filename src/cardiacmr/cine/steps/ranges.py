"""Refusing a parameter that would give a meaningless result."""

from cardiacmr.errors import InputError


def check_ranges(parameters: object, **ranges: tuple[float, float]) -> None:
    """Raise `InputError` unless each named field lies between its least and its greatest value."""
    for name, (least, most) in ranges.items():
        if not least <= (value := getattr(parameters, name)) <= most:
            raise InputError(f"The parameter {name} must lie between {least:g} and {most:g}, not {value:g}.")
