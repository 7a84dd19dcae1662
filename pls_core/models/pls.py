"""Partial least squares regression."""

from dataclasses import KW_ONLY, dataclass

from ..core.learner import Learner
from ..learners.least_squares import LeastSquares
from . import attributes, parts, streaming
from .reducing import Reducing
from .roles import Regressor


@dataclass(eq=False, repr=False)
class PLS(Regressor, Reducing):
    """Regression on the directions of X that covary most with Y.

    n_components
        A number, or "auto" to choose by cross-validation inside `fit`.
    algorithm
        "nipals" or "simpls". They agree for one response.
    scale
        Whether to divide each column of X and of Y by its standard deviation.
    keep
        Use only this many variables, those of highest VIP. Redone in every fold.
    steps
        Preprocessing that travels with the model, such as ``[SNV()]``.
    missing
        "skip" allows NaN in X, and works over the observed cells.
    """

    n_components: parts.Count = "auto"
    algorithm: parts.Algorithm = "nipals"
    scale: parts.Scaled = True
    _: KW_ONLY
    keep: int | None = None
    steps: parts.Steps = None
    missing: parts.Missing = "error"

    def learner(self) -> Learner:
        reducer = parts.pls(self.algorithm, self.scale, self.keep, self.missing)
        return parts.predictor(reducer, LeastSquares(), self.n_components, self.steps, self.missing)

    partial_fit = streaming.partial_fit
    coef_ = attributes.coef
    intercept_ = attributes.intercept
    x_scores_ = attributes.x_scores
    y_loadings_ = attributes.y_loadings
    y_variance_ratio_ = attributes.y_variance_ratio
    x_weights_ = attributes.x_weights
    vip_ = attributes.vip
    support_ = attributes.support
    selectivity_ratio_ = attributes.selectivity_ratio
