"""Refitting a fitted model to resamples of its training rows, for held-out scores and errors.

Models keep no copy of their rows, so the rows are passed again and checked against the fit.
"""

import copy
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..core.copies import find_copies
from ..core.dataframes import require_same_row_order
from ..core.dataset import Dataset
from ..core.learner import Fitted, Learner
from ..core.losses import Setting
from ..core.progress import Progress
from ..core.resampling_schemes import Folds, Resampling
from ..core.splits import DEFAULT_FOLDS, default_fold_labels, inner_fold_units, make_folds
from ..core.tasks import Regression
from ..learners.distances import distances, leverage
from ..learners.preprocessed import FittedPipeline
from ..learners.robust_pca import RobustPCA, RobustReduction
from ..learners.tuned import Tuned
from ..linalg import memory, threads
from ..linalg.arrays import Array, safe_divide
from ..models.attributes import MODELS_WITH_COMPONENTS, reduction_of, unwrap_linear_model
from ..models.model import Model
from ..models.roles import Regressor
from ..reduction.projection import Reduction

_SAME_ROWS_TOLERANCE = 1e-5  # relative tolerance when the given rows are compared with the fit
_OTHER_ROWS_MESSAGE = (
    "these are not the rows that the model was fitted on; pass the same X, "
    "y and sample_weight as to fit"
)


def linear_model_of(model: Any) -> Model:
    """Return the model, or its `linear_model_`, after checking that it has fitted components."""
    linear: Model = unwrap_linear_model(model)
    reduction_of(linear, f"AutoPLS, AutoPLSDA, {MODELS_WITH_COMPONENTS}, or a Search of one")
    return linear


def check_training_data(model: Model, X: Any, y: Any, sample_weight: Any, groups: Any) -> Dataset:
    """Return the data as a `Dataset`, or raise ValueError if the model was not fitted on it.

    Without `groups`, it has those of the fit.
    """
    linear_model_of(model)
    snapshot, task = model.snapshot, model.snapshot.schema.task
    require_same_row_order(X, y=y, sample_weight=sample_weight, groups=groups)
    data = model.dataset(snapshot.align_columns(X), y, sample_weight, groups)
    if isinstance(task, Regression) and (task.n_outputs > 1 or data.task.n_outputs > 1):
        if data.task.n_outputs != task.n_outputs:
            raise ValueError(_OTHER_ROWS_MESSAGE)
        data = replace(data, task=task, y=data.task.merge_with(task, data.y)[1])  # aligned by name
    data = replace(data, columns=snapshot.schema.columns)
    _require_training_rows(*linear_model_and_data(model, data))
    if groups is None and snapshot.groups is not None and snapshot.groups.any():
        _require_training_order(model, data, len(snapshot.groups))
        data = replace(data, groups=snapshot.groups)
    return data


def _require_training_order(model: Model, data: Dataset, n_fitted: int) -> None:
    """Raise ValueError if the number of rows, or any stored scores, show a change of order."""
    linear = linear_model_of(model)
    stored, matches = reduction_of(linear).inner.scores, data.n == n_fitted
    if matches and stored is not None and len(stored) == data.n:
        gaps = np.abs(_component_scores(linear, data) - stored)[data.row_weights > 0]
        matches = bool((gaps <= _SAME_ROWS_TOLERANCE * np.abs(stored).max(initial=0)).all())
    if not matches:
        raise ValueError(
            "the model was fitted with groups, but these rows are not in the order of the fit; "
            "pass them as to fit, or pass their groups"
        )


def _component_scores(model: Model, data: Dataset) -> Array:
    """Return the scores (n, K) of the rows on all the components of a plain linear model."""
    fitted = reduction_of(model)
    return np.asarray(
        model.snapshot.apply_to_rows(
            data.X, lambda rows: fitted.inner.projection.scores(fitted.preprocess(rows))
        )
    )


def linear_model_and_data(model: Model, data: Dataset) -> tuple[Model, Dataset]:
    """Return the plain linear model inside `model`, and the data as that model was fitted on it.

    For `AutoPLS` the data keep one response. For a robust PCA the outliers get zero weight.
    """
    linear = linear_model_of(model)
    if (response := getattr(model, "linear_response_", None)) is not None:
        y = data.y[:, [response]]
        weights, task = data.row_weights * ~np.isnan(y[:, 0]), linear.snapshot.schema.task
        data = replace(data, task=task, y=np.nan_to_num(y), weights=weights)
    learner, reduction = linear.snapshot.learner, reduction_of(linear).inner
    if isinstance(learner, RobustPCA) and isinstance(reduction, RobustReduction):
        if len(reduction.kept) != data.n:
            raise ValueError(_OTHER_ROWS_MESSAGE)
        linear = copy.copy(linear).restore(replace(linear.snapshot, learner=learner.inner))
        data = data.with_weights(data.row_weights * reduction.kept)
    return linear, data


def _require_training_rows(model: Model, data: Dataset) -> None:
    """Raise ValueError unless these data reproduce the sums that the model stored when fitted.

    They are the total weight, each score's sum of squares and, for a regression, the products of
    the first score with y.
    """
    projection, scores = reduction_of(model).inner.projection, _component_scores(model, data)
    matches = np.isclose(data.row_weights.sum(), projection.x.count.item()) and np.allclose(
        data.row_weights @ scores**2, projection.score_ss, rtol=_SAME_ROWS_TOLERANCE, atol=0
    )
    if matches and isinstance(data.task, Regression):
        complete = ~np.isnan(data.y).any(axis=0)
        slopes = projection.y_slopes[:1, complete] * projection.score_ss[:1, None]
        matches = np.allclose(
            (data.row_weights * scores.T[:1]) @ (data.y - projection.y_mean)[:, complete],
            slopes,
            rtol=0,
            atol=_SAME_ROWS_TOLERANCE * np.abs(slopes).max(initial=0),
        )
    if not matches:
        raise ValueError(_OTHER_ROWS_MESSAGE)


def iterate_refits(
    model: Model, data: Dataset, resampling: Resampling, progress: bool
) -> Iterator[tuple[int, FittedPipeline[Reduction]]]:
    """Yield the index and result of each resampled fit, with the model's number of components."""
    setting = Setting(model.snapshot.fitted.n_components or 1)
    with Progress("resampling", len(resampling), progress) as bar, np.errstate(all="ignore"):
        for fit, fitted in _refit_on_threads(model.snapshot.learner, data, resampling, setting):
            assert isinstance(fitted, FittedPipeline)
            yield fit, fitted
            bar.advance(1)


def _refit_on_threads(
    learner: Learner, data: Dataset, resampling: Resampling, setting: Setting
) -> Iterator[tuple[int, Fitted]]:
    """Yield what `learner.refits` does, with the fits shared between threads if that is faster.

    They are made in rounds that fit the memory budget, and no thread runs between rounds.
    """
    untuned = learner.inner if isinstance(learner, Tuned) else learner  # the setting is given
    if (n_threads := untuned.count_threads(data, resampling)) == 1:
        yield from learner.refits(data, resampling, setting)
        return

    def refit(fits: Array) -> list[tuple[int, Fitted]]:
        refits = learner.refits(data, resampling.subset(fits), setting)
        return [(int(fits[position]), fitted) for position, fitted in refits]

    cells_of_model = (setting.n_components or 1) * (2 * data.X.shape[1] + data.n)
    for fits in memory.batch_indices(0, len(resampling), cells_of_model):
        for piece in threads.run(refit, np.array_split(fits, min(n_threads, len(fits)))):
            yield from piece


@dataclass(frozen=True)
class HeldOutValues:
    """Values, such as errors or distances, for each held-out prediction of a cross-validation."""

    values: Array  # (M, c) for M held-out predictions; NaN where a response was not measured
    rows: Array  # (M,) the training row of each
    weights: Array  # (M, c) the weight of each value

    @classmethod
    def of(cls, values: Array, folds: Folds, data: Dataset) -> "HeldOutValues":
        """Return the held-out values of `folds`, with the row and the weight of each."""
        # A row that is held out in several repeats is still one row.
        weights = data.row_weights[folds.rows] / np.bincount(folds.rows)[folds.rows]
        return cls(values, folds.rows, weights[:, None] * ~np.isnan(values))

    def weighted_columns(self) -> list[tuple[Array, Array]]:
        """Return, for each column, its values of positive weight and their weights."""
        return [(v[w > 0], w[w > 0]) for v, w in zip(self.values.T, self.weights.T)]

    def mean_by_row(self, otherwise: Array) -> Array:
        """Return each row's mean held-out value, (n, c), or `otherwise` if it has none."""
        counts = np.bincount(self.rows, minlength=len(otherwise))
        means = np.zeros(otherwise.shape)
        np.add.at(means, self.rows, self.values / counts[self.rows, None])
        return np.where(counts[:, None] > 0, means, otherwise)


def make_inspection_folds(
    data: Dataset, cv: Any = None, groups: Any = None, limit_folds: bool = False
) -> Folds:
    """Return the folds that `cv` describes, or default ones that keep groups and copies together.

    `limit_folds` caps the default at ten folds, for models that are costly to fit.
    """
    if cv is not None:
        return make_folds(cv, data, copies=find_copies(data), groups=groups)
    labels = default_fold_labels(inner_fold_units(data), np.array(data.row_weights), None)
    folds = Folds(np.where(limit_folds & (labels >= 0), labels % DEFAULT_FOLDS, labels)[None])
    if not len(folds):
        raise ValueError(
            "all the rows are in one group, so none can be held out; give at least two groups"
        )
    return folds


def held_out_distances_and_errors(
    model: Model, data: Dataset, folds: Folds, progress: bool
) -> tuple[HeldOutValues, HeldOutValues, Array]:
    """Refit a linear model in each fold, and return the held-out T² and Q, errors and predictions.

    Each error is divided by ``√(1 + leverage)``. Only a regression has columns of errors. A
    classifier's predictions are its decision values.
    """
    n_responses = data.task.n_outputs * isinstance(model, Regressor)
    t2_and_q = np.empty((len(folds.rows), 2))
    errors = np.empty((len(folds.rows), n_responses))
    predicted = np.empty((len(folds.rows), data.task.n_outputs * hasattr(model, "predict")))
    for fit, refitted in iterate_refits(model, data, folds, progress):
        slots = folds.slots(np.array([fit]))[0]
        rows = np.asarray(data.X[folds.rows[slots]])
        t2_and_q[slots] = np.column_stack(distances(refitted, rows))
        if predicted.size:
            predicted[slots] = refitted.decision_values(rows)
        if n_responses:
            inflation = error_inflation(
                t2_and_q[slots, 0], refitted.inner.projection.x.count.item()
            )
            errors[slots] = (data.y[folds.rows[slots]] - predicted[slots]) / inflation
    return HeldOutValues.of(t2_and_q, folds, data), HeldOutValues.of(errors, folds, data), predicted


def error_inflation(t2: Array, n: float) -> Array:
    """Return ``√(1 + leverage)``, (m, 1), the factor by which prediction error grows with T²."""
    return np.asarray(np.sqrt(1 + leverage(t2, n))[:, None])


def held_out_scores(
    model: Any,
    X: Any,
    y: Any,
    cv: Any = None,
    groups: Any = None,
    *,
    sample_weight: Any = None,
    progress: bool = True,
) -> Array:
    """Return the scores of the training rows, each from a fit that left that row out.

    Each fold is refitted with as many components as the model has. Its axes are then rotated and
    scaled to match the model's, using the fold's training rows alone.

    Parameters
    ----------
    model : model
        A fitted model with components, or with a `linear_model_`.
    X : array-like of shape (n, p)
        The rows that the model was fitted on. Other rows are refused.
    y : array-like of shape (n,) or (n, q)
        The responses or labels that the model was fitted on.
    cv : int, "loo", splitter or list of (train, test) pairs, optional
        The folds, in any form that `cross_validate` takes. The default holds out one group or row
        at a time up to 100 of them, and uses 10 folds beyond.
    groups : array-like of shape (n,), optional
        Rows with the same label are held out together. The default is the groups of the fit.
    sample_weight : array-like of shape (n,), optional
        The weights that the model was fitted with.
    progress : bool, default=True
        Whether a long run shows its progress on the terminal.

    Returns
    -------
    ndarray of shape (n, K)
        Scores comparable with ``model.transform(X)``. A row that is held out several times gets its
        mean, and one that never is gets NaN.

    References
    ----------
    Schönemann (1966). A generalized solution of the orthogonal Procrustes problem. Psychometrika
    31.

    Examples
    --------
    >>> import numpy as np
    >>> from pls_core import PLSDA, held_out_scores
    >>> X, y = np.random.default_rng(0).normal(size=(60, 500)), np.arange(60) % 2  # noise
    >>> model = PLSDA(2).fit(X, y)
    >>> for scores in (model.transform(X), held_out_scores(model, X, y)):
    ...     print(abs(np.corrcoef(scores[:, 0], y)[0, 1]) > 0.5)
    True
    False
    """
    linear, data = linear_model_and_data(
        model, check_training_data(model, X, y, sample_weight, groups)
    )
    folds = make_folds(cv, data, copies=find_copies(data), groups=groups)
    full_scores = _transform(linear, data.X)
    target, target_sd = _scale_to_unit_sd(full_scores, data.row_weights)
    held_scores = np.empty((len(folds.rows), full_scores.shape[1]))
    for fit, refitted in iterate_refits(linear, data, folds, progress):
        fold_model = copy.copy(linear).restore(replace(linear.snapshot, solved=refitted))
        fold_scores = _transform(fold_model, data.X)
        weights = folds.weights(np.array([fit]), data.weights)[0]
        fold_scores = _scale_to_unit_sd(fold_scores, weights)[0]
        # Orthogonal Procrustes rotation. Matching signs would not be enough: components of similar
        # strength mix, and trade places, between folds.
        left, _, right = np.linalg.svd(fold_scores.T * weights @ target, full_matrices=False)
        slots = folds.slots(np.array([fit]))[0]
        held_scores[slots] = fold_scores[folds.rows[slots]] @ left @ right * target_sd
    return HeldOutValues.of(held_scores, folds, data).mean_by_row(
        np.full(full_scores.shape, np.nan)
    )


def _transform(model: Any, X: Any) -> Array:
    """Return the model's scores of X as a float array, whatever its output format."""
    return np.asarray(model.transform(X), dtype=float)


def _scale_to_unit_sd(scores: Array, weights: Array) -> tuple[Array, Array]:
    """Return centred scores divided by their weighted standard deviations, and those divisors."""
    sd = np.sqrt(np.average(scores**2, axis=0, weights=weights))
    return safe_divide(scores, sd), sd
