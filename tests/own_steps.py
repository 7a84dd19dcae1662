"""Steps as a user would write them. They know nothing of folds."""

from dataclasses import dataclass

import numpy as np

from pls_core import Columns, Step, Transform


@dataclass
class Take(Transform):
    kept: np.ndarray

    def apply(self, rows):
        return rows[:, self.kept]

    def gives(self, columns):
        return Columns(len(self.kept), columns.names and tuple(columns.names[j] for j in self.kept))


@dataclass
class Strongest(Step):
    """The columns that covary most with y."""

    count: int

    def learn(self, data):
        y, weights = data.y.reshape(data.n, -1)[:, 0], data.row_weights
        covariances = (weights * (y - np.average(y, weights=weights))) @ data.X
        return Take(np.sort(np.argsort(-np.abs(covariances))[: self.count]))


@dataclass
class WithSquares(Step, Transform):
    """Adds columns, keeps what it learns on itself, and ignores the weights."""

    def learn(self, data):
        assert not hasattr(self, "centre")
        self.centre = data.X.mean(axis=0)
        return self

    def apply(self, rows):
        return np.hstack([rows, (rows - self.centre) ** 2])
