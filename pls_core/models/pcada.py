"""Discriminant analysis on principal components."""

from dataclasses import KW_ONLY, dataclass

from ..core.learner import Learner
from ..core.parameters import as_flag, as_scale
from ..learners.discriminate import Discriminate
from ..reduction.pca import Pca
from . import attributes, boundaries, parts
from .gaussian import Priors, on_scores
from .lda import LDA
from .qda import QDA
from .reducing import Reducing
from .roles import Classifier


@dataclass(eq=False, repr=False)
class PCADA(Classifier, Reducing):
    """PCA, then a discriminant on the scores. The labels play no part in finding the directions.

    For a row with scores t, P(class g) ∝ prior_g · density_g(t) ^ (1 / temperature).

    Arguments
    ---------
    n_components, classifier, priors, scale, steps, missing, blocks, calibrate
        As for `PLSDA`.

    Attributes
    ----------
    classes_, temperature_, n_components_, x_mean_, x_scale_, x_rotations_, x_scores_, x_loadings_,
    y_loadings_, x_variance_ratio_, y_variance_ratio_, n_features_in_, feature_names_in_,
    block_importance_, coef_, intercept_
        As for `PLSDA`.

    Example
    -------
    >>> from pls_core import PCADA, QDA
    >>> X, y = [[0, 1], [1, 0], [1, 2], [7, 8], [8, 6], [9, 8]], list("aaabbb")
    >>> PCADA(1, QDA()).fit(X, y).predict([[1, 1], [8, 7]]).tolist()
    ['a', 'b']
    """

    n_components: parts.Count = "auto"
    classifier: LDA | QDA | None = None
    scale: parts.Scaled = True
    _: KW_ONLY
    priors: Priors = None
    steps: parts.Steps = None
    missing: parts.Missing = "error"
    blocks: parts.Blocks = None
    calibrate: bool = True

    def learner(self) -> Learner:
        reducer, head = (
            Pca(as_scale(self.scale)),
            Discriminate(
                on_scores(self.classifier, self.priors),
                supervised=False,
                needs_calibration=as_flag("calibrate", self.calibrate),
            ),
        )
        return parts.predictor(
            reducer, head, self.n_components, self.steps, self.missing, self.blocks
        )

    temperature_ = attributes.temperature
    x_scores_ = attributes.x_scores
    y_loadings_ = attributes.y_loadings
    y_variance_ratio_ = attributes.y_variance_ratio
    block_importance_ = parts.block_importance
    coef_ = boundaries.class_coef
    intercept_ = boundaries.class_intercept
