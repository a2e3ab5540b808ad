"""Reading a stack's results folder back, so that it can be shown or measured again without a new analysis."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from cardiacmr.editing.corrections import Corrections
from cardiacmr.errors import InputError
from cardiacmr.io import read_labels
from cardiacmr.io.exports.kinds import exports_among
from cardiacmr.io.folder.file_names import LABELS, PAPILLARY_MASK, REPORT, RESULTS
from cardiacmr.io.folder.manifest import is_made_from, read_manifest
from cardiacmr.io.formats.nifti import read_valve_planes
from cardiacmr.io.formats.volume_file import NIFTI_SUFFIXES, has_suffix
from cardiacmr.io.read.volumes.assembly import read_volume
from cardiacmr.measure.cine.released_shares import RELEASED
from cardiacmr.measure.cine.valve_plane import PARAMETER
from cardiacmr.results import Results, read_results
from cardiacmr.study import Label, Segmentation, Study, Voxel, wall_of

_INSERTION_RADIUS_MM, _SEPTUM_DEG = 35, 120


class OtherImagesError(InputError):
    """A results folder was made from other images than those given."""


@dataclass(frozen=True, kw_only=True)
class StoredStack:
    """What a stack's results folder holds.

    Attributes:
        segmentation: the labels as they are now, with the method, its parameters and its warnings.
        results: as they were written. They are outdated if the label file was changed since.
        exports: those of `io.EXPORTS` that were written.
    """

    segmentation: Segmentation
    corrections: Corrections
    results: Results
    exports: tuple[str, ...]
    has_report: bool


def read_stack_folder(folder: Path, study: Study) -> StoredStack:
    """Read the folder of any release. Raises `OtherImagesError` unless it was made from the images of `study`."""
    manifest, results = read_manifest(folder), read_results(folder)
    if not is_made_from(folder, study):
        raise OtherImagesError("These results were made from other images. Give the images that were analysed.")
    labels, mask = read_labels(folder / LABELS, study), folder / PAPILLARY_MASK
    segmentation = Segmentation(
        labels,
        results["method"],
        _parameters_of(results),
        manifest.method_warnings,
        edited=results["edited"] or manifest.was_changed(folder / LABELS),
        papillary=read_volume(mask).voxels != 0 if manifest.drawn_papillary and mask.is_file() else None,
    )
    return StoredStack(
        segmentation=segmentation,
        corrections=manifest.corrections or _corrections_shown(results, study, labels),
        results=results,
        exports=exports_among(manifest.files),
        has_report=REPORT in manifest.files,
    )


def given_segmentation(
    paths: Sequence[Path], study: Study, label_map: Mapping[int, int] | None, out: Path | None
) -> Segmentation:
    """Finished labels, with the valve planes that their header holds.

    Other programs drop those. They are then taken from the results that the labels are a correction of, beside them or in `out`.
    """
    labels, path = read_labels(paths, study, label_map=label_map), Path(paths[0])
    planes = read_valve_planes(path) if len(paths) == 1 and has_suffix(path, NIFTI_SUFFIXES) else None
    for folder in filter(None, (path.parent, out)):
        has_results = planes is None and (folder / RESULTS).is_file() and is_made_from(folder, study)
        if has_results and (path == folder / LABELS or _corrects(labels, folder / LABELS, study)):
            planes = _parameters_of(read_results(folder)).get(PARAMETER)
    return Segmentation(labels, "given labels", {} if planes is None else {PARAMETER: planes}, edited=True)


def _corrects(labels: np.ndarray, earlier: Path, study: Study) -> bool:
    """Whether the earlier file has the same labels in some images. Labels that were drawn anew match in none."""
    try:
        return bool(((read_labels(earlier, study) == labels).all((2, 3)) & labels.any((2, 3))).any())
    except InputError:  # good labels may be given to replace a damaged file
        return False


def _parameters_of(results: Results) -> dict[str, Any]:
    released = results["task"] == "cine" and results["valve_plane_source"] is None
    return {**results["parameters"], **(RELEASED if released else {})}


def _corrections_shown(results: Results, study: Study, labels: np.ndarray) -> Corrections:
    """The corrections as far as the results show them, for a folder that was written without any being stated."""
    corrections = Corrections(height_cm=results["height_cm"], weight_kg=results["weight_kg"])
    if results["task"] == "cine" and results["phases_chosen"]:  # a chosen phase is that of both ventricles
        ed_phase = results["ed_phase"] if results["rv_ed_phase"] in (None, results["ed_phase"]) else None
        es_phase = results["es_phase"] if results["rv_es_phase"] in (None, results["es_phase"]) else None
        corrections = replace(corrections, ed_phase=ed_phase, es_phase=es_phase)
    anterior, handedness = results["rv_insertion_angle_deg"], results["septum_turn"]
    if results["rv_insertion_source"] == "given" and anterior is not None and handedness:
        at_ed = labels[results["ed_phase"] if results["task"] == "cine" else 0]
        inferior = anterior + handedness * _SEPTUM_DEG
        corrections = replace(corrections, rv_insertions=(_voxel_at(anterior, at_ed, study), _voxel_at(inferior, at_ed, study)))
    return corrections


def _voxel_at(degrees: float, labels: np.ndarray, study: Study) -> Voxel:
    """A point in that direction from the centre of the cavity, in the mid-ventricular slice."""
    slices = np.flatnonzero((labels == Label.CAVITY).any(axis=(1, 2)) & wall_of(labels).any(axis=(1, 2)))
    index = slices[len(slices) // 2]
    direction = np.array([np.sin(np.radians(degrees)), np.cos(np.radians(degrees))])
    centre = np.argwhere(labels[index] == Label.CAVITY).mean(axis=0)
    row, column = centre + _INSERTION_RADIUS_MM * direction / study.geometry.pixel_mm
    return float(column), float(row), float(index)
