"""The entry point: choose the command, and turn its refusals into messages and exit codes."""

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from cardiacmr.errors import InputError
from cardiacmr.version import __version__

COMMANDS = {
    "exam": "analyse an examination's cine and late enhancement, and write one report",
    "cine": "segment a cine study and measure ventricular function",
    "scar": "find and measure scar in a late-enhancement study",
    "measure": "measure labels that were drawn or corrected elsewhere",
    "long-axis": "measure strain, the atria and calipers in long-axis cines that have no short-axis stack",
    "batch": "analyse a folder of studies, on all cores or on a cluster",
    "evaluate": "score methods against reference labels, and repeat the papers' experiments",
    "train-scar": "train the Bayes scar classifier on your own labelled cases",
    "demo": "make a phantom examination with known volumes, and analyse it",
}


def main(words: Sequence[str] | None = None) -> int:
    """Run a command and return its exit code. Without `words` it is the whole process, and takes them from `sys.argv`."""
    if words is not None:
        return _run(words)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our matrices are small, and its idle threads spin
    gc.set_threshold(300_000)  # imports make many objects and no garbage
    code = _run(sys.argv[1:])
    gc.freeze()  # spares the interpreter a last garbage collection as it exits
    return code


def _run(words: Sequence[str]) -> int:
    try:
        arguments = _parser(words[0] if words else "").parse_args(words)
        arguments.run(arguments)
    except InputError as error:
        return _refuse(str(error))
    except BrokenPipeError:
        return _refuse("Standard output was closed before all of it was printed. Files that were written are whole.")
    except OSError as error:
        return _refuse(f"{error}. Check the path, its permissions and the free disk space.")
    except MemoryError:
        return _refuse("The memory ran out. Close other programs, or use a machine with more.")
    except ModuleNotFoundError as error:
        return _refuse(f"The package {error.name} is not installed. Install it with pip, or reinstall cardiacmr.")
    except KeyboardInterrupt:
        return _refuse("Interrupted. Results that were finished are whole; run the command again for the rest.")
    return 0


def _refuse(message: str) -> int:
    print(f"cardiacmr: {message}", file=sys.stderr)
    return 1


def _parser(chosen: str) -> argparse.ArgumentParser:
    """The parser of all commands, with the options of the chosen one only, so that no other is imported."""
    parser = argparse.ArgumentParser(
        prog="cardiacmr",
        description="Ventricular function and scar from short-axis cardiac MR. Research software, not a medical device.",
        epilog="`cardiacmr COMMAND --help` lists a command's options. Indices count from 0.",
    )
    parser.add_argument("--version", action="version", version=f"cardiacmr {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if name == chosen:
            module = import_module(f"cardiacmr.cli.{name.replace('-', '_')}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser
