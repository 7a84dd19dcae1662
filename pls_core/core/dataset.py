"""Checked training data."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..linalg.arrays import Array, Source
from .columns import Columns
from .inputs import as_table, refuse_tiny_values
from .names import require_same_row_order
from .targets import (
    NOTHING_MEASURED,
    as_groups,
    as_weights,
    by_first_appearance,
    require_enough_rows,
    require_measured,
    weight_unit,
)
from .tasks import Classification, Regression, Task


@dataclass(frozen=True, eq=False)
class Schema:
    """What a model remembers of its input, to check later input and to label its output."""

    columns: Columns
    task: Task

    @property
    def rank(self) -> int:
        """The most components that such data can hold."""
        return self.columns.count


@dataclass(frozen=True, eq=False)
class Stream(Schema):
    moments: Any  # of the chunks so far, in the form that the learner's `absorb` gives


@dataclass(frozen=True, eq=False)
class Dataset(Schema):
    """Checked training rows, as `Step.learn` receives them.

    Fields
    ------
    X, columns
        (n, p) the table, which must not be overwritten, and its `Columns`.
    y, task
        (n, q) for a regression, (n,) class numbers for a classifier, and (n, 0) for PCA; and
        what turns these back into the user's responses or labels. With a model that allows it,
        NaN in a regression's y means not measured; a row with no measurement has no weight.
    weights, groups
        (n,) or None. Groups are numbered in order of appearance. `row_weights` is never None.

    Example
    -------
    >>> from pls_core import PLSDA
    >>> data = PLSDA().dataset([[1, 2], [3, 5], [4, 4]], ["oak", "ash", "oak"])
    >>> data.columns.count, data.y.tolist(), data.row_weights.tolist()
    (2, [1, 0, 1], [1.0, 1.0, 1.0])
    """

    X: Source
    y: Array
    weights: Array | None = None
    groups: Array | None = None

    @classmethod
    def of(
        cls,
        kind: type[Task],
        X: Any,
        y: Any,
        sample_weight: Any = None,
        groups: Any = None,
        unmeasured: bool = False,
    ) -> "Dataset":
        table, names = as_table(X)
        n, p = table.shape
        if y is None and kind is not Task:
            raise ValueError(
                "this model requires y to be passed, but the target y is None; pass X and y"
            )
        refuse_tiny_values(table)
        require_same_row_order(X, y=y, sample_weight=sample_weight, groups=groups)
        weights = as_weights(sample_weight, n)
        task, encoded = kind.of(y, n, weights, unmeasured)
        if unmeasured and (blank := np.isnan(encoded).all(axis=1)).any():
            weights = np.where(blank, 0.0, 1.0 if weights is None else weights)
            if not weights.any():
                raise ValueError(NOTHING_MEASURED)
        return cls(Columns(p, names), task, table, encoded, weights, as_groups(groups, n))

    def require_enough(self) -> None:
        if isinstance(self.task, Regression) and self.has_unmeasured:
            require_measured(self.y, self.row_weights, self.task.labels)
        require_enough_rows(*self.totals)
        if isinstance(self.task, Classification) and self.task.outputs == 1:
            raise ValueError(
                "y has only one class with any weight; a classifier needs rows from at least two"
            )

    @property
    def n(self) -> int:
        return int(self.X.shape[0])

    @property
    def has_unmeasured(self) -> bool:
        return bool(np.isnan(self.y).any())

    @property
    def totals(self) -> tuple[int, float]:
        """How many rows have any weight, and how much they have."""
        if self.weights is None:
            return self.n, float(self.n)
        return int(np.count_nonzero(self.weights)), float(self.weights.sum())

    @property
    def rank(self) -> int:
        return min(self.n - 1, self.columns.count)

    @property
    def row_weights(self) -> Array:
        return np.broadcast_to(1.0, self.n) if self.weights is None else self.weights

    def reweighted(self, weights: Array | None) -> "Dataset":
        return replace(self, weights=weights)

    def counted(self) -> "Dataset":
        """With weights that are frequencies. For all the user's rows at once, never for a fold."""
        unit = weight_unit(*self.totals)
        return self if unit == 1 else self.reweighted(self.row_weights / unit)

    def weighted_rows(self) -> "Dataset":
        """Without the rows that have no weight."""
        if self.weights is None or self.weights.all():
            return self
        rows = np.flatnonzero(self.weights)
        return self.some_rows(rows, self.weights[rows])

    def some_rows(self, rows: Array, weights: Array) -> "Dataset":
        """These rows, given in rising order, with these weights."""
        if len(rows) == self.n:
            return self.reweighted(weights)
        groups = None if self.groups is None else by_first_appearance(self.groups[rows])
        return Dataset(self.columns, self.task, self.X[rows], self.y[rows], weights, groups)
