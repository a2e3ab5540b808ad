"""What one examination gave."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from cardiacmr.results.tasks import Results
from cardiacmr.study import Analysis, Task

TASKS: tuple[Task, ...] = ("cine", "scar")
SUBJECTS: dict[Task, str] = {"cine": "Ventricular function", "scar": "Late enhancement"}


@dataclass(frozen=True, eq=False)
class ExamAnalysis:
    """The analyses of one patient's examination: all that its report needs.

    Attributes:
        analyses: at most one of each task.
        refusals: why a task has none although the examination has images for it.
        priors: an earlier examination's results, at most one of each task.
    """

    analyses: tuple[Analysis, ...]
    refusals: Mapping[Task, str] = field(default_factory=dict)
    priors: tuple[Results, ...] = ()

    def part(self, task: Task) -> Analysis | None:
        return next((analysis for analysis in self.analyses if analysis.task == task), None)

    @property
    def results(self) -> list[Results]:
        """The cine's first."""
        return [analysis.results for task in TASKS if (analysis := self.part(task))]
