"""Principal components: the eigenvectors of whichever of Z'Z and ZZ' is smaller."""

import numpy as np

from ..linalg import blocks, eigen, tolerances
from ..linalg.arrays import Array, Source, ratio
from ..linalg.gram import Gram
from ..linalg.operator import Explicit, Operator
from ..linalg.rows import Rows
from ..linalg.standardise import Scaling
from ..linalg.triangle import triangle_of
from .components import Components

_RANK = 10 * tolerances.NOISE


def principal(operator: Explicit, most: int, floor: float = 0.0) -> Components:
    """Up to `most` components of each fit. Those under `floor` of the first are dropped."""
    return from_eigenpairs(
        operator, *leading_eigenpairs(operator.matrix(), most), floor or tolerances.RESOLVED
    )


def leading_eigenpairs(matrices: Array, most: int) -> tuple[Array, Array]:
    """Values (B, K, 1), largest first, and vectors (B, K, d)."""
    size = matrices.shape[1]
    if eigen.krylov_suits(size, most):
        pairs = [eigen.krylov_eigenpairs(matrix.__rmatmul__, size, most) for matrix in matrices]
        found = [pair for pair in pairs if pair is not None]
        if len(found) == len(pairs):
            values, vectors = map(np.array, zip(*found))
            return values[..., None], vectors
    values, vectors = np.linalg.eigh(matrices.mT)  # symmetric, and LAPACK wants columns
    return (
        values[:, ::-1][:, :most, None].copy(),
        np.ascontiguousarray(vectors.mT[:, ::-1][:, :most]),
    )


def from_eigenpairs(
    operator: Operator, values: Array, vectors: Array, floor: float = tolerances.RESOLVED
) -> Components:
    scores = None
    if isinstance(operator, Explicit):
        vectors, scores = operator.from_eigenvectors(vectors, values)
    possible = np.arange(values.shape[1])[:, None] < operator.rank_bound()
    counts = (possible & (values > floor * values[:, :1])).sum(axis=(1, 2))
    if operator.y.mean.size:
        y_loadings = (vectors if scores is None else scores) @ operator.cross().mT
        y_loadings *= ratio(1.0, values)
    else:
        y_loadings = np.empty((*values.shape[:2], 0))
    sound = counts == possible.sum(axis=(1, 2))
    if not sound.all():  # the caller may yet refine the eigenpairs that are cut here
        values, vectors = values.copy(), vectors.copy()
    return Components(vectors, vectors, y_loadings, values, scores, counts, sound).cut(
        counts, sound
    )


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
        values, vectors = leading_eigenpairs(matrix, matrix.shape[1])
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
    return (
        np.concatenate([values, singular[None, :found, None] ** 2], axis=1)[:, :most],
        np.concatenate([head, tail[None]], axis=1)[:, :most],
    )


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
