"""`cardiacmr cine`."""

from argparse import ArgumentParser, Namespace

from cardiacmr.cli import arguments as shared
from cardiacmr.cli.single import run_single


def add_arguments(parser: ArgumentParser) -> None:
    shared.add_inputs(parser)
    shared.add_output(parser)
    shared.add_method(parser, "cine")
    parser.add_argument("--seed", help="a voxel in the LV cavity in the first phase: column, row, slice", **shared.VOXEL)
    shared.add_patient(parser, "cine")


def run(arguments: Namespace) -> None:
    run_single(arguments, "cine")
