"""C, which starts as Z'Y and loses a rank-one piece with each component. Stored (B, q, d)."""

import numpy as np

from ...linalg import memory, tolerances
from ...linalg.arrays import Array
from ...linalg.eigen import dominant_vectors
from ...linalg.operator import Operator


class CrossProduct:
    """For one response C is a vector, and is its own dominant direction."""

    def __init__(self, columns: Array) -> None:
        self.columns = columns

    def dominant(self) -> Array:
        """(B, 1, d) the dominant left singular vector, of any length. It may be lifted."""
        return self.columns

    def subtract(self, left: Array, right: Array, image: Array | None = None) -> None:
        """C -= left right'. `image` is the metric of `left`, if the caller has it."""
        self.columns = self.columns - right.mT * left

    def along(self, image: Array) -> Array:
        """(B, 1, q) C'v, given the metric of v."""
        product: Array = image @ self.columns.mT
        return product

    along_direction = along  # C'b, for a direction orthogonal to all that has been subtracted


class FewCells(CrossProduct):
    """Several responses, where C is so small that calls cost more than arithmetic."""

    def dominant(self) -> Array:
        vector: Array = dominant_vectors(self.columns @ self.columns.mT) @ self.columns
        return vector


class ManyResponses(CrossProduct):
    """Subtractions are queued, and only the small matrix C'C is updated at once.

    When C'C has shrunk so far that its updates have cancelled digits, it is computed afresh.
    Everything is held lifted, so that the dominant vector needs no product with X to be lifted.
    """

    def __init__(self, columns: Array, operator: Operator, most: int) -> None:
        fits, q, self._d = columns.shape
        self._operator, self._rights = operator, np.empty((fits, most, q))
        self._lefts = np.empty((fits, most, self._d * operator.lifted_parts))
        self._start_from(columns)

    def _start_from(self, columns: Array) -> None:
        self.columns, self._queued = self._operator.lift(columns), 0
        self._square = columns @ self.columns[..., : self._d].mT
        self._stale_below = tolerances.CANCELLED * self._square.trace(axis1=1, axis2=2)

    def _queue(self) -> tuple[Array, Array]:
        return self._lefts[:, : self._queued], self._rights[:, : self._queued]

    def dominant(self) -> Array:
        if self._queued and (self._square.trace(axis1=1, axis2=2) < self._stale_below).any():
            (lefts, rights), lower = self._queue(), self._operator.lower
            self._start_from(lower(self.columns) - rights.mT @ lower(lefts))
        mix = dominant_vectors(self._square)
        vector: Array = mix @ self.columns
        if self._queued:
            lefts, rights = self._queue()
            vector -= mix @ rights.mT @ lefts
        return vector

    def along(self, image: Array) -> Array:
        (lefts, rights), lower = self._queue(), self._operator.lower
        product: Array = image @ lower(self.columns).mT - image @ lower(lefts).mT @ rights
        return product

    def along_direction(self, image: Array) -> Array:
        product: Array = image @ self._operator.lower(self.columns).mT
        return product

    def subtract(self, left: Array, right: Array, image: Array | None = None) -> None:
        image = self._operator.metric(left) if image is None else image
        half = self.along(image) - (left @ image.mT / 2) * right
        pair = np.concatenate([right, half], axis=1)
        self._square -= pair.mT @ np.concatenate([half, right], axis=1)
        lifted = self._lefts[:, self._queued, None]
        lifted[..., : self._d], lifted[..., -self._d :] = image, left
        self._rights[:, self._queued] = right[:, 0]
        self._queued += 1


def cross_product(columns: Array, operator: Operator, most: int) -> CrossProduct:
    if columns.shape[1] > columns.shape[2]:  # d mixes of the responses give the same directions
        columns = np.asarray(np.linalg.qr(columns, mode="r"))
    if columns.shape[1] == 1:
        return CrossProduct(columns)
    if operator.lifted_parts == 1 and columns.size * (columns.shape[1] + 20) < 4 * memory.SMALL:
        return FewCells(columns)
    return ManyResponses(columns, operator, most)
