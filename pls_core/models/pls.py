"""Partial least squares regression."""

from dataclasses import KW_ONLY, dataclass

from ..core.learner import Learner
from ..learners.least_squares import LeastSquares
from . import attributes, parts, rebuilding, streaming
from .reducing import Reducing
from .roles import Regressor


@dataclass(eq=False, repr=False)
class PLS(Regressor, Reducing):
    """Regression on the directions of X that covary most with Y.

    With X and Y standardised, each component takes the unit w that maximises ‖Y'Xw‖ and the
    scores t = Xw, then removes t from X (NIPALS) or its loading from X'Y (SIMPLS). Y is
    regressed on the K scores. Below, X is (n, p) and Y is (n, q).

    Arguments
    ---------
    n_components
        A number, or "auto" to choose by cross-validation inside `fit`.
    algorithm
        "nipals" or "simpls". They agree for one response.
    scale
        True divides each column of X and of Y by its standard deviation; False only centres.
        "pareto" divides X's columns by the square root of it, and treats Y as True does.
    keep
        Use only this many variables, those of highest VIP. Redone in every fold.
    steps
        Preprocessing that travels with the model, such as ``[SNV()]``.
    missing
        "error" refuses NaN; "skip" works over the observed cells of X, and takes NaN in y as
        not measured.
    blocks
        A dict of the names or numbers of each block's columns. Once scaled, every block is given
        the same total variance, so that a wide one does not drown a narrow one.

    Attributes
    ----------
    n_components_
        K, the number fitted.
    coef_, intercept_
        (q, p) and (q,): predictions are ``X @ coef_.T + intercept_``, with X after any `steps`.
    x_mean_, x_scale_
        (p,) the standardised X is ``(X - x_mean_) / x_scale_``.
    x_weights_, x_rotations_
        (p, K) the vectors w, and the unit directions that take the standardised X to scores.
    x_scores_, y_scores_
        (n, K) the scores t of the training rows; and u = Y q / q'q, for what is left of Y.
    x_loadings_, y_loadings_
        (p, K) and (q, K) slopes of the standardised X and Y on the scores.
    x_variance_ratio_, y_variance_ratio_
        (K,) the share of each that a component explains.
    vip_, selectivity_ratio_, support_
        For each variable: two measures of its importance, and whether it is in use.
    block_importance_
        With `blocks`, each one's share of the squared VIP.
    n_features_in_, feature_names_in_
        The number of columns of X, and their names if it was a frame.

    Example
    -------
    >>> from pls_core import PLS
    >>> X, y = [[0, 1], [1, 0], [2, 4], [3, 2], [4, 5], [5, 3]], [1, 2, 8, 8, 13, 13]
    >>> model = PLS(2).fit(X, y)
    >>> model.coef_.round(6), model.predict([[6, 1]]).round(6)
    (array([[2., 1.]]), array([13.]))
    """

    n_components: parts.Count = "auto"
    algorithm: parts.Algorithm = "nipals"
    scale: parts.Scaled = True
    _: KW_ONLY
    keep: int | None = None
    steps: parts.Steps = None
    missing: parts.Missing = "error"
    blocks: parts.Blocks = None

    def learner(self) -> Learner:
        reducer = parts.pls(self.algorithm, self.scale, self.keep, self.missing)
        return parts.predictor(
            reducer, LeastSquares(), self.n_components, self.steps, self.missing, self.blocks
        )

    @property
    def allows_unmeasured(self) -> bool:
        return self.missing == "skip"

    partial_fit = streaming.partial_fit
    inverse_transform = rebuilding.inverse_transform
    y_scores_ = rebuilding.y_scores
    coef_ = attributes.coef
    intercept_ = attributes.intercept
    x_scores_ = attributes.x_scores
    y_loadings_ = attributes.y_loadings
    y_variance_ratio_ = attributes.y_variance_ratio
    x_weights_ = attributes.x_weights
    vip_ = attributes.vip
    support_ = attributes.support
    selectivity_ratio_ = attributes.selectivity_ratio
    block_importance_ = parts.block_importance
