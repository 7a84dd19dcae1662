"""Linear discriminant analysis."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..core.learner import Learner
from ..core.output import framed
from ..discriminant.fisher import Fisher
from ..discriminant.lda import Lda
from ..learners.discriminating import Discriminating
from ..linalg import blocks
from ..linalg.arrays import Array, ratio
from . import transforming
from .gaussian import GaussianClassifier, Priors, Shrinkage, Target


@dataclass(eq=False, repr=False)
class LDA(GaussianClassifier):
    """Linear discriminant analysis. It works when there are more variables than rows.

    log P(class g) = x'Σ⁻¹μ_g - ½ μ_g'Σ⁻¹μ_g + log prior_g, up to a term that the classes share.
    Σ = (1 - shrinkage) S + shrinkage · target, where S is the pooled covariance within classes.

    Arguments
    ---------
    shrinkage
        How far, from 0 to 1, the covariance moves toward its target. "oas" is a closed form for
        that. "auto" is "oas", and also allows for the noise in the classes' means.
    target
        "diagonal", with which units do not matter, or a multiple of the "identity".
    priors
        None for the classes' frequencies, "equal", one number for each sorted class, or a
        mapping from the classes to numbers.

    Attributes
    ----------
    classes_, means_, priors_
        (G,) the sorted labels, (G, p) their means and (G,) their priors.
    coef_, intercept_
        (G, p) and (G,) the linear rule. Two classes have one row: the log odds of the second.
    scalings_, explained_variance_ratio_
        (p, K) the directions of `transform`, and (K,) each one's share of the spread between
        the classes. K is the rank of their means, so at most G - 1.
    shrinkage_
        The amount used.
    n_features_in_, feature_names_in_
        The number of columns of X, and their names if it was a frame.

    Example
    -------
    >>> from pls_core import LDA
    >>> X, y = [[0, 1], [1, 0], [1, 2], [7, 8], [8, 6], [9, 8]], list("aaabbb")
    >>> LDA().fit(X, y).predict([[1, 1], [8, 7]]).tolist()
    ['a', 'b']
    """

    shrinkage: Shrinkage = "auto"
    target: Target = "diagonal"
    priors: Priors = None

    def learner(self) -> Learner:
        return Discriminating(Lda(self.shrinkage, self.target, self.priors))

    def _contrast(self, by_class: Array) -> Array:
        return by_class if len(by_class) > 2 else by_class[1:] - by_class[:1]

    @property
    def coef_(self) -> Array:
        """(G, p); with two classes (1, p), for the log odds of the second."""
        return self._contrast(self._discriminant.rule.slopes[0])

    @property
    def intercept_(self) -> Array:
        state = self._discriminant
        return self._contrast(
            state.rule.constants[0] + state.log_priors[0] - state.rule.slopes[0] @ state.shift
        )

    def transform(self, X: Any) -> Array:
        """Fisher's coordinates, ``(X - priors_ @ means_) @ scalings_``: of variance 1 under Σ."""
        fisher = Fisher.of(self._discriminant)
        scores = self.snapshot.for_rows(
            X, lambda rows: blocks.stack_blocks(rows, fisher.coordinates)
        )
        return framed(scores, X, self.output_format, lambda: self.get_feature_names_out().tolist())

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> Array:
        """The names of the columns that `transform` gives."""
        return transforming.numbered_names(self, self.scalings_.shape[1], input_features)

    fit_transform = transforming.fit_transform
    set_output = transforming.set_output
    output_format = transforming.output_format

    @property
    def scalings_(self) -> Array:
        return Fisher.of(self._discriminant).directions.T

    @property
    def explained_variance_ratio_(self) -> Array:
        separations = Fisher.of(self._discriminant).separations
        return ratio(separations, separations.sum())

    @property
    def shrinkage_(self) -> float:
        return float(self._discriminant.rule.shrinkage[0, 0])
