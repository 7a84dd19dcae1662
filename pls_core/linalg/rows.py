"""The operators that multiply by the rows of X, or by a table that stands in for them."""

from collections.abc import Callable

import numpy as np

from . import blocks, memory, tolerances
from .arrays import Array, Source
from .operator import Operator
from .shifted import ShiftedTable, multiply_vectors
from .standardise import ScalePowers, Scaling, standardise


class Rows(Operator):
    """An operator that multiplies by X itself, and never builds Z.

    Means and scales are applied to the vectors instead, so B fits share each product with X.
    Weights are (B or 1, n), or None. Y is (B or 1, n, q).
    """

    def __init__(
        self, table: ShiftedTable, x: Scaling, Y: Array, weights: Array | None, scale: ScalePowers
    ) -> None:
        """Store the table and its scaling `x`, and standardise Y under each fit's weights."""
        self.table = table
        self.x = x
        self._set_targets(Y, weights, scale)
        row_weights = np.ones((1, 1, Y.shape[1])) if self.weights is None else self.weights
        self.normalised_weights = row_weights / x.count

    def _set_targets(self, Y: Array, weights: Array | None, scale: ScalePowers) -> None:
        """Store the row weights, the number of rows with weight, and Y standardised (B, q, n)."""
        self.weights, self.n_rows = None, np.array([[[Y.shape[1]]]])
        if weights is not None:
            self.weights = weights[:, None]
            self.n_rows = (self.weights > 0).sum(axis=2, keepdims=True)
        standard, self.y = standardise(Y, self.weights, scale.y)
        self.Y = standard.mT

    @property
    def multiplier(self) -> Array:
        """The factor (B or 1, 1, d) that scales each column of the table."""
        return self.x.multiplier

    def select_variables(self, columns: Array) -> "Rows":
        """Return a copy that uses only the variables in the mask `columns` (B, 1, p).

        Where the fits use few between them, it multiplies by a copy of just those.
        """
        selected, used = super().select_variables(columns), np.flatnonzero(columns.any(axis=(0, 1)))
        few = (
            2 * len(used) <= columns.shape[2] and self.Y.shape[2] * len(used) <= memory.BLOCK_CELLS
        )
        return SelectedRows(selected, used) if few and type(self) is Rows else selected

    def apply_weights(self, scores: Array) -> Array:
        """Return the scores (B, m, n) times each fit's row weights."""
        return scores if self.weights is None else scores * self.weights

    def centre(self, scores: Array) -> Array:
        """Subtract each fit's weighted mean from the scores (B, m, n), in place; return them."""
        scores -= scores @ self.normalised_weights.mT
        return scores

    def centre_transposed(self, vectors: Array) -> Array:
        """Apply the transpose of the centring matrix, so that each returned vector sums to zero."""
        contrasts: Array = vectors - vectors.sum(axis=2, keepdims=True) * self.normalised_weights
        return contrasts

    def multiply(self, directions: Array) -> Array:
        """Return the scores Z b of each direction b: (B, m, p) -> (B, m, n)."""
        return self.centre(self.multiply_raw(directions * self.multiplier))

    def multiply_transposed(self, vectors: Array) -> Array:
        """Return Z'u for each vector u: (B, m, n) -> (B, m, p)."""
        product = self.multiply_raw_transposed(self.centre_transposed(vectors))
        product *= self.multiplier
        return product

    def multiply_raw(self, directions: Array) -> Array:
        """Return X b, unscaled and up to a constant: (B, m, p) -> (B, m, n)."""
        n, p = self.table.shape
        return self.table.multiply(directions.reshape(-1, p)).reshape(*directions.shape[:2], n)

    def multiply_raw_transposed(self, contrasts: Array) -> Array:
        """Return X'u, unscaled, for vectors u that sum to zero: (B, m, n) -> (B, m, p)."""
        n, p = self.table.shape
        return self.table.multiply_transposed(contrasts.reshape(-1, n)).reshape(
            *contrasts.shape[:2], p
        )

    def cross_product(self) -> Array:
        return self.multiply_transposed(self.apply_weights(self.Y))

    def apply_scatter(self, directions: Array) -> tuple[Array, Array]:
        scores = self.multiply(directions)
        return self.multiply_transposed(self.apply_weights(scores)), scores


class SelectedRows(Rows):
    """An operator whose table and coordinates are only the variables that some fit has selected."""

    def __init__(self, rows: Rows, used: Array) -> None:
        vars(self).update(vars(rows))
        self.table, self._used = rows.table.take_columns(used), used
        self._multiplier = rows.x.multiplier[..., used]

    @property
    def multiplier(self) -> Array:
        return self._multiplier

    def to_variables(self, vectors: Array) -> Array:
        variables = np.zeros((*vectors.shape[:2], self.x.multiplier.shape[2]))
        variables[..., self._used] = vectors
        return variables


class SmallRows(Rows):
    """An operator for one fit on a table so small that building Z saves more than it costs."""

    def __init__(self, X: Array, Y: Array, weights: Array | None, scale: ScalePowers) -> None:
        self._set_targets(Y, weights, scale)
        Z, self.x = standardise(X[None], self.weights, scale.x)
        self.Z = Z[0]

    def multiply(self, directions: Array) -> Array:
        scores: Array = directions @ self.Z.T
        return scores

    def multiply_transposed(self, vectors: Array) -> Array:
        product: Array = vectors @ self.Z
        return product

    def rescale(self, columns: Array) -> None:
        self.Z = self.Z * columns[0]


def rows_of_one_fit(
    X: Source,
    Y: Array,
    weights: Array | None,
    scale: ScalePowers,
    table: ShiftedTable | None = None,
) -> Rows:
    """Return the `Rows` operator of a single fit, whose weights are (n,) or None.

    If the table's shift is too far from the weighted means, it is replaced by those means.
    """
    table = table or ShiftedTable(X, weights, memory.MAX_COPY_FOR_FIT, always_shift=True)
    batch = None if weights is None else weights[None]
    x, lost_precision = table.scaling(batch, scale.x)
    if lost_precision[0]:
        table = ShiftedTable(X, weights, 0, always_shift=True, shift=(x.shift + x.mean)[0, 0])
        x, _ = table.scaling(batch, scale.x)
    return Rows(table, x, Y, batch, scale)


class PrecisionLossError(ArithmeticError):
    """A fit is too unlike the others to be computed accurately from the table that they share."""


class RescaledRows(Rows):
    """An operator for fits that each multiply the rows of one table by factors of their own.

    Row i of a fit is f_i (D_i + centre). Less a constant, that is f_i D_i + (f_i - f̄) centre, in
    which nothing large has to cancel. Factors and weights are (B, n). This is our own, so that
    folds which each learn their own MSC can share one table.
    """

    def __init__(
        self, D: Array, centre: Array, factors: Array, Y: Array, weights: Array, scale: ScalePowers
    ) -> None:
        """Compute each fit's column means and scales. Raise PrecisionLossError if they cancel."""
        self._set_targets(Y, weights, scale)
        count = weights.sum(axis=1, keepdims=True)
        mean_factor = np.vecdot(weights, factors)[:, None] / count
        excess, weighted = factors - mean_factor, weights * factors
        sums, cross_terms = weighted @ D, (weighted * excess) @ D
        raw_squares = (weighted * factors) @ D**2 + np.vecdot(weights, excess**2)[
            :, None
        ] * centre**2
        squares = raw_squares + 2 * centre * cross_terms - sums**2 / count
        if not (squares >= tolerances.CANCELLATION * raw_squares).all():
            raise PrecisionLossError
        shift, mean = (mean_factor * centre)[:, None], (sums / count)[:, None]
        self.x = Scaling.from_moments(count[:, None], shift, mean, squares[:, None], scale.x)
        self.normalised_weights = (weights / count)[:, None]
        self._D, self._centre, self._factors, self._excess = D, centre, factors[:, None], excess

    def multiply_raw(self, directions: Array) -> Array:
        """Return X b for each fit's rescaled rows, up to a constant: (B, m, p) -> (B, m, n)."""
        B, m, p = directions.shape
        shared = multiply_vectors(directions.reshape(-1, p), self._D.T)
        product = shared.reshape(B, m, -1) * self._factors
        return np.asarray(product + (directions @ self._centre)[..., None] * self._excess[:, None])

    def multiply_raw_transposed(self, contrasts: Array) -> Array:
        """Return X'u for each fit's rescaled rows: (B, m, n) -> (B, m, p). Each u sums to zero."""
        B, m, n = contrasts.shape
        scaled = (contrasts * self._factors).reshape(-1, n)
        product = multiply_vectors(scaled, self._D).reshape(B, m, -1)
        product += contrasts @ self._excess[..., None] * self._centre
        return np.asarray(product)


class TriangularFactor(SmallRows):
    """An operator that replaces tall data by R, the triangular factor of the QR of [Z | Y].

    R has the same inner products between columns, and squares nothing, so one pass serves a whole
    high-precision fit. Scores are those of R's rows, and mean nothing outside.
    """

    def __init__(self, X: Source, Y: Array, weights: Array | None, like: Operator) -> None:
        """Factor the data, standardised with the means and scales of the operator `like`."""
        x, y, p = like.x, like.y, X.shape[1]
        self.x, self.y, self.n_rows, self.weights = x, y, like.n_rows, None
        factor = blockwise_qr(
            X, weights, lambda block, responses: np.hstack([x.apply(block), y.apply(responses)]), Y
        )
        self.Z, self.Y = np.ascontiguousarray(factor[:, :p]), factor[None, :, p:].mT


def blockwise_qr(
    X: Source, weights: Array | None, transform: Callable[..., Array], *aligned: Array
) -> Array:
    """Return R of the QR decomposition of a weighted table, computed a block of rows at a time.

    `transform(block, *pieces)` gives the table's rows for each block of X. This is TSQR: Demmel,
    Grigori, Hoemmen and Langou (2012), Communication-optimal parallel and sequential QR and LU
    factorizations, SIAM Journal on Scientific Computing 34.
    """

    def of_block(block: Array, weights: Array | None, *pieces: Array) -> Array:
        table = transform(block, *pieces)
        return _stacked_r(table if weights is None else table * np.sqrt(weights)[:, None])

    min_cells = 8 * X.shape[1] ** 2
    return blocks.reduce_blocks(X, of_block, _stacked_r, weights, *aligned, min_cells=min_cells)


def _stacked_r(*tables: Array) -> Array:
    """Return R of the QR decomposition of the tables, stacked one above another."""
    return np.asarray(np.linalg.qr(np.vstack(tables), mode="r"))
