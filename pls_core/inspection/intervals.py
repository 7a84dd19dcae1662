"""Jackknife and bootstrap intervals for the coefficients of a model with components.

The intervals cover the estimator's own mean. Components shrink, so they are not intervals for the
true coefficient.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np

from ..core.columns import Columns
from ..core.copies import find_copies
from ..core.dataset import Dataset
from ..core.parameters import require_count, require_level
from ..core.resampling_schemes import Bootstrap, Resampling
from ..core.splits import make_folds
from ..core.tasks import Classification
from ..discriminant.class_moments import class_means
from ..learners.score_classifier import ScoreClassifier, indicator_products
from ..linalg.arrays import Array, safe_divide
from ..linalg.memory import require_memory
from ..models.attributes import PREDICTORS_WITH_COMPONENTS, is_composite, reduction_of
from ..models.discriminant_base import class_coefficients, linear_rule_on_scores
from ..models.model import Model
from ..models.roles import Classifier, Regressor
from ..preprocessing.steps import as_steps, leading_fixed_transforms
from ..reduction.projection import Reduction
from .quantiles import two_sided_t_quantile
from .refitting import check_training_data, iterate_refits

_MAX_DRAWS_PER_RESAMPLE = 20  # attempts to find a draw that holds every class
_SAME_MEANS_TOLERANCE = 1e-5  # in standard deviations of a score


@dataclass(frozen=True, eq=False)
class CoefficientIntervals:
    """Confidence intervals for a model's coefficients, from `jackknife` or `bootstrap`.

    Each array has the shape of the model's `coef_`. Steps are learned again in each refit, and a
    variable that one of them drops there, as `Filter` may, has a coefficient of 0 in that refit.

    Attributes
    ----------
    coef : ndarray of shape (q, p)
        The coefficients of the fit to all the rows.
    sd : ndarray of shape (q, p)
        Their standard errors, from the refitted coefficients b. For a jackknife of F folds it is
        ``√((F - 1) / F · Σ (b - b̄)²)``.
    lower, upper : ndarray of shape (q, p)
        The ends of the intervals: `coef` ± `sd` times Student's t for the jackknife, and
        stretched percentiles of b for the bootstrap.
    level : float
        How often an interval should hold the estimator's own mean, which shrinkage biases.

    Notes
    -----
    A classifier's log odds grow without bound as a refit separates its rows. So, by a rule of our
    own, each refit's coefficients are multiplied by s / s₀, where s is the slope of the class
    indicators on its log posteriors, and s₀ that of the model itself.

    Examples
    --------
    >>> import numpy as np
    >>> from pls_core import PLS, jackknife
    >>> X = np.random.default_rng(0).normal(size=(40, 4))
    >>> y = X @ [3, 2, 0, 0] + np.cos(np.arange(40)) / 10
    >>> (jackknife(PLS(3).fit(X, y), X, y).lower > 1).tolist()
    [[True, True, False, False]]
    """

    coef: Array
    sd: Array
    lower: Array
    upper: Array
    level: float


def jackknife(
    model: Regressor | Classifier,
    X: Any,
    y: Any,
    level: float = 0.95,
    *,
    cv: Any = None,
    groups: Any = None,
    sample_weight: Any = None,
    progress: bool = True,
) -> CoefficientIntervals:
    """Return intervals for a model's coefficients, by refitting it without each fold in turn.

    The number of components is held fixed. The intervals err on the wide side, because the
    jackknife overstates a variance.

    Parameters
    ----------
    model : model
        A fitted regressor or linear classifier with components.
    X : array-like of shape (n, p)
        The rows that the model was fitted on. Other rows are refused.
    y : array-like of shape (n,) or (n, q)
        The responses or labels that the model was fitted on.
    level : float, default=0.95
        The confidence level, between 0 and 1.
    cv : int, "loo", splitter or list of (train, test) pairs, optional
        The folds, as for `cross_validate`. They must leave each row out exactly once.
    groups : array-like of shape (n,), optional
        Rows with the same label are held out together. The default is the groups of the fit.
    sample_weight : array-like of shape (n,), optional
        The weights that the model was fitted with.
    progress : bool, default=True
        Whether a long run shows its progress on the terminal.

    Returns
    -------
    CoefficientIntervals
        The coefficients, their standard errors and the intervals.

    References
    ----------
    Martens and Martens (2000). Modified jack-knife estimation of parameter uncertainty in bilinear
    modelling by partial least squares regression (PLSR). Food Quality and Preference 11.

    Efron and Stein (1981). The jackknife estimate of variance. Annals of Statistics 9.
    """
    data = _check_interval_inputs(model, X, y, level, sample_weight, groups)
    folds = make_folds(cv, data, copies=find_copies(data), groups=groups)
    if len(folds.labels) > 1 or len(folds.rows) < data.n:
        raise ValueError(
            'the jackknife must leave each row out exactly once; pass cv="loo" or a number of folds'
        )
    has_weight = np.bincount(folds.fits, data.row_weights) > 0
    count = int(has_weight.sum())
    if not _has_every_class(folds, data).all():
        raise ValueError(
            "a fold holds all the rows of a class, and a fit without it has no coefficients for "
            "it; use more folds, or drop the classes that have a single row or group"
        )
    coef = _coefficients(reduction_of(model).inner)
    sums, squares = np.zeros((2, *coef.shape))
    for fit, refitted in _refit_coefficients(model, data, folds, progress):
        change = has_weight[fit] * (refitted - coef)
        sums += change
        squares += change**2
    sd = np.sqrt(np.maximum(squares - sums**2 / count, 0) * (count - 1) / count)
    half_width = two_sided_t_quantile(level, count - 1) * sd
    return CoefficientIntervals(coef, sd, coef - half_width, coef + half_width, level)


def bootstrap(
    model: Regressor | Classifier,
    X: Any,
    y: Any,
    level: float = 0.95,
    *,
    n_resamples: int = 999,
    groups: Any = None,
    sample_weight: Any = None,
    seed: int = 0,
    progress: bool = True,
) -> CoefficientIntervals:
    """Return percentile intervals for a model's coefficients, by refitting it to bootstrap samples.

    The number of components is held fixed. A sample that lacks a class is drawn again.
    Percentiles of few rows or groups are too close, so they are moved away from the median by
    ``√(n / (n - 1)) t / z``, for n of them. That is 6% for 30, and 58% for 5.

    Parameters
    ----------
    model : model
        A fitted regressor or linear classifier with components.
    X : array-like of shape (n, p)
        The rows that the model was fitted on. Other rows are refused.
    y : array-like of shape (n,) or (n, q)
        The responses or labels that the model was fitted on.
    level : float, default=0.95
        The confidence level, between 0 and 1.
    n_resamples : int, default=999
        The number of bootstrap samples, at least 2.
    groups : array-like of shape (n,), optional
        Rows with the same label are drawn together. The default is the groups of the fit. Without
        any, a row and its copies are drawn as one.
    sample_weight : array-like of shape (n,), optional
        The weights that the model was fitted with.
    seed : int, default=0
        The seed of the random draws.
    progress : bool, default=True
        Whether a long run shows its progress on the terminal.

    Returns
    -------
    CoefficientIntervals
        The coefficients, their standard errors and the intervals.

    References
    ----------
    Efron and Tibshirani (1993). An Introduction to the Bootstrap. Chapman and Hall.

    Hesterberg (2015). What teachers should know about the bootstrap. The American Statistician 69.
    """
    require_count("n_resamples", n_resamples, minimum=2)
    data = _check_interval_inputs(model, X, y, level, sample_weight, groups)
    coef = _coefficients(reduction_of(model).inner)
    require_memory(
        2 * n_resamples * coef.size,
        f"{n_resamples:,} sets of coefficients",
        "ask for fewer resamples, or use the jackknife",
    )
    draws = _bootstrap_with_every_class(data, n_resamples, seed)
    coefficients = np.empty((n_resamples, *coef.shape))
    for fit, refitted in _refit_coefficients(model, data, draws, progress):
        coefficients[fit] = refitted
    shares = [(1 - level) / 2, 0.5, (1 + level) / 2]
    low, median, high = np.quantile(coefficients, shares, axis=0, method="weibull")
    stretch = _small_sample_stretch(data, level)
    lower, upper = median + stretch * (low - median), median + stretch * (high - median)
    return CoefficientIntervals(coef, coefficients.std(axis=0, ddof=1), lower, upper, level)


def _small_sample_stretch(data: Dataset, level: float) -> float:
    """Return the factor by which a percentile interval of a mean is narrower than Student's."""
    units = find_copies(data) if data.groups is None else data.groups
    weights = data.row_weights
    n = max(2.0, float(weights.sum() if units is None else len(np.unique(units[weights > 0]))))
    t, z = two_sided_t_quantile(level, n - 1), NormalDist().inv_cdf((1 + level) / 2)
    return float(np.sqrt(n / (n - 1)) * t / z)


def _coefficients(fitted: Reduction) -> Array:
    """Return the coefficients of a fitted regression or linear classifier, in the units of X."""
    if isinstance(fitted, ScoreClassifier):
        return class_coefficients(fitted)
    return fitted.projection.coefficients()


def _refit_coefficients(
    model: Model, data: Dataset, resampling: Resampling, progress: bool
) -> Iterator[tuple[int, Array]]:
    """Yield the index and coefficients of each resampled fit, put on the scale of the model's."""
    model_slope, columns = _indicator_slope(reduction_of(model).inner), reduction_of(model).columns
    for fit, refitted in iterate_refits(model, data, resampling, progress):
        factor = safe_divide(_indicator_slope(refitted.inner), model_slope, otherwise=1.0)
        coefficients = _coefficients(refitted.inner) * factor
        yield fit, _match_columns(coefficients, refitted.columns, columns)


def _match_columns(coefficients: Array, own: Columns, wanted: Columns) -> Array:
    """Return a refit's coefficients for the `wanted` columns, with 0 for those that it dropped."""
    keeps_every_column = own.places is None and wanted.places is None
    if keeps_every_column or own.origins is None or wanted.origins is None:
        return coefficients
    by_origin = np.zeros((len(coefficients), max(own.origins.max(), wanted.origins.max()) + 1))
    by_origin[:, own.origins] = coefficients
    return by_origin[:, wanted.origins]


def _indicator_slope(fitted: Reduction) -> Array:
    """Return the least-squares slope of class indicators on log posteriors; 1 for a regression."""
    if not isinstance(fitted, ScoreClassifier):
        return np.ones(1)
    slopes, K = linear_rule_on_scores(fitted)[0], fitted.n_components
    slopes = slopes - slopes.mean(axis=0)
    products, squares = (sums[0, :, :K] for sums in indicator_products(fitted.moments))
    return safe_divide(np.sum(slopes * products)[None], np.sum(slopes**2 * squares)[None])


def _has_every_class(resampling: Resampling, data: Dataset) -> Array:
    """Return whether each resampled fit trains on every class; always True for a regression."""
    if not isinstance(data.task, Classification):
        return np.ones(len(resampling), bool)
    weights = (
        resampling.weights(fit, data.weights)[0] for fit in np.arange(len(resampling))[:, None]
    )
    present = np.array([data.task.count_present_outputs(data.y, w) for w in weights])
    return np.asarray(present == data.task.count_present_outputs(data.y, data.row_weights))


def _bootstrap_with_every_class(data: Dataset, count: int, seed: int) -> Bootstrap:
    """Return `count` bootstrap samples, skipping any draw that lacks a class."""
    candidates = Bootstrap.from_dataset(data, _MAX_DRAWS_PER_RESAMPLE * count, seed)
    kept: list[int] = []
    for numbers in (
        np.arange(count) + attempt * count for attempt in range(_MAX_DRAWS_PER_RESAMPLE)
    ):
        kept.extend(numbers[_has_every_class(candidates.subset(numbers), data)])
        if len(kept) >= count:
            return candidates.subset(np.array(kept[:count]))
    raise ValueError(
        "nearly every draw lacks some class, because the classes have too few rows or groups; "
        "use the jackknife, or drop the smallest classes"
    )


def _require_training_labels(model: Model, fitted: ScoreClassifier, data: Dataset) -> None:
    """Raise ValueError unless these labels reproduce the fitted class means of the scores."""
    prepare, moments = reduction_of(model).preprocess, fitted.moments
    scores = model.snapshot.apply_to_rows(
        data.X, lambda rows: fitted.projection.scores(prepare(rows))
    )
    table, K = np.asarray(scores)[None], fitted.n_components
    means = class_means(table, data.y, data.row_weights[None], data.task.n_outputs)[1]
    if (
        data.task.n_outputs != moments.counts.shape[1]
        or (
            np.abs(means - moments.means[..., :K]) > _SAME_MEANS_TOLERANCE * table.std(axis=1)
        ).any()
    ):
        raise ValueError("these are not the labels that the model was fitted on; pass the same y")


def _check_interval_inputs(
    model: Regressor | Classifier, X: Any, y: Any, level: float, sample_weight: Any, groups: Any
) -> Dataset:
    """Check that the model's coefficients can be resampled, and return its training data."""
    if is_composite(model):
        raise TypeError(
            f"{model!r} is made of several models, so it has no one set of coefficients; "
            "pass its linear_model_"
        )
    if not isinstance(model, Regressor | Classifier):
        raise TypeError(
            f"{model!r} has no coefficients; pass a fitted {PREDICTORS_WITH_COMPONENTS}"
        )
    require_level("level", level)
    fitted = reduction_of(model, PREDICTORS_WITH_COMPONENTS).inner
    data = check_training_data(model, X, y, sample_weight, groups)
    if isinstance(fitted, ScoreClassifier):
        try:
            linear_rule_on_scores(fitted)
        except AttributeError as error:
            raise TypeError(str(error)) from None
        _require_training_labels(model, fitted, data)
    steps = as_steps(model.snapshot.parameters.get_params()["steps"])
    n_fixed_steps = len(leading_fixed_transforms(steps, data.columns)[0])
    columns_vary = any(step.changes_columns for step in steps[n_fixed_steps:])
    if columns_vary and reduction_of(model).columns.origins is None:
        raise ValueError(
            "the steps give other columns in each refit, which cannot be traced to those of X; "
            "apply the steps that make new columns before the fit"
        )
    return data
