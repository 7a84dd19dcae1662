"""Distances and errors of the training rows, from fits that did not see them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.copies import find_copies
from ..core.dataset import Dataset
from ..core.losses import Entry
from ..core.plans import Folds
from ..core.progress import Progress
from ..core.splits import DEFAULT_FOLDS, inner_labels, inseparable, make_folds
from ..learners.distances import distances, leverage
from ..linalg.arrays import Array
from ..models.model import Model
from ..models.roles import Regressor
from .training import refits


@dataclass(frozen=True)
class Held:
    """Some figures in each of the M slots of some folds."""

    values: Array  # (M, c); NaN where a response was not measured
    rows: Array  # (M,)
    shares: Array  # (M, c) the weight of each value

    @classmethod
    def of(cls, values: Array, folds: Folds, data: Dataset) -> "Held":
        # A row that is held out in several repeats is still one row.
        shares = data.row_weights[folds.rows] / np.bincount(folds.rows)[folds.rows]
        return cls(values, folds.rows, shares[:, None] * ~np.isnan(values))

    def columns(self) -> list[tuple[Array, Array]]:
        """The values that count in each column, and their weights."""
        return [(v[w > 0], w[w > 0]) for v, w in zip(self.values.T, self.shares.T)]

    def by_row(self, otherwise: Array) -> Array:
        """(n, c) the mean of each row's slots, or `otherwise` if it has none."""
        counts, sums = np.bincount(self.rows, minlength=len(otherwise)), np.zeros(otherwise.shape)
        np.add.at(sums, self.rows, self.values / counts[self.rows, None])
        return np.where(counts[:, None] > 0, sums, otherwise)


def folds_for(data: Dataset, cv: Any = None, groups: Any = None, few: bool = False) -> Folds:
    """By default, groups or else identical rows stay together. `few` is for costly fits."""
    if cv is not None:
        return make_folds(cv, data, copies=find_copies(data), groups=groups)
    labels = inner_labels(inseparable(data), np.array(data.row_weights), None)
    folds = Folds(np.where(few & (labels >= 0), labels % DEFAULT_FOLDS, labels)[None])
    if not len(folds):
        raise ValueError(
            "all the rows are in one group, so none can be held out; give at least two groups"
        )
    return folds


def linear_refits(model: Model, data: Dataset, folds: Folds, progress: bool) -> tuple[Held, Held]:
    """T² and Q; and the errors of any responses, each over the root of 1 + its leverage."""
    responses = data.task.outputs * isinstance(model, Regressor)
    far, errors = np.empty((len(folds.rows), 2)), np.empty((len(folds.rows), responses))
    for fit, refitted in refits(model, data, folds, progress):
        slots = folds.slots(np.array([fit]))[0]
        rows = np.asarray(data.X[folds.rows[slots]])
        far[slots] = np.column_stack(distances(refitted, rows))
        if responses:
            spread = widening(far[slots, 0], refitted.inner.projection.x.count.item())
            errors[slots] = (data.y[folds.rows[slots]] - refitted.values(rows)) / spread
    return Held.of(far, folds, data), Held.of(errors, folds, data)


def whole_refits(model: Model, data: Dataset, folds: Folds, spread: Array, progress: bool) -> Held:
    """The errors of a model whose every choice is made again in each fold, over `spread` (n, 1)."""
    with Progress("resampling", len(folds), progress) as bar, np.errstate(all="ignore"):
        predicted = model.snapshot.learner.held_out(data, folds, [Entry()], bar.advance).values[0]
    return Held.of((data.y[folds.rows] - predicted) / spread[folds.rows], folds, data)


def widening(t2: Array, n: float) -> Array:
    """(m, 1) how a prediction's error grows away from the centre."""
    return np.asarray(np.sqrt(1 + leverage(t2, n))[:, None])
