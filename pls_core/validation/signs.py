"""The paired randomisation test (van der Voet 1994)."""

import numpy as np

from ..linalg import memory, tolerances
from ..linalg.arrays import Array, squares

# Only so many of the largest differences are flipped. The sum of the smaller ones is Gaussian, to
# well within the error of drawing the signs.
_MOST_FLIPPED = 256


def sign_flip_p_values(differences: Array, flips: int, seed: int, two_sided: bool) -> Array:
    """For each row of differences (C, units): how often random signs give so large a sum."""
    observed, sizes = differences.sum(axis=1), np.abs(differences)
    bar = (np.abs(observed) if two_sided else observed) - tolerances.TIE * sizes.sum(axis=1)
    random, rest = np.random.default_rng(seed), differences[:, :0]
    if differences.shape[1] > 2 * _MOST_FLIPPED:
        rest, differences = np.split(np.partition(sizes, -_MOST_FLIPPED), [-_MOST_FLIPPED], axis=1)
    hits, spread = np.zeros(len(differences)), np.sqrt(squares(rest))
    for part in memory.chunks(flips, 2 * differences.shape[1]):
        count = part.stop - part.start
        sums = np.copysign(1, random.random((count, differences.shape[1])) - 0.5) @ differences.T
        if rest.size:
            sums += random.standard_normal((count, 1)) * spread
        hits += ((np.abs(sums) if two_sided else sums) >= bar).sum(axis=0)
    return np.asarray((1 + hits) / (1 + flips))
