"""Similarities of rows, and the operator that works on a given matrix of them."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from . import blocks, memory
from .arrays import Array, require_finite, squares
from .gram import Gram
from .rows import Rows
from .standardise import Scale, Scaling, standardise

# Added under the root of a squared distance, which would magnify the rounding near zero.
_LEAST_SQUARE = 1e-10


@dataclass(frozen=True, eq=False)
class Radial:
    """exp(-γ d²) - 1 + roughness · exp(-d), for the distance d to each landmark.

    Centring removes any constant, and the - 1 keeps the digits of a small γ d².
    """

    scaling: Scaling
    unit: float  # of distance
    landmarks: Array  # (n, p) standardised, in that unit
    gamma: float
    roughness: float = 0.0

    def __call__(self, rows: Array) -> tuple[Array, Array]:
        """(m, n) similarities, and (m,) distances from the centre, over the farthest landmark's."""
        Z, theirs = self.scaling.apply(rows) / self.unit, squares(self.landmarks)
        require_finite(own := squares(Z))
        reach = np.sqrt(own / (theirs.max() or 1.0))
        return self.of_products(Z @ self.landmarks.T, own, theirs), reach

    def in_blocks(self, rows: Array, use: Callable[[Array, Array], Array]) -> Array:
        """`use` of those two, for so few rows at a time that their similarities stay small."""
        cells = memory.BLOCK * rows.shape[1] // max(self.landmarks.shape)
        return blocks.stack_blocks(rows, lambda block: use(*self(block)), cells=cells)

    def among_landmarks(self) -> Array:
        lengths = squares(self.landmarks)
        return self.of_products(self.landmarks @ self.landmarks.T, lengths, lengths)

    def of_products(self, products: Array, own: Array, theirs: Array) -> Array:
        products *= -2
        products += own[:, None]
        products += theirs
        if not self.roughness:
            products *= -self.gamma
            return np.asarray(np.expm1(products, out=products))
        rough = products + _LEAST_SQUARE
        np.sqrt(np.abs(rough, out=rough), out=rough)
        np.exp(np.negative(rough, out=rough), out=rough)
        rough *= self.roughness
        products *= -self.gamma
        rough += np.expm1(products, out=products)
        return np.asarray(rough)


def in_typical_distances(X: Array, weights: Array, power: float) -> tuple[Scaling, float, Array]:
    """The rows standardised, over the root mean square distance between them; and that unit."""
    Z, scaling = standardise(X[None], weights[None, None], power)
    unit = float(np.sqrt(2 * scaling.size / scaling.count).item()) or 1.0
    Z /= unit
    return scaling, unit, Z[0]


class GivenGram(Gram):
    """X is itself G. A row's "variables" are its similarities, and a direction is their mix."""

    def __init__(self, through: Rows) -> None:
        super().__init__(through, stored=True, scale=Scale(0, 0))
        matrix, shares = self._grams[0], through.shares
        spread = shares @ matrix.diagonal()[:, None] - (shares @ matrix) @ shares.mT
        self.x = replace(self.x, size=np.maximum(spread, 0) * self.x.count)

    def _prepare(self, scaled: bool) -> None:
        self._grams = self.through.table.source[None]

    def in_variables(self, vectors: Array) -> Array:
        return self.through.balance(vectors)
