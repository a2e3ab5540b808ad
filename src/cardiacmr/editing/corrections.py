"""All that a reader decided about one stack, apart from its contours. Scenes, results folders and cohorts all hold it."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Literal, NamedTuple, TypeVar

from cardiacmr.options import ApexPoint, AtrialOutline, AtrialSeed, Caliper, Options, Share, Valve, ValvePoint, ViewShift
from cardiacmr.study import Ventricle, Voxel

TaskOptions = TypeVar("TaskOptions", bound=Options)


class RemovedContour(NamedTuple):
    """The contours of an apical image that the reader took out, as `segments.as_text` packs them, so that they can come back."""

    ventricle: Ventricle
    phase: int
    slice: int
    masks: str


@dataclass(frozen=True, kw_only=True)
class Corrections:
    """A field is None or empty where the reader decided nothing. Those that are named as an option is take that option's place.

    Attributes:
        implied_shares: those that keep a slice out of the other phases, once the reader has taken it out in diastole.
        placed_valves: the valves and phases whose points the reader placed. The other `valve_points` were tracked from them.
        placed_apex: the phases in which the reader placed the apex. The other `apex_points` were tracked from them.
        all_above: whether the reader's threshold makes scar of all muscle at or above it, with no clean-up.
        slice_thresholds: the grey levels that the reader set for single slices, as (slice, level).
        rejected_mvo: the mask of the MVO in rejected lesions, as `segments.as_text` packs it. It returns with its lesion.
    """

    height_cm: float | None = None
    weight_kg: float | None = None
    age_years: float | None = None
    sex: Literal["male", "female"] | None = None
    rv_insertions: tuple[Voxel, ...] = ()

    seed: Voxel | None = None
    papillary: Literal["cavity", "mass"] | None = None
    ed_phase: int | None = None
    es_phase: int | None = None
    rv_ed_phase: int | None = None
    rv_es_phase: int | None = None
    shares: tuple[Share, ...] = ()
    implied_shares: tuple[Share, ...] = ()
    removed_contours: tuple[RemovedContour, ...] = ()
    valve_points: tuple[ValvePoint, ...] = ()
    placed_valves: tuple[tuple[Valve, int], ...] = ()
    apex_points: tuple[ApexPoint, ...] = ()
    placed_apex: tuple[int, ...] = ()
    atrial_seeds: tuple[AtrialSeed, ...] = ()
    atrial_outlines: tuple[AtrialOutline, ...] = ()
    calipers: tuple[Caliper, ...] = ()
    view_shifts: tuple[ViewShift, ...] = ()

    remote: tuple[Voxel, ...] = ()
    threshold: float | None = None
    all_above: bool | None = None
    slice_thresholds: tuple[tuple[int, float], ...] = ()
    rejected_mvo: str | None = None

    @classmethod
    def of(cls, options: Options) -> "Corrections":
        """The options that speak of one study. What papillary muscle counts as is a convention of the whole run."""
        names = {field.name for field in fields(cls)} - {"papillary"}
        return cls(**{name: value for name, value in vars(options).items() if name in names})

    def applied_to(self, options: TaskOptions) -> TaskOptions:
        """The options, with the reader's decision wherever there is one."""
        decided = replace(self, shares=(*self.shares, *self.implied_shares)).as_json()
        return replace(options, **{name: value for name, value in decided.items() if hasattr(options, name)})

    @property
    def planes(self) -> tuple[Any, ...]:
        """All that moves a valve plane."""
        return self.shares, self.implied_shares, self.valve_points, self.view_shifts if self.valve_points else ()

    @property
    def changes_volumes(self) -> bool:
        return self != self.without_volume_changes()

    def without_volume_changes(self) -> "Corrections":
        """Without what moves a ventricle's base or its phases."""
        return replace(
            self, ed_phase=None, es_phase=None, rv_ed_phase=None, rv_es_phase=None, shares=(), implied_shares=(), valve_points=()
        )

    def as_json(self) -> dict[str, Any]:
        """What was decided, by name, in values that `json` can write."""
        return {name: value for name, value in vars(self).items() if value not in (None, ())}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Corrections":
        values = {name: _as_tuples(value) for name, value in stored.items()}
        values |= {name: tuple(record(*each) for each in values[name]) for name, record in _RECORDS.items() if name in values}
        return cls(**values)


_RECORDS = {
    "shares": Share,
    "implied_shares": Share,
    "removed_contours": RemovedContour,
    "valve_points": ValvePoint,
    "apex_points": ApexPoint,
    "atrial_seeds": AtrialSeed,
    "atrial_outlines": AtrialOutline,
    "calipers": Caliper,
    "view_shifts": ViewShift,
}
"""The fields whose items JSON turns into bare lists."""


def _as_tuples(value: Any) -> Any:
    return tuple(map(_as_tuples, value)) if isinstance(value, list | tuple) else value
