"""What a piece of work costs."""

import json
import os
import resource
import subprocess
import sys
import time
import traceback
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

_RSS_PER_MB = 2**20 if sys.platform == "darwin" else 2**10
T = TypeVar("T")


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float
    peak_mb: float
    failed: bool = False

    def text(self, *, cpu: bool) -> str:
        return "failed" if self.failed else f"{self.cpu_s if cpu else self.wall_s:.2f} s, {self.peak_mb:.0f} MB"


def cost_of_process(command: Sequence[Any]) -> Cost:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        return _cost_of_child(process.pid, start)


def cost_in_fork(work: Callable[[], object]) -> Cost:
    """In a copy of this process, so that the work pays for its own imports and leaves nothing for the next."""
    start = time.perf_counter()
    if child := os.fork():
        return _cost_of_child(child, start)
    try:
        work()
    except BaseException:  # noqa: BLE001
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


def timed(name: str, work: Callable[[], T]) -> T:
    """Do the work in this process, and report it with the process's peak so far."""
    wall, cpu = time.perf_counter(), time.process_time()
    outcome = work()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / _RSS_PER_MB
    report(name, Cost(time.perf_counter() - wall, time.process_time() - cpu, peak))
    return outcome


def report(name: str, cost: Cost) -> None:
    print(json.dumps([name, *cost]), flush=True)


def _cost_of_child(child: int, start: float) -> Cost:
    _, status, usage = os.wait4(child, 0)
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / _RSS_PER_MB, status != 0)
