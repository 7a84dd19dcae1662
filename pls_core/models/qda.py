"""Quadratic discriminant analysis."""

from dataclasses import dataclass

import numpy as np

from ..core.learner import Learner
from ..discriminant.qda import Qda
from ..learners.discriminating import Discriminating
from ..linalg.arrays import Array
from .gaussian import Amount, GaussianClassifier, Priors, Shrinkage, Target


@dataclass(eq=False, repr=False)
class QDA(GaussianClassifier):
    """Quadratic discriminant analysis. It works when a class has fewer rows than variables.

    log P(class g) = -½ (x - μ_g)'Σ_g⁻¹(x - μ_g) - ½ log |Σ_g| + log prior_g, up to a shared term.
    Σ_g is (1 - pooling) S_g + pooling S, shrunk toward its target.

    Arguments
    ---------
    pooling
        How far, from 0 to 1, each class's covariance moves toward the pooled one. "auto" is a
        closed form. A class with one row always takes the pooled one.
    shrinkage, target, priors
        As for `LDA`, for each class. With no pooling and no shrinkage, the zero eigenvalues of
        a singular covariance become 1e-8 of the mean of the others.

    Attributes
    ----------
    pooling_, shrinkage_
        (G,) the amounts used.
    classes_, means_, priors_, n_features_in_, feature_names_in_
        As for `LDA`.

    Example
    -------
    >>> from pls_core import QDA
    >>> X, y = [[-1], [0], [1], [-9], [0], [9]], ["tight"] * 3 + ["wide"] * 3
    >>> QDA(pooling=0).fit(X, y).predict([[-6], [0], [6]]).tolist()
    ['wide', 'tight', 'wide']
    """

    pooling: Amount = "auto"
    shrinkage: Shrinkage = "auto"
    target: Target = "diagonal"
    priors: Priors = None

    def learner(self) -> Learner:
        return Discriminating(Qda(self.shrinkage, self.target, self.priors, self.pooling))

    @property
    def pooling_(self) -> Array:
        """(G,) the amounts used."""
        rule = self._discriminant.rule  # a linear one, if every class is wholly pooled
        return (
            np.asarray(rule.pooling[0]) if hasattr(rule, "pooling") else np.ones(len(self.classes_))
        )

    @property
    def shrinkage_(self) -> Array:
        return np.broadcast_to(self._discriminant.rule.shrinkage[0], len(self.classes_)).copy()
