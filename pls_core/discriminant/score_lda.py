"""LDA for scores, which were fitted to the very rows that it learns from.

Σ = S + ρ B'B. The ridge ρ is at the level of the noise that the components leave in X, so it
restores what fitting took from S without drowning the small components that separate spectra.

A direction is b = Z'a for some mix a of the rows. A training row's score then exceeds that of a
new row like it by τa, where τ is the noise in one row, summed over the variables.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..linalg import tolerances
from ..linalg.arrays import Array, diagonal, ratio
from ..reduction.geometry import Geometry
from .class_moments import ClassMoments, Form, ScoreNoise, class_means
from .gaussian import Gaussian
from .lda import LinearRule, linear_rule
from .optimism import Optimism
from .units import Units

# The ridge, in variances of the noise: one for a new row's own, and one for the error in S.
_RIDGE = 2.0


class ScoreLda(Gaussian):
    def form(self, n: int, d: int, largest_class: int) -> Form:
        return "pooled"

    def rule(self, moments: ClassMoments) -> LinearRule:
        noise, total = moments.noise, moments.total_variance[:, 0]
        assert noise is not None and moments.scatter is not None
        covariance = moments.scatter[:, 0] * moments.pooled_factor[..., None]
        covariance += noise.ridges[:, -1, None, None] * noise.overlaps
        diagonal(covariance)[...] += np.where(total > 0, tolerances.TARGET_FLOOR * total, 1.0)
        slopes = np.linalg.solve(covariance, (moments.means - moments.centre).mT).mT
        errors = noise.mixes * noise.floors[:, -1, None, None]  # e_g, in the scores
        common = moments.shares[:, None] @ errors
        optimism = Optimism(np.vecdot(slopes, errors), np.vecdot(slopes, common), noise.variables)
        return linear_rule(moments, slopes, np.zeros((len(slopes), 1)), optimism)


@dataclass(frozen=True)
class Leftover:
    """What the first 1, 2, … K components leave of X. Arrays are (B, K)."""

    between: Array  # its sum of squares between units
    freedom: Array  # the weight of the units that it is spread over
    within: Array  # its variance within units
    sizes: Array  # (B, G) the weight of the unit that a row of each class is in, on average

    @classmethod
    def of_rows(cls, geometry: Geometry, counts: Array) -> "Leftover":
        freedom = counts.sum(axis=1, keepdims=True) - 1 - geometry.used
        return cls(geometry.left, freedom, np.zeros(freedom.shape), np.ones(counts.shape))

    def of_units(
        self,
        geometry: Geometry,
        units: Units,
        scores: Array,
        codes: Array,
        weights: Array,
        inner: Array,
    ) -> "Leftover":
        """`inner` is the sum of squares within units. Fits with many units keep their rows."""
        sizes, total = units.sizes(weights), weights.sum(axis=1, keepdims=True)
        heavy = weights * sizes
        taken = ratio((heavy[:, None] @ units.means(scores, weights) ** 2)[:, 0], geometry.energy)
        freedom = total - heavy.sum(axis=1, keepdims=True) / total - taken.cumsum(axis=1)
        by_class = class_means(sizes[..., None], codes, weights, self.sizes.shape[1])[1][..., 0]
        few = np.count_nonzero(units.sums(weights), axis=1, keepdims=True) <= geometry.variables
        found = self.between - inner, freedom, inner / total, by_class
        return Leftover(*(np.where(few, *pair) for pair in zip(found, vars(self).values())))


def with_noise(
    moments: ClassMoments, geometry: Geometry, left: Leftover, responses: Array | None
) -> ClassMoments:
    """`responses` (G, q) is the coding of the classes, if the components were fitted to it."""
    count, p = moments.counts.sum(axis=1, keepdims=True), geometry.variables
    # Once the components have used up the rows, the last estimate of the noise stands.
    known = left.freedom > tolerances.RESOLVED * count
    last = np.maximum.accumulate(known * np.arange(known.shape[1]), axis=1)
    floors = ratio(np.maximum(left.between, 0) * known, left.freedom)
    floors = np.take_along_axis(floors, last, axis=1) * (geometry.used < p)
    # With more rows than variables S is ever surer, and the ridge fades.
    ridges = _RIDGE * np.minimum(p / count, 1) * ratio(floors + left.within, p - geometry.used)
    mixes = geometry.mixes(moments.means, responses, moments.shares) * left.sizes[..., None]
    return replace(moments, noise=ScoreNoise(geometry.overlaps, ridges, floors, mixes, p))
