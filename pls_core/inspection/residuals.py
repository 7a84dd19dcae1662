"""Responses that are far from their held-out predictions."""

import numpy as np

from ..core.dataset import Dataset
from ..core.losses import response_spread
from ..linalg import tolerances
from ..linalg.arrays import Array, ratio
from .quantiles import bound_for_the_next, two_sided_t

# Of Gaussian errors: their median size in standard deviations, and that estimate's efficiency.
_MEDIAN_SIZE, _MEDIAN_EFFICIENCY = 0.6745, 0.3675


def judged_residuals(
    errors: Array, rows: Array, shares: Array, data: Dataset, level: float
) -> tuple[Array, float]:
    """(n, q) residuals in robust standard deviations, from (M, q) errors of `rows`; and a limit.

    A median sets the scale, so a wrong value cannot hide by widening it. With probability `level`
    no value of an ordinary data set passes the limit.
    """
    medians = np.array([bound_for_the_next(0.5, np.abs(column), shares) for column in errors.T])
    # An exact fit leaves only rounding, which is no scale to judge by.
    spread = response_spread(data.y, np.array(data.row_weights)) / data.row_weights.sum()
    scale = np.maximum(medians / _MEDIAN_SIZE, tolerances.RESOLVED * np.sqrt(spread)) * (spread > 0)
    residuals = np.zeros(data.y.shape)
    np.add.at(residuals, rows, ratio(errors, scale) / np.bincount(rows)[rows, None])
    count = len(np.unique(rows[shares > 0]))
    each = level ** (1 / (count * errors.shape[1]))
    return residuals, two_sided_t(each, max(_MEDIAN_EFFICIENCY * count, 1))
