"""Files in, a folder of results out: what a single run, the demo and each study of a cohort do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cardiacmr.analysis import analyse_cine, analyse_scar
from cardiacmr.io import check_output, read_labels, read_study, write_analysis
from cardiacmr.io.exports import check_exports
from cardiacmr.measure import measure_cine, measure_scar
from cardiacmr.options import CineOptions, ScarOptions
from cardiacmr.study import Analysis, Progress, Segmentation, Study, Task, no_progress


@dataclass(frozen=True, kw_only=True)
class Job:
    """Everything that decides a result but the study itself.

    Attributes:
        labels: finished labels, in one file or one per phase, which are measured as they are.
        contours: a label file whose myocardium a scar method keeps.
    """

    task: Task
    options: CineOptions | ScarOptions
    series: str | None = None
    labels: tuple[Path, ...] = ()
    contours: Path | None = None
    label_map: Mapping[int, int] | None = None
    report: bool = True
    anonymous: bool = False
    exports: tuple[str, ...] = ()

    def run(self, inputs: Sequence[Path], out: Path, *, overwrite: bool = False, progress: Progress = no_progress) -> Analysis:
        check_output(out, overwrite=overwrite)
        progress(0, "Reading")
        analysis = self.analyse(self.read(inputs), progress)
        progress(1, "Writing")
        self.write(analysis, out, overwrite=overwrite)
        return analysis

    def read(self, inputs: Sequence[Path]) -> Study:
        return read_study(inputs, task=self.task, series=self.series)

    def analyse(self, study: Study, progress: Progress = no_progress) -> Analysis:
        check_exports(study, self.exports)
        if self.labels:
            return self._measure(study, read_labels(self.labels, study, label_map=self.label_map))
        if isinstance(self.options, CineOptions):
            return analyse_cine(study, self.options, progress=progress)
        contours = read_labels(self.contours, study, label_map=self.label_map) if self.contours else None
        return analyse_scar(study, self.options, contours=contours, progress=progress)

    def write(self, analysis: Analysis, out: Path, *, overwrite: bool, extra_files: Mapping[str, bytes] | None = None) -> None:
        files = dict(extra_files or {})
        if self.report:
            from cardiacmr.report import render_report  # a run without a report does not pay for its imports

            files["report.html"] = render_report(analysis, anonymous=self.anonymous).encode()
        write_analysis(analysis, out, overwrite=overwrite, exports=self.exports, extra_files=files)

    def _measure(self, study: Study, labels: np.ndarray) -> Analysis:
        segmentation = Segmentation(labels, "given labels", edited=True)
        if isinstance(self.options, CineOptions):
            return Analysis("cine", study, segmentation, measure_cine(study, segmentation, self.options))
        return Analysis("scar", study, segmentation, measure_scar(study, segmentation, self.options))
