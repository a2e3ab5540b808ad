"""The reader's worklist, which both modules share: the study that is open, the next one being prepared, and saving."""

import gc
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import qt
import slicer

from cardiacmr.cohort.worklist import WorklistEntry, read_worklist, reread
from cardiacmr.errors import InputError, Private
from cardiacmr.mrml.worklist.loading import LoadedStudy, StudyInUseError, load_study, read_images
from cardiacmr.mrml.worklist.open_study import OpenStudy
from cardiacmr.panels import settings
from cardiacmr.panels.guard import guarded
from cardiacmr.panels.worker import Background
from cardiacmr.study import Progress

_COLLECT_AFTER_MS = 100


class Desk:
    """`listeners` are called when the entries have changed."""

    def __init__(self) -> None:
        self.entries: list[WorklistEntry] = []
        self.folder: Path | None = None
        self.study: OpenStudy | None = None
        self.listeners: list[Callable[[], None]] = []
        self.saving, self.preparing = Background(guarded), Background(guarded)
        self._prepared: dict[Path, Future] = {}
        self._writes: dict[Path, Future] = {}

    def show_list(self, folder: Path, studies: Path | None, entries: list[WorklistEntry]) -> None:
        """Take up what `read_worklist` gave, and remember the folders for the next start."""
        self.folder, self.entries, self._prepared = folder, entries, {}
        settings.write(settings.WORKLIST, str(folder))
        settings.write(settings.STUDIES, str(studies or ""))

    def resume(self) -> None:
        """Show the list that was open when Slicer was last quit, if it is still there."""
        if not self.folder and (folder := settings.read(settings.WORKLIST)):
            studies = settings.read(settings.STUDIES) or None
            with suppress(InputError, OSError):
                self.folder, self.entries = Path(folder), read_worklist(folder, studies=studies)

    def prepare_opening(self, entry: WorklistEntry | None) -> Callable[[Progress], LoadedStudy | None]:
        """The work of loading this entry, or else the next unsigned one that can be read and that no other reader has open."""
        candidates, prepared, writes = [entry] if entry else list(self._waiting()), dict(self._prepared), dict(self._writes)

        def work(progress: Progress) -> LoadedStudy | None:
            for each in candidates:
                progress(0.1, "Opening the study")
                wait(filter(None, [writes.get(each.folder)]))
                if not entry and reread(each).status == "signed":
                    continue
                future = prepared.get(each.folder)
                try:
                    return load_study(each, future.result() if future and not future.exception() else read_images(each))
                except InputError as error:
                    if entry:
                        raise
                    if not isinstance(error, StudyInUseError):
                        self._note_failure(each, error)
            return None

        return work

    def open(self, loaded: LoadedStudy) -> OpenStudy:
        """The previous study is written only afterwards, so that the reader does not wait for it."""
        with self._closing():
            try:
                self.study = OpenStudy(loaded)
            except BaseException:
                loaded.claim.release()
                raise
        self._reread(loaded.entry.folder)
        return self.study

    def prepare_next(self) -> None:
        """Read, and if need be analyse, the study that comes next. A failure is met again, and shown, when it is opened."""
        if (entry := next(self._waiting(), None)) and entry.folder not in self._prepared:
            future = self.preparing.submit(lambda: read_images(entry), lambda _: self._reread(entry.folder))
            self._prepared = {entry.folder: future}

    def save(self) -> None:
        """Save the reader's work on the open study, if there is any new. A study that has left the scene is given up."""
        if self.study and not self.study.is_in_scene:
            self.close_study()
        elif self.study and (work := self.study.prepare_saving()):
            self._write(self.study.entry, work)

    def close_study(self) -> None:
        with self._closing():
            pass

    @contextmanager
    def _closing(self) -> Iterator[None]:
        """Take the open study out of the scene. At the end, save it, give up its claim and free its memory."""
        if not (study := self.study):
            yield
            return
        entry, works, self.study = study.entry, [study.prepare_saving() or study.retry_saving, study.claim.release], None
        try:
            study.close()
            yield
        finally:
            for work in works:
                self._write(entry, work)
            qt.QTimer.singleShot(_COLLECT_AFTER_MS, gc.collect)  # a case's parts refer to each other, and hold its images

    def finish(self) -> None:
        """Slicer is about to quit. The scene can no longer be read, and every change has been handed over for saving."""
        if self.study:
            self._write(self.study.entry, self.study.retry_saving)
        self.saving.wait()
        if self.study:
            self.study.claim.release()  # left to Python's exit, the lock would write to a log that is gone, and crash

    def _waiting(self) -> Iterator[WorklistEntry]:
        """The unsigned entries from the open one onwards, and then those before it."""
        folders = [each.folder for each in self.entries]
        here = folders.index(self.study.entry.folder) if self.study and self.study.entry.folder in folders else None
        ordered = self.entries if here is None else self.entries[here + 1 :] + self.entries[:here]
        return (each for each in ordered if each.status != "signed" and not each.failure)

    def _note_failure(self, entry: WorklistEntry, error: InputError) -> None:
        self.entries = [replace(each, failure=str(error)) if each.folder == entry.folder else each for each in self.entries]

    def _write(self, entry: WorklistEntry, work: Callable[[], Any]) -> None:
        def finish(future: Future) -> None:
            self._reread(entry.folder)
            try:
                future.result()
            except (InputError, OSError) as error:
                cause = error.parts if isinstance(error, InputError) else [f"Its folder cannot be written ({error.strerror})."]
                raise InputError("Your work on ", Private(entry.name), " is not saved in full. ", *cause) from error

        self._writes = {folder: future for folder, future in self._writes.items() if not future.done()}
        self._writes[entry.folder] = self.saving.submit(work, finish)

    def _reread(self, folder: Path) -> None:
        self.entries = [reread(each) if each.folder == folder else each for each in self.entries]
        for listener in self.listeners:
            listener()


@cache
def desk() -> Desk:
    made = Desk()
    slicer.app.connect("aboutToQuit()", made.finish)
    return made
