"""Post-processing that the cine and scar networks share: connected ventricles without holes, and bright blood."""

import numpy as np
from scipy import ndimage

from cardiacmr.errors import InputError
from cardiacmr.imaging.areas import box_of
from cardiacmr.imaging.regions import IN_PLANE, without_holes
from cardiacmr.study import Label


def presence_of(probability: np.ndarray) -> np.ndarray:
    """The network's confidence that each image shows a structure: its self-weighted mean probability where that is over 0.1."""
    sample = probability[..., ::2, ::2]
    likely = np.where(sample > 0.1, sample, 0)
    return np.asarray(np.einsum("...ji,...ji->...", likely, likely) / (likely.sum((-2, -1)) + 1))


def heaviest_region(mask: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """The connected component of a mask with the greatest total weight. It is empty where all weights are 0."""
    regions, count = ndimage.label(mask)
    sums = np.bincount(regions[mask], weight[mask], minlength=count + 1)
    return regions == sums.argmax() if sums.any() else np.zeros_like(mask)


def solid(masks: np.ndarray) -> np.ndarray:
    """The largest region in each image of a stack, without holes."""
    regions, count = ndimage.label(masks, IN_PLANE)
    if count > masks.any((1, 2)).sum():
        masks = np.array([image == np.bincount(image[image > 0], minlength=2)[1:].argmax() + 1 for image in regions])
    return without_holes(masks)


def left_ventricle(cavity: np.ndarray, muscle: np.ndarray, inside: np.ndarray, cavity_weight: float = 1.0) -> np.ndarray:
    """Labels from the (slice, row, column) probabilities of cavity and muscle, on the slices marked `inside`."""
    both, labels = cavity + muscle, np.zeros(cavity.shape, np.uint8)
    box, outline = _ventricle(both, inside, 0.5)
    labels[box][outline] = Label.MYOCARDIUM
    labels[box][solid(outline & (cavity_weight * cavity[box] > muscle[box]))] = Label.CAVITY
    return labels


def add_right_ventricle(labels: np.ndarray, probability: np.ndarray, inside: np.ndarray, threshold: float) -> None:
    """Label one connected RV cavity, in place, on the slices marked `inside`. It never overwrites the LV."""
    box, rv = _ventricle(probability, inside, threshold)
    labels[box][rv & (labels[box] == 0)] = Label.RV


def _ventricle(probability: np.ndarray, inside: np.ndarray, threshold: float) -> tuple[tuple[slice, ...], np.ndarray]:
    """The box of all that exceeds the threshold, and in it the one solid region that is most probable."""
    likely = (probability > threshold) & inside[:, None, None]
    box = box_of(likely) if likely.any() else np.s_[:1, :1, :1]
    return box, solid(heaviest_region(likely[box], probability[box]))


def check_bright_blood(pixels: np.ndarray, labels: np.ndarray, min_contrast: float) -> None:
    """Refuse a ventricle that the network recognised by its shape alone.

    Its blood must be brighter than the darkest third of its wall by `min_contrast`, a fraction of the local grey range.
    """
    blood, wall = labels == Label.CAVITY.value, labels == Label.MYOCARDIUM.value
    (box,) = ndimage.find_objects((blood | wall).view(np.uint8))
    low, high = np.percentile(pixels[box], (2, 98))
    if not wall.any() or np.median(pixels[blood]) - np.percentile(pixels[wall], 33) <= min_contrast * (high - low):
        raise InputError("The blood in the left ventricle is hardly brighter than its muscle. Give a bright-blood series.")
