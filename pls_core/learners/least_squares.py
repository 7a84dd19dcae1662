"""The head that regresses y on the scores. They are orthogonal, so each adds its own term."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..core.dataset import Dataset
from ..core.learner import HeldOut
from ..core.losses import Entry, residuals
from ..core.plans import Folds
from ..linalg import blocks
from ..linalg.arrays import Array
from ..linalg.moments import Moments
from ..reduction.engine.batches import Batch
from ..reduction.projection import Projection, Reduction
from .head import Head


@dataclass(frozen=True, eq=False)
class ScoreRegression(Reduction):
    y: Array | None = None  # (n, q) of the training rows, where their scores are kept

    def values(self, rows: Array, n_components: int | None = None) -> Array:
        return self.projection.predict(rows, n_components)

    def each(self, rows: Array, entries: Sequence[Entry]) -> Array:
        model, counts = self.projection, [entry.n_components or np.inf for entry in entries]
        used = np.arange(len(model)) < np.array(counts)[:, None]
        return np.asarray(model.scores(rows) @ (used[..., None] * model.y_slopes) + model.y_mean)


class LeastSquares(Head):
    def fit(self, reduction: Reduction, data: Dataset) -> ScoreRegression:
        scores = None if blocks.is_out_of_core(data.X) else reduction.scores_of(data.X)
        y = None if scores is None else data.y.copy()
        return ScoreRegression(reduction.projection, scores, y)

    def of_projection(self, projection: Projection) -> ScoreRegression:
        return ScoreRegression(projection)

    def filled(
        self, held: HeldOut, batches: Iterable[Batch], data: Dataset, folds: Folds, counts: Array
    ) -> HeldOut:
        wanted = slice(None) if np.array_equal(counts, range(1, counts[-1] + 1)) else counts - 1
        for slots, _, every in (part for batch in batches for part in _held_out(batch, folds)):
            in_a_row = (np.diff(slots) == 1).all()  # a slice is written faster
            held.values[:, slice(slots[0], slots[-1] + 1) if in_a_row else slots] = every[wanted]
        return held


def squared_errors(batches: Iterable[Batch], data: Dataset, folds: Folds, most: int) -> Array:
    """(fits, most, q) held-out sums of squares with 1, 2, … components."""
    errors = np.zeros((len(folds), most, data.y.shape[1]))
    for batch in batches:
        if batch.left_out is not None:
            pairs = zip(batch.projections(), batch.left_out)
            errors[batch.fits] = [errors_from_moments(model, rows, most) for model, rows in pairs]
            continue
        for slots, fits, every in _held_out(batch, folds):
            rows = folds.rows[slots]
            losses = residuals(every, data.y[rows]) ** 2 * data.row_weights[rows, None]
            starts = np.flatnonzero(np.diff(fits, prepend=-1))
            np.add.at(errors, fits[starts], np.add.reduceat(losses, starts, 1).swapaxes(0, 1))
    return errors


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


def errors_from_moments(model: Projection, rows: Moments | None, most: int) -> Array:
    """(most, q) squared errors with 1, 2, … components, on rows known only by their moments."""
    slopes, p = model.y_slopes, model.rotations.shape[1]
    if rows is None:
        return np.zeros((most, slopes.shape[1]))
    shift = np.concatenate([model.x.shift, model.y.shift], axis=2)[0, 0]
    mean = np.concatenate([model.x.mean, model.y.mean], axis=2)[0, 0]
    offset = (rows.shift - shift) + (rows.mean - mean)
    about_model = rows.scatter + rows.count * np.outer(offset, offset)
    directions = model.rotations * model.x.multiplier[0]
    products = directions @ about_model[:p]
    among = products[:, :p] @ directions.T
    changes = np.zeros((most, slopes.shape[1]))
    overlaps = (np.tril(among) + np.tril(among, -1)) @ slopes
    changes[: len(model)] = slopes * (overlaps - 2 * products[:, p:])
    return np.asarray(about_model.diagonal()[p:] + changes.cumsum(axis=0))
