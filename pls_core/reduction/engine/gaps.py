"""`missing.Observed` for one response and a batch of fits, at a cost that follows the gaps.

Z is never deflated. What is left of it is A - TP' - E: A is the standardised X as if it were whole,
and E holds, for each gap, what makes that cell zero.
"""

import numpy as np

from ...linalg import tolerances
from ...linalg.arrays import Array, ratio, squares
from ...linalg.shifted import product_with
from ...linalg.standardise import SAMPLE_ROWS, Scale, standardise
from ..missing import scaling_of_observed
from ..projection import Projection


def projections(
    X: Array, gaps: tuple[Array, Array], y: Array, weights: Array, scale: Scale, most: int
) -> list[Projection | None]:
    """For the gaps' rows and columns, y (B or 1, n, 1) and weights (B, n). None where unsound."""
    (B, n), p = weights.shape, X.shape[1]
    rows, columns = gaps
    D = X - (shift := np.nan_to_num(np.fmax.reduce(X[:: -(-n // SAMPLE_ROWS)], dtype=float)))
    D[gaps] = 0
    by_row, by_column = (
        np.arange(B)[:, None] * size + at for size, at in ((n, rows), (p, columns))
    )

    def over_gaps(values: Array, places: Array, size: int) -> Array:
        return np.bincount(places.ravel(), values.ravel(), B * size).reshape(B, size)

    total = weights.sum(axis=1, keepdims=True)
    counts = total - over_gaps(weights[:, rows], by_column, p)
    counts *= counts > tolerances.TIE * total
    sums, raw = product_with(weights, D), product_with(weights, D**2)
    mean = ratio(sums, counts)
    spread = raw - sums * mean
    sound = (spread >= tolerances.CANCELLED * raw).all(axis=1)
    x = scaling_of_observed(total, shift[None], mean, spread, counts, scale.x)
    standard, y_scaling = standardise(y, weights[:, None], scale.y)
    multiplier, u = x.multiplier[:, 0], standard[..., 0]
    T, (P, W, R) = np.empty((B, most, n)), np.empty((3, B, most, p))
    energy, slopes, removed = np.empty((3, B, most))
    E = -(mean * multiplier)[:, columns]

    def regressed(v: Array, k: int) -> tuple[Array, Array]:
        """(B, p) the products of each column's observed cells with v, and v's squares there."""
        wv = weights * v
        top = (product_with(wv, D) - wv.sum(axis=1, keepdims=True) * mean) * multiplier
        top -= (wv[:, None] @ T[:, :k].mT @ P[:, :k])[:, 0]
        top -= over_gaps(E * wv[:, rows], by_column, p)
        wv *= v
        return top, wv.sum(axis=1, keepdims=True) - over_gaps(wv[:, rows], by_column, p)

    for k in range(most):
        w = ratio(*regressed(u, k))
        W[:, k] = w = w / np.sqrt(squares(w))[:, None]
        overlaps, scaled = w[:, None] @ P[:, :k].mT, w * multiplier
        t = (
            product_with(scaled, D.T)
            - np.vecdot(scaled, mean)[:, None]
            - (overlaps @ T[:, :k])[:, 0]
        )
        t -= over_gaps(E * w[:, columns], by_row, n)
        T[:, k] = t = ratio(t, 1 - over_gaps(w[:, columns] ** 2, by_row, n))
        top, bottom = regressed(t, k)
        P[:, k], R[:, k] = ratio(top, bottom), w - (overlaps @ R[:, :k])[:, 0]
        E -= t[:, rows] * P[:, k, columns]
        energy[:, k], removed[:, k] = np.vecdot(weights, t * t), np.vecdot(top, P[:, k])
        slopes[:, k] = np.vecdot(weights, t * u) / energy[:, k]
        u = u - slopes[:, k, None] * t
    sound &= removed.min(axis=1) > tolerances.RESOLVED**1.5 * x.size[:, 0, 0]
    sound &= np.vecdot(weights, u * u) > tolerances.RESOLVED * y_scaling.size[:, 0, 0]
    lengths = np.sqrt(squares(R))[..., None]
    R, P, Q = R / lengths, P * lengths, slopes[..., None] * lengths
    energy /= lengths[..., 0] ** 2

    def of_fit(b: int) -> Projection:
        scalings = x.of_fit(b), y_scaling.of_fit(b)
        return Projection(*scalings, R[b], P[b], Q[b], energy[b], W[b], removed[b], skips=True)

    return [of_fit(b) if sound[b] else None for b in range(B)]
