"""Partial least squares discriminant analysis."""

from dataclasses import KW_ONLY, dataclass
from typing import Literal

from ..core.learner import Learner
from ..core.parameters import as_flag, require_choice
from ..discriminant.coding import CODINGS
from ..learners.discriminate import Discriminate
from . import attributes, boundaries, parts
from .gaussian import Priors, on_scores
from .lda import LDA
from .qda import QDA
from .reducing import Reducing
from .roles import Classifier


@dataclass(eq=False, repr=False)
class PLSDA(Classifier, Reducing):
    """PLS on the class labels, then a discriminant on the scores. Probabilities are calibrated.

    For a row with scores t, P(class g) ∝ prior_g · density_g(t) ^ (1 / temperature).

    Arguments
    ---------
    classifier
        `LDA` or `QDA`. None means ``LDA()``, which on scores adds a ridge at the level of the
        noise, and allows for the scores having been fitted to the labels.
    priors
        As for `LDA`. With "equal", a small class counts as much as a large one.
    coding
        "one-hot", or "baek" for the paper's coding, which depends on the class that sorts last.
    calibrate
        With a whole `n_components`, False skips the inner folds, which are most of the cost of a
        fit. The labels stay the same, and the temperature is 1.
    n_components, algorithm, scale, keep, steps, missing, blocks
        As for `PLS`.

    Attributes
    ----------
    classes_
        (G,) the labels, sorted.
    temperature_
        Fitted to rows held out inside `fit`. It changes probabilities, and never a label.
    n_components_, x_mean_, x_scale_, x_weights_, x_rotations_, x_scores_, x_loadings_,
    y_loadings_, x_variance_ratio_, y_variance_ratio_, vip_, selectivity_ratio_, support_,
    n_features_in_, feature_names_in_,
    block_importance_, coef_, intercept_
        As for `PLS`, with the coded labels as Y.

    Example
    -------
    >>> from pls_core import PLSDA
    >>> X, y = [[0, 1], [1, 0], [1, 2], [7, 8], [8, 6], [9, 8]], list("aaabbb")
    >>> PLSDA(1).fit(X, y).predict([[1, 1], [8, 7]]).tolist()
    ['a', 'b']
    """

    n_components: parts.Count = "auto"
    classifier: LDA | QDA | None = None
    algorithm: parts.Algorithm = "nipals"
    scale: parts.Scaled = True
    coding: Literal["one-hot", "baek"] = "one-hot"
    _: KW_ONLY
    priors: Priors = None
    keep: int | None = None
    steps: parts.Steps = None
    missing: parts.Missing = "error"
    blocks: parts.Blocks = None
    calibrate: bool = True

    def learner(self) -> Learner:
        require_choice("coding", self.coding, CODINGS)
        reducer = parts.pls(self.algorithm, self.scale, self.keep, self.missing)
        head = Discriminate(
            on_scores(self.classifier, self.priors),
            self.coding,
            needs_calibration=as_flag("calibrate", self.calibrate),
        )
        return parts.predictor(
            reducer, head, self.n_components, self.steps, self.missing, self.blocks
        )

    temperature_ = attributes.temperature
    x_scores_ = attributes.x_scores
    y_loadings_ = attributes.y_loadings
    y_variance_ratio_ = attributes.y_variance_ratio
    x_weights_ = attributes.x_weights
    vip_ = attributes.vip
    support_ = attributes.support
    selectivity_ratio_ = attributes.selectivity_ratio
    block_importance_ = parts.block_importance
    coef_ = boundaries.class_coef
    intercept_ = boundaries.class_intercept
