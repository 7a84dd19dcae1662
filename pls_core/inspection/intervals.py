"""How much the coefficients of PLS and PCR vary from sample to sample.

The intervals cover the estimator's own mean. Both methods shrink, so they are not intervals for
the true coefficient.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..estimator.dataset import Dataset
from ..estimator.parameters import require_count, require_level
from ..linalg.arrays import Array
from ..reduction.regression import Regression
from ..validation.folds import Draws, Folds
from ..validation.progress import Progress
from ..validation.splits import make_folds
from .quantiles import two_sided_t
from .training import training_data


@dataclass(frozen=True, eq=False)
class CoefficientIntervals:
    """Each array is (q, p), like `coef_`."""

    coef: Array
    sd: Array
    lower: Array
    upper: Array
    level: float


def jackknife(model: Regression, X: Any, y: Any, level: float = 0.95, *, cv: Any = None,
              groups: Any = None, sample_weight: Any = None,
              progress: bool = True) -> CoefficientIntervals:
    """Intervals for a fitted model, from refitting it without each fold of its training rows."""
    data = _checked(model, X, y, level, sample_weight, groups)
    folds = make_folds(cv, data)
    if len(folds.labels) > 1 or len(folds.rows) < data.n:
        raise ValueError('the jackknife must leave each row out exactly once; pass cv="loo" or '
                         "a number of folds")
    counted = np.bincount(folds.fits, data.row_weights) > 0
    count = int(counted.sum())
    variance = _scatter(model, data, folds, counted, progress) * (count - 1) / count
    return _intervals(model, variance, level, count - 1)


def bootstrap(model: Regression, X: Any, y: Any, level: float = 0.95, *, n_resamples: int = 999,
              groups: Any = None, sample_weight: Any = None, seed: int = 0,
              progress: bool = True) -> CoefficientIntervals:
    """Intervals for a fitted model, from refitting it to rows or groups drawn with replacement."""
    require_count("n_resamples", n_resamples, least=2)
    data = _checked(model, X, y, level, sample_weight, groups)
    units = (data.row_weights.sum() if data.groups is None
             else np.count_nonzero(np.bincount(data.groups, data.row_weights)))
    if units < 2:
        raise ValueError("all the rows are in one group, so every draw is the same; "
                         "give at least two groups")
    scatter = _scatter(model, data, Draws(n_resamples, data.groups, data.n, seed),
                       np.ones(n_resamples, bool), progress)
    return _intervals(model, scatter / (n_resamples - 1), level, units - 1)


def _checked(model: Regression, X: Any, y: Any, level: float, sample_weight: Any,
             groups: Any) -> Dataset:
    if not isinstance(model, Regression):
        raise TypeError(f"{model!r} has no regression coefficients; pass a fitted PLS or PCR")
    require_level("level", level)
    return training_data(model, X, y, sample_weight, groups)


def _scatter(model: Regression, data: Dataset, plan: Folds | Draws, counted: Array,
             progress: bool) -> Array:
    """The sum of squares of the refitted coefficients about their mean, without stacking them."""
    coef = model.coef_
    sums, squares = np.zeros((2, *coef.shape))
    with Progress("resampling", len(plan), progress) as bar, np.errstate(all="ignore"):
        for fit, projection in model._resampled(data, plan):
            if counted[fit]:
                change = projection.coefficients() - coef
                sums += change
                squares += change**2
            bar.advance(1)
    return np.asarray(np.maximum(squares - sums**2 / counted.sum(), 0))


def _intervals(model: Regression, variance: Array, level: float,
               freedom: float) -> CoefficientIntervals:
    coef, sd = model.coef_, np.sqrt(variance)
    half = two_sided_t(level, freedom) * sd
    return CoefficientIntervals(coef, sd, coef - half, coef + half, level)
