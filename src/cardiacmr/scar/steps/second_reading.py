"""The networks' labels held against the images."""

from collections.abc import Iterator

import numpy as np

from cardiacmr.results.warnings import scar as warn
from cardiacmr.scar.steps.layer_profiles import ARC_THRESHOLDS, RING_THRESHOLD, LayerProfiles
from cardiacmr.scar.steps.wall import Wall
from cardiacmr.study import Label, Notice, Segmentation, scar_of

MIN_AGREEMENT = 0.69  # fitted by `python -m training.scar_checks`
MIN_CONTRAST_TO_NOISE = 4.0  # of blood against remote muscle; set by design, for a note only
THRESHOLD_FRACTION = 0.6  # of the labelled scar's median enhancement, which is about half of its peak
SMOOTHING_MM = 1.0


def second_reading(wall: Wall, profiles: LayerProfiles, found: Segmentation) -> tuple[Notice, ...]:
    """The warnings of `found`, and those for what the images show otherwise. Of each code one is kept, a check if any."""
    kept: dict[str, Notice] = {}
    for notice in (*_missed(wall, profiles, found), *_unconfirmed(wall, found), *found.warnings):
        kept.setdefault(notice.code, notice)
    return tuple(kept.values())


def _missed(wall: Wall, profiles: LayerProfiles, found: Segmentation) -> Iterator[Notice]:
    scar = scar_of(wall.myocardium.cropped(found.labels))
    if profiles.ring() > RING_THRESHOLD:
        yield warn.RING_ENHANCES()
    for layer, rises in profiles.arcs(scar).items():
        if rises.max() > ARC_THRESHOLDS[layer]:
            yield warn.LAYER_ENHANCES(slice=rises.max(1).argmax())
    if not scar.any() and wall.automatic.noise * MIN_CONTRAST_TO_NOISE > 1:
        yield warn.LOW_CONTRAST_TO_NOISE(ratio=1 / wall.automatic.noise)


def _unconfirmed(wall: Wall, found: Segmentation) -> Iterator[Notice]:
    if (found.labels == Label.SCAR.value).any():
        score, index = agreement(wall, found)
        if score < MIN_AGREEMENT:
            yield warn.EXTENT_UNCERTAIN(slice=index)


def agreement(wall: Wall, found: Segmentation) -> tuple[float, int]:
    """How well the scar's outline is supported, from 0 to 1, and the slice with the most against it.

    It is the mean of two Dice coefficients: with the networks' own probabilities, and with a threshold in the mid-wall.
    """
    assert found.scar_probability is not None
    myocardium, enhancement = wall.myocardium, wall.automatic.enhancement
    labels = myocardium.cropped(found.labels)
    threshold = THRESHOLD_FRACTION * np.median(enhancement[labels == Label.SCAR.value])
    bright = (myocardium.smoothed(enhancement, SMOOTHING_MM) > threshold) | (labels == Label.MVO.value)
    scar = scar_of(labels)
    pairs = np.array([(scar, myocardium.cropped(found.scar_probability)), (scar & myocardium.middle, bright & myocardium.middle)])
    dices = [2 * np.sum(first * second) / max(np.sum(first + second), 1) for first, second in pairs]
    return float(np.mean(dices)), int(np.abs(pairs[:, 0] - pairs[:, 1]).sum((0, 2, 3)).argmax())
