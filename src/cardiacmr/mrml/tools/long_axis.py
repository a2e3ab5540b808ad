"""The apex, the atria's outlines and the calipers as markups, and the points that are proposed with no click."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from cardiacmr import palette
from cardiacmr.editing.corrections import Corrections
from cardiacmr.editing.long_axis import LongAxisEditor
from cardiacmr.errors import InputError
from cardiacmr.measure.long_axis.checks import check_long_axis
from cardiacmr.measure.long_axis.proposal import Proposal, propose_points
from cardiacmr.measure.long_axis.views import named_views
from cardiacmr.mrml.scene.images import Images
from cardiacmr.mrml.scene.positions import positions_of, untransformed_study, voxels_of
from cardiacmr.mrml.tools.mouse import Tool, is_placing, voxels_in
from cardiacmr.options import ApexPoint, AtrialSeed, Caliper, CineOptions, Position

if TYPE_CHECKING:
    from cardiacmr.mrml.cases.cine import CineCase

Target = Literal["apex", "la", "ra", "caliper"]
_COLOURS = {"apex": palette.MYOCARDIUM, "la": palette.GREY_ZONE, "ra": palette.REMOTE, "caliper": palette.SCAR}
_MIN_OUTLINE_POINTS = 3


class _Mark(NamedTuple):
    """`moved` gives the corrections once the reader has dragged it to these positions."""

    kind: str
    target: Target
    positions: tuple[Position, ...]
    moved: Callable[[Corrections, tuple[Position, ...]], Corrections]


class LongAxisMarks:
    """Those of the phase on show. `problem` says why the reader's last click marked nothing."""

    def __init__(self, case: "CineCase") -> None:
        self._case = case
        self._shown: dict[str, tuple[Tool, _Mark, np.ndarray]] = {}
        self._pointer, self._proposed = Tool("Fiducial", "Mark"), Tool("Fiducial", "Proposed points")
        self._target: tuple[Target, str] = "apex", ""
        self._proposal: tuple[Any, Proposal] = None, Proposal()
        self._editor: tuple[Any, LongAxisEditor] | None = None
        self.problem: InputError | None = None

    @property
    def tools(self) -> list[Tool]:
        return [self._pointer, self._proposed, *(tool for tool, _, _ in self._shown.values())]

    def editor(self) -> LongAxisEditor:
        """The same one, with what it has worked out, until the images or the result are other ones."""
        case = self._case
        stacks = [case.images, *map(Images, case.long_axes.volumes)]
        made_for = case.result, [images.signature() for images in stacks]
        if not self._editor or self._editor[0] != made_for:
            study, *cines = map(untransformed_study, stacks)
            views = named_views(cines, study, case.result.read(case.images).labels if case.result else None)
            self._editor = made_for, LongAxisEditor(study, views)
        return self._editor[1]

    @property
    def proposal(self) -> Proposal:
        """It is found once for each result."""
        case = self._case
        if case.result and case.result is not self._proposal[0]:
            editor = self.editor()
            self._proposal = case.result, propose_points(editor.study, case.result.read(case.images).labels, editor.views)
        return self._proposal[1] if case.result else Proposal()

    def show_proposal(self, wanted: bool) -> None:
        """As points that cannot be dragged, in their own phase."""
        images = self._case.images
        points = [each.lps_mm for kind in self.proposal for each in kind if each.phase == images.phase] if wanted else []
        if not points:
            self._proposed.close()
        elif not self._proposed.node:
            self._proposed.show(images, voxels_of(points, images), palette.shares(palette.PAPER))
            self._proposed.node.SetLocked(True)

    @property
    def placing(self) -> Target | None:
        return self._target[0] if is_placing(self._pointer.node) else None

    def start(self, target: Target | None, name: str = "") -> None:
        """Let the reader click once, or for the caliper of this `name` twice. None ends that."""
        self._pointer.close()
        self.problem = None
        if target == "caliper":
            check_long_axis(self._case.images.study(), CineOptions(calipers=(Caliper(name, (0, 0, 0), (0, 0, 0)),)))
        if target:
            self._target = target, name
            self._pointer.show(self._case.images, [], palette.shares(_COLOURS[target]))
            self._pointer.place(2 if target == "caliper" else 1)

    def apply(self, images: Images, corrections: Corrections) -> Corrections:
        """The corrections with what the reader has clicked or dragged."""
        if (node := self._pointer.node) and not is_placing(node):
            clicks = positions_of(voxels_in(node, images), images)
            self._pointer.close()
            try:
                corrections = self._marked(corrections, images.phase, clicks)
            except InputError as error:
                self.problem = error
        for name, (tool, mark, before) in list(self._shown.items()):
            if tool.node and not np.array_equal(voxels := voxels_in(tool.node, images), before):
                self._shown.pop(name)[0].close()
                with suppress(InputError):  # the mark goes back to where it was
                    if len(voxels) >= min(len(before), _MIN_OUTLINE_POINTS):
                        corrections = mark.moved(corrections, positions_of(voxels, images))
        return corrections

    def show(self, images: Images, corrections: Corrections) -> None:
        wanted = dict(self._marks(corrections, images.phase))
        for name in self._shown.keys() - wanted.keys():
            self._shown.pop(name)[0].close()
        for name, mark in wanted.items():
            tool, shown, voxels = self._shown.get(name) or (Tool(mark.kind, name), None, np.empty((0, 3)))
            if not (tool.node and shown and shown.positions == mark.positions):
                tool.show(images, voxels_of(mark.positions, images), palette.shares(_COLOURS[mark.target]))
                tool.node.GetDisplayNode().SetPropertiesLabelVisibility(mark.target == "caliper")
                voxels = voxels_in(tool.node, images)
            self._shown[name] = tool, mark, voxels

    def _marked(self, corrections: Corrections, phase: int, clicks: tuple[Position, ...]) -> Corrections:
        target, name = self._target
        if target == "caliper":
            return _with_caliper(corrections, name, clicks) if len(clicks) == 2 else corrections
        if not clicks:
            return corrections
        if target == "apex":
            return self.editor().with_apex(corrections, ApexPoint(phase, clicks[0]))
        return self.editor().with_atrium(corrections, AtrialSeed(target, phase, clicks[0]))

    def _marks(self, corrections: Corrections, phase: int) -> Iterator[tuple[str, _Mark]]:
        def apex_moved(before: Corrections, to: tuple[Position, ...]) -> Corrections:
            return self.editor().with_apex(before, ApexPoint(phase, to[0]))

        for apex in (each for each in corrections.apex_points if each.phase == phase):
            yield "Apex", _Mark("Fiducial", "apex", (apex.lps_mm,), apex_moved)
        for outline in (each for each in corrections.atrial_outlines if each.phase == phase):

            def outline_moved(before: Corrections, to: tuple[Position, ...], outline: Any = outline) -> Corrections:
                return self.editor().with_outline(before, outline._replace(points_mm=to))

            yield f"{outline.atrium.upper()}, {outline.view}", _Mark("Curve", outline.atrium, outline.points_mm, outline_moved)
        for name, *ends in corrections.calipers:

            def caliper_moved(before: Corrections, to: tuple[Position, ...], name: str = name) -> Corrections:
                return _with_caliper(before, name, to)

            yield f"Caliper {name}", _Mark("Line", "caliper", tuple(ends), caliper_moved)


def _with_caliper(corrections: Corrections, name: str, ends: tuple[Position, ...]) -> Corrections:
    others = (each for each in corrections.calipers if each.name != name)
    return replace(corrections, calipers=tuple(sorted([*others, Caliper(name, *ends)])))
