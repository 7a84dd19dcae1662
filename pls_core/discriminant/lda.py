"""Linear discriminant analysis: Gaussian classes that share one covariance Σ.

log density of class g = x'Σ⁻¹μ_g - ½ μ_g'Σ⁻¹μ_g + a term common to all classes
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..estimator.registry import register
from ..linalg.arrays import Array
from .class_moments import ClassMoments, Form
from .covariance import invert
from .gaussian import Gaussian


@register
@dataclass(frozen=True)
class LinearRule:
    slopes: Array  # (B, G, d)
    constants: Array  # (B, G)
    shrinkage: Array  # (B, 1)

    def logits(self, rows: Array) -> Array:
        logits: Array = rows @ self.slopes.mT
        logits += self.constants[:, None]
        return logits


class LDA(Gaussian[LinearRule]):
    """Linear discriminant analysis. It works when there are more variables than rows.

    shrinkage
        How far, from 0 to 1, the covariance moves toward its target. "auto" is a closed form.
    target
        "diagonal", with which units do not matter, or a multiple of the "identity".
    priors
        None for the classes' frequencies, "equal", or one number for each sorted class.
    """

    def __init__(
        self, shrinkage: float | str = "auto", target: str = "diagonal", priors: Any = None
    ) -> None:
        self.shrinkage = shrinkage
        self.target = target
        self.priors = priors

    def _form(self, n: int, d: int, largest_class: int) -> Form:
        return "rows" if n < d else "pooled"

    def _rule(self, moments: ClassMoments) -> LinearRule:
        inverse = invert(
            moments.pooled(),
            moments.total_variance,
            moments.freedom,
            self.shrinkage,
            self.target,
            with_determinant=False,
        )
        offsets = moments.means - moments.centre
        slopes = inverse.precision.solve(offsets[:, None])[:, 0]
        return LinearRule(
            slopes, -np.vecdot(slopes, offsets / 2 + moments.centre), inverse.shrinkage
        )

    def _contrast(self, by_class: Array) -> Array:
        return by_class if len(by_class) > 2 else by_class[1:] - by_class[:1]

    @property
    def coef_(self) -> Array:
        """(G, p); with two classes (1, p), for the log odds of the second."""
        return self._contrast(self._state.rule.slopes[0])

    @property
    def intercept_(self) -> Array:
        state = self._state
        return self._contrast(
            state.rule.constants[0] + state.log_priors[0] - state.rule.slopes[0] @ state.shift
        )

    @property
    def shrinkage_(self) -> float:
        return float(self._state.rule.shrinkage[0, 0])
