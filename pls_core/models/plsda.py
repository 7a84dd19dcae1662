"""Partial least squares discriminant analysis."""

from dataclasses import KW_ONLY, dataclass
from typing import Literal

from ..core.learner import Learner
from ..core.parameters import require_choice
from ..discriminant.coding import CODINGS
from ..learners.discriminate import Discriminate
from . import attributes, parts
from .lda import LDA
from .qda import QDA
from .reducing import Reducing
from .roles import Classifier


@dataclass(eq=False, repr=False)
class PLSDA(Classifier, Reducing):
    """PLS on the class labels, then a discriminant on the scores. Probabilities are calibrated.

    classifier
        `LDA` or `QDA`. None means ``LDA(target="identity")``.
    coding
        "one-hot", or "baek" for the paper's coding, which depends on the class that sorts last.
    n_components, algorithm, scale, keep, steps, missing
        As for `PLS`.
    """

    n_components: parts.Count = "auto"
    classifier: LDA | QDA | None = None
    algorithm: parts.Algorithm = "nipals"
    scale: parts.Scaled = True
    coding: Literal["one-hot", "baek"] = "one-hot"
    _: KW_ONLY
    keep: int | None = None
    steps: parts.Steps = None
    missing: parts.Missing = "error"

    def learner(self) -> Learner:
        require_choice("coding", self.coding, CODINGS)
        reducer = parts.pls(self.algorithm, self.scale, self.keep, self.missing)
        head = Discriminate(parts.gaussian(self.classifier), self.coding)
        return parts.predictor(reducer, head, self.n_components, self.steps, self.missing)

    temperature_ = attributes.temperature
    x_scores_ = attributes.x_scores
    y_loadings_ = attributes.y_loadings
    y_variance_ratio_ = attributes.y_variance_ratio
    x_weights_ = attributes.x_weights
    vip_ = attributes.vip
    support_ = attributes.support
    selectivity_ratio_ = attributes.selectivity_ratio
