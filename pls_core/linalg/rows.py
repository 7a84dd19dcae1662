"""The operator that multiplies by the rows of X."""

import numpy as np

from . import memory
from .arrays import Array, Source
from .operator import Operator
from .shifted import Shifted
from .standardise import Scale, Scaling, standardise


class Rows(Operator):
    """Z is never built: means and scales act on the thin vectors, so B fits share each product.

    Weights are (B or 1, n), or None. Y is (B or 1, n, q).
    """

    def __init__(
        self, table: Shifted, x: Scaling, Y: Array, weights: Array | None, scale: Scale
    ) -> None:
        self.table = table
        self.x = x
        self._take(Y, weights, scale)
        counted = np.ones((1, 1, Y.shape[1])) if self.weights is None else self.weights
        self.shares = counted / x.count

    def _take(self, Y: Array, weights: Array | None, scale: Scale) -> None:
        self.weights, self.rows = None, np.array([[[Y.shape[1]]]])
        if weights is not None:
            self.weights = weights[:, None]
            self.rows = (self.weights > 0).sum(axis=2, keepdims=True)
        standard, self.y = standardise(Y, self.weights, scale.y)
        self.Y = standard.mT

    def weigh(self, scores: Array) -> Array:
        return scores if self.weights is None else scores * self.weights

    def centre(self, scores: Array) -> Array:
        scores -= scores @ self.shares.mT
        return scores

    def balance(self, vectors: Array) -> Array:
        """The transpose of `centre`: afterwards each vector sums to zero."""
        balanced: Array = vectors - vectors.sum(axis=2, keepdims=True) * self.shares
        return balanced

    def times(self, directions: Array) -> Array:
        """(B, m, p) -> (B, m, n): Z b."""
        return self.centre(self.raw_times(directions * self.x.multiplier))

    def transposed(self, vectors: Array) -> Array:
        """(B, m, n) -> (B, m, p): Z'u."""
        product = self.raw_transposed(self.balance(vectors))
        product *= self.x.multiplier
        return product

    def raw_times(self, directions: Array) -> Array:
        n, p = self.table.shape
        return self.table.times(directions.reshape(-1, p)).reshape(*directions.shape[:2], n)

    def raw_transposed(self, contrasts: Array) -> Array:
        n, p = self.table.shape
        return self.table.transposed(contrasts.reshape(-1, n)).reshape(*contrasts.shape[:2], p)

    def cross(self) -> Array:
        return self.transposed(self.weigh(self.Y))

    def scatter(self, directions: Array) -> tuple[Array, Array]:
        scores = self.times(directions)
        return self.transposed(self.weigh(scores)), scores


class SmallRows(Rows):
    """One fit on a table so small that building Z saves more calls than it costs."""

    def __init__(self, X: Array, Y: Array, weights: Array | None, scale: Scale) -> None:
        self._take(Y, weights, scale)
        Z, self.x = standardise(X[None], self.weights, scale.x)
        self.Z = Z[0]

    def times(self, directions: Array) -> Array:
        scores: Array = directions @ self.Z.T
        return scores

    def transposed(self, vectors: Array) -> Array:
        product: Array = vectors @ self.Z
        return product

    def rescale(self, columns: Array) -> None:
        self.Z = self.Z * columns[0]


def rows_of_one_fit(
    X: Source, Y: Array, weights: Array | None, scale: Scale, table: Shifted | None = None
) -> Rows:
    """For one weight vector (n,), with a shift that suits it."""
    table = table or Shifted(X, weights, memory.COPY_FOR_A_FIT, always_shift=True)
    batch = None if weights is None else weights[None]
    x, unsound = table.scaling(batch, scale.x)
    if unsound[0]:
        table = Shifted(X, weights, 0, always_shift=True)
        table.shift = (x.shift + x.mean)[0, 0]
        x, _ = table.scaling(batch, scale.x)
    return Rows(table, x, Y, batch, scale)
