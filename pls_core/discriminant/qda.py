"""Quadratic discriminant analysis: Gaussian classes, each with its own covariance.

Σ_g = (1 - pooling) S_g + pooling S, then shrunk toward its target
log density of class g = -½ (x - μ_g)'Σ_g⁻¹(x - μ_g) - ½ log |Σ_g|
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..estimator.parameters import is_auto, is_share, require
from ..estimator.registry import register
from ..linalg import memory, tolerances
from ..linalg.arrays import Array, ratio
from .class_moments import ClassMoments, Form
from .covariance import Precision, invert, target_units
from .gaussian import Gaussian


@register
@dataclass(frozen=True)
class QuadraticRule:
    means: Array  # (B, G, d)
    precisions: tuple[Precision, ...]  # of successive runs of classes
    ends: tuple[int, ...]  # where each run ends
    log_determinants: Array  # (B, G)
    pooling: Array  # (B, G)
    shrinkage: Array  # (B, G)

    def logits(self, rows: Array) -> Array:
        fits, h, d = rows.shape
        logits = np.empty((fits, self.ends[-1], h))
        for precision, start, end in zip(self.precisions, (0, *self.ends), self.ends):
            for part in memory.chunks(h, fits * (end - start) * d, memory.BLOCK // 4):
                logits[:, start:end, part] = precision.distances(
                    rows[:, None, part] - self.means[:, start:end, None]
                )
        logits += self.log_determinants[..., None]
        logits *= -0.5
        return logits.mT


class QDA(Gaussian[QuadraticRule]):
    """Quadratic discriminant analysis. It works when a class has fewer rows than variables.

    pooling
        How far, from 0 to 1, each class's covariance moves toward the pooled one. "auto" is a
        closed form. A class with one row always takes the pooled one.
    shrinkage, target, priors
        As for `LDA`, for each class. With no pooling and no shrinkage, the zero eigenvalues of
        a singular covariance become 1e-8 of the mean of the others.
    """

    def __init__(
        self,
        pooling: float | str = "auto",
        shrinkage: float | str = "auto",
        target: str = "diagonal",
        priors: Any = None,
    ) -> None:
        self.pooling = pooling
        self.shrinkage = shrinkage
        self.target = target
        self.priors = priors

    def _check_parameters(self) -> None:
        super()._check_parameters()
        require(
            is_auto(self.pooling) or is_share(self.pooling),
            "pooling",
            self.pooling,
            '"auto" or a number from 0 to 1',
        )

    def _form(self, n: int, d: int, largest_class: int) -> Form:
        return "rows" if (largest_class if self.pooling == 0 else n) < d else "by class"

    def _rule(self, moments: ClassMoments) -> QuadraticRule:
        own_freedom = np.maximum(moments.counts - 1, 0)
        pooling = (
            self._automatic_pooling(moments, own_freedom)
            if isinstance(self.pooling, str)
            else self.pooling
        )
        pooling = np.where(own_freedom > 0, pooling, moments.counts > 0)
        own, shared = ratio(1 - pooling, own_freedom), pooling * moments.pooled_factor
        # The blend varies as a covariance with this many degrees of freedom would.
        freedom = ratio(moments.freedom > 0, own * (1 - pooling) + shared * (2 - pooling))
        runs = list(
            memory.chunks(own.shape[1], moments.cells_per_class(bool(shared.any())), memory.BLOCK)
        )
        inverses = [
            invert(
                moments.blend(own[:, run], shared[:, run], run),
                moments.total_variance,
                freedom[:, run],
                self.shrinkage,
                self.target,
                with_determinant=True,
            )
            for run in runs
        ]
        return QuadraticRule(
            moments.means,
            tuple(inverse.precision for inverse in inverses),
            tuple(run.stop for run in runs),
            np.hstack([np.asarray(inverse.log_determinant) for inverse in inverses]),
            pooling,
            np.hstack([inverse.shrinkage for inverse in inverses]),
        )

    def _automatic_pooling(self, moments: ClassMoments, own_freedom: Array) -> Array:
        """The share of the distance from S_g to S that sampling error alone would give."""
        factor, own = moments.pooled_factor, ratio(1.0, own_freedom)
        variances = moments.within.sum(axis=1, keepdims=True) * factor[..., None]
        units = target_units(variances, moments.total_variance, self.target)
        with_itself, with_all = moments.overlaps(units)
        square, trace = with_itself * own**2, np.vecdot(moments.within, units) * own
        distance = (
            square - 2 * with_all * own * factor + with_all.sum(axis=1, keepdims=True) * factor**2
        )
        has_spread = trace > tolerances.ZERO_EIGENVALUE  # else it says nothing of its shape
        return np.minimum(
            ratio(square + trace**2, (own_freedom + 1) * distance * has_spread, otherwise=1.0), 1.0
        )

    @property
    def pooling_(self) -> Array:
        """(G,) the amounts used."""
        return np.asarray(self._state.rule.pooling[0])

    @property
    def shrinkage_(self) -> Array:
        return np.asarray(self._state.rule.shrinkage[0])
