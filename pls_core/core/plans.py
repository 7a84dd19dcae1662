"""Which rows each fit trains on and which it predicts."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from ..linalg import memory, tolerances
from ..linalg.arrays import Array
from .copies import find_copies
from .dataset import Dataset

IGNORED = -1  # no fit of this partition trains on the row
TRAINED = -2  # every fit of this partition trains on it


class Plan:
    """Fits of one table that differ in their row weights, or in the order of y."""

    resolved = tolerances.RESOLVED  # what their components need; less if they only make a choice

    def __len__(self) -> int:
        raise NotImplementedError

    def weights(self, fits: Array, base: Array | None) -> Array:
        """(B, n) the training weights of these fits."""
        raise NotImplementedError

    def targets(self, fits: Array, y: Array) -> Array:
        """(B or 1, n, …) the y of these fits."""
        return y[None]

    def subset(self, fits: Array) -> "Plan":
        """Some of the fits, in rising order, renumbered from 0."""
        raise NotImplementedError

    def training(self, data: Dataset, fit: int) -> Dataset:
        own = np.array([fit])
        weights, y = self.weights(own, data.weights)[0], self.targets(own, data.y)[0]
        return replace(data, weights=weights, y=y)


class Folds(Plan):
    """R partitions of n rows. A fit predicts the rows of one fold and trains on the others.

    `labels` (R, n) holds each row's fold, numbered from 0 without gaps in each partition, or
    IGNORED or TRAINED. Fits are numbered through all partitions. Predictions are stored in
    slots: partition by partition, in the rows' order.
    """

    def __init__(self, labels: Array) -> None:
        self.labels = labels
        sizes = np.maximum(labels.max(axis=1).astype(np.intp) + 1, 0)
        self.starts = np.concatenate([[0], np.cumsum(sizes)])  # each partition's first fit
        self.partition = np.repeat(np.arange(len(labels)), sizes)  # of each fit

    def __len__(self) -> int:
        return len(self.partition)

    @cached_property
    def rows(self) -> Array:
        """The row of each slot."""
        return np.asarray(np.flatnonzero(self.labels >= 0) % self.labels.shape[1])

    @cached_property
    def fits(self) -> Array:
        """The fit of each slot."""
        return np.asarray((self.labels + self.starts[:-1, None].astype(np.int32))[self.labels >= 0])

    @cached_property
    def sizes(self) -> Array:
        """How many rows each fit predicts."""
        return np.bincount(self.fits)

    @cached_property
    def _by_fit(self) -> tuple[Array, Array]:
        # NumPy sorts narrow integers by radix, in linear time.
        return np.argsort(
            self.fits.astype(np.min_scalar_type(len(self))), kind="stable"
        ), np.cumsum(self.sizes) - self.sizes

    def slots(self, fits: Array) -> tuple[Array, Array]:
        """The slots of these fits, fit by fit, and each one's place in `fits`."""
        order, first = self._by_fit
        sizes = self.sizes[fits]
        owners = np.repeat(np.arange(len(fits)), sizes)
        skips = first[fits] - (np.cumsum(sizes) - sizes)
        return order[np.arange(len(owners)) + skips[owners]], owners

    def held_rows(self, fits: Array) -> tuple[Array, Array]:
        """(B, h) each fit's rows, padded with its first; and which entries are not padding.

        `rows[real]` is in the order of `slots(fits)`.
        """
        order, first = self._by_fit
        places = np.arange(self.sizes[fits].max())
        real = places < self.sizes[fits, None]
        return self.rows[order[first[fits, None] + places * real]], real

    def included(self, partition: int, base: Array | None) -> Array | None:
        """(n,) the weights of all the rows that the partition does not ignore."""
        used = self.labels[partition] != IGNORED
        return base if used.all() else np.asarray(used * (1.0 if base is None else base))

    def weights(self, fits: Array, base: Array | None) -> Array:
        partitions = self.partition[fits]
        labels = self.labels[partitions]
        trains = (labels != (fits - self.starts[partitions])[:, None]) & (labels != IGNORED)
        return np.asarray(trains * (1.0 if base is None else base))

    def runs(self, partition: int, cells_each: float) -> Iterator[Array]:
        """The partition's fits, in batches that fit the memory budget."""
        return memory.runs(self.starts[partition], self.starts[partition + 1], cells_each)

    def subset(self, fits: Array) -> "Folds":
        partitions, own = np.unique(self.partition[fits], return_inverse=True)
        labels = self.labels[partitions]
        numbers = np.full(len(self) + 1, TRAINED, np.int32)  # the last: rows that none predicts
        numbers[fits] = np.arange(len(fits)) - np.searchsorted(own, own)
        renumbered = numbers[np.where(labels >= 0, labels + self.starts[partitions, None], -1)]
        return Folds(np.where(labels == IGNORED, IGNORED, renumbered))


class Shuffles(Folds):
    """One fold, with y in many orders. `orders` (B, n) is the row that each takes its y from."""

    def __init__(self, fold: Folds, orders: Array) -> None:
        super().__init__(np.broadcast_to(fold.labels, orders.shape))
        self._fold, self._orders = fold, orders

    def targets(self, fits: Array, y: Array) -> Array:
        return np.asarray(y[self._orders[fits]])

    def subset(self, fits: Array) -> "Shuffles":
        return Shuffles(self._fold, self._orders[fits])


class Draws(Plan):
    """Bootstrap samples: fits that differ in how often they draw each unit, and predict nothing.

    A unit is a group, or else a row; a row of weight w stands for w rows.
    """

    def __init__(self, numbers: Array, groups: Array | None, n: int, seed: int) -> None:
        self._numbers, self._groups, self._n, self._seed = numbers, groups, n, seed

    @classmethod
    def of(cls, data: Dataset, count: int, seed: int) -> "Draws":
        """Without groups, a row and its copies are drawn as one."""
        groups = data.groups
        if groups is not None and np.count_nonzero(np.bincount(groups, data.row_weights)) < 2:
            raise ValueError(
                "all the rows are in one group, so every draw is the same; give at least two groups"
            )
        return cls(np.arange(count), find_copies(data) if groups is None else groups, data.n, seed)

    def __len__(self) -> int:
        return len(self._numbers)

    def subset(self, fits: Array) -> "Draws":
        return Draws(self._numbers[fits], self._groups, self._n, self._seed)

    def weights(self, fits: Array, base: Array | None) -> Array:
        base = np.ones(self._n) if base is None else base
        if self._groups is None:
            odds, draws = base, max(2, round(base.sum()))
        else:
            odds = (np.bincount(self._groups, base) > 0) * 1.0
            draws = int(odds.sum())
        generators = (np.random.default_rng([self._seed, fit]) for fit in self._numbers[fits])
        counts = np.array([rng.multinomial(draws, odds / odds.sum()) for rng in generators], float)
        return counts if self._groups is None else np.asarray(counts[:, self._groups] * base)
