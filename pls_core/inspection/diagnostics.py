"""Limits for outliers, and prediction intervals."""

import copy
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..core.dataframes import row_names
from ..core.dataset import Dataset
from ..core.parameters import require_level
from ..learners.distances import distances
from ..linalg import blocks
from ..linalg.arrays import Array, Source
from ..models.attributes import is_composite, reduction_of
from ..models.model import Model
from ..models.roles import Classifier
from ..validation.classification import ClassificationResult
from ..validation.regression import RegressionResult
from .outliers import (
    ExponentialTail,
    Outliers,
    is_extreme,
    missing_share_limit,
    missing_shares,
    robust_residuals,
)
from .prediction_intervals import (
    HeldOutErrors,
    IntervalWidths,
    check_validation,
    chooses_settings,
    estimate_widths,
    whole_model_errors,
)
from .quantiles import beta_quantile, scaled_chi2_quantile, upper_prediction_bound
from .refitting import (
    check_training_data,
    held_out_distances_and_errors,
    linear_model_and_data,
    linear_model_of,
    make_inspection_folds,
)
from .track_record import TrackRecord

# A tail fitted to few or uneven rows can reach so far that little passes it. A new row at this
# multiple of a limit is an outlier all the same.
_GROSS_MULTIPLE = 10


@dataclass(frozen=True, eq=False)
class PredictionInterval:
    """Prediction intervals for the responses of m new rows.

    Each is ``ŷ ± h g √(1 + 1/n + T² / (n - 1))``, where g follows any trend of the errors' size
    with ŷ, and h is a quantile of the held-out absolute errors, each divided by its own g and root.
    It is wider if there were few groups, and after `EPO`, whose correction is not exact.

    Attributes
    ----------
    predicted : ndarray of shape (m,) or (m, q)
        The predictions ŷ.
    lower : ndarray of shape (m,) or (m, q)
        The lower end of each interval.
    upper : ndarray of shape (m,) or (m, q)
        The upper end of each interval.
    trusted : ndarray of shape (m,)
        False where the held-out errors say little about a row: it is `outlying` or `extrapolated`,
        or is predicted outside the training range of y.

    Examples
    --------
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
    """A fitted model with its outlier limits and prediction intervals, from `diagnose`.

    It checks new rows with `outliers` and `prediction_interval`. It also predicts, and `save`
    writes it with its model. Once loaded, `training` lacks only its contributions.

    Attributes
    ----------
    level : float
        The share of ordinary rows that each limit should admit.
    training : Outliers
        The distances of the n training rows, with the limits for training rows.
    t2_limit : float
        The T² limit for new rows: the held-out T² at rank level · (n + 1).
    q_limit : float
        The Q limit for new rows: the held-out Q at rank level · (n + 1).
    model : model
        The fitted model, as it was when it was diagnosed.
    widths : IntervalWidths
        All that sets the widths of the prediction intervals.
    half_widths : ndarray of shape (q,)
        The h of a `PredictionInterval`, for each response.
    has_spectra : bool
        Whether the model's variables are known to lie on a spectral axis.
    y_range : ndarray of shape (2, q)
        The least and greatest training value of each response.
    tails : tuple
        Models of the upper tails of the held-out T² and Q, which decide what is `outlying`.
    missing_limit : float
        A new row with a larger share of missing cells is `outlying`.
    record : TrackRecord or None
        The held-out errors, with which `check` compares those of new samples.

    Examples
    --------
    >>> import numpy as np
    >>> from pls_core import PCA, diagnose
    >>> X = np.random.default_rng(0).normal(size=(40, 4))
    >>> found = diagnose(PCA(2).fit(X), X)
    >>> found.outliers([[0, 0, 0, 0], [9, 9, 9, 9]]).flagged.tolist()
    [False, True]
    """

    level: float
    training: Outliers
    t2_limit: float
    q_limit: float
    model: Any = field(repr=False)
    widths: IntervalWidths = field(repr=False)
    y_range: Array = field(repr=False)
    tails: tuple[ExponentialTail, ...] = field(repr=False)
    missing_limit: float = field(repr=False)
    record: TrackRecord | None = field(default=None, repr=False, kw_only=True)

    @property
    def half_widths(self) -> Array:
        """The h of a `PredictionInterval`, of shape (q,)."""
        return self.widths.half_widths

    @property
    def has_spectra(self) -> bool:
        """Whether the model's variables are known to lie on a spectral axis."""
        return self.model.snapshot.schema.columns.axis is not None

    def predict(self, X: Any) -> Array:
        """Return the model's predictions.

        Parameters
        ----------
        X : array-like of shape (m, p)
            New rows. The columns of a frame are aligned by name.

        Returns
        -------
        ndarray of shape (m,) or (m, q)
            The predicted responses or labels.
        """
        if not hasattr(self.model, "predict"):
            raise TypeError(f"{self.model!r} predicts nothing; call outliers(X)")
        predicted: Array = self.model.predict(X)
        return predicted

    def predict_proba(self, X: Any) -> Array:
        """Return the class probabilities, if the model is a classifier.

        Parameters
        ----------
        X : array-like of shape (m, p)
            New rows. The columns of a frame are aligned by name.

        Returns
        -------
        ndarray of shape (m, G)
            A column for each of ``model.classes_``.
        """
        if self.model.snapshot.schema.task.kind != Classifier.task.kind:
            raise TypeError(f"{self.model!r} has no classes; probabilities need a classifier")
        probabilities: Array = self.model.predict_proba(X)
        return probabilities

    def outliers(self, X: Any) -> Outliers:
        """Return the T² and Q of new rows, with the limits for new rows.

        Parameters
        ----------
        X : array-like of shape (m, p)
            New rows. The columns of a frame are aligned by name.

        Returns
        -------
        Outliers
            The distances, their contributions, and which rows are flagged.
        """
        snapshot, fitted = self.model.snapshot, reduction_of(linear_model_of(self.model))
        rows = snapshot.align_for_distances(X, fitted)
        t2, q = snapshot.learner.run_with_cell_check(
            rows, snapshot.schema.columns.names, distances, fitted, rows
        )
        too_incomplete = _missing_shares(self.model, rows) > self.missing_limit
        squares = np.column_stack([t2, q])
        is_gross = (squares > _GROSS_MULTIPLE * np.array([self.t2_limit, self.q_limit])).any(axis=1)
        return Outliers(
            t2,
            q,
            self.t2_limit,
            self.q_limit,
            fitted,
            rows,
            extreme=is_extreme(self.tails, squares, self.level) | is_gross | too_incomplete,
            extrapolated=blocks.stack_blocks(rows, snapshot.fitted.is_extrapolation)
            | too_incomplete,
            columns=fitted.columns,
            sample_names=row_names(X),
        )

    def prediction_interval(self, X: Any) -> PredictionInterval:
        """Return intervals that hold the responses of new rows with probability `level`.

        Parameters
        ----------
        X : array-like of shape (m, p)
            New rows. The columns of a frame are aligned by name.

        Returns
        -------
        PredictionInterval
            The predictions, the ends of the intervals, and which of them to trust.

        Raises
        ------
        TypeError
            If the model is not a regression.
        """
        if not len(self.half_widths):
            raise TypeError(
                f"{self.model!r} predicts no response; intervals need PLS or PCR, or AutoPLS"
            )
        predicted = np.asarray(self.predict(X))
        outliers = self.outliers(X)
        table, (lowest, highest) = predicted.reshape(len(predicted), -1), self.y_range
        half_width = self.widths.for_rows(self.model, X, table, outliers.t2).reshape(
            predicted.shape
        )
        in_y_range = ((lowest <= table) & (table <= highest)).all(axis=1)
        trusted = in_y_range & ~outliers.extrapolated & ~outliers.outlying
        return PredictionInterval(
            predicted, predicted - half_width, predicted + half_width, trusted
        )


def _missing_shares(model: Model, X: Source) -> Array:
    """Return the share of each row's cells that are missing, among those that the model needs."""
    required = model.snapshot.required_columns.for_distances(reduction_of(linear_model_of(model)))
    return missing_shares(X, required.required)


def diagnose(
    model: Model,
    X: Any,
    y: Any = None,
    level: float = 0.95,
    *,
    cv: Any = None,
    groups: Any = None,
    sample_weight: Any = None,
    validation: RegressionResult | ClassificationResult | None = None,
    progress: bool = True,
) -> Diagnostics:
    """Compute outlier limits and prediction intervals for a fitted model, from its training rows.

    Training residuals are too small to judge new rows by, so the Q limit for new rows and the
    intervals come from held-out rows. So do the residuals that reveal a wrong y.

    For `AutoPLS`, `AutoPLSDA` and `Search`, T² and Q are those of `linear_model_`. For these, and
    any model that chose its number of components, the intervals come from refitting the whole
    model, choices and all, on at most ten folds unless `cv` says otherwise.

    Parameters
    ----------
    model : model
        A fitted model with components, or with a `linear_model_`.
    X : array-like of shape (n, p)
        The rows that the model was fitted on. Other rows are refused.
    y : array-like of shape (n,) or (n, q), optional
        The responses or labels that the model was fitted on. `PCA` needs none.
    level : float, default=0.95
        The share of ordinary rows that each limit, and each interval, should admit.
    cv : int, "loo", splitter or list of (train, test) pairs, optional
        The folds, in any form that `cross_validate` takes. The default keeps groups, or else
        identical rows, together.
    groups : array-like of shape (n,), optional
        Rows with the same label are held out together. The default is the groups of the fit.
    sample_weight : array-like of shape (n,), optional
        The weights that the model was fitted with.
    validation : RegressionResult or ClassificationResult, optional
        What `cross_validate` gave for this model on these rows, with no repeats. Its errors are
        used, which spares refitting the whole model, unless its folds split a group. Without it,
        `check` expects of a classifier the held-out mistakes of its linear model.
    progress : bool, default=True
        Whether a long run shows its progress on the terminal.

    Returns
    -------
    Diagnostics
        The limits, the outliers among the training rows, and methods for new rows.

    References
    ----------
    Tracy, Young and Mason (1992). Multivariate control charts for individual observations. Journal
    of Quality Technology 24.

    Nomikos and MacGregor (1995). Multivariate SPC charts for monitoring batch processes.
    Technometrics 37.
    """
    require_level("level", level)
    data = check_training_data(model, X, y, sample_weight, groups)
    linear, linear_data = linear_model_and_data(model, data)
    fitted, weights = reduction_of(linear), np.array(linear_data.row_weights)
    n, K = float(weights.sum()), len(fitted.inner.projection)
    if not 0 < K < n - 1:
        whose = f" of the linear_model_ of {model!r}" * is_composite(model)
        raise ValueError(
            f"{K} components{whose} leave no spread to judge {n:g} rows by; "
            "fit at least one, and two fewer than the rows"
        )
    t2, q = distances(fitted, data.X)
    folds = make_inspection_folds(data if cv is not None else linear_data, cv, groups)
    held_distances, errors, predicted = held_out_distances_and_errors(
        linear, linear_data, folds, progress
    )
    # An outlier pulls a fit toward itself, so training rows too are judged by held-out distances.
    held_squares = held_distances.mean_by_row(np.column_stack([t2, q]))
    n_responses = errors.values.shape[1] and data.task.n_outputs
    held, record = HeldOutErrors(errors, predicted[:, :n_responses]), None
    if predicted.size and not n_responses:
        record = _record_of_classes(data, folds.rows, predicted, validation)
        validation = None
    if validation is not None or (n_responses and chooses_settings(model, data)):
        given_folds = None if cv is None else folds
        held = whole_model_errors(
            model, data, given_folds, validation, held_squares[:, 0], progress
        )
    if validation is not None or is_composite(model):
        errors = held.errors
    if n_responses:
        record = TrackRecord.of(data, held.errors.rows, held.predicted)
    tails = tuple(ExponentialTail.of(*column) for column in held_distances.weighted_columns())
    y_tails = tuple(ExponentialTail.of(column**2, w) for column, w in errors.weighted_columns())
    held_squares = np.hstack(
        [held_squares, errors.mean_by_row(np.zeros((data.n, n_responses))) ** 2]
    )
    training_t2_limit = (n - 1) ** 2 / n * beta_quantile(level, K / 2, (n - K - 1) / 2)
    training_q_limit = scaled_chi2_quantile(level, q, weights)
    training = Outliers(
        t2,
        q,
        training_t2_limit,
        training_q_limit,
        fitted,
        data.X,
        *(robust_residuals(errors, data, level) if n_responses else (None, None)),
        extreme=is_extreme(tails + y_tails, held_squares, level, data.n),
        extrapolated=np.zeros(data.n, bool),
        columns=fitted.columns,
        sample_names=row_names(X),
    )
    measured = data.y[data.row_weights > 0] if n_responses else np.empty((1, 0))
    new_t2_limit, new_q_limit = (
        upper_prediction_bound(level, *column) for column in held_distances.weighted_columns()
    )
    missing_limit = missing_share_limit(_missing_shares(model, data.X)[data.row_weights > 0])
    widths = estimate_widths(model, data, held, level)
    y_range = np.array([np.nanmin(measured, axis=0), np.nanmax(measured, axis=0)])
    model_copy = copy.copy(model)  # a later fit of `model` must not change these limits
    return Diagnostics(
        level,
        training,
        new_t2_limit,
        new_q_limit,
        model_copy,
        widths,
        y_range,
        tails,
        missing_limit,
        record=record,
    )


def _record_of_classes(data: Dataset, rows: Array, values: Array, validation: Any) -> TrackRecord:
    """Return the mistakes of `validation`, or else of these held-out decision values of `rows`."""
    if validation is None:
        return TrackRecord.of(data, rows, data.task.predict(values))
    labels = data.task.decode(data.y)
    result = check_validation(validation, ClassificationResult, labels)
    codes = np.where(result.predictions[-1] == labels, data.y, -1)
    return TrackRecord.of(data, np.arange(data.n), codes)
