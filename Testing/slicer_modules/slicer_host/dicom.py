"""Stands in for `DICOMLib` and the DICOM database, and loads series as the DICOM browser does."""

from collections import defaultdict

import pydicom
import slicer


class DICOMLoadable:
    def __init__(self):
        self.files, self.name, self.tooltip, self.warning, self.selected, self.confidence = [], "", "", "", False, 0.5


class DICOMPlugin:
    def __init__(self):
        self.loadType, self.tags = "Generic DICOM", {"seriesDescription": "0008,103E"}

    def addSeriesInSubjectHierarchy(self, loadable, node):
        """Files the node under a new patient and study, with the attributes that our code reads."""
        tree = slicer.vtkMRMLSubjectHierarchyNode.ResolveSubjectHierarchy(slicer.mrmlScene)
        item = tree.GetItemByDataNode(node) or tree.CreateItem(tree.GetSceneItemID(), node)
        name, number = (slicer.dicomDatabase.fileValue(loadable.files[0], tag) for tag in ("0010,0010", "0010,0020"))
        patient = tree.CreateSubjectItem(tree.GetSceneItemID(), f"{name} ({number})")
        tree.SetItemUID(patient, "DICOM", number)
        tree.SetItemParent(item, study := tree.CreateStudyItem(patient, "Study"))
        for owner, name, tag in (
            (patient, "PatientName", "0010,0010"),
            (patient, "PatientID", "0010,0020"),
            (study, "StudyDate", "0008,0020"),
        ):
            tree.SetItemAttribute(owner, f"DICOM.{name}", slicer.dicomDatabase.fileValue(loadable.files[0], tag))
        uids = " ".join(slicer.dicomDatabase.fileValue(file, "0008,0018") for file in loadable.files)
        tree.SetItemUID(item, slicer.vtkMRMLSubjectHierarchyConstants.GetDICOMInstanceUIDName(), uids)


class Database:
    TAGS = ("0008,0018", "0008,0020", "0008,0060", "0010,0010", "0010,0020", "0020,000D", "0020,000E")

    def __init__(self):
        self._values = {}

    def add(self, paths):
        """Returns the files, series by series."""
        series = defaultdict(list)
        for path in map(str, paths):
            header = pydicom.dcmread(path, stop_before_pixels=True, force=True)
            self._values[path] = {tag: str(header[int(tag.replace(",", ""), 16)].value) for tag in self.TAGS}
            series[self.fileValue(path, "0020,000E")].append(path)
        return list(series.values())

    def fileValue(self, path, tag):
        return self._values[path][tag]

    def fileForInstance(self, uid):
        return next((path for path, values in reversed(self._values.items()) if values["0008,0018"] == uid), "")


def load_from_browser(paths):
    """Every series is selected. Returns what our plugin loaded, and the series that are left to Slicer's own plugins."""
    lists, plugin = slicer.dicomDatabase.add(paths), slicer.modules.dicomPlugins["CardiacMRPlugin"]()
    winners = [loadable for loadable in plugin.examineForImport(lists) if loadable.confidence > 1.05]
    loaded = {plugin.load(loadable) for loadable in winners}
    return loaded, [files for files in lists if not any(loadable.files[0] in files for loadable in winners)]
