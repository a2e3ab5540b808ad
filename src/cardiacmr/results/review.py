"""What a reader says of an examination: the checks that were reviewed, the reader's own scores and text, and the signature."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from cardiacmr.results.common import StoredNotice
from cardiacmr.results.tasks import Results
from cardiacmr.results.wall_motion import MotionScore
from cardiacmr.study import Task

ReviewStatus = Literal["unread", "in_progress", "signed"]
STATUS_NAMES: dict[ReviewStatus, str] = {"unread": "Unread", "in_progress": "In progress", "signed": "Signed"}
EnhancementScore = Literal["none", "subendocardial", "transmural", "midwall", "epicardial", "insertion"]
NO_LEGAL_SIGNATURE = "Signing records a review. It is no legal signature."


class CheckKey(NamedTuple):
    """Tells one check from another. It leaves out the text, whose numbers change with every correction."""

    task: Task
    code: str
    slice: int | None
    phase: int | None

    @classmethod
    def of(cls, task: Task, warning: StoredNotice) -> "CheckKey":
        return cls(task, warning["code"], warning["slice"], warning["phase"])


@dataclass(frozen=True, kw_only=True)
class Review:
    """The reader's word, which overrules the software's.

    Attributes:
        time: of the signature, in ISO 8601 with its offset from UTC.
        wall_motion: the reader's own score for some AHA segments, by their numbers from 1. So is `enhancement`.
        text: the findings as the reader edited them, or None where the software's stand.
        text_basis: the software's findings at the time of that edit.
        signed_text: the findings that were signed, whoever wrote them.
    """

    status: ReviewStatus = "unread"
    reader: str = ""
    time: str = ""
    reviewed_checks: tuple[CheckKey, ...] = ()
    wall_motion: Mapping[int, MotionScore] = field(default_factory=dict)
    enhancement: Mapping[int, EnhancementScore] = field(default_factory=dict)
    aneurysm: bool = False
    thrombus: bool = False
    text: str | None = None
    text_basis: str = ""
    signed_text: str = ""

    def is_open(self, task: Task, warning: StoredNotice) -> bool:
        """Whether the warning is a check that the reader has not ticked."""
        return warning["level"] == "check" and CheckKey.of(task, warning) not in self.reviewed_checks

    def open_checks(self, parts: Iterable[Results]) -> list[StoredNotice]:
        return [warning for results in parts for warning in results["warnings"] if self.is_open(results["task"], warning)]

    def final_findings(self, automatic: Sequence[str]) -> list[str]:
        """The lines that stand: those that were signed, else the reader's, else the `automatic` ones."""
        text = (self.status == "signed" and self.signed_text) or self.text  # an anonymous copy has no signed text
        return list(automatic) if text is None else text.splitlines()

    def is_text_outdated(self, automatic: Sequence[str]) -> bool:
        """Whether the software's findings have changed since the reader edited them."""
        return self.status != "signed" and self.text is not None and self.text_basis.splitlines() != list(automatic)
