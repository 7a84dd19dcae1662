"""How much the coefficients of a model with components vary from sample to sample.

The intervals cover the estimator's own mean. Components shrink, so they are not intervals for
the true coefficient.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.copies import find_copies
from ..core.dataset import Dataset
from ..core.parameters import require_count, require_level
from ..core.plans import Draws, Plan
from ..core.splits import make_folds
from ..core.tasks import Classification
from ..discriminant.class_moments import class_means
from ..learners.discriminate import ScoreClassifier
from ..learners.indicators import indicator_products
from ..linalg.arrays import Array, ratio
from ..linalg.memory import require_memory
from ..models.attributes import is_composite, reduction_of
from ..models.boundaries import class_coefficients, class_rule
from ..models.model import Model
from ..models.roles import Classifier, Regressor
from ..preprocessing.chain import fixed_prefix
from ..preprocessing.steps import as_steps
from ..reduction.projection import Reduction
from .quantiles import two_sided_t
from .training import refits, training_data

_MOST_DRAWS_FOR_ONE = 20  # to find one that holds every class
_SAME_MEANS = 1e-5  # in standard deviations of a score


@dataclass(frozen=True, eq=False)
class CoefficientIntervals:
    """What `jackknife` and `bootstrap` return. Each array is (q, p), like the model's `coef_`.

    A classifier's log odds grow without bound as a refit separates its rows. So each refit's
    coefficients are multiplied by s / s₀, where s is the slope of the class indicators on its
    log posteriors, and s₀ that of the model itself.

    Fields
    ------
    coef
        From the fit to all the rows.
    sd
        Of the refitted coefficients b. For a jackknife of F folds, √((F - 1) / F · Σ (b - b̄)²).
    lower, upper
        coef ± sd times Student's t for the jackknife; percentiles of b for the bootstrap.
    level
        How often an interval should hold the estimator's own mean, which shrinkage biases.

    Example
    -------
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
    """Intervals for a fitted model, from refitting it without each fold of its training rows.

    They err on the wide side: the jackknife overstates a variance (Efron and Stein 1981).
    """
    data = _checked(model, X, y, level, sample_weight, groups)
    folds = make_folds(cv, data, copies=find_copies(data), groups=groups)
    if len(folds.labels) > 1 or len(folds.rows) < data.n:
        raise ValueError(
            'the jackknife must leave each row out exactly once; pass cv="loo" or a number of folds'
        )
    counted = np.bincount(folds.fits, data.row_weights) > 0
    count = int(counted.sum())
    if not _hold_every_class(folds, data).all():
        raise ValueError(
            "a fold holds all the rows of a class, and a fit without it has no coefficients for "
            "it; use more folds, or drop the classes that have a single row or group"
        )
    coef = _coefficients(reduction_of(model).inner)
    sums, squares = np.zeros((2, *coef.shape))
    for fit, refitted in _refitted(model, data, folds, progress):
        change = counted[fit] * (refitted - coef)
        sums += change
        squares += change**2
    sd = np.sqrt(np.maximum(squares - sums**2 / count, 0) * (count - 1) / count)
    half = two_sided_t(level, count - 1) * sd
    return CoefficientIntervals(coef, sd, coef - half, coef + half, level)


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
    """Percentile intervals for a fitted model, from rows or groups drawn with replacement.

    Without groups, a row and its copies are drawn as one. A draw that lacks a class is redrawn.
    """
    require_count("n_resamples", n_resamples, least=2)
    data = _checked(model, X, y, level, sample_weight, groups)
    coef = _coefficients(reduction_of(model).inner)
    require_memory(
        2 * n_resamples * coef.size,
        f"{n_resamples:,} sets of coefficients",
        "ask for fewer resamples, or use the jackknife",
    )
    draws = _draws_with_every_class(data, n_resamples, seed)
    drawn = np.empty((n_resamples, *coef.shape))
    for fit, refitted in _refitted(model, data, draws, progress):
        drawn[fit] = refitted
    lower, upper = np.quantile(drawn, [(1 - level) / 2, (1 + level) / 2], axis=0, method="weibull")
    return CoefficientIntervals(coef, drawn.std(axis=0, ddof=1), lower, upper, level)


def _coefficients(fitted: Reduction) -> Array:
    if isinstance(fitted, ScoreClassifier):
        return class_coefficients(fitted)
    return fitted.projection.coefficients()


def _refitted(
    model: Model, data: Dataset, plan: Plan, progress: bool
) -> Iterator[tuple[int, Array]]:
    """Each fit's number, and its coefficients on the scale of the model's."""
    own = _indicator_slope(reduction_of(model).inner)
    for fit, refitted in refits(model, data, plan, progress):
        factor = ratio(_indicator_slope(refitted.inner), own, otherwise=1.0)
        yield fit, _coefficients(refitted.inner) * factor


def _indicator_slope(fitted: Reduction) -> Array:
    """The least-squares slope of the class indicators on the log posteriors; 1 for a regression."""
    if not isinstance(fitted, ScoreClassifier):
        return np.ones(1)
    slopes, K = class_rule(fitted)[0], fitted.n_components
    slopes = slopes - slopes.mean(axis=0)
    products, squares = (sums[0, :, :K] for sums in indicator_products(fitted.moments))
    return ratio(np.sum(slopes * products)[None], np.sum(slopes**2 * squares)[None])


def _hold_every_class(plan: Plan, data: Dataset) -> Array:
    """For each fit. It is true of any regression."""
    if not isinstance(data.task, Classification):
        return np.ones(len(plan), bool)
    weights = (plan.weights(fit, data.weights)[0] for fit in np.arange(len(plan))[:, None])
    present = np.array([data.task.present(data.y, own) for own in weights])
    return np.asarray(present == data.task.present(data.y, data.row_weights))


def _draws_with_every_class(data: Dataset, count: int, seed: int) -> Draws:
    candidates = Draws.of(data, _MOST_DRAWS_FOR_ONE * count, seed)
    kept: list[int] = []
    for numbers in (np.arange(count) + turn * count for turn in range(_MOST_DRAWS_FOR_ONE)):
        kept.extend(numbers[_hold_every_class(candidates.subset(numbers), data)])
        if len(kept) >= count:
            return candidates.subset(np.array(kept[:count]))
    raise ValueError(
        "nearly every draw lacks some class, because the classes have too few rows or groups; "
        "use the jackknife, or drop the smallest classes"
    )


def _require_own_classes(model: Model, fitted: ScoreClassifier, data: Dataset) -> None:
    prepare, moments = reduction_of(model).prepare, fitted.moments
    scores = model.snapshot.for_rows(data.X, lambda rows: fitted.projection.scores(prepare(rows)))
    table, K = np.asarray(scores)[None], fitted.n_components
    means = class_means(table, data.y, data.row_weights[None], data.task.outputs)[1]
    if (
        data.task.outputs != moments.counts.shape[1]
        or (np.abs(means - moments.means[..., :K]) > _SAME_MEANS * table.std(axis=1)).any()
    ):
        raise ValueError("these are not the labels that the model was fitted on; pass the same y")


def _checked(
    model: Regressor | Classifier, X: Any, y: Any, level: float, sample_weight: Any, groups: Any
) -> Dataset:
    if is_composite(model):
        raise TypeError(
            f"{model!r} is made of several models, so it has no one set of coefficients; "
            "pass its linear_model_"
        )
    if not isinstance(model, Regressor | Classifier):
        raise TypeError(f"{model!r} has no coefficients; pass a fitted PLS, PCR, PLSDA or PCADA")
    require_level("level", level)
    data = training_data(model, X, y, sample_weight, groups)
    if isinstance(fitted := reduction_of(model).inner, ScoreClassifier):
        try:
            class_rule(fitted)
        except AttributeError as error:
            raise TypeError(str(error)) from None
        _require_own_classes(model, fitted, data)
    steps = as_steps(model.snapshot.settings.get_params()["steps"])
    if any(step.changes_columns for step in steps[len(fixed_prefix(steps, data.columns)[0]) :]):
        raise ValueError("the steps give other columns in each refit; apply them before the fit")
    return data
