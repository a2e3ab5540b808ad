"""Exporting a case, or a whole examination, as the results folder that the command line writes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from cardiacmr.io.folder.file_names import RESULTS
from cardiacmr.io.folder.manifest import is_made_from
from cardiacmr.io.folder.review_file import StoredReview, check_not_reviewed, write_review
from cardiacmr.measure.long_axis.views import named_views
from cardiacmr.mrml.cases.case import Case
from cardiacmr.mrml.scene.origin import with_source
from cardiacmr.pipeline.job import ExamJob, Job
from cardiacmr.pipeline.write_folder import AnalysedStack, JobResult, write_folder
from cardiacmr.study import Progress
from cardiacmr.tasks import TASKS


def prepare_export(
    case: Case,
    folder: Path,
    kinds: Sequence[str] = (),
    *,
    report: bool = True,
    anonymous: bool = False,
    overwrite: bool = False,
) -> Callable[[Progress], list[Path]]:
    """The work, which touches no node. With an analysed partner or an earlier examination it writes what `cardiacmr exam` does.

    Args:
        kinds: any of `io.EXPORTS`.
    """
    case.current()
    exam = case.reading.exam
    job: Job | ExamJob = Job(options=TASKS[case.task].options(), report=report, anonymous=anonymous)
    if len(exam.analyses) > 1 or exam.priors:
        job = ExamJob(report=report, anonymous=anonymous)
    folders = job.part_folders(folder)
    same_images = any(
        (folders[each.task] / RESULTS).exists() and is_made_from(folders[each.task], each.study) for each in exam.analyses
    )
    if exam.review.status == "unread" or not same_images:  # only a review of this study replaces one
        check_not_reviewed(folder)
    write, stored = prepare_writing(case, job, folder, kinds, overwrite=overwrite), stored_review(case)

    def work(progress: Progress) -> list[Path]:
        progress(0.1, "Writing")
        files = write({})
        if stored.review.status != "unread":
            write_review(folder, stored.anonymised() if anonymous else stored)
        return files

    return work


def prepare_writing(
    case: Case,
    job: Job | ExamJob,
    folder: Path,
    kinds: Sequence[str],
    *,
    overwrite: bool,
) -> Callable[[Mapping[str, bytes]], list[Path]]:
    """The work of writing the examination as it is now, in the layout of the `job`. It takes any further files, by name."""
    exam, cases = case.reading.exam, case.reading.analysed_cases
    cines = [view for each in cases for view in each.long_axes.studies()]
    parts = [(each.images.dicom, each.corrections_in_force(each.current().segmentation.labels)) for each in cases]

    def work(extra_files: Mapping[str, bytes]) -> list[Path]:
        stacks = []
        for analysis, (dicom, corrections) in zip(exam.analyses, parts, strict=True):
            if any(kind.startswith("dicom") for kind in kinds):
                analysis = replace(analysis, study=with_source(analysis.study, dicom))
            stacks.append(AnalysedStack(analysis, corrections, kinds))
        views = named_views(cines, exam.analyses[0].study, exam.analyses[0].segmentation.labels)
        result = JobResult(tuple(stacks), priors=exam.priors, review=exam.review, long_axis_views=views)
        return write_folder(job, result, folder, overwrite=overwrite, extra_files=extra_files)

    return work


def stored_review(case: Case) -> StoredReview:
    return StoredReview(case.reading.review, {each.task: each.corrections for each in case.reading.analysed_cases})
