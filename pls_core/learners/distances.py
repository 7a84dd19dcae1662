"""How far rows lie within a model's space (Hotelling's T²) and outside it (Q)."""

import numpy as np

from ..linalg import blocks, memory, tolerances
from ..linalg.arrays import Array, Source, squares
from ..reduction.projection import Projection, Reduction
from .preprocessed import Prepared


def distances(fitted: Prepared[Reduction], X: Source) -> tuple[Array, Array]:
    """T² and Q of each row."""
    variances = score_variances(fitted.inner.projection)

    def of_block(block: Array) -> Array:
        Z, scores, residuals = decompose(fitted, block)
        q = squares(residuals)
        # A model that spans all the variables leaves only rounding.
        return np.column_stack(
            [scores**2 @ (1 / variances), q * (q > tolerances.TIE**2 * squares(Z))]
        )

    t2, q = blocks.stack_blocks(X, of_block, cells=memory.BLOCK // 4).T
    return t2, q


def score_variances(model: Projection) -> Array:
    count = model.x.count.item()
    return np.asarray(model.energy / (count - (count > 1)))


def decompose(fitted: Prepared[Reduction], X: Array) -> tuple[Array, Array, Array]:
    """Standardised rows, their scores and their residuals. Missing cells give zeros."""
    model, X = fitted.inner.projection, fitted.prepare(X)
    scores, Z = model.scores(X), model.x.apply(X)
    missing = np.isnan(Z)
    residuals = Z - scores @ model.loadings
    Z[missing] = residuals[missing] = 0
    return Z, scores, residuals


def leverage(t2: Array, n: float) -> Array:
    return np.asarray(1 / n + t2 / max(n - 1, 1))
