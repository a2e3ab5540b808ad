"""Carrying out a job: reading the images, analysing each stack, and writing the results."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from cardiacmr.editing.corrections import Corrections
from cardiacmr.errors import InputError, Option, Part
from cardiacmr.examination import Examination, LongAxisView
from cardiacmr.io.folder.file_names import RESULTS
from cardiacmr.io.folder.priors import check_prior, read_priors, with_checked_priors
from cardiacmr.io.folder.review_file import check_not_reviewed
from cardiacmr.io.read.files import Paths, existing
from cardiacmr.measure import check_options
from cardiacmr.measure.body import body_size
from cardiacmr.measure.long_axis.following import with_outlines
from cardiacmr.measure.long_axis.views import named_views
from cardiacmr.options import CineOptions, ScarOptions
from cardiacmr.pipeline.job import ExamJob, Job
from cardiacmr.pipeline.long_axis import read_long_axis_cines
from cardiacmr.pipeline.stack_choice import find_stacks, read_stack
from cardiacmr.pipeline.write_folder import AnalysedStack, JobResult, check_folder, write_folder
from cardiacmr.results.analysis import Analysis
from cardiacmr.results.exam import ExamAnalysis
from cardiacmr.results.warnings.exam import OTHER_DAY
from cardiacmr.study import Progress, Study, Task, no_progress
from cardiacmr.tasks import TASKS

_RELATIVE_DURATION: dict[Task, float] = {"cine": 0.7, "scar": 0.3}


def run_job(
    job: Job | ExamJob, inputs: Sequence[Path], out: Path, *, overwrite: bool = False, progress: Progress = no_progress
) -> tuple[ExamAnalysis, list[Path]]:
    """Analyse the input into the folder `out`. Returns the analyses and the paths that `write_folder` gives."""
    check_folder(job, out, overwrite=overwrite)
    parts = job.part_folders(out)
    unlabelled = [task for task, part in job.jobs.items() if not part.labels]  # given labels are an edit, which reopens a study
    if any((parts[task] / RESULTS).exists() for task in unlabelled):
        check_not_reviewed(out)
    result = analyse_files(job, inputs, progress, out=out)
    progress(1, "Writing")
    return with_checked_priors(result.exam), write_folder(job, result, out, overwrite=overwrite)


def analyse_exam(
    paths: Paths,
    cine: CineOptions | None = None,
    scar: ScarOptions | None = None,
    *,
    series: Sequence[str] = (),
    prior: Path | str | None = None,
    progress: Progress = no_progress,
) -> ExamAnalysis:
    """Analyse the cine and the late enhancement that an examination holds. Raises `InputError` where neither can be.

    Args:
        series: the stacks to take where the headers do not single them out, as `read_examination` names one.
        prior: the results folder of an earlier examination of this patient. Another patient's or a later one is refused.
    """
    job = ExamJob(
        cine=Job(options=cine or CineOptions()),
        scar=Job(options=scar or ScarOptions()),
        series=(series,) if isinstance(series, str) else tuple(series),
        priors=read_priors([prior] if prior else []),
    )
    return with_checked_priors(analyse_files(job, existing(paths), progress).exam)


def analyse_files(
    job: Job | ExamJob,
    inputs: Sequence[Path],
    progress: Progress = no_progress,
    *,
    finished: Sequence[AnalysedStack] = (),
    prepare: Callable[[Study], Study] = lambda study: study,
    out: Path | None = None,
) -> JobResult:
    """Analyse the stack of each of the job's tasks. A refused stack stops no other; if all are refused, this raises.

    So does a fault in what the user gave beside the images: in labels, options or an earlier examination.

    Args:
        finished: stacks that need no analysis, such as those that a reader has corrected.
        prepare: is applied to each stack once it is read.
        out: the folder that the results are for, as `Job.analyse` takes it.
    """
    stacks = {stack.analysis.task: stack for stack in finished}
    waiting = {task: part for task, part in job.jobs.items() if task not in stacks}
    progress(0, "Reading")
    examinations = find_stacks(job, inputs) if waiting else {}
    errors: dict[Task, InputError] = {}
    views: tuple[LongAxisView, ...] = ()
    for task, part in waiting.items():
        if task not in examinations:
            if part.labels:
                raise InputError(
                    "The examination has no stack for the labels that were given. Name it with ", Option("--series"), "."
                )
            continue
        try:
            study = prepare(read_stack(examinations[task], task, confirmed=bool(job.series) or len(examinations) == 1))
            along = read_long_axis_cines(examinations[task]) if task == "cine" else []
        except InputError as error:
            errors[task] = error
            continue
        check_options(study, part.options)
        for prior in (each for each in job.priors if each["task"] == task):
            check_prior(prior, study, body_size(study.patient, part.options)[0])
        part = part.with_tracked_points(study, along)
        try:
            study, cine = _paired(study, stacks["cine"].analysis, examinations) if "cine" in stacks else (study, None)
            analysis = part.analyse(
                study, _progress_of(task, list(job.jobs), progress), cine, out and job.part_folders(out)[task]
            )
            if isinstance(part.options, CineOptions):
                views = named_views(along, study, analysis.segmentation.labels)
                if (options := with_outlines(part.options, study, views)) != part.options:
                    part = replace(part, options=options)
                    analysis = part.measure(study, analysis.segmentation)
            stacks[task] = AnalysedStack(analysis, Corrections.of(part.options), part.exports, [*inputs, *part.label_files])
        except InputError as error:
            if part.labels:
                raise
            errors[task] = error
    if not stacks:
        raise _combined(errors)
    return JobResult(tuple(stacks[task] for task in TASKS if task in stacks), errors, job.priors, long_axis_views=views)


def _paired(study: Study, cine: Analysis, examinations: Mapping[Task, Examination]) -> tuple[Study, Analysis | None]:
    """The study, with a warning if the cine is of another day, and the cine if both share their patient coordinates."""
    if len({study.patient.study_date, cine.study.patient.study_date} - {""}) > 1:
        return replace(study, warnings=(*study.warnings, OTHER_DAY())), None
    spaces = {stack.space for task, each in examinations.items() for stack in each.series if task in stack.tasks}
    return study, cine if len(spaces) == 1 else None


def _progress_of(task: Task, tasks: Sequence[Task], progress: Progress) -> Progress:
    """The callback for one task's stretch of the whole job's progress."""
    durations = [_RELATIVE_DURATION[each] for each in tasks]
    before = sum(durations[: tasks.index(task)])
    return lambda share, step: progress((before + _RELATIVE_DURATION[task] * share) / sum(durations), step)


def _combined(errors: Mapping[Task, InputError]) -> InputError:
    """One error for all parts. A cause that they share is given once."""
    if len(set(map(str, errors.values()))) == 1:
        return next(iter(errors.values()))
    parts: list[Part] = []
    for task, error in errors.items():
        parts += [f"{TASKS[task].subject}: ", *error.parts, " "]
    return InputError(*parts[:-1])
