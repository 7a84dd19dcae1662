"""Fisher's coordinates: the directions v that maximise v'Bv with v'Σv = 1.

B = D'D, where D holds the classes' means about their centre, times the roots of the priors.
Each v is Σ⁻¹D'u for an eigenvector u of the G by G matrix DΣ⁻¹D'. A linear rule already holds
Σ⁻¹ times the means, so Σ itself is never needed.
"""

from dataclasses import dataclass

import numpy as np

from ..linalg import tolerances
from ..linalg.arrays import Array, ratio, require_finite
from .gaussian import Discriminant
from .lda import LinearRule


@dataclass(frozen=True)
class Fisher:
    shift: Array  # (d,)
    centre: Array  # (d,) about the shift
    directions: Array  # (K, d)
    separations: Array  # (K,) v'Bv, falling

    @classmethod
    def of(cls, fitted: Discriminant) -> "Fisher":
        """Of a batch of one. K is the rank of B."""
        rule, priors, means = fitted.rule, np.exp(fitted.log_priors[0]), fitted.means[0]
        assert isinstance(rule, LinearRule)
        slopes = rule.slopes[0] if rule.tempering is None else ratio(rule.slopes[0], rule.tempering)
        centre, roots = priors @ means, np.sqrt(priors)[:, None]
        solved = roots * (slopes - priors @ slopes)  # D Σ⁻¹
        values, vectors = np.linalg.eigh(solved @ (roots * (means - centre)).T)
        real = np.flatnonzero(values > tolerances.ZERO_EIGENVALUE * abs(values[-1]))
        kept = real[::-1][: min(np.count_nonzero(priors) - 1, len(centre))]
        vectors = vectors[:, kept]
        # The last class that is off the centre gets the positive side, whatever the units of X.
        last = (np.abs(vectors) > tolerances.TIE**0.5).cumsum(axis=0).argmax(axis=0)
        vectors *= np.sign(vectors[last, np.arange(len(kept))]) / np.sqrt(values[kept])
        return cls(fitted.shift, centre, vectors.T @ solved, values[kept])

    def coordinates(self, rows: Array) -> Array:
        """(m, K)"""
        centred = rows - self.shift
        centred -= self.centre
        require_finite(scores := centred @ self.directions.T)
        return np.asarray(scores)
