"""The reader's review of a case's examination: ticks, scores, text, the comparison with an earlier one, and the signature."""

import hashlib
import json
from dataclasses import asdict, replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cardiacmr.editing.segments import PAPILLARY
from cardiacmr.errors import InputError
from cardiacmr.io.folder.priors import read_priors, with_checked_priors
from cardiacmr.io.folder.review_file import review_from_json
from cardiacmr.mrml.scene.state import CaseState
from cardiacmr.report.findings import findings_of_exam
from cardiacmr.results import Results
from cardiacmr.results.exam import ExamAnalysis
from cardiacmr.results.review import CheckKey, Review
from cardiacmr.results.stored import migrated_results
from cardiacmr.study import Segmentation, Study

if TYPE_CHECKING:
    from cardiacmr.mrml.cases.case import Case


class Reading:
    """One review covers a case and its partner.

    Attributes:
        prior_problem: why the earlier examination that was chosen is left out.
    """

    def __init__(self, case: "Case") -> None:
        self._case = case
        self.prior_problem: InputError | None = None
        self._exam: tuple[Any, ExamAnalysis] | None = None

    @property
    def cases(self) -> list["Case"]:
        """The case and its partner, with the cine first."""
        return sorted(filter(None, (self._case, self._case.partner)), key=lambda each: each.task)

    @property
    def analysed_cases(self) -> list["Case"]:
        return [each for each in self.cases if each.analysis]

    @property
    def review(self) -> Review:
        stored = next(filter(None, (each.state.review for each in self.cases)), None)
        return review_from_json(stored) if stored else Review()

    def store(self, review: Review) -> None:
        for case in self.cases:
            CaseState.change(case.node, review=asdict(review))

    def change(self, **fields: Any) -> None:
        """Set fields of the `Review`. That reopens a signed study."""
        self.store(replace(self.review, status="in_progress", reader="", time="", signed_text="", **fields))
        for case in self.cases:
            CaseState.change(case.node, signed_results=None, signed_inputs="")

    def tick(self, check: CheckKey, *, reviewed: bool = True) -> None:
        others = tuple(each for each in self.review.reviewed_checks if each != check)
        self.change(reviewed_checks=(*others, check) if reviewed else others)

    def untick_all(self) -> None:
        """New contours have not been looked at, whatever was said of the old ones. The partner's ticks hold."""
        ticks = self.review.reviewed_checks
        if (kept := tuple(each for each in ticks if each.task != self._case.task)) != ticks:
            self.change(reviewed_checks=kept)

    def write_text(self, text: str | None) -> None:
        """The reader's own findings, or with None the software's. A later edit leaves outdated findings outdated."""
        review, automatic = self.review, "\n".join(self.automatic_findings)
        self.change(text=None if text == automatic else text, text_basis=automatic if review.text is None else review.text_basis)

    def confirm_text(self) -> None:
        """The reader's own findings hold for the numbers as they are now."""
        self.change(text_basis="\n".join(self.automatic_findings))

    def compare_with(self, folder: Path | str | None) -> None:
        """Choose the results of an earlier examination of this patient, or none. Another patient's are refused."""
        if folder:
            with_checked_priors(replace(self.exam, priors=read_priors([folder])))
        for case in self.cases:
            CaseState.change(case.node, prior=str(folder or ""))
        self.change()

    @property
    def exam(self) -> ExamAnalysis:
        """The examination as of the last `refresh`, with the review and the earlier results."""
        analyses, prior = tuple(each.analysis for each in self.cases if each.analysis), self._case.state.prior
        if not self._exam or self._exam[0] != (analyses, prior):
            exam, self.prior_problem = ExamAnalysis(analyses), None
            try:
                exam = with_checked_priors(replace(exam, priors=read_priors([prior]))) if prior and analyses else exam
            except InputError as error:
                self.prior_problem = error
            self._exam = (analyses, prior), exam
        return replace(self._exam[1], review=self.review)

    @property
    def automatic_findings(self) -> list[str]:
        return findings_of_exam(self.exam) if self.analysed_cases else []

    @property
    def obstacle(self) -> str:
        """Why the study cannot be signed now. It is empty where it can."""
        review = self.review
        if not self._case.analysis or any(each.result and not each.analysis for each in self.cases):
            return "Signing needs the study's numbers."
        if count := len(review.open_checks(self.exam.results)):
            return f"Review and tick the open check{'s' * (count > 1)} before signing."
        if review.is_text_outdated(self.automatic_findings):
            return "Your findings are out of date. Bring them up to date before signing."
        return ""

    def sign(self, reader: str) -> None:
        """Record that this reader has reviewed the study. Its numbers and text then stay as they are until an edit."""
        for case in self.cases:
            case.refresh()
        if obstacle := self.obstacle or ("" if reader.strip() else "Give the reader's name before signing."):
            raise InputError(obstacle)
        review, now = self.review, datetime.now().astimezone().isoformat(timespec="seconds")
        text = "\n".join(review.final_findings(self.automatic_findings))
        self.store(replace(review, status="signed", reader=reader.strip(), time=now, signed_text=text))
        for case in self.analysed_cases:
            case.reading.keep_as_signed(case.current().results)

    def keep_as_signed(self, results: Results) -> None:
        """These results stand for the case's present contours and corrections, whatever a later release would measure."""
        analysis = self._case.current()
        inputs = self._inputs(analysis.study, analysis.segmentation)
        CaseState.change(self._case.node, signed_results=results, signed_inputs=inputs)

    def signed_results(self, study: Study, segmentation: Segmentation) -> Results | None:
        """The results that were signed, unless the case has been edited since. The study is then reopened."""
        state = self._case.state
        if self.review.status != "signed":
            return None
        if state.signed_results and state.signed_inputs == self._inputs(study, segmentation):
            return migrated_results(json.loads(json.dumps(state.signed_results)))
        self.change()
        return None

    def _inputs(self, study: Study, segmentation: Segmentation) -> str:
        """Numbers are rounded, because saving a scene changes the last digits of positions."""
        settings = json.dumps([self._case.corrections.as_json(), 1000 * study.geometry.voxel_ml], sort_keys=True)
        digest = hashlib.sha256(repr(json.loads(settings, parse_float=lambda text: round(float(text), 2) + 0.0)).encode())
        is_painted = self._case.result and PAPILLARY in self._case.result.changed  # merely showing the muscles is no edit
        for mask in (segmentation.labels, segmentation.papillary if is_painted else None, segmentation.grey_zone):
            digest.update(b"" if mask is None else mask.tobytes())
        return digest.hexdigest()
