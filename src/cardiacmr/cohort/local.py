"""Running studies in processes on this machine. A process that dies takes only its own study with it."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

Item = TypeVar("Item")
ATTEMPTS = 2
DIED = "The process that analysed this study died, and again on another try. The memory may have run out: try fewer jobs."
_THREAD_SETTINGS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS")


def run_locally(work: Callable[[Item], str], items: Sequence[Item], jobs: int) -> Generator[tuple[Item, str], None, None]:
    """Each item with what `work` returned for it, or with `DIED`, as they finish."""
    waiting = deque((item, 1) for item in items)
    idle: list[_Worker] = []
    busy: dict[Any, tuple[_Worker, Item, int]] = {}
    try:
        while waiting or busy:
            while waiting and len(busy) < jobs:
                worker, (item, attempt) = idle.pop() if idle else _Worker(work), waiting.popleft()
                busy[worker.pipe] = worker, item, attempt
                with suppress(OSError):  # if it died while idle, the pipe says so below
                    worker.pipe.send(item)
            for pipe in wait(list(busy)):
                worker, item, attempt = busy.pop(pipe)
                try:
                    outcome = worker.pipe.recv()
                    idle.append(worker)
                except (EOFError, OSError):
                    worker.stop()
                    if attempt < ATTEMPTS:
                        waiting.append((item, attempt + 1))
                        continue
                    outcome = DIED
                yield item, outcome
    finally:
        for worker in idle + [worker for worker, _, _ in busy.values()]:
            worker.stop()


class _Worker:
    def __init__(self, work: Callable[[Any], str]) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(work, theirs), daemon=True)
        with _as_a_worker_inherits():
            self.process.start()
        theirs.close()

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


@contextmanager
def _as_a_worker_inherits() -> Iterator[None]:
    """One thread for each library, since the workers fill the cores. Ctrl-C is for the parent alone to answer."""
    environment, on_main_thread = dict(os.environ), threading.current_thread() is threading.main_thread()
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN) if on_main_thread else None
    os.environ.update(dict.fromkeys(_THREAD_SETTINGS, "1"))
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(environment)
        if handler is not None:
            signal.signal(signal.SIGINT, handler)


def _serve(work: Callable[[Any], str], pipe: Connection) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        while True:
            pipe.send(work(pipe.recv()))


def _end_with_parent() -> None:
    """A killed run must leave no worker that writes beside the run that resumes it."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
