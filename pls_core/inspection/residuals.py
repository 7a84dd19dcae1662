"""Responses that are far from their held-out predictions."""

import numpy as np

from ..core.dataset import Dataset
from ..core.losses import response_spread
from ..linalg import tolerances
from ..linalg.arrays import Array, ratio
from .held_out import Held
from .quantiles import bound_for_the_next, two_sided_t

# Of Gaussian errors: their median size in standard deviations, and that estimate's efficiency.
_MEDIAN_SIZE, _MEDIAN_EFFICIENCY = 0.6745, 0.3675


def judged_residuals(errors: Held, data: Dataset, level: float) -> tuple[Array, float]:
    """(n, q) residuals in robust standard deviations, NaN where y is; and a limit.

    A median sets the scale, so a wrong value cannot hide by widening it. With probability `level`
    no value of an ordinary data set passes the limit.
    """
    medians = np.array([bound_for_the_next(0.5, np.abs(e), w) for e, w in errors.columns()])
    # An exact fit leaves only rounding, which is no scale to judge by.
    spread = np.array([_variance(column, data.row_weights) for column in data.y.T])
    scale = np.maximum(medians / _MEDIAN_SIZE, tolerances.RESOLVED * np.sqrt(spread)) * (spread > 0)
    counts = [len(np.unique(errors.rows[shares > 0])) for shares in errors.shares.T]
    limit = two_sided_t(level ** (1 / sum(counts)), max(_MEDIAN_EFFICIENCY * min(counts), 1))
    return errors.by_row(0 * data.y) * ratio(1.0, scale), limit


def _variance(y: Array, weights: Array) -> float:
    measured = ~np.isnan(y)
    return float(response_spread(y[measured, None], weights[measured])[0] / weights[measured].sum())
