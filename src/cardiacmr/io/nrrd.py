"""NRRD in, and Slicer's segmentation flavour of it in and out."""

import gzip
import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from cardiacmr.errors import InputError
from cardiacmr.io import limits
from cardiacmr.io.files import damaged, printable
from cardiacmr.io.terminology import SEGMENTS
from cardiacmr.io.volume import LPS_TO_RAS, Volume, credible_times, geometry_of
from cardiacmr.study import Geometry, Label, Study

_MILLIMETRES = {"m": 1000.0, "cm": 10.0, "um": 0.001, "microns": 0.001}
_MILLISECONDS = {"ms": 1.0, "s": 1000.0}


def read_nrrd(path: Path) -> Volume:
    """Phases may be a fourth axis in space, as SimpleITK writes them, or a list axis, as Slicer does."""
    import SimpleITK

    reader = SimpleITK.ImageFileReader()
    reader.SetImageIO("NrrdImageIO")
    reader.SetFileName(str(path))
    try:
        reader.ReadImageInformation()
        dimension, components = reader.GetDimension(), reader.GetNumberOfComponents()
        if (
            dimension < 3
            or dimension + (components > 1) > 4
            or "complex" in SimpleITK.GetPixelIDValueAsString(reader.GetPixelID())
        ):
            raise InputError(f"The file '{printable(path.name)}' is not a 3D or 4D grey-level image. Save the stack as one.")
        columns, rows, slices, phases = (*reader.GetSize(), components)[:4]
        limits.check_shape(phases, slices, rows, columns)
        voxels = SimpleITK.GetArrayFromImage(reader.Execute())
    except RuntimeError as error:
        raise damaged(path.name, "is damaged, cut short or not an NRRD image") from error
    voxels = (np.moveaxis(voxels, -1, 0) if components > 1 else voxels).reshape(phases, slices, rows, columns)
    fields = {key: reader.GetMetaData(key) for key in reader.GetMetaDataKeys()}
    unit = _millimetres(path)
    directions = np.reshape(reader.GetDirection(), (dimension, dimension))[:3, :3]
    geometry = geometry_of(directions, np.array(reader.GetSpacing()[:3]) * unit, np.array(reader.GetOrigin()[:3]) * unit)
    return Volume(voxels, geometry, _times(fields, phases), fields=fields)


def _millimetres(path: Path) -> float:
    """The length of the file's unit, which ITK does not pass on."""
    with path.open("rb") as file:
        match = re.search(rb'^(?:space )?units:[ "]*([a-z]+)"', file.read(2**16), re.MULTILINE)
    return _MILLIMETRES.get(match[1].decode(), 1.0) if match else 1.0


def _times(fields: Mapping[str, str], phases: int) -> tuple[float, ...] | None:
    """A Slicer sequence's index in time or, where its DICOM import left them, its trigger times."""
    if fields.get("MultiVolume.FrameIdentifyingDICOMTagName", "").endswith("TriggerTime"):
        text, unit = fields.get("MultiVolume.FrameLabels", ""), fields.get("MultiVolume.FrameIdentifyingDICOMTagUnits", "ms")
    else:
        text, unit = fields.get("axis 3 index values", fields.get("axis 0 index values", "")), fields.get("NRRD_units[pixel]", "")
    times = np.array(re.findall(r"\d+(?:\.\d*)?", text), float)
    return credible_times(times * _MILLISECONDS.get(unit, 0)) if len(times) == phases else None


def write_segmentation(path: Path, labels: np.ndarray, geometry: Geometry) -> None:
    """Write one phase's labels as a .seg.nrrd file with names, colours and terminology."""

    def vector(values: np.ndarray) -> str:
        return f"({','.join(map(repr, values.tolist()))})"

    matrix = geometry.voxel_to_lps
    extent = [end for length in labels.shape[::-1] for end in (0, length - 1)]
    reference = "".join(f"{value};" for value in [*(LPS_TO_RAS @ matrix).ravel().tolist(), *extent])
    lines = [
        *("NRRD0004", "type: unsigned char", "dimension: 3", "space: left-posterior-superior"),
        f"sizes: {' '.join(map(str, labels.shape[::-1]))}",
        f"space directions: {' '.join(map(vector, matrix[:3, :3].T))}",
        *("kinds: domain domain domain", "encoding: gzip", f"space origin: {vector(matrix[:3, 3])}"),
        "Segmentation_ContainedRepresentationNames:=Binary labelmap|",
        f"Segmentation_ConversionParameters:=Reference image geometry|{reference}|The voxel grid of the study&",
        "Segmentation_MasterRepresentation:=Binary labelmap",
        "Segmentation_ReferenceImageExtentOffset:=0 0 0",
    ]
    for index, segment in enumerate(SEGMENTS[label] for label in Label if (labels == label.value).any()):
        fields = {
            "ID": segment.id,
            "Name": segment.name,
            "Color": " ".join(f"{part:.6f}" for part in segment.colour),
            "LabelValue": segment.label.value,
            "Layer": 0,
            "Extent": " ".join(map(str, extent)),
            "Tags": f"TerminologyEntry:{segment.terminology}|",
        }
        lines += [f"Segment{index}_{key}:={value}" for key, value in fields.items()]
    # Written here because ITK does not report a full disk.
    path.write_bytes("\n".join([*lines, "", ""]).encode() + gzip.compress(labels.tobytes(), 1, mtime=0))


def flatten_segmentation(volume: Volume, study: Study, label_map: Mapping[int, int] | None) -> np.ndarray:
    """A .seg.nrrd file's layers as one phase. Slicer renumbers segments and may crop the grid, so go by name and place."""
    known = {key.lower(): segment.label for segment in SEGMENTS.values() for key in (segment.id, segment.name)}
    fields, masks = volume.fields, []
    for prefix in (key.removesuffix("ID") for key in fields if re.fullmatch(r"Segment\d+_ID", key)):
        name, value = fields.get(f"{prefix}Name", ""), int(fields.get(f"{prefix}LabelValue", 1))
        label = label_map.get(value) if label_map else known.get(name.lower(), known.get(fields[f"{prefix}ID"].lower()))
        mask = volume.voxels[int(fields.get(f"{prefix}Layer", 0))] == value
        if label is None and mask.any():
            names = ", ".join(segment.name for segment in SEGMENTS.values())
            raise InputError(
                f"The segment '{printable(name)}' (value {value}) is unknown. "
                f"Name it one of {names}, or translate its value with --label-map."
            )
        masks.append((label or 0, mask))
    shape = study.pixels.shape[1:]
    labels = np.zeros(shape, np.uint8)
    placing = np.linalg.inv(study.geometry.voxel_to_lps) @ volume.geometry.voxel_to_lps
    offset = placing[2::-1, 3].round().astype(int)
    on_grid = np.allclose(placing[:3], np.c_[np.eye(3), offset[::-1]], atol=0.01)
    for label, mask in sorted((pair for pair in masks if pair[0]), key=lambda pair: pair[0] % Label.RV):  # scar over muscle
        voxels = np.argwhere(mask) + offset
        if not on_grid or ((voxels < 0) | (voxels >= shape)).any():
            raise InputError("The segmentation does not fit the image: it is on another voxel grid. Draw it on this study.")
        labels[tuple(voxels.T)] = label
    return labels
