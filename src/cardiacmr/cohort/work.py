"""What a worker does with one case: the pipeline, with the reader's corrected stacks measured and not analysed again."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from cardiacmr.cohort.case import PREVIEW, CohortCase
from cardiacmr.cohort.digests import digest, digests_of
from cardiacmr.cohort.origin import ORIGIN, Origin
from cardiacmr.cohort.status import Status, corrected_parts, status_of
from cardiacmr.editing.corrections import Corrections
from cardiacmr.errors import InputError, Option, Private
from cardiacmr.examination import LongAxisView
from cardiacmr.io import list_series, read_study
from cardiacmr.io.folder.anonymous import anonymised_exam
from cardiacmr.io.folder.file_names import LABELS
from cardiacmr.io.folder.staging import locked
from cardiacmr.measure.long_axis.views import named_views
from cardiacmr.pipeline.job import Job
from cardiacmr.pipeline.long_axis import read_long_axis_cines
from cardiacmr.pipeline.read_folder import OtherImagesError, StoredStack, read_stack_folder
from cardiacmr.pipeline.run import analyse_files
from cardiacmr.pipeline.stack_choice import find_stacks
from cardiacmr.pipeline.write_folder import AnalysedStack, JobResult, write_folder
from cardiacmr.results import read_results
from cardiacmr.study import Study
from cardiacmr.version import __version__


def analyse_case(case: CohortCase) -> str:
    """Write the case's results, or return why that is not possible. Nothing about one study may stop the others."""
    try:
        if case.version != __version__:
            raise InputError(f"A worker has cardiacmr {__version__}. Install {case.version} on every machine.")
        for folder in filter(Path.is_dir, {case.folder, *case.parts.values()}):
            with locked(folder):  # puts back what a killed run had moved aside
                pass
        status = status_of(case)
        if not status.is_valid:  # it is valid where a worker died between writing and answering
            _analyse(case, overwrite=case.overwrite or status in (Status.CORRECTED, Status.UNFINISHED))
    except InputError as error:
        return _reason(error, case)
    except OSError as error:
        return _reason(InputError(f"A file cannot be used ({error.strerror or type(error).__name__}): ", Private(error)), case)
    except Exception as error:  # noqa: BLE001
        return f"An unexpected {type(error).__name__} ended the analysis. Run this study alone to see where."
    return ""


def _analyse(case: CohortCase, *, overwrite: bool) -> None:
    from cardiacmr.cohort.preview import preview_of  # slow to import

    settings, entry = digests_of(case)  # taken first, so that a study that changes meanwhile is noticed
    job = case.job
    stored = {task: _read_corrected(folder, case.entry, job.jobs[task]) for task, folder in corrected_parts(case).items()}
    corrected = [_measure_again(case, job.jobs[task], study, stack) for task, (study, stack) in stored.items()]
    if isinstance(job, Job):
        job = replace(job, report=job.report or stored[job.task][1].has_report) if stored else _with_contours(job, case.entry)
    result = analyse_files(job, [case.entry], finished=corrected, prepare=lambda study: _with_sex(study, case))
    # The options of an automatic analysis are the cohort's, and must not pass for a reader's corrections in a later run.
    stacks = [stack if stack.analysis.task in stored else replace(stack, corrections=Corrections()) for stack in result.stacks]
    errors = {task: _without_folders(error, case) for task, error in result.errors.items()}
    views = _long_axis_views(case, *stored["cine"]) if "cine" in stored else result.long_axis_views
    result = JobResult(tuple(stacks), errors, long_axis_views=views)
    exam = anonymised_exam(result.exam) if job.anonymous else result.exam
    sex = exam.analyses[0].study.patient.sex
    origin = Origin(settings=settings, input=entry, results=digest(*exam.results), sex=sex, refusals=exam.refusals)
    files = {ORIGIN: origin.to_json(), PREVIEW: preview_of(exam)}
    if status_of(case) is not Status.REVIEWED:  # a reader may have begun meanwhile
        write_folder(job, result, case.folder, overwrite=overwrite, extra_files=files)


def _read_corrected(folder: Path, entry: Path, job: Job) -> tuple[Study, StoredStack]:
    """A corrected stack's folder, and those of the entry's images that it was made from."""
    if read_results(folder)["task"] == job.task:
        for study in _stacks_in(entry, job):
            with suppress(OtherImagesError):
                return study, read_stack_folder(folder, study)
    raise InputError(
        "The corrected contours in this study's folder were drawn on other images, and are left as they are. "
        "Move that folder away to analyse the study anew, or measure contours of these images into it."
    )


def _long_axis_views(case: CohortCase, study: Study, stored: StoredStack) -> tuple[LongAxisView, ...]:
    """Those of a corrected cine, which is not read again with its examination."""
    with suppress(InputError):
        cines = read_long_axis_cines(find_stacks(case.job.jobs["cine"], [case.entry])["cine"])
        return named_views(cines, study, stored.segmentation.labels)
    return ()


def _stacks_in(entry: Path, job: Job) -> Iterator[Study]:
    """The stack that the job takes, then the entry's others, since the reader may have named one. Raises if none is readable."""
    first_error, any_read = None, False
    try:
        yield read_study([entry], task=job.task, series=job.series)
        any_read = True
    except InputError as error:
        first_error = error
    for series in list_series([entry]):
        with suppress(InputError):
            yield read_study([entry], task=job.task, series=series.key)
            any_read = True
    if first_error and not any_read:
        raise first_error


def _measure_again(case: CohortCase, job: Job, study: Study, stored: StoredStack) -> AnalysedStack:
    """Measure a reader's contours with the cohort's options, and with the reader's corrections where the cohort sets none."""
    corrections = replace(stored.corrections, papillary=None)  # one convention holds for the whole cohort
    options = Corrections.of(job.options).applied_to(corrections.applied_to(job.options))
    segmentation = replace(stored.segmentation, warnings=(), edited=True)  # the method's warnings were about its own contours
    analysis = replace(job, options=options).measure(_with_sex(study, case), segmentation)
    exports = sorted({*job.exports, *stored.exports})
    return AnalysedStack(analysis, corrections, exports, [case.entry, case.parts[job.task] / LABELS])


def _with_contours(job: Job, entry: Path) -> Job:
    """The job with the entry's own contour file in place of the pattern."""
    if not job.contours:
        return job
    found = list(entry.glob(str(job.contours)))
    if len(found) != 1:
        raise InputError(
            "The pattern of ", Option("--contours"), f" matches {len(found)} files in this study. It must match one."
        )
    return replace(job, contours=found[0])


def _with_sex(study: Study, case: CohortCase) -> Study:
    return replace(study, patient=replace(study.patient, sex=case.demographics.sex or study.patient.sex))


def _reason(error: InputError, case: CohortCase) -> str:
    return _without_folders(error, case).message(anonymous=case.job.anonymous)


def _without_folders(error: InputError, case: CohortCase) -> InputError:
    """The error with the case's paths cut down to their names, so that the tables do not depend on where the cohort lies."""

    def shortened(part: Private) -> Private:
        return Private(str(part).replace(str(case.entry), case.entry.name).replace(str(case.folder), case.folder.name))

    return InputError(*(shortened(part) if isinstance(part, Private) else part for part in error.parts))
