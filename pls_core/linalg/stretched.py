"""The operator for fits that each multiply the rows of one table by factors of their own."""

import numpy as np

from . import tolerances
from .arrays import Array
from .rows import Rows
from .shifted import product_with
from .standardise import Scale, Scaling


class LostDigits(ArithmeticError):
    """Some fit is too unlike the others to share their table."""


class Stretched(Rows):
    """Row i of a fit is f_i (D_i + centre). Less a constant, that is f_i D_i + (f_i - f̄) centre,
    in which nothing large has to cancel. Factors and weights are (B, n)."""

    def __init__(
        self, D: Array, centre: Array, factors: Array, Y: Array, weights: Array, scale: Scale
    ) -> None:
        self._take(Y, weights, scale)
        count = weights.sum(axis=1, keepdims=True)
        usual = np.vecdot(weights, factors)[:, None] / count
        excess, weighted = factors - usual, weights * factors
        sums, mixed = weighted @ D, (weighted * excess) @ D
        raw = (weighted * factors) @ D**2 + np.vecdot(weights, excess**2)[:, None] * centre**2
        squares = raw + 2 * centre * mixed - sums**2 / count
        if not (squares >= tolerances.CANCELLED * raw).all():
            raise LostDigits
        shift, mean = (usual * centre)[:, None], (sums / count)[:, None]
        self.x = Scaling.of(count[:, None], shift, mean, squares[:, None], scale.x)
        self.shares = (weights / count)[:, None]
        self._D, self._centre, self._factors, self._excess = D, centre, factors[:, None], excess

    def raw_times(self, directions: Array) -> Array:
        B, m, p = directions.shape
        product = (
            product_with(directions.reshape(-1, p), self._D.T).reshape(B, m, -1) * self._factors
        )
        return np.asarray(product + (directions @ self._centre)[..., None] * self._excess[:, None])

    def raw_transposed(self, contrasts: Array) -> Array:
        B, m, n = contrasts.shape
        product = product_with((contrasts * self._factors).reshape(-1, n), self._D).reshape(
            B, m, -1
        )
        product += contrasts @ self._excess[..., None] * self._centre
        return np.asarray(product)
