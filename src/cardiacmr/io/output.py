"""An analysis to a results folder."""

import json
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import MappingProxyType

import numpy as np

from cardiacmr.errors import InputError
from cardiacmr.io.exports import write_exports
from cardiacmr.io.nifti import write_nifti
from cardiacmr.io.staging import PREFIX, staged
from cardiacmr.study import Analysis

RESULTS = "results.json"
_RECORD = ".cardiacmr-files.json"
"""Lists the files of the last run: the only ones that a later run may remove."""


def check_output(folder: Path | str, *, overwrite: bool = False) -> None:
    """Refuse a folder that `write_analysis` would refuse, before the work is done."""
    folder = Path(folder)
    if folder.exists() and not folder.is_dir():
        raise InputError("The output path is a file. Name a folder.")
    if not overwrite and (folder / RESULTS).exists():
        raise InputError("The output folder already holds results. Replace them with --overwrite, or choose another folder.")


def write_analysis(
    analysis: Analysis,
    folder: Path | str,
    *,
    overwrite: bool = False,
    exports: Sequence[str] = (),
    extra_files: Mapping[str, bytes] = MappingProxyType({}),
) -> list[Path]:
    """Write labels.nii.gz, the masks, the exports, the extra files and, last, results.json, and return their paths.

    Earlier results are replaced as a whole or not at all. Files that CardiacMR did not write are never removed.
    """
    folder = Path(folder)
    check_output(folder, overwrite=overwrite)
    for abandoned in folder.glob(f"{PREFIX}*"):
        shutil.rmtree(abandoned, ignore_errors=True)
    with staged(folder) as stage:
        for name, voxels in _images(analysis).items():
            write_nifti(stage.folder / f"{name}.nii.gz", voxels, analysis.study)
        write_exports(analysis, stage.folder, exports)
        for name, content in extra_files.items():
            (stage.folder / Path(name).name).write_bytes(content)
        (stage.folder / RESULTS).write_text(json.dumps(analysis.results, indent=2, allow_nan=False) + "\n", "utf-8")
        names, earlier = stage.names(), _recorded(folder)
        if not overwrite and (taken := [name for name in names if name not in earlier and (folder / name).exists()]):
            raise InputError(
                f"The output folder already holds '{taken[0]}'. Replace it with --overwrite, or choose another folder."
            )
        (stage.folder / _RECORD).write_text(json.dumps({"format_version": 1, "files": names}), "utf-8")
        return [path for path in stage.commit(remove=earlier, last=RESULTS) if path.name != _RECORD]


def _images(analysis: Analysis) -> dict[str, np.ndarray]:
    segmentation = analysis.segmentation
    images = {"labels": np.asarray(segmentation.labels, np.uint8)}
    if analysis.task == "cine":
        from cardiacmr.measure.papillary import papillary_mask

        images["papillary"] = np.asarray(papillary_mask(analysis.study, segmentation.labels), bool).view(np.uint8)
    if segmentation.grey_zone is not None:
        images["grey_zone"] = np.asarray(segmentation.grey_zone, np.uint8)
    if segmentation.scar_probability is not None:
        images["scar_probability"] = np.asarray(segmentation.scar_probability, np.float32)
    return images


def _recorded(folder: Path) -> set[str]:
    try:
        names = json.loads((folder / _RECORD).read_bytes())["files"]
        return {path.name for path in folder.iterdir()} & set(names)
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return set()
