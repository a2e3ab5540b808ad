"""The shape and contrast that both networks' left ventricles must have."""

import numpy as np
from scipy import ndimage

from cardiacmr.errors import InputError
from cardiacmr.study import Label


def presence_of(probability: np.ndarray) -> np.ndarray:
    """How sure the network is of a structure in each image: the mean of its probability where it may be."""
    sample = probability[..., ::2, ::2]
    likely = np.where(sample > 0.1, sample, 0)
    return np.asarray(np.einsum("...ji,...ji->...", likely, likely) / (likely.sum((-2, -1)) + 1))


def heaviest_region(mask: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """The connected part of a mask that holds the most weight; nothing where none holds any."""
    regions, count = ndimage.label(mask)
    sums = np.bincount(regions[mask], weight[mask], minlength=count + 1)
    return regions == sums.argmax() if sums.any() else np.zeros_like(mask)


def solid(mask: np.ndarray) -> np.ndarray:
    """The largest region of a 2D mask, without holes."""
    regions, count = ndimage.label(mask)
    if count > 1:
        mask = regions == np.bincount(regions[mask]).argmax()
    gaps, count = ndimage.label(~mask)
    return gaps != np.bincount(gaps[~mask]).argmax() if count > 1 else mask


def left_ventricle(cavity: np.ndarray, muscle: np.ndarray, inside: np.ndarray, cavity_weight: float = 1.0) -> np.ndarray:
    """Labels from the (slice, row, column) probabilities of cavity and muscle, on the slices marked `inside`."""
    both = cavity + muscle
    whole = (both > 0.5) & inside[:, None, None]
    whole = heaviest_region(whole, both)
    labels = np.zeros(cavity.shape, np.uint8)
    for k in np.flatnonzero(whole.any((1, 2))):
        outline = solid(whole[k])
        labels[k][outline] = Label.MYOCARDIUM
        labels[k][solid(outline & (cavity_weight * cavity[k] > muscle[k]))] = Label.CAVITY
    return labels


def check_bright_blood(pixels: np.ndarray, labels: np.ndarray, least: float) -> None:
    """Refuse a ventricle that the network knew by its shape alone.

    Its blood must outshine the darkest third of its wall by the share `least` of the grey levels around it.
    """
    blood, wall = labels == Label.CAVITY.value, labels == Label.MYOCARDIUM.value
    (box,) = ndimage.find_objects((blood | wall).view(np.uint8))
    low, high = np.percentile(pixels[box], (2, 98))
    if not wall.any() or np.median(pixels[blood]) - np.percentile(pixels[wall], 33) <= least * (high - low):
        raise InputError("The blood in the left ventricle is hardly brighter than its muscle. Give a bright-blood series.")
