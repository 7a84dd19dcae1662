"""Linear discriminant analysis: Gaussian classes that share one covariance Σ.

log density of class g = x'Σ⁻¹μ_g - ½ μ_g'Σ⁻¹μ_g + a term common to all classes
"""

from dataclasses import dataclass

import numpy as np

from ..core.parameters import is_auto
from ..linalg import tolerances
from ..linalg.arrays import Array, ratio
from .class_moments import ClassMoments, Form
from .covariance import Dense, Inverse, Span, invert
from .gaussian import Gaussian
from .optimism import Optimism


@dataclass(frozen=True)
class LinearRule:
    slopes: Array  # (B, G, d)
    constants: Array  # (B, G)
    shrinkage: Array  # (B, 1)
    tempering: Array | None = None  # (B, 1) a factor that the slopes and constants include

    def logits(self, rows: Array) -> Array:
        logits: Array = rows @ self.slopes.mT
        logits += self.constants[:, None]
        return logits


class Lda(Gaussian):
    def form(self, n: int, d: int, largest_class: int) -> Form:
        return "rows" if n < d else "pooled"

    def rule(self, moments: ClassMoments) -> LinearRule:
        S = moments.pooled()  # the scatter within classes, over n - G
        total = moments.yardstick(self.shrinkage)
        inverse = invert(S, total, moments.freedom, self.shrinkage, self.target)
        offsets = moments.means - moments.centre  # μ_g, about the mean of all the rows
        slopes = inverse.precision.solve(offsets[:, None])[:, 0]  # Σ⁻¹μ_g
        optimism = self._optimism(moments, S, inverse, slopes) if is_auto(self.shrinkage) else None
        return linear_rule(moments, slopes, inverse.shrinkage, optimism)

    def _optimism(
        self, moments: ClassMoments, S: Dense | Span, inverse: Inverse, slopes: Array
    ) -> Optimism:
        """A mean of n units errs by θ / n in the metric of Σ⁻¹, where θ is a new unit's error.

        θ = df / c, with df = tr(Σ⁻¹S) and c = 1 - (1 - λ) df / ν: one less the mean leverage.
        """
        counts, amount, units = moments.counts, inverse.shrinkage, moments.units
        n, classes = counts.sum(axis=1, keepdims=True), (counts > 0).sum(axis=1, keepdims=True)
        count, sizes = (units.count, units.sizes) if units else (n, (counts > 0) * 1.0)
        distances, others = np.asarray(inverse.trace) / moments.pooled_factor, count - classes
        if units and units.rows is not None and units.others is not None:  # each has its own
            distances, others = inverse.precision.distances(units.rows[None, None])[0], units.others
        leverages = ratio((1 - amount) * distances * moments.pooled_factor, others)
        held_out = (
            distances * (others > tolerances.TIE) / np.maximum(1 - leverages, tolerances.NOISE)
        )
        distances, held_out = (part.sum(axis=1, keepdims=True) for part in (distances, held_out))
        freedom, c = n - sizes.sum(axis=1, keepdims=True), ratio(distances, held_out, otherwise=1.0)
        theta = ratio(held_out, freedom)
        if self.target == "diagonal":  # the inverse of an estimated variance is too large
            theta *= 1 + 2 * amount * ratio(np.vecdot(moments.shares, sizes)[:, None], freedom)
        errors, apparent = (
            theta * ratio(sizes, counts),
            np.vecdot(slopes, moments.means - moments.centre),
        )
        along = np.vecdot(counts, S.along(slopes[:, None])[:, 0])
        spread = ratio(along, np.vecdot(counts, apparent))[:, None] / c**2
        variables = np.count_nonzero(moments.total_variance, axis=2)
        return Optimism(errors * (1 - moments.shares), errors * moments.shares, variables, spread)


def linear_rule(
    moments: ClassMoments, slopes: Array, shrinkage: Array, optimism: Optimism | None
) -> LinearRule:
    apparent = np.vecdot(slopes, moments.means - moments.centre)  # μ_g'Σ⁻¹μ_g
    constants = -apparent / 2 - np.vecdot(slopes, moments.centre)
    if optimism is None:
        return LinearRule(slopes, constants, shrinkage)
    lift, factor = optimism.allowed_for(apparent, moments.counts)
    return LinearRule(slopes * factor[..., None], (constants + lift) * factor, shrinkage, factor)
