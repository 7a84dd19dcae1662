"""The operators for wide data, which work from the n × n Gram matrix ZZ'.

For PLS in this form see Rännar, Lindgren, Geladi and Wold (1994), A PLS kernel algorithm for data
sets with many variables and fewer objects, Journal of Chemometrics 8.
"""

import numpy as np

from . import memory
from .arrays import Array, Source, safe_divide, sum_of_squares
from .costs import Route
from .operator import ExplicitOperator, Operator
from .rows import Rows
from .shifted import ShiftedTable
from .standardise import ScalePowers, Scaling


class Gram(ExplicitOperator):
    """An operator that holds the vector Z'a as its n coefficients a.

    The metric is then G = ZZ', and G a is the vector's scores. G is either stored, one for each set
    of multipliers, or applied as two products with X. A lifted direction is [G a | a].
    """

    lifted_parts = 2

    def __init__(self, row_operator: Rows, stored: bool, scale: ScalePowers) -> None:
        """Wrap an operator on the rows, and form G if it is to be `stored`."""
        self.row_operator = row_operator
        self.x, self.y, self.n_rows = row_operator.x, row_operator.y, row_operator.n_rows
        self.n = row_operator.table.shape[0]
        self._stored = stored
        row_operator.table.shift_every_product()  # coordinates magnify any rounding in them
        self._update_metric(scale.x > 0 or _has_noisy_constant_columns(self.x))

    def _update_metric(self, scaled: bool) -> None:
        """Compute the Gram matrices, or the squared multipliers that stand in for them."""
        multiplier = self.row_operator.multiplier
        if self._stored:
            self._grams = self.row_operator.table.grams(multiplier[:, 0] if scaled else None)
        else:
            self._squared = multiplier**2

    def rescale(self, columns: Array) -> None:
        """Recompute G with only the variables in the mask `columns`."""
        self.row_operator = self.row_operator.select_variables(columns)
        self._update_metric(scaled=True)

    def metric(self, vectors: Array) -> Array:
        """Return G a for each vector of coefficients a, (B, m, n)."""
        contrasts = self.row_operator.centre_transposed(vectors)
        if not self._stored:
            in_variables = self.row_operator.multiply_raw_transposed(contrasts)
            in_variables *= self._squared
            scores = self.row_operator.multiply_raw(in_variables)
        elif len(self._grams) == 1:
            scores = (contrasts.reshape(-1, self.n) @ self._grams[0]).reshape(contrasts.shape)
        else:
            scores = contrasts @ self._grams
        return self.row_operator.centre(scores)

    def image(self, directions: Array, scores: Array | None) -> Array:
        return self.metric(directions) if scores is None else scores

    def lift(self, vectors: Array) -> Array:
        return np.concatenate([self.metric(vectors), vectors], axis=2)

    def lower(self, directions: Array) -> Array:
        return directions[..., self.n :]

    def to_variables(self, vectors: Array) -> Array:
        return self.row_operator.to_variables(self.row_operator.multiply_transposed(vectors))

    def cross_product(self) -> Array:
        return self.row_operator.apply_weights(self.row_operator.Y)

    def apply_scatter(self, directions: Array) -> tuple[Array, Array]:
        scores = directions[..., : self.n]
        return self.row_operator.apply_weights(scores), scores

    def measure_directions(self, directions: Array, score_ss: Array) -> tuple[Array, Array]:
        """Return each direction's squared length a'Ga, and how far it stands above rounding."""
        coordinates = self.lower(directions)
        squared_lengths = np.vecdot(directions[..., : self.n], coordinates)[..., None]
        weights = self.row_operator.weights
        if weights is not None:
            coordinates = coordinates * np.sqrt(safe_divide(1.0, weights))
        return squared_lengths, squared_lengths / (
            sum_of_squares(coordinates)[..., None] * (self.x.trace / self.n**0.5)
        )

    def matrix(self) -> Array:
        """Return the Gram matrix (B, n, n) of each fit, double-centred and weighted."""
        shares = self.row_operator.normalised_weights
        means = shares @ self._grams
        means -= means @ shares.mT / 2
        centred: Array = self._grams - means
        centred -= means.mT
        if self.row_operator.weights is not None:
            roots = np.sqrt(self.row_operator.weights)
            centred *= roots
            centred *= roots.mT
        return centred

    def from_eigenvectors(self, vectors: Array, values: Array) -> tuple[Array, Array]:
        """Return the unit directions that eigenvectors of G stand for, and their scores."""
        coordinates = vectors * np.sqrt(safe_divide(1.0, values))
        if self.row_operator.weights is None:
            return coordinates, coordinates * values
        coordinates *= np.sqrt(self.row_operator.weights)
        return coordinates, self.metric(coordinates)


class SummedGram(Gram):
    """A Gram operator for so many columns that the scales of all the fits cannot be held at once.

    Each block of columns is scaled for every fit, added to every G, and forgotten, so nothing is
    known of single variables. `lost_precision` (B,) marks the fits that need a shift of their own.
    """

    def __init__(
        self, X: Source, Y: Array, weights: Array, sample_weights: Array | None, scale: ScalePowers
    ) -> None:
        """Accumulate the Gram matrix of each row of `weights` (B, n), in one pass over columns."""
        fits, self.n, self._stored = len(weights), X.shape[0], True
        self._grams, self.lost_precision = np.zeros((fits, self.n, self.n)), np.zeros(fits, bool)
        trace, self._variables = np.zeros((fits, 1, 1)), np.zeros((fits, 1, 1), int)
        for columns in memory.batch_slices(X.shape[1], self.n + 6 * fits, memory.BLOCK_CELLS):
            table = ShiftedTable(
                X[:, columns], sample_weights, memory.BLOCK_CELLS, always_shift=True
            )
            x, lost_precision = table.scaling(weights, scale.x)
            self._grams += table.grams(x.multiplier[:, 0])
            self._variables += np.count_nonzero(x.multiplier, axis=2, keepdims=True)
            trace += x.trace
            self.lost_precision |= lost_precision
        self.x = Scaling(x.count, 0 * trace, 0 * trace, trace, np.ones_like(trace), trace)
        self.row_operator = Rows(table, self.x, Y, weights, scale)
        self.y, self.n_rows = self.row_operator.y, self.row_operator.n_rows

    def count_variables(self) -> Array:
        return self._variables


def _has_noisy_constant_columns(x: Scaling) -> bool:
    """Return whether rounding noise in the constant columns would show in an unscaled G."""
    if x.multiplier.all():
        return False
    ignored = np.vecdot(x.squares, x.multiplier == 0)[..., None]
    return bool((ignored > np.finfo(float).eps * x.trace).any())


def operator_for_route(route: Route, rows: Rows, scale: ScalePowers) -> Operator:
    """Return `rows` itself or a Gram operator built on it, as the route says."""
    return rows if route == "rows" else Gram(rows, route == "gram", scale)
