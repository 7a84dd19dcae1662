"""Automatic relevance determination: learning how much each part of a spectrum matters.

A ridge regression is a Gaussian process in which every variable has the same prior variance. Here
each has its own, w, learned by the fixed-point rule for the marginal likelihood of MacKay (1992),
"Bayesian interpolation", Neural Computation. With P = (Z diag(w) Z' + λI)⁻¹, α = Py and
s² = y'α / (n - 1), one step is

    w ← w · smooth(w (Z'α)² / s²) / smooth(w diag(Z'PZ))

The smoothing along the axis is our own. There are far more variables than rows, so neighbours must
share their evidence. It narrows from step to step: broad regions are found first, then bands.
"""

from collections.abc import Iterator

import numpy as np

from ...linalg.arrays import Array, safe_divide, sum_of_squares
from ...linalg.cholesky import inverse_cholesky_factor
from .ridge import MIN_PENALTY

# The standard deviation of each step's Gaussian smoothing, as a share of the axis.
_WIDTHS = (0.02, 0.02, 0.01, 0.01, 0.005, 0.005, 0.0025, 0.0025)
# Later weights suit precise data, and overfit noisy data, so two stages are offered.
_STAGES = (2, 8)
_OVER_RELAXATION = 1.5  # the plain rule creeps; this power of it takes fewer steps
_REACH = 4  # of the Gaussian, in standard deviations


def learn_relevance(Z: Array, Y: Array, penalty: float) -> Iterator[tuple[int, Array]]:
    """Yield a number of steps and the variables' weights (p,) after them, for each stage.

    Z (n, p) holds one row for each sample, at unit distance, and `penalty` suits equal weights.
    """
    Z, Y = Z - Z.mean(axis=0), Y - Y.mean(axis=0)
    column_ss, weights = sum_of_squares(Z.T), np.ones(Z.shape[1])
    for step, width in enumerate(_WIDTHS, 1):
        weighted = Z * np.sqrt(weights)
        # The constant gives the intercept a large eigenvalue, which takes it out of P.
        factor = inverse_cholesky_factor(weighted @ weighted.T + 4, penalty)  # P = factor' factor
        whitened_y, whitened = factor @ Y, factor @ weighted
        variance = np.vdot(whitened_y, whitened_y) / (len(Z) - 1)
        if not variance:
            return
        found = _smooth(sum_of_squares(whitened.T @ whitened_y) / variance, width)
        expected = _smooth(np.einsum("ij,ij->j", whitened, whitened), width)
        weights = weights * safe_divide(found, expected) ** _OVER_RELAXATION

        # The penalty is the noise's own weight, and follows the same rule.
        alphas = factor.T @ whitened_y
        penalty *= np.vdot(alphas, alphas) / variance / np.vdot(factor, factor)
        if not (size := safe_divide(weights @ column_ss, column_ss.sum())):
            return
        weights, penalty = weights / size, max(penalty / size, MIN_PENALTY)
        if step in _STAGES:
            yield step, weights


def _smooth(values: Array, width: float) -> Array:
    """Return the values smoothed by a Gaussian whose deviation is this share of their number.

    A long vector is summed in bins first, so that the time is linear in its length.
    """
    deviation = width * len(values)
    size = max(1, int(deviation / 2))
    sums = np.add.reduceat(values, np.arange(0, len(values), size))
    reach = int(np.ceil(_REACH * deviation / size))
    gaussian = np.exp(-0.5 * (np.arange(-reach, reach + 1) * size / deviation) ** 2)
    smooth = np.convolve(sums, gaussian)[reach : reach + len(sums)]
    return np.asarray(
        np.interp(np.arange(len(values)), (np.arange(len(sums)) + 0.5) * size - 0.5, smooth)
    )
