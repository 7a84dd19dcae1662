"""Independent units. Replicates share their noise, so a class's mean is only as good as its units.

A unit is a group that lies within one class, or else a row with its exact copies. Units matter
only where there are no more of them than variables; on taller data each row counts.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.copies import identical_rows
from ..core.dataset import Dataset
from ..core.plans import IGNORED, Folds
from ..core.targets import by_first_appearance
from ..linalg.arrays import Array, ratio


@dataclass(frozen=True, eq=False)
class Units:
    labels: Array  # (n,)
    replicates: bool  # whether some unit has rows that differ

    @classmethod
    def few_in(cls, data: Dataset, folds: Folds | None = None) -> "Units | None":
        """None if every fit has more units than variables."""
        enough = data.columns.count
        if folds is not None:
            enough += int(folds.sizes.max(initial=0) + (folds.labels == IGNORED).sum(axis=1).max())
        first = np.flatnonzero(data.row_weights)[: 2 * enough + 2]
        if 2 * enough + 2 < data.n and cls._of(data, first).labels.max() >= enough:
            return None  # a few rows settle most tall tables
        units = cls._of(data, slice(None))
        return None if np.count_nonzero(units.sums(data.row_weights[None])) > enough else units

    @classmethod
    def _of(cls, data: Dataset, rows: Array | slice) -> "Units":
        copies = identical_rows(data.X[rows])
        if data.groups is None:
            return cls(copies, False)
        groups, used = data.groups[rows], data.row_weights[rows] > 0
        classes = np.unique(np.column_stack([groups, data.y[rows]])[used], axis=0)
        pure = np.bincount(classes[:, 0], minlength=groups.max() + 1)[groups] <= 1
        labels = by_first_appearance(np.where(pure, -1 - groups, copies))
        return cls(labels, len(np.unique(labels * len(labels) + copies)) > labels.max() + 1)

    @cached_property
    def _runs(self) -> tuple[Array, Array]:
        order = np.argsort(self.labels, kind="stable")
        return order, np.flatnonzero(np.diff(self.labels[order], prepend=-1))

    def sums(self, table: Array) -> Array:
        """(B, n, …) -> (B, units, …)"""
        order, starts = self._runs
        return table if len(starts) == len(order) else np.add.reduceat(table[:, order], starts, 1)

    def means(self, table: Array, weights: Array) -> Array:
        """(B, n, d), under weights (B, n), with each row replaced by the mean of its unit."""
        if not self.replicates:
            return table
        means = ratio(self.sums(table * weights[..., None]), self.sums(weights)[..., None])
        return means[:, self.labels]

    def sizes(self, weights: Array) -> Array:
        """(B, n) the weight of each row's unit."""
        return self.sums(weights)[:, self.labels]
