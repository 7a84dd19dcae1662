"""The operator for wide data, which works in the n dimensions of the rows."""

import numpy as np

from . import memory
from .arrays import Array, Source, ratio, squares
from .costs import Route
from .operator import Explicit, Operator
from .rows import Rows
from .shifted import Shifted
from .standardise import Scale, Scaling


class Gram(Explicit):
    """The vector Z'a is held as a. Then the metric is G = ZZ', and G a is its scores.

    G is either stored, one for each set of multipliers, or applied as two products with X.
    """

    lifted_parts = 2

    def __init__(self, through: Rows, stored: bool, scale: Scale) -> None:
        self.through = through
        self.x, self.y, self.rows = through.x, through.y, through.rows
        self.n = through.table.shape[0]
        self._stored = stored
        through.table.shift_every_product()  # coordinates magnify any rounding in them
        self._prepare(scale.x > 0 or _has_large_rounding(self.x))

    def _prepare(self, scaled: bool) -> None:
        if self._stored:
            self._grams = self.through.table.grams(self.x.multiplier[:, 0] if scaled else None)
        else:
            self._squared = self.x.multiplier**2

    def rescale(self, columns: Array) -> None:
        self.through = self.through.keeping(columns)
        self._prepare(scaled=True)

    def metric(self, vectors: Array) -> Array:
        contrasts = self.through.balance(vectors)
        if not self._stored:
            in_variables = self.through.raw_transposed(contrasts)
            in_variables *= self._squared
            scores = self.through.raw_times(in_variables)
        elif len(self._grams) == 1:
            scores = (contrasts.reshape(-1, self.n) @ self._grams[0]).reshape(contrasts.shape)
        else:
            scores = contrasts @ self._grams
        return self.through.centre(scores)

    def lift(self, vectors: Array) -> Array:
        return np.concatenate([self.metric(vectors), vectors], axis=2)

    def lower(self, directions: Array) -> Array:
        return directions[..., self.n :]

    def in_variables(self, vectors: Array) -> Array:
        return self.through.transposed(vectors)

    def cross(self) -> Array:
        return self.through.weigh(self.through.Y)

    def scatter(self, directions: Array) -> tuple[Array, Array]:
        scores = directions[..., : self.n]
        return self.through.weigh(scores), scores

    def measure(self, directions: Array, energy: Array) -> tuple[Array, Array]:
        coordinates = self.lower(directions)
        lengths = np.vecdot(directions[..., : self.n], coordinates)[..., None]
        weights = self.through.weights
        if weights is not None:
            coordinates = coordinates * np.sqrt(ratio(1.0, weights))
        return lengths, lengths / (squares(coordinates)[..., None] * (self.x.size / self.n**0.5))

    def matrix(self) -> Array:
        shares = self.through.shares
        means = shares @ self._grams
        means -= means @ shares.mT / 2
        centred: Array = self._grams - means
        centred -= means.mT
        if self.through.weights is not None:
            roots = np.sqrt(self.through.weights)
            centred *= roots
            centred *= roots.mT
        return centred

    def from_eigenvectors(self, vectors: Array, values: Array) -> tuple[Array, Array]:
        coordinates = vectors * np.sqrt(ratio(1.0, values))
        if self.through.weights is None:
            return coordinates, coordinates * values
        coordinates *= np.sqrt(self.through.weights)
        return coordinates, self.metric(coordinates)


class SummedGram(Gram):
    """For so many columns that the fits' scales are never all held: each block adds to every G.

    It knows nothing of single variables. `unsound` marks the fits that need a shift of their own.
    """

    def __init__(
        self, X: Source, Y: Array, weights: Array, base: Array | None, scale: Scale
    ) -> None:
        fits, self.n, self._stored = len(weights), X.shape[0], True
        self._grams, self.unsound = np.zeros((fits, self.n, self.n)), np.zeros(fits, bool)
        size, self._variables = np.zeros((fits, 1, 1)), np.zeros((fits, 1, 1), int)
        for columns in memory.chunks(X.shape[1], self.n + 6 * fits, memory.BLOCK):
            table = Shifted(X[:, columns], base, memory.BLOCK, always_shift=True)
            x, unsound = table.scaling(weights, scale.x)
            self._grams += table.grams(x.multiplier[:, 0])
            self._variables += np.count_nonzero(x.multiplier, axis=2, keepdims=True)
            size += x.size
            self.unsound |= unsound
        self.x = Scaling(x.count, 0 * size, 0 * size, size, np.ones_like(size), size)
        self.through = Rows(table, self.x, Y, weights, scale)
        self.y, self.rows = self.through.y, self.through.rows

    def variables(self) -> Array:
        return self._variables


def _has_large_rounding(x: Scaling) -> bool:
    """Whether the columns that are constant but for rounding would show in an unscaled G."""
    if x.multiplier.all():
        return False
    ignored = np.vecdot(x.squares, x.multiplier == 0)[..., None]
    return bool((ignored > np.finfo(float).eps * x.size).any())


def on_route(route: Route, rows: Rows, scale: Scale) -> Operator:
    return rows if route == "rows" else Gram(rows, route == "gram", scale)
