"""Our reader behind Slicer's DICOM browser and its Add Data dialog, for the studies that Slicer's own readers get wrong."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import slicer
from DICOMLib import DICOMLoadable, DICOMPlugin

from cardiacmr.errors import InputError
from cardiacmr.io.dicom.choice import describe
from cardiacmr.io.dicom.headers import read_frames
from cardiacmr.io.dicom.stacks import FEWEST_SLICES
from cardiacmr.io.dicom.study import stacks_of
from cardiacmr.io.files import File, Opener, is_zip
from cardiacmr.mrml.logic import CineLogic, Logic, ScarLogic
from cardiacmr.mrml.nodes import hierarchy, in_scene, parent_item
from cardiacmr.mrml.origin import phases_in
from cardiacmr.panels import packages
from cardiacmr.panels.panel import guarded

_LOGICS: dict[str, type[Logic]] = {"cine": CineLogic, "lge": ScarLogic}
_SURE, _OFFERED = 1.1, 0.3  # Slicer's own plugins reach 1.05 on a cine, and 0.5 on any series


@dataclass
class Offer:
    """One stack of an examination. Several loadables may share it, and it is loaded once."""

    files: list[str]
    series: Any
    volume: Any = None
    refused: bool = False

    def load(self) -> Any:
        packages.install()
        return _LOGICS[self.series.kind]().load(self.files, self.series.key, name=self.name).volume

    @property
    def name(self) -> str:
        return f"{self.series.key}: {self.series.description or self.series.kind}"


class CardiacMRPlugin(DICOMPlugin):
    """Short-axis cine and late-enhancement stacks, whether in one series or in one per slice."""

    def __init__(self) -> None:
        super().__init__()
        self.loadType = "CardiacMR short-axis stack"
        self.tags |= {"modality": "0008,0060", "studyInstanceUID": "0020,000D"}

    def examineForImport(self, fileLists: Sequence[Sequence[str]]) -> list[Any]:
        examinations = defaultdict(list)
        for files in filter(None, fileLists):
            if slicer.dicomDatabase.fileValue(files[0], self.tags["modality"]) == "MR":
                examinations[slicer.dicomDatabase.fileValue(files[0], self.tags["studyInstanceUID"])].append(files)
        return [loadable for lists in examinations.values() for loadable in self._examine(lists)]

    def _examine(self, lists: list[Sequence[str]]) -> list[Any]:
        """Slicer picks a loadable per series. So each series of a stack gets one, or its slice would be loaded again alone."""
        files, loadables = [file for each in lists for file in each], []
        try:
            with Opener() as opener:
                found = describe(stacks_of(read_frames([File(Path(file), Path(file).name) for file in files], opener)))
        except InputError:  # Slicer's own plugins have their say, and the Open buttons give the reason
            return []
        for stack, series in found.items():
            if series.kind not in _LOGICS or series.slices < FEWEST_SLICES:
                continue
            offer, members = Offer(files, series), {frame.file.path for frame in stack.frames}
            for number, part in enumerate(each for each in lists if not members.isdisjoint(map(Path, each))):
                loadable = DICOMLoadable()
                loadable.files, loadable.offer, loadable.selected = list(part), offer, bool(series.tasks)
                loadable.name = offer.name + (f" (part {number + 1} of the same stack)" if number else "")
                loadable.tooltip = f"{series.slices} slices with {series.phases} images each, read by CardiacMR"
                loadable.confidence = _SURE if series.tasks else _OFFERED
                loadables.append(loadable)
        return loadables

    def load(self, loadable: Any) -> Any:
        offer = loadable.offer
        if not in_scene(offer.volume) and not offer.refused:
            offer.volume = guarded(offer.load)
            offer.refused = not offer.volume
            if offer.volume:
                self._file(loadable, offer.volume)
        return offer.volume

    def _file(self, loadable: Any, volume: Any) -> None:
        """Under the patient and study that Slicer's other plugins use, in place of our own."""
        own = parent_item(volume)
        self.addSeriesInSubjectHierarchy(loadable, volume)
        if parent_item(volume) != own:
            hierarchy().RemoveItem(hierarchy().GetItemParent(own))


class FileReader:
    """4D NIfTI and NRRD, of which Slicer reads one phase or none, and zipped DICOM studies."""

    def __init__(self, parent: Any) -> None:
        self.parent = parent

    def description(self) -> str:
        return "Cardiac cine"

    def fileType(self) -> str:
        return "CardiacCine"

    def extensions(self) -> list[str]:
        return [f"Cardiac cine (*{suffix})" for suffix in (".nii", ".nii.gz", ".nrrd", ".zip")]

    def canLoadFileConfidence(self, path: str) -> float:
        """Slicer's readers score 0.5 to 0.6. They keep their own sequence and segmentation files."""
        if phases_in(Path(path)) > 1 and not path.lower().endswith((".seq.nrrd", ".seg.nrrd")):
            return 0.7
        return _OFFERED if is_zip(Path(path)) or path.lower().endswith(".seq.nrrd") else 0.0

    def load(self, properties: dict[str, Any]) -> bool:
        def load() -> Any:
            packages.install()
            return CineLogic().load(properties["fileName"])

        if case := guarded(load):
            self.parent.loadedNodes = [case.volume.GetID()]
        return bool(case)
