"""Resampling schemes: which rows each fit trains on, and which it predicts.

Folds, permutations and bootstrap samples are all expressed as row weights and orders of y over one
table, so that a batch of fits can share every product with X.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from ..linalg import memory
from ..linalg.arrays import Array
from ..linalg.tolerances import STANDARD_PRECISION, Precision
from .copies import find_copies
from .dataset import Dataset

IGNORED = -1  # no fit of this partition trains on the row
TRAIN_ONLY = -2  # every fit of this partition trains on it


class Resampling:
    """A set of fits to one table that differ in their row weights, or in the order of y."""

    precision = STANDARD_PRECISION  # that its fits need

    def __len__(self) -> int:
        raise NotImplementedError

    def weights(self, fits: Array, sample_weights: Array | None) -> Array:
        """Return the training weights (B, n) of these fits, given the user's own weights (n,)."""
        raise NotImplementedError

    def targets(self, fits: Array, y: Array) -> Array:
        """Return the y that each of these fits trains on, (B or 1, n, …)."""
        return y[None]

    def subset(self, fits: Array) -> "Resampling":
        """Return a resampling of only these fits, given in rising order and renumbered from 0."""
        raise NotImplementedError

    def training_data(self, data: Dataset, fit: int) -> Dataset:
        """Return the data set that one fit trains on. Its held-out rows have zero weight."""
        fits = np.array([fit])
        weights, y = self.weights(fits, data.weights)[0], self.targets(fits, data.y)[0]
        return replace(data, weights=weights, y=y)


class Folds(Resampling):
    """Cross-validation folds: R partitions of n rows. Each fit holds out one fold.

    `labels` (R, n) holds each row's fold, numbered consecutively from 0 in each partition, or
    IGNORED or TRAIN_ONLY. Fits are numbered through all partitions. A slot is the position of one
    held-out prediction. Slots run partition by partition, in the order of the rows.
    """

    def __init__(self, labels: Array, precision: Precision = STANDARD_PRECISION) -> None:
        """Store the fold labels (R, n), and number the fits through all the partitions."""
        self.labels, self.precision = labels, precision
        fold_counts = np.maximum(labels.max(axis=1).astype(np.intp) + 1, 0)
        self.starts = np.concatenate([[0], np.cumsum(fold_counts)])  # each partition's first fit
        self.partition = np.repeat(np.arange(len(labels)), fold_counts)  # of each fit

    def __len__(self) -> int:
        return len(self.partition)

    @cached_property
    def rows(self) -> Array:
        """The row (M,) that each slot predicts."""
        return np.asarray(np.flatnonzero(self.labels >= 0) % self.labels.shape[1])

    @cached_property
    def fits(self) -> Array:
        """The fit (M,) that predicts each slot."""
        return np.asarray((self.labels + self.starts[:-1, None].astype(np.int32))[self.labels >= 0])

    @cached_property
    def sizes(self) -> Array:
        """The number of rows that each fit holds out."""
        return np.bincount(self.fits)

    @cached_property
    def _by_fit(self) -> tuple[Array, Array]:
        """The slots sorted by fit, and the index in them at which each fit starts."""
        # NumPy sorts narrow integers by radix, in linear time.
        keys = self.fits.astype(np.min_scalar_type(len(self)))
        return np.argsort(keys, kind="stable"), np.cumsum(self.sizes) - self.sizes

    def slots(self, fits: Array) -> tuple[Array, Array]:
        """Return the slots that these fits predict, fit by fit, and each slot's index in `fits`."""
        order, first = self._by_fit
        sizes = self.sizes[fits]
        owners = np.repeat(np.arange(len(fits)), sizes)
        offsets = first[fits] - (np.cumsum(sizes) - sizes)
        return order[np.arange(len(owners)) + offsets[owners]], owners

    def held_out_rows(self, fits: Array) -> tuple[Array, Array]:
        """Return the rows (B, h) that each fit holds out, padded, and a mask of the real entries.

        The padding repeats a fit's first row. `rows[real]` is in the order of `slots(fits)`.
        """
        order, first = self._by_fit
        positions = np.arange(self.sizes[fits].max())
        real = positions < self.sizes[fits, None]
        return self.rows[order[first[fits, None] + positions * real]], real

    def partition_weights(self, partition: int, sample_weights: Array | None) -> Array | None:
        """Return the row weights (n,), with zero for the rows that the partition ignores."""
        used = self.labels[partition] != IGNORED
        return (
            sample_weights
            if used.all()
            else np.asarray(used * (1.0 if sample_weights is None else sample_weights))
        )

    def weights(self, fits: Array, sample_weights: Array | None) -> Array:
        """Return the training weights (B, n) of these fits: zero for held-out and ignored rows."""
        partitions = self.partition[fits]
        labels = self.labels[partitions]
        trains = (labels != (fits - self.starts[partitions])[:, None]) & (labels != IGNORED)
        return np.asarray(trains * (1.0 if sample_weights is None else sample_weights))

    def batch_indices(self, partition: int, cells_each: float) -> Iterator[Array]:
        """Yield the indices of the partition's fits, in batches that fit the memory budget."""
        return memory.batch_indices(self.starts[partition], self.starts[partition + 1], cells_each)

    def subset(self, fits: Array) -> "Folds":
        """Return the folds of only these fits. The rows of the other folds are only trained on."""
        partitions, new_partition = np.unique(self.partition[fits], return_inverse=True)
        labels = self.labels[partitions]
        numbers = np.full(len(self) + 1, TRAIN_ONLY, np.int32)  # the last: rows that none predicts
        numbers[fits] = np.arange(len(fits)) - np.searchsorted(new_partition, new_partition)
        renumbered = numbers[np.where(labels >= 0, labels + self.starts[partitions, None], -1)]
        return Folds(np.where(labels == IGNORED, IGNORED, renumbered), self.precision)


class Permutations(Folds):
    """One fold, fitted under many permutations of y.

    `orders` (B, n) holds, for each permutation, the row from which each row takes its y.
    """

    def __init__(self, fold: Folds, orders: Array) -> None:
        super().__init__(np.broadcast_to(fold.labels, orders.shape), fold.precision)
        self._fold, self._orders = fold, orders

    def targets(self, fits: Array, y: Array) -> Array:
        return np.asarray(y[self._orders[fits]])

    def subset(self, fits: Array) -> "Permutations":
        return Permutations(self._fold, self._orders[fits])


class Bootstrap(Resampling):
    """Bootstrap samples: fits that differ in how often they draw each unit, and predict nothing.

    A unit is a group, or else a row; a row of weight w stands for w rows. See Efron (1979),
    Bootstrap methods: another look at the jackknife, Annals of Statistics 7.
    """

    def __init__(self, numbers: Array, groups: Array | None, n: int, seed: int) -> None:
        self._numbers, self._groups, self._n, self._seed = numbers, groups, n, seed

    @classmethod
    def from_dataset(cls, data: Dataset, count: int, seed: int) -> "Bootstrap":
        """Return `count` bootstrap samples of the data. Without groups, copies are drawn as one."""
        groups = data.groups
        if groups is not None and np.count_nonzero(np.bincount(groups, data.row_weights)) < 2:
            raise ValueError(
                "all the rows are in one group, so every draw is the same; give at least two groups"
            )
        return cls(np.arange(count), find_copies(data) if groups is None else groups, data.n, seed)

    def __len__(self) -> int:
        return len(self._numbers)

    def subset(self, fits: Array) -> "Bootstrap":
        return Bootstrap(self._numbers[fits], self._groups, self._n, self._seed)

    def weights(self, fits: Array, sample_weights: Array | None) -> Array:
        """Return the row weights (B, n) of these bootstrap samples, each from its own seed."""
        sample_weights = np.ones(self._n) if sample_weights is None else sample_weights
        if self._groups is None:
            odds, draws = sample_weights, max(2, round(sample_weights.sum()))
        else:
            odds = (np.bincount(self._groups, sample_weights) > 0) * 1.0
            draws = int(odds.sum())
        generators = (np.random.default_rng([self._seed, fit]) for fit in self._numbers[fits])
        counts = np.array([rng.multinomial(draws, odds / odds.sum()) for rng in generators], float)
        return (
            counts if self._groups is None else np.asarray(counts[:, self._groups] * sample_weights)
        )
