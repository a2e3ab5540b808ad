"""`cardiacmr measure`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from cardiacmr.cli import arguments as shared
from cardiacmr.cli.single import run_single


def add_arguments(parser: ArgumentParser) -> None:
    for task, form in shared.add_tasks(parser).items():
        shared.add_inputs(form)
        form.add_argument(
            "--labels", nargs="+", required=True, type=Path, help="on the input's voxel grid: one file, or one per phase"
        )
        shared.add_label_map(form)
        shared.add_output(form)
        shared.add_patient(form, task)


def run(arguments: Namespace) -> None:
    run_single(arguments, arguments.task)
