"""A case to the results folder that the command line writes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from cardiacmr.io import write_analysis
from cardiacmr.io.anonymous import anonymised
from cardiacmr.mrml.case import Case
from cardiacmr.mrml.origin import with_source
from cardiacmr.study import Progress


def prepare_export(
    case: Case, folder: Path, kinds: Sequence[str] = (), *, report: bool = True, anonymous: bool = False, overwrite: bool = False
) -> Callable[[Progress], list[Path]]:
    """The work, which touches no node. `kinds` are among `io.EXPORTS`."""
    analysis, dicom = case.current(), case.images.dicom

    def work(progress: Progress) -> list[Path]:
        study = analysis.study
        if any(kind.startswith("dicom") for kind in kinds):
            progress(0.1, "Reading the DICOM images")
            study = with_source(study, dicom)
        written, files = replace(analysis, study=study), {}
        written = anonymised(written) if anonymous else written
        if report:
            from cardiacmr.report import render_report  # needs packages that Slicer lacks at first

            progress(0.3, "Making the report")
            files["report.html"] = render_report(written, anonymous=anonymous).encode()
        progress(0.6, "Writing")
        return write_analysis(written, folder, overwrite=overwrite, exports=kinds, extra_files=files, anonymous=anonymous)

    return work
