"""The Study section: choosing or opening the images."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import qt
import slicer

from cardiacmr.errors import InputError
from cardiacmr.io import list_series, read_study
from cardiacmr.io.volume import has_suffix
from cardiacmr.mrml import views
from cardiacmr.mrml.logic import name_of
from cardiacmr.mrml.nodes import in_scene
from cardiacmr.mrml.points import INSERTIONS
from cardiacmr.mrml.volumes import VOLUME, Images
from cardiacmr.panels.panel import Panel
from cardiacmr.panels.widgets import label, node_selector, row, set_items
from cardiacmr.phantom import Phantom
from cardiacmr.study import Progress, Study

_FILES = "Images (*.nii *.nii.gz *.nrrd *.zip *.dcm);;All files (*)"


class StudySection:
    def __init__(self, panel: Panel, demo: Callable[[], Phantom]) -> None:
        self._panel, self._task = panel, panel.logic.case_class.task
        self._choice: tuple[list[Path], list[Any]] = [], []
        self._active = False
        self._met: list[Any] = []  # the volumes that have been on show, the latest last
        self.form = panel.box("Study", needs=lambda _: True)
        self.selector = panel.on(node_selector(VOLUME, "Choose or open a study"), "nodeActivated(vtkMRMLNode*)", self._choose)
        self.folder_button = panel.button("Open folder…", "A DICOM folder, even a whole examination", self._open_folder)
        self.files_button = panel.button(
            "Open files…", "A zip, DICOM files, NIfTI or NRRD; or a 3D file per phase", self._open_files
        )
        self.demo_button = panel.button("Demo", "A synthetic heart with known volumes", lambda: self._open_demo(demo))
        self.series = panel.on(qt.QComboBox(), "activated(int)", self._open_series)
        self.summary = label(style="color: gray")
        self.form.addRow("Images:", self.selector)
        for widget in (row(self.folder_button, self.files_button, self.demo_button), self.series, self.summary):
            self.form.addRow(widget)

    def update(self, case: Any) -> None:
        chosen = self._panel.logic.case
        self.selector.setCurrentNode(chosen.volume if chosen else None)
        candidates = self._choice[1]
        self.series.visible = bool(candidates)
        set_items(self.series, ["Several series could be the stack. Choose one:", *map(str, candidates)], 0)
        self.summary.visible = bool(chosen)
        self.summary.text = _describe(case.images) if case else chosen.problem if chosen else ""

    def enter(self) -> None:
        """The module has come on show. Its study takes the views back if the other module's had them."""
        self._active = True
        self.follow()
        if (case := self._panel.logic.case) and not case.on_show:
            self._panel.logic.select(case.volume)

    def exit(self) -> None:
        self._active = False

    def follow(self) -> None:
        """Take up the study that the reader has put in the views, so that the numbers beside it are never another's.

        That is one which was chosen before, or one of this task's kind that is on show for the first time.
        """
        logic, layers = self._panel.logic, views.layers()
        volume = layers and slicer.mrmlScene.GetNodeByID(layers.GetBackgroundVolumeID() or "")
        if not self._active or self._panel.job.running or not volume or self._met[-1:] == [volume]:
            return
        moving = len(Images(volume).frames) > 1 or bool(volume.GetAttribute("MultiVolume.FrameLabels"))
        wanted = any(case.volume is volume for case in logic.cases) or (
            volume not in self._met and moving == (self._task == "cine")
        )
        self._met = [each for each in self._met if in_scene(each) and each is not volume] + [volume]
        if wanted and not (logic.case and logic.case.volume is volume):
            logic.select(volume)

    def open(self, paths: list[Path], series: str | None = None) -> None:
        def work(progress: Progress) -> Study | list[Any]:
            try:
                return read_study(paths, task=self._task, series=series)
            except InputError:
                listed = [] if series or has_suffix(paths[0]) else list_series(paths)
                if len(candidates := [each for each in listed if self._task in each.tasks]) > 1:
                    return candidates
                raise

        def finish(outcome: Study | list[Any]) -> None:
            if isinstance(outcome, Study):
                self._panel.logic.add(outcome, name_of(paths), paths, series)
            else:
                self._choice = paths, outcome

        self._choice = [], []
        self._panel.start("Reading the study", lambda: work, finish)

    def _choose(self) -> None:
        if node := self.selector.currentNode():
            self._panel.logic.select(node)
        else:
            self._panel.logic.deselect()

    def _open_folder(self) -> None:
        if folder := qt.QFileDialog.getExistingDirectory(slicer.util.mainWindow(), "Open a study"):
            self.open([Path(folder)])

    def _open_files(self) -> None:
        if files := qt.QFileDialog.getOpenFileNames(slicer.util.mainWindow(), "Open a study", "", _FILES):
            self.open(sorted(map(Path, files), key=lambda path: (len(path.name), path.name)))  # phase 2 before phase 10

    def _open_series(self) -> None:
        paths, candidates = self._choice
        if self.series.currentIndex > 0:
            self.open(paths, candidates[self.series.currentIndex - 1].key)

    def _open_demo(self, demo: Callable[[], Phantom]) -> None:
        def finish(phantom: Phantom) -> None:
            case = self._panel.logic.add(phantom.study, f"{self._task.title()} phantom")
            if self._task == "scar":  # no RV is segmented there, and the AHA segments need an anchor
                case.points.place(INSERTIONS, phantom.rv_insertions)

        self._panel.job.start("Making the phantom", lambda _: demo(), finish)


def _describe(images: Images) -> str:
    phases, slices, rows, columns = images.shape
    return f"{columns} x {rows} pixels, {slices} slices" + (f", {phases} phases" if phases > 1 else "")
