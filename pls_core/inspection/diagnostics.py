"""Limits for outliers, and prediction intervals."""

import copy
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..core.copies import find_copies
from ..core.parameters import require_level
from ..core.plans import Folds
from ..core.splits import inner_labels, inseparable, make_folds
from ..linalg.arrays import Array
from ..models.attributes import projection_of, reduction_of
from ..models.reducing import Reducing
from ..models.roles import Regressor
from .outliers import Outliers, distances
from .quantiles import beta_quantile, bound_for_the_next, f_quantile, scaled_chi2_quantile
from .residuals import judged_residuals
from .training import refits, training_data


@dataclass(frozen=True, eq=False)
class PredictionInterval:
    """Where new responses should lie: ŷ ± h √(1 + 1/n + T² / (n - 1)).

    h is a quantile of the held-out absolute errors, each divided by its own such root.

    Fields
    ------
    predicted, lower, upper
        ŷ and the two ends. Each has the shape of the predictions.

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


@dataclass(frozen=True, eq=False)
class Diagnostics:
    """What `diagnose` returns. It judges new rows, by `outliers` and `prediction_interval`.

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
    _half_widths: Array = field(repr=False)
    _model: Reducing = field(repr=False)

    def outliers(self, X: Any) -> Outliers:
        """T² and Q of new rows, with the limits for new rows."""
        snapshot, fitted = self._model.snapshot, reduction_of(self._model)
        rows = snapshot.aligned(X)
        t2, q = snapshot.learner.guarded(
            rows, snapshot.schema.columns.names, distances, fitted, rows
        )
        return Outliers(t2, q, self.t2_limit, self.q_limit, fitted, rows)

    def prediction_interval(self, X: Any) -> PredictionInterval:
        """Where the response of each new row lies, with probability `level`."""
        if not isinstance(self._model, Regressor):
            raise TypeError(f"{self._model!r} predicts no response; intervals need PLS or PCR")
        predicted = np.asarray(self._model.predict(X))
        inflation = _inflation(self.outliers(X).t2, projection_of(self._model).x.count.item())
        half = (np.sqrt(inflation)[:, None] * self._half_widths).reshape(predicted.shape)
        return PredictionInterval(predicted, predicted - half, predicted + half)


def diagnose(
    model: Reducing,
    X: Any,
    y: Any = None,
    level: float = 0.95,
    *,
    cv: Any = None,
    groups: Any = None,
    sample_weight: Any = None,
    progress: bool = True,
) -> Diagnostics:
    """Limits and prediction intervals for a fitted model, given its training rows again.

    Training residuals are too small to judge new rows by, so the Q limit for new rows and the
    intervals come from rows held out by `cv`. So do the residuals that show a wrong y. The
    default keeps groups, or else identical rows, together.
    """
    require_level("level", level)
    data = training_data(model, X, y, sample_weight, groups)
    fitted, weights = reduction_of(model), np.array(data.row_weights)
    n, K = float(weights.sum()), len(fitted.inner.projection)
    if not 0 < K < n - 1:
        raise ValueError(
            f"{K} components leave no spread to judge {n:g} rows by; "
            "fit at least one, and two fewer than the rows"
        )
    folds = (
        Folds(inner_labels(inseparable(data), weights, None)[None])
        if cv is None
        else make_folds(cv, data, copies=find_copies(data), groups=groups)
    )
    if not len(folds):
        raise ValueError(
            "all the rows are in one group, so none can be held out; give at least two groups"
        )
    responses = data.task.outputs * isinstance(model, Regressor)
    held_q, errors = np.empty(len(folds.rows)), np.empty((len(folds.rows), responses))
    for fit, refitted in refits(model, data, folds, progress):
        slots = folds.slots(np.array([fit]))[0]
        rows = np.asarray(data.X[folds.rows[slots]])
        t2, held_q[slots] = distances(refitted, rows)
        if responses:
            inflation = _inflation(t2, refitted.inner.projection.x.count.item())
            residuals = data.y[folds.rows[slots]] - refitted.values(rows)
            errors[slots] = residuals / np.sqrt(inflation)[:, None]
    # A row that is held out in several repeats is still one row.
    shares = weights[folds.rows] / np.bincount(folds.rows)[folds.rows]
    t2, q = distances(fitted, data.X)
    training = Outliers(
        t2,
        q,
        (n - 1) ** 2 / n * beta_quantile(level, K / 2, (n - K - 1) / 2),
        scaled_chi2_quantile(level, q, weights),
        fitted,
        data.X,
        *(judged_residuals(errors, folds.rows, shares, data, level) if responses else (None, None)),
    )
    frozen = copy.copy(model)  # a later fit of `model` must not change these limits
    return Diagnostics(
        level,
        training,
        K * (n * n - 1) / (n * (n - K)) * f_quantile(level, K, n - K),
        bound_for_the_next(level, held_q, shares),
        np.sqrt([bound_for_the_next(level, column**2, shares) for column in errors.T]),
        frozen,
    )


def _inflation(t2: Array, n: float) -> Array:
    """One plus the leverage: how a prediction's variance grows away from the centre."""
    return np.asarray(1 + 1 / n + t2 / max(n - 1, 1))
