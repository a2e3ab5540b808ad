"""A worklist's study while it is in the scene: showing it, saving the reader's work as it goes, and writing it back."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import slicer

from cardiacmr.cohort.anonymity import is_numbered
from cardiacmr.cohort.worklist import cohort_files, refresh_study
from cardiacmr.editing.corrections import Corrections
from cardiacmr.io.exports.kinds import exports_among
from cardiacmr.io.folder.file_names import LABELS, digest_of
from cardiacmr.io.folder.manifest import read_manifest
from cardiacmr.io.folder.output import in_anonymous_cohort
from cardiacmr.io.folder.review_file import StoredReview, write_review
from cardiacmr.mrml.cases.case import Case
from cardiacmr.mrml.export import prepare_writing
from cardiacmr.mrml.logic import LOGICS, remove_examination
from cardiacmr.mrml.scene.drafts import Draft
from cardiacmr.mrml.scene.nodes import in_scene
from cardiacmr.mrml.worklist.drafting import draft_of, restore
from cardiacmr.mrml.worklist.loading import LoadedStudy, job_of
from cardiacmr.results.review import Review
from cardiacmr.study import Task


class _State(NamedTuple):
    """All that is saved."""

    review: Review
    corrections: dict[Task, Corrections]
    drafts: dict[Task, Draft]


class OpenStudy:
    """Making one adds the study to the scene and gives it the views. `case` is its cine, or else its late enhancement."""

    def __init__(self, loaded: LoadedStudy) -> None:
        self.entry, self.claim = loaded.entry, loaded.claim
        of_stacks = (kind for each in loaded.stacks.values() for kind in each.stored.exports)
        self.exports = sorted({*of_stacks, *exports_among(read_manifest(self.entry.folder).files)})
        self._is_anonymous = in_anonymous_cohort(self.entry.folder) or is_numbered(self.entry.folder)
        logic = LOGICS[next(iter(loaded.stacks))]()
        stacks = {task: each.stack for task, each in loaded.stacks.items()}
        self.case: Case = logic.add_stacks(stacks, self.entry.name, [self.entry.images or ""])
        logic.show_layout()
        for case in self.case.reading.cases:
            restore(case, loaded.stacks[case.task])
            if loaded.review.status == "signed":
                case.reading.keep_as_signed(loaded.stacks[case.task].stored.results)
        self.case.reading.store(loaded.review)
        for case in self.case.reading.cases:
            case.refresh(always=loaded.review.status == "signed")
        self.case.display.focus()
        self._saved, self._written = self._state(), loaded.review
        self._corrections = self._saved.corrections
        self._unfinished: Callable[[], None] | None = None

    @property
    def is_in_scene(self) -> bool:
        return in_scene(self.case.node) and bool(self.case.volume)

    def prepare_saving(self) -> Callable[[], None] | None:
        """The work of saving what the reader has done since the last call, if anything. A signed study gets its new results."""
        reading = self.case.reading
        if not self.is_in_scene or any(each.tools.drags.active for each in reading.cases) or self._state() == self._saved:
            return None
        if reading.review.status == "unread":
            reading.change()
        review, corrections, drafts = self._saved = self._state()
        self._corrections = self._corrections | corrections  # a stack that has left the scene keeps its own
        stored, folder = StoredReview(review, self._corrections), self.entry.folder
        job = replace(job_of(self.entry), anonymous=self._is_anonymous)
        is_newly_signed = review.status == "signed" and review != self._written
        exam = reading.exam
        write = prepare_writing(self.case, job, folder, self.exports, overwrite=True) if is_newly_signed else None

        def save(stored: StoredReview) -> None:
            parts = job.part_folders(folder)
            files = {task: each._replace(basis=digest_of(parts[task] / LABELS)).as_bytes() for task, each in drafts.items()}
            write_review(folder, stored, files)

        def work() -> None:
            self._unfinished = work
            if write:  # the reader's work is safe first, and the signature comes last
                save(replace(stored, review=replace(review, status="in_progress")))
                write(cohort_files(folder, exam))
            save(stored)
            if write or review.status != self._written.status:
                refresh_study(folder.parent, folder)
            self._written, self._unfinished = review, None

        return work

    def retry_saving(self) -> None:
        """Repeat the last work of saving if it failed. This touches no node, and must run after that work."""
        if self._unfinished:
            self._unfinished()

    def close(self) -> None:
        """Take the study out of the scene. The claim is the caller's to release, once the work has been saved."""
        if self.is_in_scene:
            scene = slicer.mrmlScene
            scene.StartState(scene.BatchProcessState)  # or the views would be updated for each node
            try:
                remove_examination(self.case)
            finally:
                scene.EndState(scene.BatchProcessState)

    def _stored_corrections(self, case: Case) -> Corrections:
        return replace(case.corrections, age_years=None, sex=None) if self._is_anonymous else case.corrections

    def _state(self) -> _State:
        prior = "" if self._is_anonymous else self.case.state.prior  # a path often names the patient
        cases = self.case.reading.cases
        drafts = {each.task: draft for each in cases if (draft := draft_of(each, prior))}
        return _State(
            self.case.reading.review, {each.task: self._stored_corrections(each) for each in cases if each.task in drafts}, drafts
        )
