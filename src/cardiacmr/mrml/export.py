"""A case to the results folder that the command line writes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from cardiacmr.io import write_analysis
from cardiacmr.mrml.case import Case
from cardiacmr.mrml.origin import with_source
from cardiacmr.study import Progress


def prepare_export(
    case: Case, folder: Path, kinds: Sequence[str] = (), *, report: bool = True, anonymous: bool = False, overwrite: bool = False
) -> Callable[[Progress], list[Path]]:
    """The work, which touches no node. `kinds` are among `io.EXPORTS`."""
    from cardiacmr.report import render_report  # needs packages that Slicer lacks at first

    analysis, dicom = case.current(), case.images.dicom

    def work(progress: Progress) -> list[Path]:
        study = analysis.study
        if any(kind.startswith("dicom") for kind in kinds):
            progress(0.1, "Reading the DICOM images")
            study = with_source(study, dicom)
        progress(0.3, "Making the report")
        files = {"report.html": render_report(analysis, anonymous=anonymous).encode()} if report else {}
        progress(0.6, "Writing")
        return write_analysis(replace(analysis, study=study), folder, overwrite=overwrite, exports=kinds, extra_files=files)

    return work
