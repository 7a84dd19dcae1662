"""Which rows each fit trains on and which it predicts."""

from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from ..linalg import memory
from ..linalg.arrays import Array

IGNORED = -1  # no fit of this partition trains on the row
TRAINED = -2  # every fit of this partition trains on it


class Folds:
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
        return np.concatenate([np.flatnonzero(labels >= 0) for labels in self.labels])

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
        return np.argsort(self.fits, kind="stable"), np.cumsum(self.sizes) - self.sizes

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
        """(B, n) the training weights of these fits."""
        partitions = self.partition[fits]
        labels = self.labels[partitions]
        trains = (labels != (fits - self.starts[partitions])[:, None]) & (labels != IGNORED)
        return np.asarray(trains * (1.0 if base is None else base))

    def each(
        self, base: Array | None, fits: Iterable[int] | None = None
    ) -> Iterator[tuple[int, Array, Array]]:
        """The plain refit loop: each fit's number, training weights (n,) and slots."""
        for fit in range(len(self)) if fits is None else fits:
            yield fit, self.weights(np.array([fit]), base)[0], self.slots(np.array([fit]))[0]

    def runs(self, partition: int, cells_each: float) -> Iterator[Array]:
        """The partition's fits, in batches that fit the memory budget."""
        return memory.runs(self.starts[partition], self.starts[partition + 1], cells_each)

    def only(self, fits: slice) -> "Folds":
        """A run of the fits, renumbered from 0."""
        first, last = self.partition[fits.start], self.partition[fits.stop - 1]
        labels, starts = self.labels[first : last + 1], self.starts[first : last + 1, None]
        numbers = labels + starts
        wanted = (labels >= 0) & (numbers >= fits.start) & (numbers < fits.stop)
        return Folds(
            np.where(
                wanted,
                numbers - np.maximum(starts, fits.start),
                np.where(labels == IGNORED, IGNORED, TRAINED),
            )
        )


class Draws:
    """Bootstrap samples: fits that differ in how often they draw each unit, and predict nothing.

    A unit is a group, or else a row; a row of weight w stands for w rows.
    """

    def __init__(self, count: int, groups: Array | None, n: int, seed: int) -> None:
        self._count, self._groups, self._n, self._seed = count, groups, n, seed

    def __len__(self) -> int:
        return self._count

    def weights(self, fits: Array, base: Array | None) -> Array:
        base = np.ones(self._n) if base is None else base
        if self._groups is None:
            odds, draws = base, max(2, round(base.sum()))
        else:
            odds = (np.bincount(self._groups, base) > 0) * 1.0
            draws = int(odds.sum())
        counts = np.array(
            [
                np.random.default_rng([self._seed, fit]).multinomial(draws, odds / odds.sum())
                for fit in fits
            ],
            dtype=float,
        )
        return counts if self._groups is None else np.asarray(counts[:, self._groups] * base)
