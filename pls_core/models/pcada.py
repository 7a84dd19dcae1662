"""Discriminant analysis on principal components."""

from dataclasses import KW_ONLY, dataclass

from ..core.learner import Learner
from ..core.parameters import as_scale
from ..learners.discriminate import Discriminate
from ..reduction.pca import Pca
from . import attributes, parts
from .lda import LDA
from .qda import QDA
from .reducing import Reducing
from .roles import Classifier


@dataclass(eq=False, repr=False)
class PCADA(Classifier, Reducing):
    """PCA, then a discriminant on the scores. The arguments are those of `PLSDA`."""

    n_components: parts.Count = "auto"
    classifier: LDA | QDA | None = None
    scale: parts.Scaled = True
    _: KW_ONLY
    steps: parts.Steps = None
    missing: parts.Missing = "error"

    def learner(self) -> Learner:
        reducer, head = Pca(as_scale(self.scale)), Discriminate(parts.gaussian(self.classifier))
        return parts.predictor(reducer, head, self.n_components, self.steps, self.missing)

    temperature_ = attributes.temperature
    x_scores_ = attributes.x_scores
    y_loadings_ = attributes.y_loadings
    y_variance_ratio_ = attributes.y_variance_ratio
