"""Principal component regression."""

from dataclasses import KW_ONLY, dataclass

from ..core.learner import Learner
from ..core.parameters import as_scale
from ..learners.least_squares import LeastSquares
from ..reduction.pca import Pca
from . import attributes, parts, streaming
from .reducing import Reducing
from .roles import Regressor


@dataclass(eq=False, repr=False)
class PCR(Regressor, Reducing):
    """Regression on the directions of X that vary most.

    With the standardised X = UDV', the slopes are V D⁻¹ U'Y over the K largest singular values.

    Arguments
    ---------
    n_components, scale, steps, missing, blocks
        As for `PLS`.

    Attributes
    ----------
    coef_, intercept_, n_components_, x_mean_, x_scale_, x_rotations_, x_scores_, x_loadings_,
    y_loadings_, x_variance_ratio_, y_variance_ratio_, n_features_in_, feature_names_in_,
    block_importance_
        As for `PLS`.

    Example
    -------
    >>> from pls_core import PCR
    >>> X, y = [[0, 1], [1, 0], [2, 4], [3, 2], [4, 5], [5, 3]], [1, 2, 8, 8, 13, 13]
    >>> PCR(2).fit(X, y).predict([[6, 1]]).round(6)
    array([13.])
    """

    n_components: parts.Count = "auto"
    scale: parts.Scaled = True
    _: KW_ONLY
    steps: parts.Steps = None
    missing: parts.Missing = "error"
    blocks: parts.Blocks = None

    def learner(self) -> Learner:
        reducer = Pca(as_scale(self.scale))
        return parts.predictor(
            reducer, LeastSquares(), self.n_components, self.steps, self.missing, self.blocks
        )

    partial_fit = streaming.partial_fit
    coef_ = attributes.coef
    intercept_ = attributes.intercept
    x_scores_ = attributes.x_scores
    y_loadings_ = attributes.y_loadings
    y_variance_ratio_ = attributes.y_variance_ratio
    block_importance_ = parts.block_importance
