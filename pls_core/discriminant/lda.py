"""Linear discriminant analysis: Gaussian classes that share one covariance Σ.

log density of class g = x'Σ⁻¹μ_g - ½ μ_g'Σ⁻¹μ_g + a term common to all classes
"""

from dataclasses import dataclass

import numpy as np

from ..linalg.arrays import Array
from .class_moments import ClassMoments, Form
from .covariance import invert
from .gaussian import Gaussian


@dataclass(frozen=True)
class LinearRule:
    slopes: Array  # (B, G, d)
    constants: Array  # (B, G)
    shrinkage: Array  # (B, 1)

    def logits(self, rows: Array) -> Array:
        logits: Array = rows @ self.slopes.mT
        logits += self.constants[:, None]
        return logits


class Lda(Gaussian):
    def form(self, n: int, d: int, largest_class: int) -> Form:
        return "rows" if n < d else "pooled"

    def rule(self, moments: ClassMoments) -> LinearRule:
        S = moments.pooled()  # the scatter within classes, over n - G
        inverse = invert(S, moments.total_variance, moments.freedom, self.shrinkage, self.target)
        offsets = moments.means - moments.centre  # μ_g, about the mean of all the rows
        slopes = inverse.precision.solve(offsets[:, None])[:, 0]  # Σ⁻¹μ_g
        constants = -np.vecdot(slopes, offsets / 2 + moments.centre)
        return LinearRule(slopes, constants, inverse.shrinkage)
