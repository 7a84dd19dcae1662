"""What models that predict from components share: choosing K, and running in batches."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from ..estimator.base import State
from ..estimator.dataset import Dataset
from ..estimator.parameters import is_auto, is_count, require
from ..linalg import memory
from ..linalg.arrays import Array, ratio
from ..preprocessing.steps import as_steps, learn_steps
from ..validation.folds import Folds
from ..validation.protocol import HeldOut, Tick, ignore
from ..validation.tuning import Curve, tune_folds
from .base import Reducing
from .batches import Batch
from .resampling import Resampler

Self = TypeVar("Self", bound="Supervised[Any]")

# Where "auto" starts its search. Principal components ignore y, so they need more.
_FIRST_LIMIT, _FIRST_LIMIT_PRINCIPAL = 20, 50
_LIMIT_PER_OUTPUT = 2.5


class Supervised(Reducing[State]):
    def fit(self: Self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Fit to X (n, p) and y. `groups` keeps rows together in the splits made inside `fit`."""
        return self._fit_checked(X, y, sample_weight, groups)

    def _check_parameters(self) -> None:
        super()._check_parameters()
        require(
            is_count(self.n_components) or is_auto(self.n_components),
            "n_components",
            self.n_components,
            '"auto" or a whole number, 1 or more',
        )

    def _first_limit(self, data: Dataset, weights: Array) -> int:
        return self._limit_for(
            int(np.count_nonzero(np.bincount(data.codes, weights)))
            if data.n_classes
            else data.Y.shape[1]
        )

    def _limit_for(self, outputs: int) -> int:
        return max(
            _FIRST_LIMIT_PRINCIPAL if self._method.principal else _FIRST_LIMIT,
            int(_LIMIT_PER_OUTPUT * outputs),
        )

    def _curves(self, data: Dataset, folds: Folds, counts: Array) -> list[Curve]:
        raise NotImplementedError

    def _fill(
        self, values: Array, batches: Iterable[Batch], data: Dataset, folds: Folds, counts: Array
    ) -> None:
        """Write the held-out predictions, for each of `counts`, into values (C, M, c)."""
        raise NotImplementedError

    def _predictions(self, data: Dataset, folds: Folds, counts: Array, tick: Tick) -> HeldOut:
        shape = (len(counts), len(folds.rows), data.n_classes or data.Y.shape[1])
        memory.require_memory(
            np.prod(shape, dtype=float),
            "the held-out predictions",
            "ask for fewer components or repeats",
        )
        values, reached = np.empty(shape), np.full(len(folds), -1)

        def counted() -> Iterator[Batch]:
            for batch in self._batches(data, folds, int(counts[-1])):
                yield batch
                tick(int((reached[batch.fits] < 0).sum()))
                reached[batch.fits] = batch.counts

        self._fill(values, counted(), data, folds, counts)
        return HeldOut(values, reached)

    def _held_out(self, data: Dataset, folds: Folds, tick: Tick) -> HeldOut:
        if is_count(self.n_components):
            counts = np.arange(1, self._most(data, self.n_components) + 1)
            return replace(self._predictions(data, folds, counts, tick), asked=self.n_components)
        choices: list[int] = []
        for some in tune_folds(self, data, folds):
            choices += some
            tick(len(some))
        counts, entries = np.unique(
            np.minimum(choices, self._most(data, data.n)), return_inverse=True
        )
        held = self._predictions(data, folds, counts, ignore)
        return HeldOut(
            held.values[entries[folds.fits], np.arange(len(folds.rows))][None],
            np.minimum(np.asarray(held.reached), choices),
        )

    def _shuffles_in_batches(self, data: Dataset) -> bool:
        return is_count(self.n_components) and self.missing != "skip" and not self._method.principal

    def _shuffled_batches(self, data: Dataset, orders: Array) -> Iterator[Batch]:
        X = learn_steps(as_steps(self.steps), data.X, data.row_weights)[1]
        Y = self._responses(data.reweighted(np.ones(data.n)))
        resampler = Resampler(self._method, X, Y, data.weights, self._most(data, self.n_components))
        return resampler.shuffled(lambda fits: Y[orders[fits]], len(orders))

    @property
    def x_scores_(self) -> Array:
        """(n, K) the scores of the training rows."""
        scores = self._reduction.scores
        if scores is None:
            raise AttributeError(
                "a model fitted to a stream, a memory map or a Dask array keeps "
                "no training scores; call transform(X)"
            )
        return scores

    @property
    def y_loadings_(self) -> Array:
        """(q, K) the slopes of the standardised Y on the scores."""
        return self._projection.y_loadings.T

    @property
    def y_variance_ratio_(self) -> Array:
        """(K,) the share of the standardised Y that each component explains."""
        return ratio(self._projection.y_energy, self._projection.y.size[0, 0])

    def _shares(self) -> dict[str, Array]:
        return {**super()._shares(), "Y": self.y_variance_ratio_}
