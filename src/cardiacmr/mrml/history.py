"""Undo and redo. Each step is the whole of what a reader can correct, so every kind of correction takes its turn."""

from typing import Any, NamedTuple

from cardiacmr.mrml.result import Content, Result
from cardiacmr.study import Voxel

_MOST_STEPS = 100


class Step(NamedTuple):
    """Steps share the packed masks that they have in common."""

    result: Result
    content: Content
    settings: dict[str, Any]
    insertions: tuple[Voxel, ...]


class History:
    """It lasts until the next analysis, and is not saved with the scene."""

    def __init__(self) -> None:
        self._steps: list[Step] = []
        self._place = -1

    def record(self, step: Step) -> None:
        if not self._steps or step != self._steps[self._place]:
            self._steps = [*self._steps[: self._place + 1], step][-_MOST_STEPS - 1 :]
            self._place = len(self._steps) - 1

    def amend(self, step: Step) -> None:
        """Replace the present step, and keep those that can be redone."""
        self._steps[self._place] = step

    def can_move(self, by: int) -> bool:
        return self._place + by in range(len(self._steps))

    def move(self, by: int) -> Step:
        self._place += by
        return self._steps[self._place]

    def replace_result(self, old: Result, new: Result) -> None:
        self._steps = [step._replace(result=new) if step.result is old else step for step in self._steps]
