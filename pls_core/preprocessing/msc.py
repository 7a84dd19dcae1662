"""Multiplicative scatter correction."""

import operator
from dataclasses import dataclass

import numpy as np

from ..estimator.registry import register
from ..linalg import blocks
from ..linalg.arrays import Array, Source, ratio, squares
from .steps import Step, centre_rows


@register
@dataclass(frozen=True, eq=False, repr=False)
class MSC(Step):
    """Fit each spectrum as a + b · reference, and replace it by (spectrum - a) / b.

    The reference is the mean training spectrum unless one is given. A flat spectrum stays flat.
    """

    reference: Array | None = None

    @property
    def learns(self) -> bool:
        return self.reference is None

    def learned(self, X: Source, weights: Array) -> "MSC":
        if self.reference is None:
            sums, counts = blocks.reduce_blocks(X, _observed_sums, operator.iadd, weights)
            return MSC(ratio(sums, counts, np.nan))
        reference = np.array(self.reference, dtype=float)
        if reference.shape != X.shape[1:] or not np.isfinite(reference).all():
            raise ValueError(
                f"the reference of MSC must be {X.shape[1]} finite numbers, one for "
                "each column of X; pass one spectrum, or none to use the mean"
            )
        return MSC(reference)

    def apply(self, spectra: Array) -> Array:
        references = np.broadcast_to(np.asarray(self.reference), spectra.shape)
        seen = ~np.isnan(spectra + references)
        centred, _ = centre_rows(spectra, seen)
        reference, level = centre_rows(references, seen)
        overlap = np.vecdot(centred, reference)
        centred *= (ratio(squares(reference), np.abs(overlap)) * np.sign(overlap))[:, None]
        return np.where(seen, centred + level, np.nan)

    def __repr__(self) -> str:
        return "MSC()" if self.reference is None else "MSC(reference=...)"


def _observed_sums(block: Array, weights: Array) -> Array:
    seen = ~np.isnan(block)
    return np.stack([weights @ np.where(seen, block, 0), weights @ seen])
