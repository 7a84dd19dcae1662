"""How far rows lie within a model's space (Hotelling's T²) and outside it (Q)."""

from dataclasses import dataclass, field

import numpy as np

from ..learners.preprocessed import Prepared
from ..linalg import blocks, memory, tolerances
from ..linalg.arrays import Array, Source, squares
from ..reduction.projection import Projection, Reduction


@dataclass(frozen=True, eq=False)
class Outliers:
    """How far m rows lie from a model's centre within its space, and how far outside it.

    Fields
    ------
    t2
        (m,) Hotelling's T² = Σ t_k² / var(t_k), over a row's scores t.
    q
        (m,) Q = ‖z - Pt‖², for the standardised row z and the loadings P.
    t2_limit, q_limit
        A row above either is `flagged`.
    y_residuals, y_limit
        For the training rows of a regression: (m, q) held-out residuals in robust standard
        deviations, and the size beyond which a row is `flagged` too. Otherwise None.

    Example
    -------
    >>> import numpy as np
    >>> from pls_core import PCA, diagnose
    >>> X = np.random.default_rng(0).normal(size=(40, 4)) * [9, 9, 1, 1]
    >>> outliers = diagnose(PCA(2).fit(X), X).outliers([[0, 0, 0, 20]])
    >>> outliers.flagged.tolist(), int(outliers.q_contributions.argmax())
    ([True], 3)
    """

    t2: Array
    q: Array
    t2_limit: float
    q_limit: float
    _fitted: Prepared[Reduction] = field(repr=False)
    _rows: Source = field(repr=False)
    y_residuals: Array | None = None
    y_limit: float | None = None

    @property
    def y_flagged(self) -> Array:
        """(m,) True where a response is far from its held-out prediction."""
        if self.y_residuals is None or self.y_limit is None:
            return np.zeros(len(self.t2), bool)
        return np.asarray((np.abs(self.y_residuals) > self.y_limit).any(axis=1))

    @property
    def flagged(self) -> Array:
        """(m,) True where any limit is passed."""
        return np.asarray((self.t2 > self.t2_limit) | (self.q > self.q_limit) | self.y_flagged)

    @property
    def t2_contributions(self) -> Array:
        """(m, p) each variable's part of T². A complete row's parts sum to it."""
        model = self._fitted.inner.projection
        Z, scores, _ = _decompose(self._fitted, np.asarray(self._rows))
        return np.asarray(Z * (scores / _variances(model) @ model.rotations))

    @property
    def q_contributions(self) -> Array:
        """(m, p) each variable's part of Q."""
        return np.asarray(_decompose(self._fitted, np.asarray(self._rows))[2] ** 2)


def distances(fitted: Prepared[Reduction], X: Source) -> tuple[Array, Array]:
    """T² and Q of each row."""
    variances = _variances(fitted.inner.projection)

    def of_block(block: Array) -> Array:
        Z, scores, residuals = _decompose(fitted, block)
        q = squares(residuals)
        # A model that spans all the variables leaves only rounding.
        return np.column_stack(
            [scores**2 @ (1 / variances), q * (q > tolerances.TIE**2 * squares(Z))]
        )

    t2, q = blocks.stack_blocks(X, of_block, cells=memory.BLOCK // 4).T
    return t2, q


def _variances(model: Projection) -> Array:
    count = model.x.count.item()
    return np.asarray(model.energy / (count - (count > 1)))


def _decompose(fitted: Prepared[Reduction], X: Array) -> tuple[Array, Array, Array]:
    """Standardised rows, their scores and their residuals. Missing cells give zeros."""
    model, X = fitted.inner.projection, fitted.prepare(X)
    scores, Z = model.scores(X), model.x.apply(X)
    missing = np.isnan(Z)
    residuals = Z - scores @ model.loadings
    Z[missing] = residuals[missing] = 0
    return Z, scores, residuals
