"""A Slicer scene without the application, on the `slicer-core` wheel: for scripts, benchmarks and tests."""

import tempfile
from functools import cache
from types import SimpleNamespace
from typing import Any

import slicer
import vtk

LOGICS = {
    "Colors": "vtkSlicerColorLogic",
    "SubjectHierarchy": "vtkSlicerSubjectHierarchyModuleLogic",
    "Volumes": "vtkSlicerVolumesLogic",
    "Terminologies": "vtkSlicerTerminologiesModuleLogic",
    "Segmentations": "vtkSlicerSegmentationsModuleLogic",
    "Markups": "vtkSlicerMarkupsLogic",
    "Sequences": "vtkSlicerSequencesLogic",
    "Tables": "vtkSlicerTablesLogic",
    "Plots": "vtkSlicerPlotsLogic",
    "Transforms": "vtkSlicerTransformLogic",
    "Models": "vtkSlicerModelsLogic",
    "Cameras": "vtkSlicerCamerasModuleLogic",
}


def start_scene() -> Any:
    """An empty `slicer.mrmlScene`, with the modules' logics in `slicer.modules`. A later call closes the scene's content."""
    application_logic()
    slicer.mrmlScene.Clear()
    return slicer.mrmlScene


@cache
def application_logic() -> Any:
    """Sets up, once, what the application would. The temporary folder lasts as long as the process."""
    scene = slicer.mrmlScene = slicer.vtkMRMLScene()
    slicer.vtkMRMLSliceNode.AddDefaultSliceOrientationPresets(scene, True)
    application = slicer.vtkSlicerApplicationLogic()
    application.folder = tempfile.TemporaryDirectory(prefix="cardiacmr-scene-")
    application.SetMRMLScene(scene)
    application.SetTemporaryPath(application.folder.name)
    application.SetSliceLogics(vtk.vtkCollection())
    application.SetViewLogics(vtk.vtkCollection())

    files, downloads = slicer.vtkDataIOManager(), slicer.vtkCacheManager()  # reading a bundle unpacks it there
    downloads.SetRemoteCacheDirectory(application.folder.name)
    files.SetCacheManager(downloads)
    scene.SetDataIOManager(files)

    slicer.modules = SimpleNamespace()
    vtk.vtkObject.GlobalWarningDisplayOff()  # the wheel has no colour and terminology files, and says so at length
    for name, class_name in LOGICS.items():
        logic = getattr(slicer, class_name)()
        logic.SetMRMLApplicationLogic(application)
        application.SetModuleLogic(name, logic)
        logic.SetMRMLScene(scene)
        setattr(slicer.modules, name.lower(), SimpleNamespace(logic=lambda logic=logic: logic))
    vtk.vtkObject.GlobalWarningDisplayOn()
    application.SetColorLogic(slicer.modules.colors.logic())
    return application
