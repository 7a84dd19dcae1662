"""Multiplicative scatter correction."""

import operator
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..core.columns import Columns
from ..core.dataset import Dataset
from ..linalg import blocks
from ..linalg.arrays import Array, Source, ratio, squares
from .observed import centre_rows
from .settings import by_arguments
from .steps import RowStep

# Spectra of one kind correlate with their reference near 1, and their derivatives near 0.
_LEAST_CORRELATION = 0.5
# Enough to average out noise, without another pass over a large X.
_ROWS_CHECKED = 256


@by_arguments
@dataclass(eq=False, repr=False)
class MSC(RowStep):
    """Fit each spectrum as a + b · reference, and replace it by (spectrum - a) / b.

    A flat spectrum stays flat.

    Arguments
    ---------
    reference
        (p,) a spectrum, or None for the mean of the training ones. It is used as given, so
        it must resemble the spectra after any earlier steps.

    Example
    -------
    >>> from pls_core import MSC, preprocess
    >>> preprocess([MSC()], [[1, 2, 4], [5, 8, 14]]).round(6).tolist()
    [[3.0, 5.0, 9.0], [3.0, 5.0, 9.0]]
    """

    reference: Array | None = None

    def learn(self, data: Dataset) -> "MSC":
        return MSC(mean_spectrum(data.X, data.row_weights))

    def stretch(self, data: Dataset) -> tuple[Array, Callable[[Array], Array]] | None:
        rows = np.asarray(data.X, dtype=float)
        centred = centre_rows(rows, np.ones(rows.shape, bool))[0]
        reference = centred.mean(axis=0)
        overlaps, size = centred @ reference, squares(reference)
        if not (overlaps > _LEAST_CORRELATION * np.sqrt(squares(centred) * size)).all():
            return None  # NaN too
        base = centred * (size / overlaps)[:, None]

        def factors(weights: Array) -> Array:
            references = weights / weights.sum(axis=1, keepdims=True) @ centred
            return np.asarray(
                squares(references)[:, None] / size * overlaps / (references @ centred.T)
            )

        return base, factors

    def fixed(self, columns: Columns) -> "MSC | None":
        if self.reference is None:
            return None
        reference = np.array(self.reference, dtype=float)
        if reference.shape != (columns.count,) or not np.isfinite(reference).all():
            raise ValueError(
                f"the reference of MSC must be {columns.count} finite numbers, one for "
                "each column of X; pass one spectrum, or none to use the mean"
            )
        return MSC(reference)

    def check(self, data: Dataset) -> None:
        rows = np.flatnonzero(data.row_weights)[:_ROWS_CHECKED]
        sums, counts = _observed_sums(np.asarray(data.X[rows], float), data.row_weights[rows])
        pair = np.stack([ratio(sums, counts), np.asarray(self.reference, float)])
        centred, _ = centre_rows(pair, np.broadcast_to(counts > 0, pair.shape))
        lengths = np.sqrt(squares(centred))
        correlation = float(ratio(centred[0] @ centred[1], lengths.prod()))
        if 0 < lengths[0] < np.inf and correlation < _LEAST_CORRELATION:
            raise ValueError(
                "the reference of MSC does not resemble the spectra at that step: its correlation "
                f"with their mean is {correlation:.2f}. It is used as given, so put MSC first, "
                "pass preprocess(earlier_steps, [reference])[0], or use MSC() for their mean"
            )

    def apply(self, spectra: Array) -> Array:
        references = np.broadcast_to(np.asarray(self.reference), spectra.shape)
        seen = ~np.isnan(spectra + references)
        centred, _ = centre_rows(spectra, seen)
        reference, level = centre_rows(references, seen)
        overlap = np.vecdot(centred, reference)
        centred *= (ratio(squares(reference), np.abs(overlap)) * np.sign(overlap))[:, None]
        return np.where(seen, centred + level, np.nan)


def mean_spectrum(X: Source, weights: Array) -> Array:
    """(p,) of the observed cells; NaN for a column that has none."""
    sums, counts = blocks.reduce_blocks(X, _observed_sums, operator.iadd, weights)
    return ratio(sums, counts, np.nan)


def _observed_sums(block: Array, weights: Array) -> Array:
    seen = ~np.isnan(block)
    return np.stack([weights @ np.where(seen, block, 0), weights @ seen])
