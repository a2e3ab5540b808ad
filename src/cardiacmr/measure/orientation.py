"""Which end of the stack is the apex, and where the anterior RV insertion lies."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from cardiacmr.errors import InputError
from cardiacmr.measure.labelled import LabelledHeart
from cardiacmr.results.warnings import measuring as warn
from cardiacmr.study import Label, Notice, Voxel, wall_of

_USUAL_APEX_LPS = np.array([0.65, -0.55, -0.52])
_USUAL_ANTERIOR_WALL_LPS = np.array([0.0, -0.45, 0.89])
_LEAST_TAPER, _CLEAR_TAPER = 0.1, 0.35
_SEPTUM_DEG = (30, 170)
_RV_CONTACT_MM = 5.0
_RAYS = 180


@dataclass(frozen=True)
class Anchor:
    """The anterior RV insertion.

    Attributes:
        angle: its direction from the cavity's centre in radians, from the columns' direction towards the rows'.
        turn: +1 where the septum follows at larger angles, else -1.
    """

    angle: float
    turn: int
    source: Literal["given", "rv"]


def apex_step(heart: LabelledHeart, phase: int) -> int | None:
    """+1 where the slices run from base to apex, -1 the other way, None where neither shape nor position tells.

    A clear taper decides; else the way that a heart lies in the patient; else a slight taper.
    """
    along = heart.geometry.voxel_to_lps[:3, 2] @ _USUAL_APEX_LPS / heart.geometry.slice_mm
    by_position = int(np.sign(along)) if heart.geometry.oriented and abs(along) > 0.5 else None
    areas = 2 * heart.cavity_ml[phase] + heart.wall_ml[phase]
    slices = heart.ringed(phase)
    if len(slices) < 3:
        slices = np.flatnonzero(areas)
    if len(slices) >= 2:
        offsets = slices - slices.mean()
        taper = offsets @ areas[slices] / (offsets @ offsets) * np.ptp(slices) / areas[slices].max()
        if abs(taper) >= (_CLEAR_TAPER if by_position else _LEAST_TAPER):
            return -int(np.sign(taper))
    return by_position


def find_anchor(heart: LabelledHeart, phase: int, step: int | None, insertions: tuple[Voxel, ...]) -> Anchor | Notice:
    """The anchor of the AHA segments, or the warning that says why there is none."""
    if step is None or len(heart.ringed(phase)) < 3:
        return warn.TOO_FEW_RINGS()
    septum = septum_of(heart, phase, step)
    usual_turn = _usual_turn(heart, step) if heart.geometry.oriented else None
    if insertions:
        return _given_anchor(heart, phase, insertions, septum, usual_turn)
    if septum is None or usual_turn is None:
        cause = "the right ventricle is not segmented" if septum is None else "the image's orientation in the patient is unknown"
        return warn.NO_INSERTIONS(cause=cause)
    middle, before, after = septum
    anterior, inferior = (middle + before, middle + after)[::usual_turn]
    if step * heart.geometry.voxel_to_lps[0, 2] < 0 and not _is_more_anterior(heart, anterior, inferior):
        return warn.NO_INSERTIONS(cause="the heart appears mirrored in the patient")
    return Anchor(anterior, usual_turn, "rv")


def _given_anchor(
    heart: LabelledHeart, phase: int, insertions: tuple[Voxel, ...], septum: tuple[float, ...] | None, usual_turn: int | None
) -> Anchor | Notice:
    anterior, *others = (direction_of(heart, phase, voxel) for voxel in insertions)
    onward = others[0] if others else septum[0] if septum else None
    if onward is None:
        return (
            Anchor(anterior, usual_turn, "given")
            if usual_turn
            else warn.NO_INSERTIONS(cause="one point does not show the septum")
        )
    arc = _wrapped(onward - anterior)
    if others and not _SEPTUM_DEG[0] <= abs(np.degrees(arc)) <= _SEPTUM_DEG[1]:
        raise InputError(
            f"The RV insertion points lie {abs(np.degrees(arc)):.0f}° apart around the left ventricle, which is no septum. "
            "Put them where the right ventricle's wall meets the left ventricle's."
        )
    turn = 1 if arc > 0 else -1
    if usual_turn == -turn and not _is_more_anterior(heart, anterior, onward):
        raise InputError(
            "By the patient's orientation, the first RV insertion point is the inferior one. Give the anterior one first."
        )
    return Anchor(anterior, turn, "given")


def direction_of(heart: LabelledHeart, phase: int, voxel: Voxel) -> float:
    """The angle of a point about the centre of the nearest ringed slice."""
    slices = heart.ringed(phase)
    centre = heart.centres[phase, slices[np.argmin(np.abs(slices - voxel[2]))]]
    down, right = (np.subtract(voxel[1::-1], [span.start for span in heart.box]) - centre) * heart.geometry.pixel_mm
    if not 5 <= np.hypot(down, right) <= 70:
        raise InputError(
            f"An RV insertion point lies {np.hypot(down, right):.0f} mm from the middle of the left ventricle. "
            "Put it where the right ventricle's wall meets the left ventricle's, as column, row and slice."
        )
    return float(np.arctan2(down, right))


def septum_of(heart: LabelledHeart, phase: int, step: int) -> tuple[float, float, float] | None:
    """The middle of the arc along which the RV touches the LV, and its ends' angles from there: medians over base and middle."""
    slices = heart.ringed(phase)[::step]
    slices = slices[: round(2 * len(slices) / 3)]
    angles, (rays, radii) = np.arange(_RAYS) * (2 * np.pi / _RAYS), heart.rays(phase, slices, _RAYS, 0.75)
    epicardium = (wall_of(rays) * radii).max(-1, keepdims=True)
    touching = ((rays == Label.RV.value) & (radii < epicardium + _RV_CONTACT_MM)).any(-1)
    touching = touching[touching.sum(-1) * 360 / _RAYS >= _SEPTUM_DEG[0]]
    if not touching.size:
        return None
    middle = float(np.angle(touching.sum(0) @ np.exp(1j * angles)))
    ends = [(arc.min(), arc.max()) for arc in (_wrapped(angles[rays_on] - middle) for rays_on in touching)]
    before, after = np.median(ends, axis=0)
    return middle, float(before), float(after)


def _usual_turn(heart: LabelledHeart, step: int) -> int:
    """Seen from the apex, anterior wall, septum and inferior wall follow each other anticlockwise."""
    return step * int(np.sign(np.linalg.det(heart.geometry.voxel_to_lps[:3, :3])))


def _is_more_anterior(heart: LabelledHeart, first: float, second: float) -> bool:
    across, down = _USUAL_ANTERIOR_WALL_LPS @ heart.geometry.voxel_to_lps[:3, :2] / heart.geometry.pixel_mm[::-1]
    return bool(across * (np.cos(first) - np.cos(second)) + down * (np.sin(first) - np.sin(second)) > 0)


def _wrapped(angle: Any) -> Any:
    return (angle + np.pi) % (2 * np.pi) - np.pi
