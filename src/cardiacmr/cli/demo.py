"""`cardiacmr demo`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from cardiacmr.cli import arguments as shared
from cardiacmr.cli.terminal import print_warnings, progress_bar
from cardiacmr.job import Job
from cardiacmr.measure.table import rows_of
from cardiacmr.options import CineOptions, ScarOptions
from cardiacmr.phantom import Phantom, cine_phantom, lge_phantom, write_dicom
from cardiacmr.results import Results, read_results, shown


def add_arguments(parser: ArgumentParser) -> None:
    shared.add_folder(parser)
    parser.add_argument("--no-report", action="store_true", help="write no report.html")


def run(arguments: Namespace) -> None:
    beating, infarct, report = cine_phantom(), lge_phantom(), not arguments.no_report
    cine = Job(options=CineOptions(), report=report)
    scar = Job(options=ScarOptions(rv_insertions=infarct.rv_insertions), report=report)
    for title, job, phantom, keys in (
        ("Beating phantom", cine, beating, ("lv_edv_ml", "lv_esv_ml", "lv_ef_percent", "lv_mass_g")),
        ("Infarct phantom", scar, infarct, ("lv_mass_g", "scar_mass_g", "scar_percent")),
    ):
        folder = arguments.out / f"{job.task}-phantom"
        kept = (folder / "results.json").exists() and not arguments.overwrite
        if not kept:
            _analyse(job, phantom, folder)
        _compare(title, read_results(folder), phantom, keys)
        print(f"{'Kept from an earlier run (--overwrite repeats it)' if kept else 'Results'}: {folder}")
        print(f"Open {folder / 'report.html'}\n" if (folder / "report.html").exists() else "")


def _analyse(job: Job, phantom: Phantom, folder: Path) -> None:
    write_dicom(phantom.study, folder / "dicom", task=job.task)
    with progress_bar() as progress:
        job.run([folder / "dicom"], folder, overwrite=True, progress=progress)


def _compare(title: str, results: Results, phantom: Phantom, keys: tuple[str, ...]) -> None:
    print(f"{title:<28}{'found':>7}{'known':>7}")
    for row in rows_of(results):
        if row.key in keys:
            print(f"  {row.name:<26}{row.text:>7}{shown(getattr(phantom, row.key), row.decimals):>7} {row.unit}")
    print_warnings(results)
