"""The role that LDA and QDA share."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from ..core.parameters import is_auto, require
from ..core.text import table
from ..discriminant.gaussian import Gaussian
from ..discriminant.lda import Lda
from ..discriminant.score_lda import ScoreLda
from ..learners.discriminating import Discriminating
from ..linalg.arrays import Array
from . import streaming
from .model import Model
from .roles import Classifier

Amount = float | Literal["auto"]
Shrinkage = float | Literal["auto", "oas"]
Priors = Literal["equal"] | Sequence[float] | Mapping[Any, float] | Array | None
Target = Literal["diagonal", "identity"]


class GaussianClassifier(Classifier):
    partial_fit = streaming.partial_fit

    @property
    def _discriminant(self) -> Any:
        return self.snapshot.fitted

    @property
    def means_(self) -> Array:
        """(G, p)"""
        return np.asarray(self._discriminant.means[0] + self._discriminant.shift)

    @property
    def priors_(self) -> Array:
        return np.asarray(np.exp(self._discriminant.log_priors[0]))

    def summary(self) -> str:
        """A table of the classes."""
        amounts = np.broadcast_to(self._discriminant.rule.shrinkage[0], len(self.classes_))
        return f"{self.snapshot.settings!r}: {self.n_features_in_} variables\n" + table(
            {
                "class": self.classes_.tolist(),
                "prior": [f"{prior:.4f}" for prior in self.priors_],
                "shrinkage": [f"{amount:.4f}" for amount in amounts],
            },
            left=1,
        )


def on_scores(classifier: Any, priors: Any) -> Gaussian:
    """The settings behind the `classifier` and `priors` of a model with components."""
    if classifier is None:
        return ScoreLda(priors=priors)
    learner = classifier.learner() if isinstance(classifier, Model) else None
    if not isinstance(learner, Discriminating):
        raise ValueError(
            f"classifier is {classifier!r}; it must be None, LDA(…) or QDA(…); put any other in "
            "a scikit-learn Pipeline after this model"
        )
    settings = learner.classifier
    if priors is not None:
        require(settings.priors is None, "priors", priors, "None when the classifier has its own")
        settings = replace(settings, priors=priors)
    automatic = isinstance(settings, Lda) and is_auto(settings.shrinkage)
    return ScoreLda(priors=settings.priors) if automatic else settings
