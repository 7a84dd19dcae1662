"""How wide a prediction interval is, from the errors of folds that repeat every choice of the fit.

The half width for a row is ``√((h · g · √(1 + leverage))² + d²)``. Here h is a conformal rank of
the held-out errors, g lets the noise grow with the prediction, and d allows for a second
instrument. Ranking errors over their expected size is from Lei, G'Sell, Rinaldo, Tibshirani and
Wasserman (2018), "Distribution-free predictive inference for regression", JASA 113. The form of d
is our own: a handful of pairs can give a mean square, but no rank.
"""

import copy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..core.dataset import Dataset
from ..core.losses import Setting
from ..core.parameters import clone_unfitted
from ..core.progress import Progress
from ..core.resampling_schemes import Folds
from ..core.splits import DEFAULT_FOLDS, inner_fold_units
from ..learners.distances import distances
from ..linalg.arrays import Array
from ..models.attributes import is_composite, projection_of, reduction_of
from ..models.auto import AutoPLS
from ..models.model import Model
from ..preprocessing.epo import EPO
from ..preprocessing.steps import as_steps
from ..validation.regression import RegressionResult
from ..validation.results import Result
from .noise_trend import NoiseTrend, fit_noise_trend
from .quantiles import two_sided_t_quantile, upper_prediction_bound
from .refitting import (
    HeldOutValues,
    error_inflation,
    held_out_distances_and_errors,
    linear_model_and_data,
    linear_model_of,
    make_inspection_folds,
)


@dataclass(frozen=True, eq=False)
class IntervalWidths:
    """All that sets the widths of a model's prediction intervals. Only a regression has any."""

    half_widths: Array  # (q,) h
    trends: tuple[NoiseTrend, ...]  # g, for each response
    transfer: Array  # (q,) d, which a correction of bias and slope adds to
    own_leverage: bool = True  # False takes every response's leverage from `linear_model_`

    def for_rows(self, model: Model, X: Any, predicted: Array, t2: Array) -> Array:
        """Return the half widths (m, q) of new rows, given their predictions (m, q) and T²."""
        inflation = [
            error_inflation(
                t2 if view is model else _new_t2(view, X),
                projection_of(linear_model_of(view)).x.count.item(),
            )
            for view in (_views_by_response(model) if self.own_leverage else [model])
        ]
        sizes = [trend.relative_size(column) for trend, column in zip(self.trends, predicted.T)]
        own = self.half_widths * np.column_stack(sizes) * np.hstack(inflation)
        return np.asarray(np.hypot(own, self.transfer))


@dataclass(frozen=True)
class HeldOutErrors:
    """A regression's held-out predictions, and their errors divided by ``√(1 + leverage)``."""

    errors: HeldOutValues
    predicted: Array  # (M, q)


def chooses_settings(model: Model, data: Dataset) -> bool:
    """Return whether fitting the model makes a choice, such as its number of components."""
    return is_composite(model) or list(model.snapshot.learner.settings(data)) == [Setting()]


def whole_model_errors(
    model: Model,
    data: Dataset,
    given_folds: Folds | None,
    validation: Result | None,
    held_t2: Array,
    progress: bool,
) -> HeldOutErrors:
    """Return the errors of `validation`, or else of refitting the whole model, choices and all.

    Without `given_folds` there are ten at most. `held_t2` (n,) is that of `linear_model_`.
    """
    if validation is not None:
        check_validation(validation, RegressionResult, data.y)
    if validation is not None and _keeps_groups_whole(validation, data):
        predicted = validation.predictions[-1].reshape(data.y.shape)
        folds = Folds(np.zeros((1, data.n), int))  # each row is held out once
    else:
        folds = given_folds or make_inspection_folds(data, limit_folds=True)
        if given_folds is None and isinstance(model, AutoPLS) and data.has_unmeasured:
            predicted = _predict_each_response(model, data, progress)[folds.rows]
        else:
            predicted = _predict_held_out(model, data, folds, progress)
    inflation = [
        error_inflation(
            held_t2 if view is model else _held_out_t2(view, data, given_folds, progress),
            projection_of(linear_model_of(view)).x.count.item(),
        )
        for view in _views_by_response(model)
    ]
    errors = (data.y[folds.rows] - predicted) / np.hstack(inflation)[folds.rows]
    return HeldOutErrors(HeldOutValues.of(errors, folds, data), predicted)


def _predict_held_out(model: Model, data: Dataset, folds: Folds, progress: bool) -> Array:
    """Return the held-out predictions (M, q) of the whole model, tuned afresh in each fold."""
    with Progress("resampling", len(folds), progress) as bar, np.errstate(all="ignore"):
        held = model.snapshot.learner.predict_on_threads(data, folds, [Setting()], bar.advance)
    return np.asarray(held.decision_values[0])


def _predict_each_response(model: AutoPLS, data: Dataset, progress: bool) -> Array:
    """Return held-out predictions (n, q), each response's from folds of its own measured rows."""
    predicted = np.full(data.y.shape, np.nan)
    for j, view in enumerate(_views_by_response(model)):
        own = linear_model_and_data(view, data)[1]
        folds = make_inspection_folds(own, limit_folds=True)
        predicted[folds.rows, j] = _predict_held_out(model, own, folds, progress)[:, 0]
    return predicted


def estimate_widths(
    model: Model, data: Dataset, held: HeldOutErrors, level: float
) -> IntervalWidths:
    """Return the widths with which intervals hold new responses with probability `level`."""
    if not held.predicted.shape[1]:
        return IntervalWidths(np.empty(0), (), np.empty(0))
    half_widths, trends, row_units = [], [], inner_fold_units(data)[held.errors.rows]
    for j, (errors, weights) in enumerate(held.errors.weighted_columns()):
        used = held.errors.weights[:, j] > 0
        units = np.unique(row_units[used], return_inverse=True)[1]
        trend, errors = fit_noise_trend(held.predicted[used, j], errors, weights, units)
        square = upper_prediction_bound(level, errors**2, weights)
        if data.groups is not None:
            square = _allow_for_few_groups(square, level, errors, weights, units)
        half_widths.append(np.sqrt(square))
        trends.append(trend)
    transfer = _transfer_half_widths(model, data, level)
    return IntervalWidths(np.array(half_widths), tuple(trends), transfer)


def _allow_for_few_groups(
    square: float, level: float, errors: Array, weights: Array, groups: Array
) -> float:
    """Return h², raised because the spread between groups is known from the groups alone.

    A rank gives that spread the degrees of freedom of the rows, so Student's t for the groups takes
    their place. A few groups also have no tail to rank, so the result is at least the bound of
    Banerjee (1961), "On confidence interval for two-means problem based on separate estimates of
    variances and tabulated values of t-table", Sankhyā A 23.
    """
    means, n = np.bincount(groups, weights * errors) / np.bincount(groups, weights), weights.sum()
    if n <= len(means):
        return square  # each row is its own group
    between, within = np.mean(means**2), weights @ (errors - means[groups]) ** 2 / n
    of_groups, of_rows = (two_sided_t_quantile(level, max(m - 1, 1)) ** 2 for m in (len(means), n))
    return float(
        max(square + (of_groups - of_rows) * between, of_groups * between + of_rows * within)
    )


def _transfer_half_widths(model: Model, data: Dataset, level: float) -> Array:
    """Return d (q,): a bound on how far two instruments' predictions differ after `EPO`.

    Each pair of spectra is predicted by a model whose `EPO` was not given that pair.
    """
    parameters = getattr(model, "best_model_", model).snapshot.parameters
    steps = as_steps(parameters.get_params(deep=False).get("steps"))
    squares = np.zeros(data.task.n_outputs)
    for place, step in enumerate(steps):
        if not isinstance(step, EPO):
            continue
        pairs, differences = step.after([], data.columns), []
        folds = np.arange(len(pairs.first)) % DEFAULT_FOLDS
        for left_out in np.unique(folds)[:, None] == folds:
            fewer = [*steps[:place], *pairs.without(left_out), *steps[place + 1 :]]
            with np.errstate(all="ignore"):
                fitted = clone_unfitted(parameters).set_params(steps=fewer).learner().fit(data)
            first, second = (
                fitted.decision_values(X[left_out]) for X in (pairs.first, pairs.second)
            )
            differences.append(first - second)
        mean_square = np.mean(np.vstack(differences) ** 2, axis=0)
        squares += two_sided_t_quantile(level, len(folds)) ** 2 * mean_square
    return np.sqrt(squares)


def _views_by_response(model: Model) -> list[Model]:
    """Return the models whose `linear_model_` give the leverages: one for all, or one for each.

    `AutoPLS` fits its responses apart, so the components of one say nothing of another's errors.
    """
    if not isinstance(model, AutoPLS):
        return [model]
    fitted: Any = model.snapshot.fitted

    def view(response: int) -> Model:
        solved = replace(fitted, inner=replace(fitted.inner, best_measured=response))
        return copy.copy(model).restore(replace(model.snapshot, solved=solved))

    responses = range(model.snapshot.schema.task.n_outputs)
    return [model if j == model.linear_response_ else view(j) for j in responses]


def _new_t2(model: Model, X: Any) -> Array:
    """Return the T² of new rows under the model's `linear_model_`."""
    fitted = reduction_of(linear_model_of(model))
    return distances(fitted, model.snapshot.align_for_distances(X, fitted))[0]


def _held_out_t2(model: Model, data: Dataset, folds: Folds | None, progress: bool) -> Array:
    """Return the T² (n,) of each training row, under a `linear_model_` that was not given it."""
    linear, data = linear_model_and_data(model, data)
    folds = folds or make_inspection_folds(data)
    held = held_out_distances_and_errors(linear, data, folds, progress)[0]
    return held.mean_by_row(np.zeros((data.n, 2)))[:, 0]


def check_validation(result: Result, kind: type[Result], y: Array) -> Result:
    """Return the result, or raise ValueError unless it holds each of these rows out once."""
    is_cross_validated = isinstance(result, kind) and not result.is_test
    if not is_cross_validated or not np.array_equal(
        result.y.ravel(), y.ravel(), equal_nan=y.dtype.kind == "f"
    ):
        raise ValueError(
            "validation must hold each of these rows out once; pass what cross_validate gave for "
            "this model, with the same X and y and no repeats"
        )
    return result


def _keeps_groups_whole(result: Result, data: Dataset) -> bool:
    """Return whether no group was split between folds, which would flatter the errors."""
    if data.groups is None:
        return True
    fold_of_group = np.empty(data.groups.max() + 1, result.folds.dtype)
    fold_of_group[data.groups] = result.folds
    return bool((fold_of_group[data.groups] == result.folds).all())
