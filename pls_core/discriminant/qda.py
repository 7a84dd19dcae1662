"""Quadratic discriminant analysis: Gaussian classes, each with its own covariance.

Σ_g = (1 - pooling) S_g + pooling S, then shrunk toward its target
log density of class g = -½ (x - μ_g)'Σ_g⁻¹(x - μ_g) - ½ log |Σ_g|
"""

from dataclasses import dataclass

import numpy as np

from ..core.parameters import is_auto, is_share, require
from ..linalg import memory, tolerances
from ..linalg.arrays import Array, ratio
from .class_moments import ClassMoments, Form
from .covariance import Precision, invert, target_units
from .gaussian import Gaussian
from .lda import Lda, LinearRule


@dataclass(frozen=True)
class QuadraticRule:
    means: Array  # (B, G, d)
    precisions: tuple[Precision, ...]  # of successive runs of classes
    log_determinants: Array  # (B, G)
    pooling: Array  # (B, G)
    shrinkage: Array  # (B, G)

    def logits(self, rows: Array) -> Array:
        fits, h, d = rows.shape
        logits, end = np.empty((fits, self.means.shape[1], h)), 0
        for precision in self.precisions:
            start, end = end, end + precision.classes
            for part in memory.chunks(h, fits * (end - start) * d, memory.BLOCK // 4):
                means = self.means[:, start:end, None]
                logits[:, start:end, part] = precision.distances(rows[:, None, part] - means)
        logits += self.log_determinants[..., None]
        logits *= -0.5
        return logits.mT


@dataclass(frozen=True, eq=False)
class Qda(Gaussian):
    pooling: float | str = "auto"

    def __post_init__(self) -> None:
        super().__post_init__()
        fits = is_auto(self.pooling) or is_share(self.pooling)
        require(fits, "pooling", self.pooling, '"auto" or a number from 0 to 1')

    def form(self, n: int, d: int, largest_class: int) -> Form:
        return "rows" if (largest_class if self.pooling == 0 else n) < d else "by class"

    def rule(self, moments: ClassMoments) -> QuadraticRule | LinearRule:
        own_freedom = np.maximum(moments.counts - 1, 0)
        pooling: Array | float | str = self.pooling
        if isinstance(pooling, str):
            pooling = self._automatic_pooling(moments, own_freedom)
        pooling = np.where(own_freedom > 0, pooling, moments.counts > 0)
        wide = moments.units or (
            moments.counts.sum() <= np.count_nonzero(moments.total_variance[0])
        )
        if self.counts_units and wide and (pooling == (moments.counts > 0)).all():
            return Lda(self.shrinkage, self.target).rule(moments)  # which allows for noisy means
        # Σ_g = own · the class's scatter + shared · all the classes' scatter
        own, shared = ratio(1 - pooling, own_freedom), pooling * moments.pooled_factor
        # The blend varies as a covariance with this many degrees of freedom would.
        freedom = ratio(moments.freedom > 0, own * (1 - pooling) + shared * (2 - pooling))
        cells = moments.cells_per_class(bool(shared.any()))
        inverses = [
            invert(
                moments.blend(own[:, run], shared[:, run], run),
                moments.yardstick(self.shrinkage),
                freedom[:, run],
                self.shrinkage,
                self.target,
                with_determinant=True,
            )
            for run in memory.chunks(own.shape[1], cells, memory.BLOCK)
        ]
        precisions = tuple(inverse.precision for inverse in inverses)
        log_determinants = np.hstack([np.asarray(inverse.log_determinant) for inverse in inverses])
        shrinkage = np.hstack([inverse.shrinkage for inverse in inverses])
        return QuadraticRule(moments.means, precisions, log_determinants, pooling, shrinkage)

    def _automatic_pooling(self, moments: ClassMoments, own_freedom: Array) -> Array:
        """The share of the distance from S_g to S that sampling error alone would give."""
        factor, own = moments.pooled_factor, ratio(1.0, own_freedom)
        variances = moments.within.sum(axis=1, keepdims=True) * factor[..., None]
        units = target_units(variances, moments.total_variance, self.target)
        with_itself, with_all = moments.overlaps(units)
        square, trace = with_itself * own**2, np.vecdot(moments.within, units) * own
        pooled_square = with_all.sum(axis=1, keepdims=True) * factor**2
        distance = square - 2 * with_all * own * factor + pooled_square
        units_of_class = (
            ratio(moments.counts, moments.units.sizes) if moments.units else own_freedom + 1
        )
        has_spread = trace > tolerances.ZERO_EIGENVALUE  # else it says nothing of its shape
        share = ratio(square + trace**2, units_of_class * distance * has_spread, otherwise=1.0)
        return np.minimum(share, 1.0)
