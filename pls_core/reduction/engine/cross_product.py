"""C, which starts as Z'Y and loses a rank-one piece with each component. Stored (B, q, d)."""

import numpy as np

from ...linalg import tolerances
from ...linalg.arrays import Array
from ...linalg.eigen import dominant_vectors
from ...linalg.operator import Operator


class CrossProduct:
    """For one response C is a vector, and is its own dominant direction."""

    def __init__(self, columns: Array) -> None:
        self.columns = columns

    def dominant(self) -> Array:
        """(B, 1, d) the dominant left singular vector, of any length."""
        return self.columns

    def subtract(self, left: Array, right: Array, image: Array | None = None) -> None:
        """C -= left right'. `image` is the metric of `left`, if the caller has it."""
        self.columns = self.columns - left * right

    def along(self, image: Array) -> Array:
        """(B, 1, q) C'v, given the metric of v."""
        product: Array = image @ self.columns.mT
        return product

    along_direction = along  # C'b, for a direction orthogonal to all that has been subtracted


class ManyResponses(CrossProduct):
    """Subtractions are queued, and only the small matrix C'C is updated at once.

    When C'C has shrunk so far that its updates have cancelled digits, it is computed afresh.
    """

    def __init__(self, columns: Array, operator: Operator, most: int) -> None:
        super().__init__(columns)
        fits, q, d = columns.shape
        self._operator = operator
        self._lefts, self._rights = np.empty((fits, most, d)), np.empty((fits, most, q))
        self._refresh()

    def _refresh(self) -> None:
        self._queued = 0
        self._square = self.columns @ self._operator.metric(self.columns).mT
        self._stale_below = tolerances.CANCELLED * np.einsum("bii->b", self._square)

    def _queue(self) -> tuple[Array, Array]:
        return self._lefts[:, : self._queued], self._rights[:, : self._queued]

    def dominant(self) -> Array:
        if (np.einsum("bii->b", self._square) < self._stale_below).any():
            lefts, rights = self._queue()
            self.columns = self.columns - rights.mT @ lefts
            self._refresh()
        lefts, rights = self._queue()
        mix = dominant_vectors(self._square)
        vector: Array = mix @ self.columns
        vector -= mix @ rights.mT @ lefts
        return vector

    def along(self, image: Array) -> Array:
        lefts, rights = self._queue()
        product: Array = image @ self.columns.mT - image @ lefts.mT @ rights
        return product

    def subtract(self, left: Array, right: Array, image: Array | None = None) -> None:
        image = self._operator.metric(left) if image is None else image
        half = self.along(image) - (left @ image.mT / 2) * right
        pair = np.concatenate([right, half], axis=1)
        self._square -= pair.mT @ np.concatenate([half, right], axis=1)
        self._lefts[:, self._queued], self._rights[:, self._queued] = left[:, 0], right[:, 0]
        self._queued += 1


def cross_product(columns: Array, operator: Operator, most: int) -> CrossProduct:
    if columns.shape[1] > columns.shape[2]:  # d mixes of the responses give the same directions
        columns = np.linalg.qr(columns, mode="r")
    if columns.shape[1] == 1:
        return CrossProduct(columns)
    return ManyResponses(columns, operator, most)
