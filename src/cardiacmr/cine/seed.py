"""The reader's click in the LV cavity."""

from cardiacmr.errors import InputError
from cardiacmr.study import Study, Voxel

SNAP_MM = 10.0


def check_seed(study: Study, seed: Voxel) -> None:
    """Refuse a seed outside the image."""
    sizes = study.pixels.shape[:0:-1]
    if not all(-0.5 <= index < size - 0.5 for index, size in zip(seed, sizes, strict=True)):
        raise InputError(
            f"The seed lies outside the image, which has {sizes[0]} columns, {sizes[1]} rows and {sizes[2]} slices. "
            "Place it in the LV cavity."
        )
