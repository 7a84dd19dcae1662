"""Standard normal variate."""

from dataclasses import dataclass

import numpy as np

from ..linalg.arrays import Array, ratio, squares
from ..linalg.standardise import varies
from .observed import centre_rows
from .settings import by_arguments
from .steps import RowStep


@by_arguments
@dataclass(eq=False, repr=False)
class SNV(RowStep):
    """Standard normal variate: each spectrum x becomes (x - mean(x)) / sd(x), or zeros if flat.

    Example
    -------
    >>> from pls_core import SNV, preprocess
    >>> preprocess([SNV()], [[1, 2, 3], [10, 30, 50]]).round(6).tolist()
    [[-1.0, 0.0, 1.0], [-1.0, 0.0, 1.0]]
    """

    def apply(self, spectra: Array) -> Array:
        missing = np.isnan(spectra)
        if not missing.any():
            return _standardise_complete(spectra)
        centred, _ = centre_rows(spectra, ~missing)
        centred *= np.sqrt(ratio((~missing).sum(axis=1) - 1, squares(centred)))[:, None]
        centred[missing] = np.nan
        return centred


def _standardise_complete(spectra: Array) -> Array:
    """In place. The first cell is taken off first, so that an offset costs no digits."""
    p, first = spectra.shape[1], spectra[:, 0].copy()
    spectra -= first[:, None]
    mean = spectra.mean(axis=1)
    spectra -= mean[:, None]
    spread = squares(spectra)
    spectra *= np.sqrt(ratio(p - 1, spread * varies(spread, p, first + mean)))[:, None]
    return spectra
