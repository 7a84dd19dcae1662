"""The statistics of a model under permutations of y: its held-out error, Q² and R²Y."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..core.dataset import Dataset
from ..core.learner import HeldOut, Learner
from ..core.losses import Setting, residuals, total_sum_of_squares
from ..core.progress import ProgressCallback, ignore_progress
from ..core.resampling_schemes import Folds, Permutations
from ..core.splits import make_folds
from ..core.tasks import Classification
from ..core.workload import Workload
from ..learners import permuted_tuning
from ..learners.tuned import TemperatureScaled
from ..linalg import blocks, memory, threads
from ..linalg.arrays import Array, safe_divide
from .cross_validation import predict_held_out
from .roc import FoldScores, cross_labels
from .statistics import balanced_error_weights, mean_q2

# With fewer, a piece spends longer on X than on its permutations.
_MIN_PERMUTATIONS_IN_PIECE = 100
_VECTORS_PER_PERMUTATION = 50  # of n cells, in a batch: five for each of about ten components


@dataclass(frozen=True)
class PermutedValidation:
    """The cross-validation of one learner on one set of folds, to repeat with y permuted."""

    learner: Learner
    data: Dataset
    folds: Folds
    splitter: Any  # it may look at y, so it is asked again for each permutation
    groups: Any  # as the user gave them, for the splitter
    statistic: str
    within_groups: bool  # whether y is permuted within groups, so that only their own pairs tell

    def statistics(self, orders: Array, progress: ProgressCallback) -> Array:
        """Cross-validate with each permutation of y, and return its error, statistic and Q².

        `orders` is (B, n), and the result (B, 3).
        """
        data = self.data
        is_batchable = _is_batchable(self.learner, data, len(orders))
        if is_batchable and all(map(self._has_the_same_folds, orders)):
            held = self.learner.run_with_cell_check(
                data.X, data.columns.names, self._predict_by_fold, orders, progress
            )
            return self._score(held, orders, self.folds)

        def validate(order: Array) -> Array:
            """Cross-validate with one permutation of y, and return its row of the result."""
            folds = self._folds_for(order)
            held = predict_held_out(self.learner, replace(data, y=data.y[order]), folds)
            codes, squared_errors = (
                None if a is None else a[-1:] for a in (held.codes, held.indicator_squared_errors)
            )
            last = HeldOut(held.decision_values[-1:], held.n_components, codes, squared_errors)
            progress(1)
            return self._score(last, order[None], folds)

        n_threads = self.workload(len(orders)).count_threads(len(orders))
        return np.concatenate(threads.run(validate, orders, n_threads))

    def workload(self, n_permutations: int) -> Workload:
        """Return the demands of this many permutations, if they are cut into pieces."""
        one = self.learner.workload(self.data, len(self.folds), len(self.folds.labels))
        pieces = n_permutations * one.max_pieces
        if _is_batchable(self.learner, self.data, n_permutations):
            pieces = min(pieces, n_permutations / _MIN_PERMUTATIONS_IN_PIECE)
        allows_threads = self.splitter is None and not blocks.is_lazy(self.data.X)
        return Workload(pieces, one.cells, one.allows_threads and allows_threads)

    def _score(self, held: HeldOut, orders: Array, folds: Folds) -> Array:
        """Return the error, statistic and Q² of each permutation's held-out predictions; (B, 3)."""
        y, ones = self.data.y[orders[:, folds.rows]], np.ones(len(folds.rows))
        predicted, q2 = held.predictions(self.data.task), _explained_variance(self.data, held, y)
        errors = tested = self.data.task.errors(predicted, y)
        if self.statistic == "auc":
            compared = folds.fits
            if self.within_groups and self.data.groups is not None:
                compared = cross_labels(folds.fits, self.data.groups[folds.rows])
            tested = FoldScores(held.decision_values, y, compared, ones).auc()
        elif self.statistic == "balanced_error":
            weights = np.array([balanced_error_weights(codes, ones) for codes in y])
            tested = ((predicted != y) * weights).sum(axis=1)
        elif self.statistic == "q2":
            tested = q2
        return np.column_stack([errors, tested, np.where(held.n_components.min() < 0, np.nan, q2)])

    def _folds_for(self, order: Array) -> Folds:
        """Return the folds to use with y in this order, asking any splitter again."""
        if self.splitter is None:
            return self.folds
        permuted = replace(self.data, y=self.data.y[order])
        return make_folds(self.splitter, permuted, groups=self.groups)

    def _has_the_same_folds(self, order: Array) -> bool:
        """Return whether y in this order gets the same folds as the true y."""
        return self.splitter is None or np.array_equal(
            self._folds_for(order).labels, self.folds.labels
        )

    def _predict_by_fold(self, orders: Array, progress: ProgressCallback) -> HeldOut:
        """Return held-out predictions for all the permutations, fitting each fold's as one batch.

        Within a fold the permutations differ only in y, so they share all the work on X.
        """
        learner, data, folds = self.learner, self.data, self.folds
        n_threads = _count_threads_for_batches(learner, data, orders)
        choices: list[list[Setting]] = [[]] * len(folds)
        steps = permuted_tuning.share_progress(len(orders), len(folds))
        if permuted_tuning.is_batchable_nested_cv(learner, data):
            weights = folds.weights(np.arange(len(folds)), data.weights)
            choices = permuted_tuning.choose_settings(
                learner, data, weights, orders, n_threads, progress
            )
            progress = ignore_progress  # the choices were nearly all of the work

        def predict_fold(fit: int) -> HeldOut:
            """Return one fold's predictions under every permutation."""
            permutations = Permutations(folds.subset(np.array([fit])), orders)
            of_fold = _predict_permutations(learner, data, permutations, choices[fit])
            progress(steps[fit])
            return of_fold

        held = HeldOut.allocate(data, folds, len(orders))
        for fit, of_fold in enumerate(threads.run(predict_fold, range(len(folds)), n_threads)):
            slots = folds.slots(np.array([fit]))[0]
            held.decision_values[:, slots] = of_fold.decision_values
            held.n_components[fit] = of_fold.n_components.min()
            held = held.with_indicator_errors(np.s_[:, slots], of_fold.indicator_squared_errors)
        return held


def _is_batchable(learner: Learner, data: Dataset, n_permutations: int) -> bool:
    """Return whether so many permutations of y are best fitted together, a fold at a time."""
    return n_permutations > 1 and (
        learner.prefers_permutation_batches(data)
        or permuted_tuning.is_batchable_nested_cv(learner, data)
    )


def _count_threads_for_batches(learner: Learner, data: Dataset, orders: Array) -> int:
    """Return over how many threads to spread the folds, when each fits all these permutations."""
    batch = min(_VECTORS_PER_PERMUTATION * orders.size, memory.BATCH_CELLS / 2)
    allows_threads = learner.workload_of_loop(data, 1).allows_threads
    return Workload(np.inf, batch + 2 * data.X.size, allows_threads).count_threads(data.n)


def permutation_statistics(
    validations: list[PermutedValidation], orders: Array, progress: ProgressCallback
) -> Array:
    """Return the error, test statistic, Q², R²Y and correlation with y of each permutation.

    `orders` is (B, n), and the result (B, 5), whose last three columns may be NaN. The test
    statistic comes from the last validation; the error and Q² from the first, on the user's folds.
    """
    table = validations[0].statistics(orders, progress)
    for validation in validations[1:]:
        table[:, 1] = validation.statistics(orders, ignore_progress)[:, 1]
    learner, data = validations[0].learner, validations[0].data
    if np.isnan(table[:, 2]).any():
        return np.column_stack([table, np.full((len(orders), 2), np.nan)])
    r2y = learner.run_with_cell_check(data.X, data.columns.names, _r2y, learner, data, orders)
    return np.column_stack([table, r2y, _correlation_with_y(data, orders)])


class _Resubstitution(Permutations):
    """One fit for each permutation of y, which trains on all the rows and predicts them too."""

    def __init__(self, orders: Array) -> None:
        super().__init__(Folds(np.zeros((1, orders.shape[1]), np.int8)), orders)

    def weights(self, fits: Array, base: Array | None) -> Array:
        """Return the training weights of these fits, (B, n), which leave out no row."""
        return np.ones((len(fits), self.labels.shape[1])) * (1.0 if base is None else base)

    def subset(self, fits: Array) -> "_Resubstitution":
        """Return the resampling that holds only these permutations."""
        return _Resubstitution(self._orders[fits])


def _predict_permutations(
    learner: Learner, data: Dataset, resampling: Permutations, choices: Sequence[Setting]
) -> HeldOut:
    """Fit one fold's permutations as a batch, and return the predictions of the model as given.

    The first axis of the result runs over the permutations, in place of the settings. A tuned
    learner takes the setting that it has chosen for each.
    """
    if choices:
        return permuted_tuning.predict_with_choices(learner, data, resampling, choices)
    held = learner.predict_held_out(data, resampling, learner.settings(data)[-1:])
    squared_errors = (
        None
        if held.indicator_squared_errors is None
        else held.indicator_squared_errors.reshape(len(resampling), -1)
    )
    values = held.decision_values.reshape(len(resampling), -1, data.task.n_outputs)
    return HeldOut(values, held.n_components, indicator_squared_errors=squared_errors)


def _explained_variance(data: Dataset, held: HeldOut, y: Array) -> Array:
    """Return 1 - residual / total sum of squares for each permutation's predictions; (B,).

    `y` holds the B permuted targets. It is NaN for a classifier without components.
    """
    if isinstance(data.task, Classification):
        return (
            np.full(len(y), np.nan)
            if held.indicator_squared_errors is None
            else 1 - held.indicator_squared_errors.mean(axis=1)
        )
    side_by_side = y.swapaxes(0, 1).reshape(y.shape[1], -1)  # (rows, B · q)
    total_ss = total_sum_of_squares(side_by_side, np.ones(y.shape[1])).reshape(len(y), -1)
    return mean_q2((residuals(held.decision_values, y) ** 2).sum(axis=1), total_ss)


def _r2y(learner: Learner, data: Dataset, orders: Array) -> Array:
    """Return R²Y, the share of y explained in a fit to all the rows, for each permutation; (B,)."""
    if _is_batchable(learner, data, len(orders)):
        choices: list[Setting] = []
        if permuted_tuning.is_batchable_nested_cv(learner, data):
            n_threads = _count_threads_for_batches(learner, data, orders)
            (choices,) = permuted_tuning.choose_settings(
                learner, data, data.row_weights[None], orders, n_threads
            )
        held = _predict_permutations(learner, data, _Resubstitution(orders), choices)
        return _explained_variance(data, held, data.y[orders])
    settings = learner.settings(data)[-1:]
    # R²Y does not depend on the temperature, so skip the inner folds that would fit it.
    plain = learner.inner if isinstance(learner, TemperatureScaled) else learner

    def explained_share(y: Array) -> float:
        """Fit all the rows to this y, and return the share of it that they explain."""
        fitted = plain.fit(replace(data, y=y), settings[0])
        if isinstance(data.task, Classification):
            parts = blocks.map_blocks(
                data.X,
                lambda rows, codes: fitted.indicator_squared_errors(rows, settings, codes, data),
                y,
            )
            sums = [
                np.nan if squared_errors is None else squared_errors.sum()
                for _, squared_errors in parts
            ]
            return float(1 - sum(sums) / data.n)
        held = HeldOut(blocks.stack_blocks(data.X, fitted.decision_values)[None], np.zeros(1))
        return float(_explained_variance(data, held, y[None])[0])

    n_threads = plain.workload_of_loop(data, len(orders)).count_threads(len(orders))
    return np.array(threads.run(explained_share, data.y[orders], n_threads))


def _correlation_with_y(data: Dataset, orders: Array) -> Array:
    """Return the absolute correlation of each permuted y with the true y; (B,).

    It is the mean over the responses, or over the class indicators.
    """
    classifies = isinstance(data.task, Classification)
    Y = (data.y[:, None] == np.arange(data.task.n_outputs)) * 1.0 if classifies else data.y
    Y = np.nan_to_num(Y - np.nanmean(Y, axis=0))
    total_ss = total_sum_of_squares(Y, np.ones(data.n))
    correlations = np.abs(safe_divide(np.einsum("bnq,nq->bq", Y[orders], Y), total_ss))
    return np.asarray(correlations.sum(axis=1) / max(np.count_nonzero(total_ss), 1))
