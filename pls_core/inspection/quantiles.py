"""The few quantiles that limits and intervals need."""

import math

import numpy as np

from ..linalg.arrays import Array


def beta_quantile(level: float, a: float, b: float) -> float:
    low, high = 0.0, 1.0
    while high - low > 1e-14 * high:
        middle = (low + high) / 2
        low, high = (middle, high) if _beta_cdf(middle, a, b) < level else (low, middle)
    return high


def f_quantile(level: float, top: float, bottom: float) -> float:
    return bottom / top * (1 / beta_quantile(1 - level, bottom / 2, top / 2) - 1)


def two_sided_t(level: float, freedom: float) -> float:
    return math.sqrt(f_quantile(level, 1, freedom))


def scaled_chi2_quantile(level: float, values: Array, weights: Array) -> float:
    """Of the multiple of a χ² that has the values' mean and variance (Box 1954)."""
    mean = float(np.average(values, weights=weights))
    spread = float(np.average((values / (mean or 1) - 1) ** 2, weights=weights))
    if mean == 0 or spread < 1e-6:
        return float(values[weights > 0].max())
    return mean * f_quantile(level, 2 / spread, 1e8)  # F tends to χ² over its freedom


def bound_for_the_next(level: float, values: Array, weights: Array) -> float:
    """What one more such value stays under with this probability, whatever the distribution.

    It is the value at rank level · (n + 1). Where there are too few for that rank, a fitted χ²
    extends the tail.
    """
    order = np.flatnonzero(weights)[np.argsort(values[weights > 0])]
    ranks, wanted = np.cumsum(weights[order]), level * (weights.sum() + 1)
    if wanted > ranks[-1]:
        return max(float(values[order[-1]]), scaled_chi2_quantile(level, values, weights))
    # A value of weight w holds every rank from its first copy to its last.
    firsts = ranks - np.maximum(weights[order] - 1, 0)
    return float(
        np.interp(wanted, np.column_stack([firsts, ranks]).ravel(), values[order].repeat(2))
    )


def _beta_cdf(x: float, a: float, b: float) -> float:
    """By its continued fraction (DLMF 8.17.22), on the side where that converges quickly."""
    if x > (a + 1) / (a + b + 2):
        return 1 - _beta_cdf(1 - x, b, a)
    if x == 0:
        return 0.0
    fraction, upper, lower = 1.0, 1.0, 0.0
    for step in range(1, 100_000):
        m = step // 2
        numerator = -(a + m) * (a + b + m) if step % 2 else m * (b - m)
        term = numerator * x / ((a + step - 1) * (a + step))
        upper, lower = 1 + term / upper or 1e-300, 1 / (1 + term * lower or 1e-300)
        fraction *= upper * lower
        if step % 2 and abs(upper * lower - 1) < 1e-15:
            break
    log_powers = a * math.log(x) + b * math.log1p(-x)
    front = math.exp(log_powers + math.lgamma(a + b) - math.lgamma(a) - math.lgamma(b))
    return front / (a * fraction)
