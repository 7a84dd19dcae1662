"""The paired randomisation test (van der Voet 1994)."""

import numpy as np

from ..linalg import memory, tolerances
from ..linalg.arrays import Array


def sign_flip_p_values(differences: Array, flips: int, seed: int, two_sided: bool) -> Array:
    """For each row of differences (C, units): how often random signs give so large a sum."""
    observed = differences.sum(axis=1)
    bar = (np.abs(observed) if two_sided else observed) - tolerances.TIE * np.abs(differences).sum(
        axis=1
    )
    random = np.random.default_rng(seed)
    hits = np.zeros(len(differences))
    for part in memory.chunks(flips, 2 * differences.shape[1]):
        signs = np.sign(random.random((part.stop - part.start, differences.shape[1])) - 0.5)
        sums = signs @ differences.T
        hits += ((np.abs(sums) if two_sided else sums) >= bar).sum(axis=0)
    return np.asarray((1 + hits) / (1 + flips))
