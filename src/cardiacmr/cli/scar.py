"""`cardiacmr scar`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from cardiacmr.cli import arguments as shared
from cardiacmr.cli import values
from cardiacmr.cli.single import run_single
from cardiacmr.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    shared.add_inputs(parser)
    shared.add_output(parser)
    shared.add_method(parser, "scar")
    parser.add_argument("--contours", type=Path, metavar="LABELS", help="a label image whose myocardium is kept exactly")
    shared.add_label_map(parser)
    parser.add_argument("--remote", action="append", help="a voxel in healthy muscle; may be repeated", **shared.VOXEL)
    parser.add_argument("--threshold", type=values.number, metavar="LEVEL", help="your own grey level for scar")
    shared.add_patient(parser, "scar")


def run(arguments: Namespace) -> None:
    if arguments.label_map and not arguments.contours:
        raise InputError("--label-map describes the file of --contours, and none was given. Give both or neither.")
    run_single(arguments, "scar")
