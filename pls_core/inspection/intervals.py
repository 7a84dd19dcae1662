"""How much the coefficients of PLS and PCR vary from sample to sample.

The intervals cover the estimator's own mean. Both methods shrink, so they are not intervals for
the true coefficient.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.copies import find_copies
from ..core.dataset import Dataset
from ..core.parameters import require_count, require_level
from ..core.plans import Draws
from ..core.splits import make_folds
from ..linalg.arrays import Array
from ..linalg.memory import require_memory
from ..models.attributes import projection_of
from ..models.roles import Regressor
from ..preprocessing.steps import as_steps, fixed_prefix
from .quantiles import two_sided_t
from .training import is_composite, refits, training_data


@dataclass(frozen=True, eq=False)
class CoefficientIntervals:
    """What `jackknife` and `bootstrap` return. Each array is (q, p), like the model's `coef_`.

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
    model: Regressor,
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
    coef = projection_of(model).coefficients()
    sums, squares = np.zeros((2, *coef.shape))
    for fit, refitted in refits(model, data, folds, progress):
        change = counted[fit] * (refitted.inner.projection.coefficients() - coef)
        sums += change
        squares += change**2
    sd = np.sqrt(np.maximum(squares - sums**2 / count, 0) * (count - 1) / count)
    half = two_sided_t(level, count - 1) * sd
    return CoefficientIntervals(coef, sd, coef - half, coef + half, level)


def bootstrap(
    model: Regressor,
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

    Without groups, a row and its copies are drawn as one.
    """
    require_count("n_resamples", n_resamples, least=2)
    data = _checked(model, X, y, level, sample_weight, groups)
    if data.groups is not None and np.count_nonzero(np.bincount(data.groups, data.row_weights)) < 2:
        raise ValueError(
            "all the rows are in one group, so every draw is the same; give at least two groups"
        )
    coef = projection_of(model).coefficients()
    require_memory(
        2 * n_resamples * coef.size,
        f"{n_resamples:,} sets of coefficients",
        "ask for fewer resamples, or use the jackknife",
    )
    units = find_copies(data) if data.groups is None else data.groups
    drawn = np.empty((n_resamples, *coef.shape))
    for fit, refitted in refits(
        model, data, Draws(np.arange(n_resamples), units, data.n, seed), progress
    ):
        drawn[fit] = refitted.inner.projection.coefficients()
    lower, upper = np.quantile(drawn, [(1 - level) / 2, (1 + level) / 2], axis=0, method="weibull")
    return CoefficientIntervals(coef, drawn.std(axis=0, ddof=1), lower, upper, level)


def _checked(
    model: Regressor, X: Any, y: Any, level: float, sample_weight: Any, groups: Any
) -> Dataset:
    if is_composite(model):
        raise TypeError(
            f"{model!r} is made of several models, so it has no one set of coefficients; "
            "pass its linear_model_"
        )
    if not isinstance(model, Regressor):
        raise TypeError(f"{model!r} has no regression coefficients; pass a fitted PLS or PCR")
    require_level("level", level)
    data = training_data(model, X, y, sample_weight, groups)
    steps = as_steps(model.snapshot.settings.get_params()["steps"])
    if any(step.changes_columns for step in steps[len(fixed_prefix(steps, data.columns)[0]) :]):
        raise ValueError("the steps give other columns in each refit; apply them before the fit")
    return data
