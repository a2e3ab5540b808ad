"""The valves' hinges. The case's settings hold every phase's; two markups nodes show those of the phase on show."""

from typing import NamedTuple

import numpy as np

from cardiacmr import palette
from cardiacmr.measure import track_valve_points
from cardiacmr.mrml.long_axis import LongAxes
from cardiacmr.mrml.mouse import Tool, is_placing, voxels_in
from cardiacmr.mrml.nodes import LPS_TO_RAS
from cardiacmr.mrml.volumes import Images
from cardiacmr.options import Valve, ValvePoint

_COLOURS: dict[Valve, str] = {"mitral": palette.CAVITY, "tricuspid": palette.RV}
_IN_VIEW = 0.1  # of a long-axis slice's thickness


class Hinge(NamedTuple):
    """In the study's voxels, so that it moves with a transform. It is `given` by the reader, or else tracked."""

    valve: Valve
    phase: int
    given: bool
    voxel: list[float]
    doubtful: bool = False


def valve_points(hinges: list[Hinge], images: Images) -> tuple[ValvePoint, ...]:
    places = images.world_at([hinge.voxel for hinge in hinges]) @ LPS_TO_RAS[:3, :3]
    return tuple(
        ValvePoint(each.valve, each.phase, left, back, up, each.doubtful)
        for each, (left, back, up) in zip(hinges, places.tolist(), strict=True)
    )


class Valves:
    def __init__(self, long_axes: LongAxes) -> None:
        self._long_axes = long_axes
        self.tools = {valve: Tool("Fiducial", f"{valve.title()} valve") for valve in _COLOURS}
        self._shown: dict[Valve, tuple[int, list[list[float]], np.ndarray]] = {}  # the phase, the hinges, and the node's points
        self._untracked: set[Valve] = set()

    def start(self, valve: Valve, images: Images, hinges: list[Hinge]) -> None:
        """Let the reader click on both hinges in one view."""
        self._show(valve, images, hinges)
        self.tools[valve].place(2)

    def apply(self, images: Images, hinges: list[Hinge], *, dragging: bool) -> list[Hinge]:
        """The hinges with what the reader did to the markups. The other phases follow once the mouse lets go."""
        for valve, (phase, _, before) in list(self._shown.items()):
            node = self.tools[valve].node
            if not node or is_placing(node) or np.array_equal(voxels := voxels_in(node, images), before):
                continue
            if len(voxels) == len(before) + 2:
                phase, voxels = images.phase, voxels[-2:]
                hinges = [each for each in hinges if each.valve != valve or not self._is_replaced(each, images, phase, voxels)]
                del self._shown[valve]
            elif len(voxels) == len(before):
                hinges = [each for each in hinges if (each.valve, each.phase) != (valve, phase)]
                self._shown[valve] = phase, voxels.tolist(), voxels
            else:  # one hinge alone says nothing
                del self._shown[valve]
                continue
            hinges = [*hinges, *(Hinge(valve, phase, True, voxel) for voxel in voxels.tolist())]
            self._untracked.add(valve)
        while self._untracked and not dragging:
            hinges = self._tracked(self._untracked.pop(), images, hinges)
        return hinges

    def show(self, images: Images, hinges: list[Hinge]) -> None:
        for valve, tool in self.tools.items():
            if is_placing(tool.node):
                continue
            if not any(each.valve == valve for each in hinges):
                tool.close()
            elif not tool.node or self._shown.get(valve, ())[:2] != (images.phase, _voxels(hinges, valve, images.phase)):
                self._show(valve, images, hinges)

    def _show(self, valve: Valve, images: Images, hinges: list[Hinge]) -> None:
        voxels, tool = _voxels(hinges, valve, images.phase), self.tools[valve]
        tool.show(images, voxels, palette.shares(_COLOURS[valve]))
        self._shown[valve] = images.phase, voxels, voxels_in(tool.node, images)

    def _is_replaced(self, hinge: Hinge, images: Images, phase: int, pair: np.ndarray) -> bool:
        """By a new pair: in the same long-axis cine, or in the same phase where the pair lies in none."""
        for view in map(Images, self._long_axes.volumes):
            *in_pair, in_hinge = np.abs(view.voxels_at(images.world_at([*pair, hinge.voxel]))[:, 2]) < _IN_VIEW
            if all(in_pair):
                return bool(in_hinge)
        return hinge.phase == phase

    def _tracked(self, valve: Valve, images: Images, hinges: list[Hinge]) -> list[Hinge]:
        """A phase in which the reader set one point is theirs as a whole."""
        own = [each for each in hinges if each.valve == valve]
        given = {each.phase for each in own if each.given}
        points = valve_points([each for each in own if each.phase in given], images)
        points = track_valve_points(points, images.study(), self._long_axes.studies())
        voxels = images.voxels_at(np.array([each.lps_mm for each in points]) @ LPS_TO_RAS[:3, :3]).round(4).tolist()
        tracked = [
            Hinge(valve, each.phase, each.phase in given, voxel, each.doubtful)
            for each, voxel in zip(points, voxels, strict=True)
        ]
        return [*(each for each in hinges if each.valve != valve), *tracked]


def _voxels(hinges: list[Hinge], valve: Valve, phase: int) -> list[list[float]]:
    return [each.voxel for each in hinges if (each.valve, each.phase) == (valve, phase)]
