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
    """Regression on the directions of X that vary most. The arguments are those of `PLS`."""

    n_components: parts.Count = "auto"
    scale: parts.Scaled = True
    _: KW_ONLY
    steps: parts.Steps = None
    missing: parts.Missing = "error"

    def learner(self) -> Learner:
        reducer = Pca(as_scale(self.scale))
        return parts.predictor(reducer, LeastSquares(), self.n_components, self.steps, self.missing)

    partial_fit = streaming.partial_fit
    coef_ = attributes.coef
    intercept_ = attributes.intercept
    x_scores_ = attributes.x_scores
    y_loadings_ = attributes.y_loadings
    y_variance_ratio_ = attributes.y_variance_ratio
