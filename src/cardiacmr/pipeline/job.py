"""The settings of a run: a `Job` for one stack, and an `ExamJob` for an examination."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from cardiacmr.analysis import analyse_cine, analyse_scar
from cardiacmr.cine.steps.base_slices import with_valve_planes
from cardiacmr.io import check_exports, read_labels
from cardiacmr.measure import measure_cine, measure_scar
from cardiacmr.measure.long_axis.following import with_tracks
from cardiacmr.measure.ranges import RangeTable, with_normal_ranges
from cardiacmr.options import CineOptions, ScarOptions
from cardiacmr.pipeline.read_folder import given_segmentation
from cardiacmr.results import Results
from cardiacmr.results.analysis import Analysis
from cardiacmr.study import Progress, Segmentation, Study, Task, no_progress
from cardiacmr.tasks import TASKS


@dataclass(frozen=True, kw_only=True)
class Job:
    """Everything that decides a stack's results but its images. The type of `options` tells the task.

    Attributes:
        labels: finished labels, in one file or one per phase, which are measured as they are.
        contours: a label file whose myocardium a scar method keeps. In a cohort, a pattern inside each study's folder.
        exports: any of `io.EXPORTS`.
        ranges: a site's own normal ranges, as `read_range_table` gives them.
    """

    options: CineOptions | ScarOptions
    series: str | None = None
    labels: tuple[Path, ...] = ()
    contours: Path | str | None = None
    label_map: Mapping[int, int] | None = None
    report: bool = True
    anonymous: bool = False
    exports: Sequence[str] = ()
    ranges: RangeTable | None = None

    @property
    def task(self) -> Task:
        return next(task for task, kind in TASKS.items() if isinstance(self.options, kind.options))

    @property
    def jobs(self) -> dict[Task, "Job"]:
        """The job of each part, as an `ExamJob` has them."""
        return {self.task: self}

    @property
    def priors(self) -> tuple[Results, ...]:
        """Only an examination is compared with earlier results."""
        return ()

    @property
    def label_files(self) -> list[Path]:
        return [*self.labels, *([Path(self.contours)] if self.contours else [])]

    def part_folders(self, folder: Path) -> dict[Task, Path]:
        """Where each part's results go. A single stack has the folder to itself."""
        return {self.task: folder}

    def with_tracked_points(self, study: Study, views: Sequence[Study]) -> "Job":
        """The job with its hinges and apex tracked through all phases, on the examination's long-axis cines."""
        return replace(self, options=with_tracks(self.options, study, views)) if isinstance(self.options, CineOptions) else self

    def analyse(
        self, study: Study, progress: Progress = no_progress, cine: Analysis | None = None, out: Path | None = None
    ) -> Analysis:
        """Segment and measure the stack. The `cine` of the same visit shows a scar method where the myocardium is.

        `out` is the stack's results folder, whose valve planes hold for labels that correct its own.
        """
        check_exports(study, self.exports)
        if self.labels:
            return self.measure(study, given_segmentation(self.labels, study, self.label_map, out))
        if isinstance(self.options, CineOptions):
            return self.with_site_ranges(analyse_cine(study, self.options, progress=progress))
        contours = read_labels(self.contours, study, label_map=self.label_map) if self.contours else None
        return analyse_scar(study, self.options, contours=contours, cine=cine, progress=progress)

    def measure(self, study: Study, segmentation: Segmentation) -> Analysis:
        """Measure a finished segmentation."""
        if isinstance(self.options, CineOptions):
            segmentation = with_valve_planes(study, segmentation, self.options)
            return self.with_site_ranges(Analysis("cine", study, segmentation, measure_cine(study, segmentation, self.options)))
        from cardiacmr.measure.lge.grey_zone import with_grey_zone  # imported late, so that a cine run starts faster

        segmentation = with_grey_zone(study, segmentation, self.options)
        return Analysis("scar", study, segmentation, measure_scar(study, segmentation, self.options))

    def with_site_ranges(self, analysis: Analysis) -> Analysis:
        """The analysis rated against the job's own normal ranges, if it has any. Only a cine has normal ranges."""
        if self.ranges and analysis.results["task"] == "cine":
            return replace(analysis, results=with_normal_ranges(analysis.results, self.ranges))
        return analysis


@dataclass(frozen=True, kw_only=True)
class ExamJob:
    """Everything that decides an examination's results but its images. Its `report` and `anonymous` hold for all parts.

    Attributes:
        series: the stacks to take where the headers do not single them out, at most one for each task.
        priors: an earlier examination's results, as `read_priors` gives them.
    """

    cine: Job = field(default_factory=lambda: Job(options=CineOptions()))
    scar: Job = field(default_factory=lambda: Job(options=ScarOptions()))
    series: tuple[str, ...] = ()
    priors: tuple[Results, ...] = ()
    report: bool = True
    anonymous: bool = False

    @property
    def task(self) -> str:
        return "exam"

    @property
    def jobs(self) -> dict[Task, Job]:
        """The job of each part, in the order of analysis."""
        return {job.task: replace(job, report=False, anonymous=self.anonymous) for job in (self.cine, self.scar)}

    def part_folders(self, folder: Path) -> dict[Task, Path]:
        """Where each part's results go."""
        return {task: folder / task for task in self.jobs}
