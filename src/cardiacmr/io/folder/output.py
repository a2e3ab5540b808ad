"""Writing one stack's analysis as a results folder."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from types import MappingProxyType

import numpy as np

from cardiacmr.editing.corrections import Corrections
from cardiacmr.errors import InputError, Option, Private
from cardiacmr.io.exports.kinds import REPORT_EXPORTS, write_exports
from cardiacmr.io.folder.anonymous import anonymised
from cardiacmr.io.folder.file_names import (
    FINDINGS,
    LABELS,
    PAPILLARY_MASK,
    REPORT,
    RESULTS,
    SCAR_PROBABILITY,
    VALVE_POINTS,
    read_json,
)
from cardiacmr.io.folder.manifest import Manifest, check_no_foreign_files, commit_with_manifest, fingerprint, read_manifest
from cardiacmr.io.folder.scan_stamp import header_of, stamp_in
from cardiacmr.io.folder.staging import locked, staged
from cardiacmr.io.formats.label_images import read_labels
from cardiacmr.io.formats.markups import markups_of
from cardiacmr.io.formats.nifti import write_nifti
from cardiacmr.io.read.files import printable
from cardiacmr.measure.cine.valve_plane import PARAMETER
from cardiacmr.results.analysis import Analysis
from cardiacmr.tasks import TASKS


def check_output(folder: Path | str, *, overwrite: bool = False, anonymous: bool = False) -> None:
    """Refuse a folder that `write_analysis` would refuse, before the work is done."""
    folder = Path(folder)
    if folder.exists() and not folder.is_dir():
        raise InputError("The output path is a file. Name a folder.")
    if not overwrite and (folder / RESULTS).exists():
        raise InputError(
            "The output folder already holds results. Replace them with ", Option("--overwrite"), ", or choose another folder."
        )
    manifest = read_manifest(folder)
    if manifest.kind == "examination":
        raise InputError("The output folder holds a whole examination. Name its folder cine or scar, or choose another.")
    if manifest.kind == "cohort":
        raise InputError("The output folder holds a cohort. Name the folder of one of its studies, or choose another.")
    if anonymous and not manifest.anonymous and not in_anonymous_cohort(folder):
        check_no_foreign_files(folder, [LABELS, *manifest.unchanged_files(folder)])


def in_anonymous_cohort(folder: Path) -> bool:
    """Whether the folder lies in an anonymous cohort or examination."""
    holders = folder.absolute().parents[: 2 if folder.name in TASKS else 1]
    return any(manifest.anonymous and manifest.kind in ("cohort", "examination") for manifest in map(read_manifest, holders))


def name_in_cohort(folder: Path, *, anonymous: bool) -> str:
    """What the cohort's tables call the study that is written into this folder. It is empty outside a cohort.

    An anonymous report gets only an anonymous cohort's number, since an entry is often named after its patient.
    """
    folder = folder.resolve()
    for study in (folder, folder.parent) if folder.name in TASKS else (folder,):
        if (manifest := read_manifest(study.parent)).kind == "cohort":
            return printable(study.name) if manifest.anonymous or not anonymous else ""
    return ""


def write_analysis(
    analysis: Analysis,
    folder: Path | str,
    *,
    overwrite: bool = False,
    exports: Sequence[str] = (),
    extra_files: Mapping[str, bytes] = MappingProxyType({}),
    anonymous: bool = False,
    inputs: Sequence[Path] = (),
    corrections: Corrections | None = None,
) -> list[Path]:
    """Write labels.nii.gz, the masks, the exports, the extra files and, last, results.json, and return their paths.

    Earlier results are replaced as a whole or not at all. A file in the way that CardiacMR did not write, or that was
    changed since, is renamed `NAME.kept-1.EXT`, and is among the paths.

    Args:
        anonymous: keep the identity out of everything but `extra_files`, and refuse a folder that holds others' files.
        inputs: files that the analysis was made from. They are never removed.
        corrections: what the reader decided about this stack. They stay in force when its labels are measured again.
    """
    with staged_analysis(
        analysis,
        Path(folder),
        overwrite=overwrite,
        exports=exports,
        extra_files=extra_files,
        anonymous=anonymous,
        inputs=inputs,
        corrections=corrections,
    ) as commit:
        paths = commit()
    _drop_outdated_summary(Path(folder).absolute())
    return paths


def _drop_outdated_summary(folder: Path) -> None:
    """An examination's report and findings hold the old numbers once one of its parts is written again."""
    if folder.name in TASKS and (manifest := read_manifest(folder.parent)).kind == "examination":
        for path in filter(manifest.wrote, (folder.parent / name for name in (FINDINGS, REPORT, *REPORT_EXPORTS.values()))):
            path.unlink()


@contextmanager
def staged_analysis(
    analysis: Analysis,
    folder: Path,
    *,
    overwrite: bool,
    exports: Sequence[str],
    extra_files: Mapping[str, bytes],
    anonymous: bool,
    inputs: Sequence[Path],
    corrections: Corrections | None,
) -> Iterator[Callable[[], list[Path]]]:
    """Stage the files of `write_analysis`, and yield the function that moves them into place."""
    check_output(folder, overwrite=overwrite, anonymous=anonymous)
    if anonymous:
        analysis = anonymised(analysis)
        corrections = corrections and replace(corrections, age_years=None, sex=None)
    with locked(folder), staged(folder) as stage, ThreadPoolExecutor(1) as pool:
        check_output(folder, overwrite=overwrite, anonymous=anonymous)  # another run may have come first
        stamping = None if anonymous else pool.submit(stamp_in, header_of(analysis.study))  # it is slow on purpose
        for name, voxels in _volumes_by_file(analysis).items():
            valve_planes = analysis.segmentation.parameters.get(PARAMETER) if name == LABELS else None
            write_nifti(stage.folder / name, voxels, analysis.study, valve_planes)
        write_exports(analysis, stage.folder, exports, anonymous=anonymous)
        if corrections and corrections.valve_points:
            (stage.folder / VALVE_POINTS).write_bytes(markups_of([*corrections.valve_points, *corrections.apex_points]).encode())
        for name, content in extra_files.items():
            (stage.folder / Path(name).name).write_bytes(content)
        (stage.folder / RESULTS).write_text(json.dumps(analysis.results, indent=2, allow_nan=False) + "\n", "utf-8")
        ours = _replaceable(analysis, folder, stage.names(), inputs, overwrite)
        manifest = Manifest(
            kind="stack",
            images=fingerprint(analysis.study),
            anonymous=anonymous,
            corrections=corrections,
            method_warnings=analysis.segmentation.warnings,
            drawn_papillary=analysis.segmentation.papillary is not None,
        )
        stamp = stamping.result() if stamping else None
        yield lambda: commit_with_manifest(stage, manifest, ours, last=RESULTS, stamp=stamp)


def _replaceable(analysis: Analysis, folder: Path, names: Sequence[str], inputs: Sequence[Path], overwrite: bool) -> set[str]:
    """The folder's files that may be replaced. Refuses where another one is in the way and may not be renamed."""
    earlier, edited = read_manifest(folder), analysis.segmentation.edited
    files = [path for path in folder.iterdir() if path.is_file() and (path.name in names or path.name in earlier.files)]
    given = {path.name for path in files if any(each.exists() and path.samefile(each) for each in inputs)}
    ours = {path.name for path in files if earlier.wrote(path)} - given
    if not edited and read_json(folder / RESULTS).get("edited"):  # a new analysis never takes the place of corrected labels
        ours.discard(LABELS)
    for name in sorted({path.name for path in files}.intersection(names) - ours):
        if name in given and name not in earlier.files and not edited:
            raise InputError(
                "The input '", Private(name), "' has the name of a result in the output folder. Choose another folder."
            )
        if not overwrite:
            raise InputError(
                "The output folder already holds '",
                Private(name),
                "'. Choose another folder, or add ",
                Option("--overwrite"),
                " to have it renamed.",
            )
        with suppress(InputError):
            if name == LABELS and np.array_equal(read_labels(folder / name, analysis.study), analysis.segmentation.labels):
                ours.add(name)  # they are written back
    return ours


def _volumes_by_file(analysis: Analysis) -> dict[str, np.ndarray]:
    segmentation = analysis.segmentation
    images = {LABELS: np.asarray(segmentation.labels, np.uint8)}
    if analysis.task == "cine":
        from cardiacmr.measure.cine.papillary import papillary_mask

        mask = papillary_mask(analysis.study, segmentation.labels, segmentation.papillary)
        images[PAPILLARY_MASK] = np.asarray(mask, bool).view(np.uint8)
    if segmentation.grey_zone is not None:
        images["grey_zone.nii.gz"] = np.asarray(segmentation.grey_zone, np.uint8)
    if segmentation.scar_probability is not None:
        images[SCAR_PROBABILITY] = np.asarray(segmentation.scar_probability, np.float32)
    return images
