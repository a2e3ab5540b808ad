"""The grey zone: muscle beside the scar that enhances only in part."""

import numpy as np
from scipy import ndimage

from cardiacmr.scar.heart import IN_PLANE, Heart
from cardiacmr.study import Label

DEFINITION = "35-50% of the range from remote muscle to the scar's peak"


def grey_zone(heart: Heart, labels: np.ndarray) -> np.ndarray:
    scar = labels == Label.SCAR
    if not scar.any():
        return scar
    share = (heart.pixels - heart.remote.mean()) / (heart.pixels[scar].max() - heart.remote.mean())
    return heart.wall & ndimage.binary_dilation(scar, IN_PLANE, 3) & (share >= 0.35) & (share < 0.5)
