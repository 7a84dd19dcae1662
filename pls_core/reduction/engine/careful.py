"""An extraction's steps at full precision, for data whose singular values span many decades."""

import numpy as np

from ...linalg.arrays import Array
from ...linalg.rows import Rows


class Careful:
    """Keeps the scores and the residuals of Y explicitly, so that nothing is ever squared."""

    def __init__(self, rows: Rows, most: int, unit: Array) -> None:
        self._rows, self._found = rows, 0
        self._residuals = rows.Y * unit
        self._scores = np.empty((len(self._residuals), most, rows.Y.shape[2]))
        self._duals = np.empty_like(self._scores)  # weighted t / t't
        self.unexplained = np.ones(
            (len(self._scores), most, 1)
        )  # of the norm of Y, before each component

    def step(self, b: Array, earlier: Array) -> tuple[Array, Array, Array, Array, Array]:
        """b made orthogonal to the earlier directions by its scores; then Z't, t, t't and Y't."""
        rows, k = self._rows, self._found
        t = rows.times(b)
        for _ in range(2):
            overlaps = t @ self._duals[:, :k].mT
            t, b = t - overlaps @ self._scores[:, :k], b - overlaps @ earlier
        weighted = rows.weigh(t)
        tt = weighted @ t.mT
        self._scores[:, k], self._duals[:, k], self._found = t[:, 0], (weighted / tt)[:, 0], k + 1
        return b, rows.transposed(weighted), t, tt, weighted @ self._residuals.mT

    def cross(self) -> Array:
        """Z' times what the scores so far leave of Y."""
        rows, k = self._rows, self._found
        for _ in range(2):
            self._residuals -= self._residuals @ self._duals[:, :k].mT @ self._scores[:, :k]
        weighted = rows.weigh(self._residuals)
        left = np.vecdot(weighted, self._residuals).sum(axis=1, keepdims=True)
        self.unexplained[:, k] = np.sqrt(left * rows.x.size[:, 0])
        return rows.transposed(weighted)
