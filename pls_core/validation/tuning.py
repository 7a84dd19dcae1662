"""n_components="auto": choosing by cross-validation inside the training rows."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ..estimator.dataset import Dataset
from ..linalg import memory, tolerances
from ..linalg.arrays import Array
from .folds import Folds
from .splits import inner_labels, inseparable

_EVERY_COUNT_UP_TO = 100
_SPACING_BEYOND = 1.1


@dataclass(frozen=True)
class Curve:
    """Held-out loss against the number of components. A model that knows nothing loses about 1."""

    counts: Array
    losses: Array
    temperatures: Array | None = None  # for classifiers

    @property
    def best(self) -> int:
        tied = self.losses.min() * (1 + tolerances.TIE) + tolerances.LOSS_NOISE
        return int(self.counts[np.argmax(self.losses <= tied)])

    def may_improve_beyond(self, limit: int) -> bool:
        return self.best > 0.8 * limit and self.counts[-1] >= limit


class Tunable(Protocol):
    def _first_limit(self, data: Dataset, weights: Array) -> int:
        """How far the search goes at first, for these training rows."""

    def _curves(self, data: Dataset, folds: Folds, counts: Array) -> list[Curve]:
        """One for each partition."""


def candidates(limit: int) -> Array:
    counts = list(range(1, min(limit, _EVERY_COUNT_UP_TO) + 1))
    while counts[-1] < limit:
        counts.append(min(limit, round(counts[-1] * _SPACING_BEYOND)))
    return np.array(counts)


def wider(limit: int) -> int:
    return 3 * limit


def tune(model: Tunable, data: Dataset, limit: int | None = None) -> Curve:
    """The curve for all the rows: up to `limit`, or for as long as it may improve."""
    return _search(model, data, inseparable(data), data.row_weights[None], limit)[0]


def tune_folds(model: Tunable, data: Dataset, folds: Folds) -> Iterator[list[int]]:
    """The choices of successive fits. Their inner folds run together as one batch."""
    units = inseparable(data)
    outputs = max(data.n_classes, data.Y.shape[1])
    cells = data.n * outputs * model._first_limit(data, data.row_weights)
    for part in memory.chunks(len(folds), max(4 * cells, memory.BATCH / 16)):
        trainings = folds.weights(np.arange(part.start, part.stop), data.weights)
        yield [curve.best for curve in _search(model, data, units, trainings, None)]


def _search(
    model: Tunable, data: Dataset, units: Array, trainings: Array, fixed: int | None
) -> list[Curve]:
    codes = data.codes if data.n_classes else None
    labels = np.stack([inner_labels(units, weights, codes) for weights in trainings])
    most = min(data.n - 1, data.schema.n_features)
    waiting = defaultdict(list)
    for index, weights in enumerate(trainings):
        waiting[fixed or model._first_limit(data, weights)].append(index)
    curves = {}
    while waiting:
        limit, indices = waiting.popitem()
        found = model._curves(data, Folds(labels[indices]), candidates(min(limit, most)))
        for index, curve in zip(indices, found):
            curves[index] = curve
            if fixed is None and limit < most and curve.may_improve_beyond(limit):
                waiting[wider(limit)].append(index)
    return [curves[index] for index in range(len(trainings))]
