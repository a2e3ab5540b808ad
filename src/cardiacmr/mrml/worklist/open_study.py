"""A worklist's study while it is in the scene: showing it, saving the reader's work as it goes, and writing it back."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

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
from cardiacmr.mrml.cases.undo import History
from cardiacmr.mrml.export import prepare_writing
from cardiacmr.mrml.logic import LOGICS, remove_examination
from cardiacmr.mrml.scene.drafts import Draft
from cardiacmr.mrml.scene.nodes import in_scene
from cardiacmr.mrml.scene.own_segments import OwnSegment, add_own_segments, own_segments_of
from cardiacmr.mrml.scene.state import CaseState
from cardiacmr.mrml.worklist.loading import LoadedStack, LoadedStudy, job_of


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
            _restore(case, loaded.stacks[case.task], signed=loaded.review.status == "signed")
        self.case.reading.store(loaded.review)
        for case in self.case.reading.cases:
            case.refresh(always=loaded.review.status == "signed")
        self.case.display.focus()
        self._saved, self._listed_status = self._state(), loaded.review.status

    @property
    def is_in_scene(self) -> bool:
        return in_scene(self.case.node) and bool(self.case.volume)

    def prepare_saving(self) -> Callable[[], None] | None:
        """The work of saving what the reader has done since the last call, if anything. A signed study gets its new results."""
        reading = self.case.reading
        if not self.is_in_scene or any(each.tools.is_in_use for each in reading.cases) or self._state() == self._saved:
            return None
        if reading.review.status == "unread":
            reading.change()
        self._saved, folder = self._state(), self.entry.folder
        stored = StoredReview(reading.review, {each.task: self._stored_corrections(each) for each in reading.cases})
        prior = "" if self._is_anonymous else self.case.state.prior  # a path often names the patient
        drafts = {
            each.task: Draft(each.history.present.content, "", prior, _own_segments(each))
            for each in reading.cases
            if each.history.present
        }
        job = replace(job_of(self.entry), anonymous=self._is_anonymous)
        is_signed, is_news = stored.review.status == "signed", stored.review.status != self._listed_status
        exam, write = reading.exam, prepare_writing(self.case, job, folder, self.exports, overwrite=True) if is_signed else None
        self._listed_status = stored.review.status

        def save(review: StoredReview) -> None:
            parts = job.part_folders(folder)
            files = {task: each._replace(basis=digest_of(parts[task] / LABELS)).as_bytes() for task, each in drafts.items()}
            write_review(folder, review, files)

        def work() -> None:
            if write:  # the reader's work is safe first, and the signature comes last
                save(replace(stored, review=replace(stored.review, status="in_progress")))
                write(cohort_files(folder, exam))
            save(stored)
            if is_news or is_signed:
                refresh_study(folder.parent, folder)

        return work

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

    def _state(self) -> list[Any]:
        reading = self.case.reading
        work = ((each.history.present, each.corrections, _own_segments(each)) for each in reading.cases)
        return [reading.review, self.case.state.prior, *work]


def _own_segments(case: Case) -> tuple[OwnSegment, ...]:
    return tuple(own_segments_of(case.result, case.images)) if case.result and case.history.present else ()


def _restore(case: Case, loaded: LoadedStack, *, signed: bool) -> None:
    results, draft = loaded.stored.results, loaded.draft
    result = case.add_result(loaded.segmentation)
    if draft:
        result.restore(case.images, draft.content)
        add_own_segments(result, case.images, draft.own_segments)
    case.correct(loaded.corrections)
    ranges = {"normal_ranges": results["normal_ranges"], "normal_ranges_note": results["normal_ranges_note"]}
    basis = case.range_basis(loaded.stored_corrections)
    CaseState.change(case.node, stored_ranges=ranges | {"basis": basis}, prior=draft.prior if draft else "")
    case.history = History(case)
    if signed:
        case.reading.keep_as_signed(results)
