"""Standard normal variate."""

from dataclasses import dataclass

import numpy as np

from ..linalg.arrays import Array, ratio, squares
from .steps import RowStep, centre_rows


@dataclass(frozen=True)
class SNV(RowStep):
    """Give each spectrum a mean of 0 and a standard deviation of 1. A flat one becomes zeros."""

    def apply(self, spectra: Array) -> Array:
        seen = ~np.isnan(spectra)
        centred, _ = centre_rows(spectra, seen)
        centred *= np.sqrt(ratio(seen.sum(axis=1) - 1, squares(centred)))[:, None]
        centred[~seen] = np.nan
        return centred
