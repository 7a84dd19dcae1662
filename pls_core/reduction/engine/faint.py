"""Principal components too faint for Z'Z or ZZ' to resolve, redone from the rows."""

import numpy as np

from ...linalg import blocks, eigen, tolerances
from ...linalg.arrays import Array, Source, ratio
from ...linalg.gram import Gram
from ...linalg.operator import Explicit
from ...linalg.rows import Rows
from ...linalg.standardise import Scaling
from ...linalg.triangle import triangle_of
from .components import Components

_RANK = 10 * tolerances.NOISE


def refined_eigenpairs(
    X: Source,
    weights: Array | None,
    operator: Explicit,
    matrix: Array,
    pairs: tuple[Array, Array],
    most: int,
) -> tuple[Array, Array]:
    """Values (1, K, 1) and unit directions (1, K, p), with the faint ones redone from the rows.

    Squaring X leaves the strong eigenvectors exact, and the space of the faint ones nearly so.
    An SVD of the data within that space recovers the rest.
    """
    values, vectors = pairs
    if values.shape[1] < matrix.shape[1]:
        values, vectors = eigen.leading_eigenpairs(matrix, matrix.shape[1])
    strong = int((values > tolerances.RESOLVED * values[:, :1]).sum())
    values, head, tail = values[:, :strong], vectors[:, :strong], vectors[0, strong:]
    roots = np.ones(X.shape[0]) if weights is None else np.sqrt(weights)
    noise = _RANK**2 * operator.x.size + operator.x.storage_noise
    if isinstance(operator, Gram):
        head = operator.in_variables(operator.from_eigenvectors(head, values)[0])
        faint = operator.in_variables(tail[None] * roots)[0]
        for _ in range(2):
            faint -= faint @ head[0].T @ head[0]
        if np.vdot(faint, faint) <= noise:  # repeated rows: the whole tail is rounding
            return values[:, :most], head[:, :most]
        columns, singular, _ = np.linalg.svd(faint.T, full_matrices=False)
        tail = columns.T
    else:
        singular, tail = _tall_tail(X, roots, operator.x, values[0], head[0], tail)
    found = int((singular**2 > noise).sum())
    tail = tail[:found] - tail[:found] @ head[0].T @ head[0]
    values = np.concatenate([values, singular[None, :found, None] ** 2], axis=1)
    return values[:, :most], np.concatenate([head, tail[None]], axis=1)[:, :most]


def with_refined_slopes(rows: Rows, found: Components) -> Components:
    """Regress the residuals of Y again: Z'Y alone has too few digits for the faint components."""
    for _ in range(2 if rows.Y.size else 0):
        residuals = rows.Y - rows.times(found.y_loadings.mT @ found.directions)
        left = found.directions @ rows.transposed(rows.weigh(residuals)).mT
        found.y_loadings[...] += left * ratio(1.0, found.energy)
    return found


def _tall_tail(
    X: Source, roots: Array, x: Scaling, values: Array, head: Array, tail: Array
) -> tuple[Array, Array]:
    def scattered(block: Array, roots: Array) -> Array:
        Z = x.apply(block) * roots[:, None]
        return np.asarray(tail @ Z.T @ Z)

    leak = blocks.reduce_blocks(X, scattered, lambda a, b: a + b, roots, least=2 * head.size)
    cleaned = tail - (leak @ head.T / values.T) @ head
    factor = triangle_of(X, roots**2, lambda block: x.apply(block) @ cleaned.T)
    _, singular, rotation = np.linalg.svd(factor, full_matrices=False)
    return singular, rotation @ cleaned
