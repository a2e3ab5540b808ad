"""Time every method, the report, each export, the Slicer operations and a cohort, and print Markdown tables.

Run it on an idle machine. This process imports nothing large, because a child's peak memory starts from its parent's.
"""

import argparse
import json
import os
import platform
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from benchmarks.cost import Cost, cost_of_process

PARTS = ("cine", "scar", "exam", "outputs", "slicer", "cohort")
SIZES = ("small", "usual", "large")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=(*PARTS, "dask"), default=PARTS, help="default: all but dask")
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=SIZES)
    parser.add_argument("--cpu", action="store_true", help="show processor time, which a busy machine disturbs less")
    parser.add_argument("--copies", type=int, default=60, help="studies in the cohort (default: 60)")
    parser.add_argument("--study", type=Path, help="the cine study of which the cohort is made (default: the usual phantom)")
    arguments = parser.parse_args()
    print(f"{platform.platform(terse=True)}, {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
    with tempfile.TemporaryDirectory(prefix="cardiacmr-benchmark-") as scratch:
        if parts := [part for part in arguments.parts if part in PARTS[:-1]]:
            _operations(Path(scratch), parts, arguments.sizes, arguments.cpu)
        if runners := [part for part in arguments.parts if part in ("cohort", "dask")]:
            if not arguments.study:
                _child("studies", "usual", Path(scratch, "copied"))
            study = arguments.study or Path(scratch, "copied/cine")
            print(_child("cohort", study.resolve(), Path(scratch), arguments.copies, *runners))


def _operations(scratch: Path, parts: list[str], sizes: list[str], cpu: bool) -> None:
    cells: dict[str, dict[str, str]] = defaultdict(lambda: dict.fromkeys(sizes, "failed"))
    for size in sizes:
        for task, shape in json.loads(_child("studies", size, scratch / size)).items():
            cells[f"{task} study: columns, rows, slices, phases"][size] = shape
        for part in parts:
            print(f"{size}: {part}", file=sys.stderr)
            for name, cost in _costs(part, scratch / size):
                cells[name][size] = cost.text(cpu=cpu)
    print(f"| {'Processor' if cpu else 'Wall'} time, peak memory | {' | '.join(sizes)} |\n|{'---|' * (len(sizes) + 1)}")
    print(*(f"| {name} | {' | '.join(row.values())} |" for name, row in cells.items()), "", sep="\n", flush=True)


def _costs(part: str, folder: Path) -> Iterator[tuple[str, Cost]]:
    if part in ("cine", "scar"):
        for method in json.loads((folder / "methods.json").read_bytes())[part]:
            words = [part, folder / part, "--out", folder / "out", "--method", method, "--no-report", "--overwrite"]
            yield f"`{part} --method {method}`, whole process", cost_of_process([sys.executable, "-m", "cardiacmr", *words])
    elif part == "exam":
        words = [part, folder / "cine", folder / "scar", "--out", folder / "exam", "--overwrite"]
        yield "`exam` with its report, whole process", cost_of_process([sys.executable, "-m", "cardiacmr", *words])
    elif part == "slicer" and not find_spec("slicer"):
        print("slicer-core is not installed, so the Slicer operations are left out.", file=sys.stderr)
    else:
        for task in ("cine", "scar"):
            try:
                lines = _child({"outputs": "outputs", "slicer": "scene"}[part], task, folder)
            except subprocess.CalledProcessError as error:
                lines = error.stdout + json.dumps([f"{part}, {task}: the rest", 0, 0, 0, True])
            for name, *figures in map(json.loads, lines.splitlines()):
                yield name, Cost(*figures)


def _child(module: str, *words: object) -> str:
    command = [sys.executable, "-m", f"benchmarks.{module}", *map(str, words)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


if __name__ == "__main__":
    main()
