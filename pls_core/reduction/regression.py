"""What PLS and PCR share: least squares on the scores."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from ..estimator.dataset import Dataset, Schema
from ..estimator.parameters import is_count
from ..estimator.roles import Regressor, response_spread
from ..linalg import blocks
from ..linalg.arrays import Array, Source, ratio
from ..linalg.moments import Moments, pool
from ..validation.folds import IGNORED, Folds
from ..validation.tuning import Curve, candidates, tune, wider
from .base import Reduction
from .batches import Batch
from .projection import Projection
from .stream import StreamingReduction
from .supervised import Supervised


class Regression(Regressor[Reduction], StreamingReduction[Reduction], Supervised[Reduction]):
    @property
    def _reduction(self) -> Reduction:
        return self._state

    def _fit(self, data: Dataset) -> Reduction:
        count = self.n_components if is_count(self.n_components) else tune(self, data).best
        reduction = self._reduce(data, count, with_scores=not blocks.is_out_of_core(data.X))
        self._warn_if_short(reduction.projection)
        return reduction

    def predict(self, X: Any, n_components: int | None = None) -> Source:
        """Predictions from the first `n_components` (default: all)."""
        projection, k = self._state.projection, self._checked_count(n_components)
        column = 0 if self._known.flat else slice(None)
        return self._for_rows(X, lambda rows: projection.predict(rows, k)[:, column])

    @property
    def coef_(self) -> Array:
        """(q, p) in the user's units. With `steps`, they apply to X after the steps."""
        return self._projection.coefficients()

    @property
    def intercept_(self) -> Array:
        return np.asarray(self._projection.y_mean - self.coef_ @ self.x_mean_)

    def _fill(
        self, values: Array, batches: Iterable[Batch], data: Dataset, folds: Folds, counts: Array
    ) -> None:
        for slots, _, every in (held for batch in batches for held in _held_out(batch, folds)):
            in_a_row = (np.diff(slots) == 1).all()  # a slice is written faster
            values[:, slice(slots[0], slots[-1] + 1) if in_a_row else slots] = (
                every if len(counts) == len(every) else every[counts - 1]
            )

    def _predict_shuffled(self, data: Dataset, orders: Array, rows: Array) -> Array:
        values = np.empty((len(orders), len(rows), data.Y.shape[1]))
        for batch in self._shuffled_batches(data, orders):
            (slopes, means), ((fits, scores),) = batch.regressions(), batch.all_scores()
            values[fits] = scores[:, rows] @ slopes + means[:, None]
        return values

    def _curves(self, data: Dataset, folds: Folds, counts: Array) -> list[Curve]:
        most = int(counts[-1])
        errors = np.zeros((len(folds), most, data.Y.shape[1]))
        for batch in self._batches(data, folds, most):
            if batch.left_out is not None:
                errors[batch.fits] = [
                    _errors_from_moments(model, moments, most)
                    for model, moments in zip(batch.projections(), batch.left_out)
                ]
                continue
            for slots, fits, every in _held_out(batch, folds):
                rows = folds.rows[slots]
                losses = (every - data.Y[rows]) ** 2 * data.row_weights[rows, None]
                starts = np.flatnonzero(np.diff(fits, prepend=-1))
                np.add.at(errors, fits[starts], np.add.reduceat(losses, starts, 1).swapaxes(0, 1))
        return [
            self._curve(
                counts,
                errors[start:stop].sum(axis=0),
                response_spread(data.Y, data.row_weights * (labels != IGNORED)),
            )
            for labels, start, stop in zip(folds.labels, folds.starts, folds.starts[1:])
        ]

    def _curve(self, counts: Array, errors: Array, spread: Array) -> Curve:
        """From squared errors (K, q) and each response's sum of squares."""
        losses = (
            ratio(errors, spread).mean(axis=1)
            if self.scale
            else ratio(errors.sum(axis=1), spread.sum())
        )
        return Curve(counts, np.maximum(losses, 0)[counts - 1])

    def _solve(self, schema: Schema) -> Reduction:
        count = self.n_components if is_count(self.n_components) else self._tune_stream(schema)
        return Reduction(self._streamed(schema, count))

    def _tune_stream(self, schema: Schema) -> int:
        total, parts, p = self._total(), list(self._stream.values()), schema.n_features
        if len(parts) < 2:
            raise ValueError(
                'the stream has too few rows for n_components="auto", or began with '
                "another n_components; add rows, or give a number"
            )
        spread = total.scatter.diagonal()[p:]
        limit = self._limit_for(len(spread))
        while True:
            most = min(limit, p)
            errors = sum(
                _errors_from_moments(
                    self._from_moments(_without(parts, part), schema, most), part, most
                )
                for part in parts
            )
            curve = self._curve(candidates(most), np.asarray(errors), spread)
            if limit >= p or not curve.may_improve_beyond(limit):
                return curve.best
            limit = wider(limit)


def _without(parts: Sequence[Moments], left_out: Moments) -> Moments:
    return pool([part for part in parts if part is not left_out])


def _held_out(batch: Batch, folds: Folds) -> Iterator[tuple[Array, Array, Array]]:
    """Slots, their fits, and their predictions (K, m, q) from the first 1, 2, … K components."""
    slopes, means = batch.regressions()
    for scored in batch.held_out(folds):
        if len(scored.slots):
            terms = np.take(slopes.swapaxes(0, 1), scored.owners, axis=1)
            terms *= scored.scores.T[..., None]
            terms[0] += means[scored.owners]
            for k in range(1, len(terms)):  # faster than cumsum down the first axis
                terms[k] += terms[k - 1]
            yield scored.slots, batch.fits[scored.owners], terms


def _errors_from_moments(model: Projection, rows: Moments | None, most: int) -> Array:
    """(most, q) squared errors with 1, 2, … components, on rows known only by their moments."""
    slopes, p = model.y_slopes, model.rotations.shape[1]
    if rows is None:
        return np.zeros((most, slopes.shape[1]))
    shift, mean = (
        np.concatenate([x, y], axis=2)[0, 0]
        for x, y in ((model.x.shift, model.y.shift), (model.x.mean, model.y.mean))
    )
    offset = (rows.shift - shift) + (rows.mean - mean)
    about_model = rows.scatter + rows.count * np.outer(offset, offset)
    directions = model.rotations * model.x.multiplier[0]
    products = directions @ about_model[:p]
    among = products[:, :p] @ directions.T
    changes = np.zeros((most, slopes.shape[1]))
    changes[: len(model)] = slopes * (
        (np.tril(among) + np.tril(among, -1)) @ slopes - 2 * products[:, p:]
    )
    return np.asarray(about_model.diagonal()[p:] + changes.cumsum(axis=0))
