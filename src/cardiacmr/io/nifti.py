"""NIfTI in and out."""

import gzip
import struct
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from cardiacmr.errors import InputError
from cardiacmr.io import limits
from cardiacmr.io.files import READ_ERRORS, damaged, printable
from cardiacmr.io.volume import LPS_TO_RAS, Volume, credible_times, geometry_of, nearest_rotation
from cardiacmr.study import Geometry, Study

_MILLIMETRES = {1: 1000.0, 3: 0.001}  # by unit code: metres and micrometres
_MILLISECONDS = {8: 1000.0, 16: 1.0, 24: 0.001}
_TYPE_CODES = {"|u1": 2, "<f4": 16}


def read_nifti(path: Path) -> Volume:
    import nibabel
    from nibabel.spatialimages import HeaderDataError

    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            second = 540 in {int.from_bytes(stream.peek(4)[:4], order) for order in ("little", "big")}  # type: ignore[arg-type]
            kind = nibabel.Nifti2Header if second else nibabel.Nifti1Header
            header = kind(stream.read(kind.sizeof_hdr), check=False)  # its checks would replace a missing spacing with 1 mm
            if header["magic"] != kind.single_magic or header["sizeof_hdr"] != kind.sizeof_hdr:
                raise damaged(path.name, "is not a NIfTI image")
            shape = _shape(header, path)
            header["vox_offset"] = max(header["vox_offset"], kind.single_vox_offset)
            voxels = np.asarray(nibabel.arrayproxy.ArrayProxy(stream, header, mmap=False))  # type: ignore[arg-type]
            stream.read(1)  # gzip's checksum is tested at the end
            geometry, doubt = _geometry(header)
    except InputError:
        raise
    except (*READ_ERRORS, HeaderDataError, nibabel.wrapstruct.WrapStructError, ValueError, KeyError, OverflowError) as error:
        raise damaged(path.name, "is damaged, cut short or not a NIfTI image") from error
    step_ms = float(header["pixdim"][4]) * _MILLISECONDS.get(int(header["xyzt_units"]) & 56, 0)
    return Volume(voxels.T.reshape(shape), geometry, credible_times(np.arange(shape[0]) * step_ms), doubt)


def _shape(header: Any, path: Path) -> tuple[int, int, int, int]:
    columns, rows, slices, *more = (*map(int, header.get_data_shape()), 1, 1, 1)
    if header.get_data_dtype().kind not in "iuf" or sum(length != 1 for length in more) > 1:
        raise InputError(
            f"The file '{printable(path.name)}' is not a 3D or 4D grey-level image. Save the magnitude images alone."
        )
    shape = int(np.prod(more)), slices, rows, columns
    limits.check_shape(*shape)
    return shape


def _geometry(header: Any) -> tuple[Geometry, str]:
    """A header states the spacing twice, in pixdim and in the sform, and either may be a placeholder of 1 mm."""
    unknown = Geometry.from_spacing(1, 1, 1)
    spacing = np.abs(header["pixdim"][1:4]).astype(float)
    matrix = header.get_sform() if header["sform_code"] else np.zeros((4, 4))
    lengths = np.linalg.norm(matrix[:3, :3], axis=0)
    usable = bool(np.isfinite(matrix).all() and np.linalg.det(matrix[:3, :3]))
    placeholder = not usable or np.allclose(lengths, 1, atol=0.02)
    stated = bool(np.isfinite(spacing).all() and spacing.all())
    if not placeholder:
        heights = [*lengths[:2], abs(np.linalg.det(matrix[:3, :3])) / lengths[0] / lengths[1]]  # of a sheared stack
        if stated and not any(np.allclose(spacing, each, rtol=0.02, atol=0) for each in (lengths, heights, 1)):
            return unknown, f"states two voxel sizes, {spacing.round(3)} in pixdim and {lengths.round(3)} in the sform"
        spacing = lengths
    elif not stated:
        return unknown, "states no voxel size"
    elif header["qform_code"] and not (usable and np.count_nonzero(matrix[:3, :3]) > 3):
        header["pixdim"][:4] = [-1 if header["pixdim"][0] < 0 else 1, *spacing]
        matrix = header.get_qform()
    elif not usable:
        matrix = LPS_TO_RAS
    matrix, unit = LPS_TO_RAS @ matrix, _MILLIMETRES.get(int(header["xyzt_units"]) & 7, 1.0)
    return geometry_of(matrix[:3, :3] / np.linalg.norm(matrix[:3, :3], axis=0), spacing * unit, matrix[:3, 3] * unit), ""


def write_nifti(path: Path, voxels: np.ndarray, study: Study) -> None:
    """Write uint8 or float32 voxels. Importing nibabel would take longer than all of this, and every run comes here."""
    voxels = np.ascontiguousarray(voxels)
    parts: list[Any] = [_header(voxels, study), voxels]
    with path.open("wb") as file:
        if path.suffix.lower() == ".gz":
            packer = zlib.compressobj(1, wbits=31)
            parts = [*map(packer.compress, parts), packer.flush()]
        file.writelines(parts)


def _header(voxels: np.ndarray, study: Study) -> bytearray:
    matrix = LPS_TO_RAS @ study.geometry.voxel_to_lps
    spacing = np.linalg.norm(matrix[:3, :3], axis=0)
    handedness = np.sign(np.linalg.det(matrix))
    step_ms = np.diff(study.times_ms).mean() if study.times_ms and len(study.times_ms) > 1 else 0
    header = bytearray(352)
    struct.pack_into("<i", header, 0, 348)
    struct.pack_into("<8h", header, 40, 4 if len(voxels) > 1 else 3, *voxels.shape[::-1], 1, 1, 1)
    struct.pack_into("<2h", header, 70, _TYPE_CODES[voxels.dtype.str], 8 * voxels.itemsize)
    struct.pack_into("<8f3f", header, 76, handedness, *spacing, step_ms or 1, 1, 1, 1, len(header), 1, 0)  # then offset, scaling
    header[123] = 2 | (16 if step_ms else 0)  # millimetres, milliseconds
    quaternion = _quaternion(nearest_rotation(matrix[:3, :3] / spacing * [1, 1, handedness]))
    struct.pack_into("<2h6f12f", header, 252, 1, 1, *quaternion, *matrix[:3, 3], *matrix[:3].ravel())  # codes, qform, sform
    header[344:348] = b"n+1\0"
    return header


def _quaternion(rotation: np.ndarray) -> np.ndarray:
    """The vector part of the rotation's unit quaternion whose scalar part is not negative."""
    trace = np.trace(rotation)
    products = np.empty((4, 4))  # four times the quaternion's outer product with itself
    products[0, 0] = 1 + trace
    products[0, 1:] = products[1:, 0] = (rotation - rotation.T)[[2, 0, 1], [1, 2, 0]]
    products[1:, 1:] = rotation + rotation.T + (1 - trace) * np.eye(3)
    row = products[products.diagonal().argmax()]
    return row[1:] / np.copysign(np.linalg.norm(row), row[0])
