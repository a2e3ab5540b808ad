"""Connected regions of each image in a stack (n, height, width)."""

import numpy as np
from scipy import ndimage

IN_PLANE = np.pad(ndimage.generate_binary_structure(2, 1)[None], ((1, 1), (0, 0), (0, 0)))


def box_sum(images: np.ndarray) -> np.ndarray:
    """The sum over each pixel's 3 x 3 neighbourhood. Past the edge, the edge repeats."""
    padded = np.pad(images, ((0, 0), (1, 1), (1, 1)), "edge")
    rows = padded[:, :-2] + padded[:, 1:-1] + padded[:, 2:]
    return rows[..., :-2] + rows[..., 1:-1] + rows[..., 2:]


def median_filter(masks: np.ndarray) -> np.ndarray:
    """The 3 x 3 median of masks."""
    return box_sum(masks.astype(np.uint8)) > 4


def without_holes(masks: np.ndarray) -> np.ndarray:
    """Each mask with all that it encloses. This is several times as fast as SciPy's `binary_fill_holes`."""
    gaps, _ = ndimage.label(~np.pad(masks, ((0, 0), (1, 1), (1, 1))), IN_PLANE)
    return np.asarray(gaps[:, 1:-1, 1:-1] != gaps[:, :1, :1])


class Regions:
    """The 4-connected regions of masks, or of each class from 1 on, numbered from 0 through the whole stack.

    Attributes:
        numbers: each pixel's region, or -1.
        image: each region's image.
    """

    def __init__(self, masks: np.ndarray) -> None:
        numbers, self.count = ndimage.label(masks == 1, IN_PLANE)
        for value in range(2, int(masks.max(initial=0)) + 1):
            more, count = ndimage.label(chosen := masks == value, IN_PLANE)
            numbers += more + chosen * np.int32(self.count)
            self.count += count
        self.numbers = numbers - 1
        self._shape = masks.shape
        self._pixels = np.flatnonzero(masks)
        self._numbers = self.numbers.reshape(-1)[self._pixels]
        self.image = np.zeros(self.count, np.intp)
        self.image[self._numbers] = self._pixels // masks[0].size
        self.area = np.bincount(self._numbers, minlength=self.count)

    def sum(self, values: np.ndarray) -> np.ndarray:
        """Each region's sum of `values`, which have the masks' shape."""
        return np.bincount(self._numbers, values.reshape(-1)[self._pixels], self.count)

    def moments(self) -> tuple[np.ndarray, np.ndarray]:
        """Each region's centroid (count, 2) as (row, column), and its eccentricity: 0 for a disc, 1 for a line."""
        rows, columns = np.divmod(self._pixels % (self._shape[1] * self._shape[2]), self._shape[2])
        row, column, down, across, both = (
            np.bincount(self._numbers, values, self.count) / self.area
            for values in (rows, columns, rows * rows, columns * columns, rows * columns)
        )
        down, across, both = down - row**2 + 1 / 12, across - column**2 + 1 / 12, both - row * column
        spread = np.hypot(down - across, 2 * both)
        return np.stack([row, column], -1), np.sqrt(2 * spread / (down + across + spread))

    def border(self) -> tuple[np.ndarray, np.ndarray]:
        """The pixels that touch another region or none, as (n, 2) in (row, column), and their regions' numbers."""
        padded = np.pad(self.numbers, ((0, 0), (1, 1), (1, 1)), constant_values=-1)
        beside = (padded[:, :-2, 1:-1], padded[:, 2:, 1:-1], padded[:, 1:-1, :-2], padded[:, 1:-1, 2:])
        on_border = np.any([self.numbers != other for other in beside], 0) & (self.numbers >= 0)
        return np.argwhere(on_border)[:, 1:], self.numbers[on_border]

    def masks(self, chosen: np.ndarray) -> np.ndarray:
        """The masks of the regions for which `chosen` is true."""
        masks = np.zeros(self._shape, bool)
        masks.reshape(-1)[self._pixels] = chosen[self._numbers]
        return masks

    def best(self, scores: np.ndarray) -> np.ndarray:
        """In each image, the mask of the region with the highest score, if that is above 0."""
        highest = np.zeros(self._shape[0])
        np.maximum.at(highest, self.image, scores)
        return self.masks((scores > 0) & (scores == highest[self.image]))
