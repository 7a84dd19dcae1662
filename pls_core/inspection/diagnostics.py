"""Limits for outliers, and prediction intervals."""

import copy
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..core.dataset import Dataset
from ..core.names import row_names
from ..core.parameters import require_level
from ..learners.distances import distances
from ..linalg import blocks
from ..linalg.arrays import Array
from ..models.attributes import is_composite, projection_of, reduction_of
from ..models.model import Model
from ..models.roles import Classifier
from ..validation.regression import RegressionResult
from .held_out import Held, folds_for, linear_refits, whole_refits, widening
from .outliers import Outliers
from .quantiles import beta_quantile, bound_for_the_next, f_quantile, scaled_chi2_quantile
from .residuals import judged_residuals
from .tails import Tail, extreme
from .training import linear_model_of, linear_part, training_data


@dataclass(frozen=True, eq=False)
class PredictionInterval:
    """Where new responses should lie: ŷ ± h √(1 + 1/n + T² / (n - 1)).

    h is a quantile of the held-out absolute errors, each divided by its own such root.

    Fields
    ------
    predicted, lower, upper
        ŷ and the two ends. Each has the shape of the predictions.
    trusted
        (m,) False where the held-out errors say little about a row: it is `outlying` or
        `extrapolated`, or is predicted outside the training range of y.

    Example
    -------
    >>> import numpy as np
    >>> from pls_core import PLS, diagnose
    >>> X = np.random.default_rng(0).normal(size=(40, 4))
    >>> y = X @ [3, 2, 0, 0] + np.cos(np.arange(40)) / 10
    >>> interval = diagnose(PLS(3).fit(X, y), X, y).prediction_interval([[1, 1, 0, 0]])
    >>> bool(interval.lower[0] < 5 < interval.upper[0])
    True
    """

    predicted: Array
    lower: Array
    upper: Array
    trusted: Array


@dataclass(frozen=True, eq=False)
class Diagnostics:
    """What `diagnose` returns. It judges new rows, by `outliers` and `prediction_interval`.

    It also predicts, and `save` writes it with its model. Once loaded, `training` lacks only
    its contributions.

    Fields
    ------
    level
        The share of ordinary rows that each limit should admit.
    training
        The `Outliers` of the n training rows, with the limits that suit them.
    t2_limit
        For new rows: K (n² - 1) / (n (n - K)) times the quantile of F(K, n - K).
    q_limit
        For new rows: the held-out Q at rank level · (n + 1).
    model
        The fitted model, as it was.
    half_widths, y_range
        (q,) the h of a `PredictionInterval`, and (2, q) the least and greatest training y.
    tails
        Those of the held-out T² and Q, which decide what is `outlying`.

    Example
    -------
    >>> import numpy as np
    >>> from pls_core import PCA, diagnose
    >>> X = np.random.default_rng(0).normal(size=(40, 4))
    >>> found = diagnose(PCA(2).fit(X), X)
    >>> round(found.t2_limit, 2), found.outliers([[0, 0, 0, 0], [9, 9, 9, 9]]).flagged.tolist()
    (6.83, [False, True])
    """

    level: float
    training: Outliers
    t2_limit: float
    q_limit: float
    model: Any = field(repr=False)
    half_widths: Array = field(repr=False)
    y_range: Array = field(repr=False)
    tails: tuple[Tail, ...] = field(repr=False)

    def predict(self, X: Any) -> Array:
        """The model's predictions."""
        if not hasattr(self.model, "predict"):
            raise TypeError(f"{self.model!r} predicts nothing; call outliers(X)")
        predicted: Array = self.model.predict(X)
        return predicted

    def predict_proba(self, X: Any) -> Array:
        """A classifier's probabilities, a column for each of `model.classes_`."""
        if self.model.snapshot.schema.task.kind != Classifier.task.kind:
            raise TypeError(f"{self.model!r} has no classes; probabilities need a classifier")
        probabilities: Array = self.model.predict_proba(X)
        return probabilities

    def outliers(self, X: Any) -> Outliers:
        """T² and Q of new rows, with the limits for new rows."""
        snapshot, fitted = self.model.snapshot, reduction_of(linear_model_of(self.model))
        rows = snapshot.to_measure(X, fitted)
        t2, q = snapshot.learner.guarded(
            rows, snapshot.schema.columns.names, distances, fitted, rows
        )
        return Outliers(
            t2,
            q,
            self.t2_limit,
            self.q_limit,
            fitted,
            rows,
            extreme=extreme(self.tails, np.column_stack([t2, q]), self.level),
            extrapolated=blocks.stack_blocks(rows, snapshot.fitted.extrapolates),
            columns=fitted.columns,
            sample_names=row_names(X),
        )

    def prediction_interval(self, X: Any) -> PredictionInterval:
        """Where the response of each new row lies, with probability `level`."""
        if not len(self.half_widths):
            raise TypeError(
                f"{self.model!r} predicts no response; intervals need PLS or PCR, or AutoPLS"
            )
        predicted, found = np.asarray(self.predict(X)), self.outliers(X)
        n = projection_of(linear_model_of(self.model)).x.count.item()
        half = (widening(found.t2, n) * self.half_widths).reshape(predicted.shape)
        table, (lowest, highest) = predicted.reshape(len(half), -1), self.y_range
        within = ((lowest <= table) & (table <= highest)).all(axis=1)
        trusted = within & ~found.extrapolated & ~found.outlying
        return PredictionInterval(predicted, predicted - half, predicted + half, trusted)


def diagnose(
    model: Model,
    X: Any,
    y: Any = None,
    level: float = 0.95,
    *,
    cv: Any = None,
    groups: Any = None,
    sample_weight: Any = None,
    validation: RegressionResult | None = None,
    progress: bool = True,
) -> Diagnostics:
    """Limits and prediction intervals for a fitted model, given its training rows again.

    Training residuals are too small to judge new rows by, so the Q limit for new rows and the
    intervals come from rows held out by `cv`. So do the residuals that show a wrong y. The
    default keeps groups, or else identical rows, together.

    For `AutoPLS`, `AutoPLSDA` and `Search`, T² and Q are those of `linear_model_`. The errors are
    those of the whole model, refitted on at most ten folds unless `cv` says otherwise. To spare
    those fits, pass as `validation` what `cross_validate` gave for this model on these rows.
    """
    require_level("level", level)
    data = training_data(model, X, y, sample_weight, groups)
    linear, seen = linear_part(model, data)
    fitted, weights = reduction_of(linear), np.array(seen.row_weights)
    n, K = float(weights.sum()), len(fitted.inner.projection)
    if not 0 < K < n - 1:
        whose = f" of the linear_model_ of {model!r}" * is_composite(model)
        raise ValueError(
            f"{K} components{whose} leave no spread to judge {n:g} rows by; "
            "fit at least one, and two fewer than the rows"
        )
    t2, q = distances(fitted, data.X)
    folds = folds_for(data if cv is not None else seen, cv, groups)
    far, errors = linear_refits(linear, seen, folds, progress)
    # An outlier draws a fit toward itself, so the training rows too are judged as held out.
    squares = far.by_row(np.column_stack([t2, q]))
    responses = errors.values.shape[1] and data.task.outputs
    if validation is not None:
        errors = _errors_of(validation, data, widening(squares[:, 0], n))
    elif responses and is_composite(model):
        outer = folds if cv is not None else folds_for(data, few=True)
        errors = whole_refits(model, data, outer, widening(squares[:, 0], n), progress)
    tails = tuple(Tail.of(*column) for column in far.columns())
    y_tails = tuple(Tail.of(column**2, shares) for column, shares in errors.columns())
    squares = np.hstack([squares, errors.by_row(np.zeros((data.n, responses))) ** 2])
    training = Outliers(
        t2,
        q,
        (n - 1) ** 2 / n * beta_quantile(level, K / 2, (n - K - 1) / 2),
        scaled_chi2_quantile(level, q, weights),
        fitted,
        data.X,
        *(judged_residuals(errors, data, level) if responses else (None, None)),
        extreme=extreme(tails + y_tails, squares, level),
        extrapolated=np.zeros(data.n, bool),
        columns=fitted.columns,
        sample_names=row_names(X),
    )
    measured = data.y[data.row_weights > 0] if responses else np.empty((1, 0))
    return Diagnostics(
        level,
        training,
        K * (n * n - 1) / (n * (n - K)) * f_quantile(level, K, n - K),
        bound_for_the_next(level, *far.columns()[1]),
        copy.copy(model),  # a later fit of `model` must not change these limits
        np.sqrt([bound_for_the_next(level, e**2, shares) for e, shares in errors.columns()]),
        np.array([np.nanmin(measured, axis=0), np.nanmax(measured, axis=0)]),
        tails,
    )


def _errors_of(result: RegressionResult, data: Dataset, spread: Array) -> Held:
    """The held-out errors of a result, over `spread` (n, 1)."""
    usable = isinstance(result, RegressionResult) and not result.is_test
    if not usable or not np.array_equal(result.y.ravel(), data.y.ravel(), equal_nan=True):
        raise ValueError(
            "validation must hold each of these rows out once; pass what cross_validate gave for "
            "this regression, with the same X and y and no repeats"
        )
    errors = (data.y - result.predictions[-1].reshape(data.y.shape)) / spread
    return Held(errors, result.rows, data.row_weights[:, None] * ~np.isnan(errors))
