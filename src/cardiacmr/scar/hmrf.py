"""A hidden Markov random field with expectation-maximisation (HMRF-EM) on the unfolded wall."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from cardiacmr.errors import InputError
from cardiacmr.scar.clean_up import infarct_labels
from cardiacmr.scar.unfolding import LAYERS
from cardiacmr.scar.wall import PEAK_PERCENTILE, Wall
from cardiacmr.study import Progress, Segmentation

SEED_SHARE = 0.8
EM_STEPS = 10
LEAST_SD = 0.1  # of the scar's peak, so that no class shrinks to one grey level
WAVEFRONT = np.linspace(1, -1, LAYERS)  # the log odds of scar from endocardium to epicardium


@dataclass(frozen=True)
class Parameters:
    """The field's settings.

    Attributes:
        dimensions: 3 for one field over the stack, 2 for a field and classes of its own in each slice.
        beta: the prior's cost of a neighbour with the other label, at a distance of 1 mm.
    """

    dimensions: int = 3
    beta: float = 0.2

    def __post_init__(self) -> None:
        if self.dimensions not in (2, 3):
            raise InputError(f"The parameter dimensions must be 2 or 3, not {self.dimensions}.")
        if self.beta < 0:
            raise InputError(f"The parameter beta must be 0 or more, not {self.beta:g}.")


def segment(wall: Wall, *, parameters: Parameters, progress: Progress) -> Segmentation:
    progress(0.5, "Growing the infarct")
    unfolding = wall.unfolding
    image = unfolding.unfold(wall.levels.enhancement) / wall.peak
    sites = unfolding.valid & (unfolding.unfold(wall.zone) > 0.5)
    weights = parameters.beta / np.array(unfolding.spacing_mm)
    if parameters.dimensions == 3:
        infarct = hmrf_em(image, sites, unfolding.valid, weights)
    else:
        slices = zip(image[:, None], sites[:, None], unfolding.valid[:, None], strict=True)
        infarct = np.concatenate([hmrf_em(*one, weights) for one in slices])
    return Segmentation(infarct_labels(wall, unfolding.fold(infarct)), "hmrf")


def hmrf_em(image: np.ndarray, sites: np.ndarray, wall: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The infarct among the `sites` of an unfolded wall whose enhancement peaks at 1. `weights` are the prior's, by axis."""
    infarct = initial_classification(image, sites)
    posterior = infarct.astype(float)
    for _ in range(EM_STEPS):
        if not 0 < infarct.sum() < sites.sum():
            break
        infarct, posterior = map_labels(infarct, data_gain(image, sites, posterior) + WAVEFRONT, sites, wall, weights)
    return infarct


def initial_classification(image: np.ndarray, sites: np.ndarray) -> np.ndarray:
    """A drastic threshold. A slice's own peak counts only down to a limit, or every slice would be given a seed."""
    if not sites.any():
        return sites
    return sites & (image >= SEED_SHARE * np.clip(np.percentile(image[sites], PEAK_PERCENTILE), SEED_SHARE, 1))


def data_gain(image: np.ndarray, sites: np.ndarray, posterior: np.ndarray) -> np.ndarray:
    """The M step, then each site's data energy as muscle less that as infarct."""
    values, classes = image[sites], []
    for weights in (1 - posterior[sites], posterior[sites]):
        mean = np.average(values, weights=weights)
        classes.append((mean, np.sqrt(max(np.average((values - mean) ** 2, weights=weights), LEAST_SD**2))))
    # Far out, the wider Gaussian wins on both sides; but what is darker is never more like scar.
    (low, low_sd), (high, high_sd) = classes
    bounded = np.maximum(image, low) if high_sd > low_sd else np.minimum(image, high)
    muscle, scar = ((bounded - mean) ** 2 / (2 * sd**2) + np.log(sd) for mean, sd in classes)
    return muscle - scar


def map_labels(
    infarct: np.ndarray, gain: np.ndarray, sites: np.ndarray, wall: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Iterated conditional modes as region growing: a site joins only beside the infarct. Gives labels and posteriors."""
    white = np.indices(infarct.shape).sum(0) % 2 == 0  # no two neighbours change at once, so the energy only falls
    gain = gain - _neighbours(wall, weights)
    while True:
        before = infarct
        for colour in (white, ~white):
            free = sites & (infarct | (_neighbours(infarct, np.ones(3)) > 0))
            log_odds = gain + 2 * _neighbours(infarct, weights)
            infarct = np.where(colour & free, log_odds > 0, infarct)
        if np.array_equal(before, infarct):
            return infarct, np.clip(expit(log_odds) * free, 1e-9, 1 - 1e-9)


def _neighbours(mask: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The weighted count of each site's six neighbours in the mask. The angle wraps round."""
    across, around, along = (mask * np.float32(weight) for weight in weights)
    total = np.roll(around, 1, 1) + np.roll(around, -1, 1)
    total[1:] += across[:-1]
    total[:-1] += across[1:]
    total[..., 1:] += along[..., :-1]
    total[..., :-1] += along[..., 1:]
    return total
