"""Standard normal variate."""

from dataclasses import dataclass

import numpy as np

from ..linalg.arrays import Array, ratio, squares
from .steps import RowStep, centre_rows


@dataclass(frozen=True)
class SNV(RowStep):
    """Standard normal variate: each spectrum x becomes (x - mean(x)) / sd(x), or zeros if flat.

    Example
    -------
    >>> from pls_core import SNV, preprocess
    >>> preprocess([SNV()], [[1, 2, 3], [10, 30, 50]]).round(6).tolist()
    [[-1.0, 0.0, 1.0], [-1.0, 0.0, 1.0]]
    """

    def apply(self, spectra: Array) -> Array:
        seen = ~np.isnan(spectra)
        centred, _ = centre_rows(spectra, seen)
        centred *= np.sqrt(ratio(seen.sum(axis=1) - 1, squares(centred)))[:, None]
        centred[~seen] = np.nan
        return centred
