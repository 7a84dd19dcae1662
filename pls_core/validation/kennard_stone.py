"""Choosing rows that span a table (Kennard and Stone 1969)."""

from typing import Any

import numpy as np

from ..core.inputs import as_table, refuse_bad_cells
from ..core.parameters import is_count, require
from ..linalg import tolerances
from ..linalg.arrays import Array

# Rows that share one product with X.
_BLOCK = 256


def kennard_stone(X: Any, n: int) -> Array:
    """The numbers of n rows that span X, in order of choice.

    The first two are the farthest pair. Each later one is the farthest from its nearest chosen
    row. Distances are Euclidean, in the units of X, and ties go to the earlier row.

    Example
    -------
    >>> from pls_core import kennard_stone
    >>> kennard_stone([[4], [0], [9], [10], [2]], 4).tolist()
    [1, 3, 0, 4]
    """
    table, names = as_table(X)
    require(is_count(n) and n <= len(table), "n", n, f"from 1 to the {len(table)} rows of X")
    Z = np.array(table, dtype=float, order="C")
    if not np.isfinite(Z).all():
        refuse_bad_cells(Z, "X", names, "remove them or fill them in")
    Z -= Z[0].copy()
    np.ldexp(Z, -np.frexp(max(Z.max(), -Z.min()))[1], out=Z)  # so that squares stay in range
    Z -= Z.mean(axis=0)
    sizes = np.vecdot(Z, Z)
    tie = float(tolerances.ROUNDING * 4 * sizes.max())

    chosen = [_end_of_farthest_pair(Z, sizes, tie)]
    nearest, applied = np.full(len(Z), np.inf), 0
    while len(chosen) < n:
        latest, applied = chosen[applied:], len(chosen)
        distances = _squared_distances(Z[latest], sizes[latest], Z, sizes)
        np.minimum(nearest, distances.min(axis=0), out=nearest)
        nearest[latest] = -np.inf
        chosen += _next_rows(Z, sizes, nearest, tie)
    return np.array(chosen[:n])


def _squared_distances(A: Array, a_sizes: Array, B: Array, b_sizes: Array) -> Array:
    distances: Array = (-2 * A) @ B.T
    distances += a_sizes[:, None]
    distances += b_sizes
    return distances


def _first_largest(values: Array, tie: float) -> int:
    return int(np.argmax(values >= values.max() - tie))


def _end_of_farthest_pair(Z: Array, sizes: Array, tie: float) -> int:
    """Outermost rows first: two rows are no farther apart than the sum of their radii."""
    order = np.argsort(-sizes)
    Z, sizes = Z[order], sizes[order]
    radii, farthest = np.sqrt(sizes), np.zeros(len(Z))
    for start in range(0, len(Z), _BLOCK):
        stop = np.count_nonzero((radii[start] + radii) ** 2 >= farthest.max() - 2 * tie)
        if stop <= start:
            break
        own, others = slice(start, start + _BLOCK), slice(start, stop)
        distances = _squared_distances(Z[own], sizes[own], Z[others], sizes[others])
        farthest[own] = np.maximum(farthest[own], distances.max(axis=1))
        farthest[others] = np.maximum(farthest[others], distances.max(axis=0))
    return _first_largest(farthest[np.argsort(order)], tie)


def _next_rows(Z: Array, sizes: Array, nearest: Array, tie: float) -> list[int]:
    """As many choices as the leading rows settle among themselves: distances only ever fall."""
    order, first = np.argsort(-nearest, kind="stable"), _first_largest(nearest, tie)
    rows = np.union1d(order[: _BLOCK - 1], [first])
    bar = nearest[order[_BLOCK - 1 :]].max(initial=-np.inf) + tie
    among = _squared_distances(Z[rows], sizes[rows], Z[rows], sizes[rows])
    left, chosen = nearest[rows], list[int]()
    while not chosen or left.max() > bar:
        place = _first_largest(left, tie)
        chosen.append(int(rows[place]))
        np.minimum(left, among[place], out=left)
        left[place] = -np.inf
    return chosen
