"""Extended multiplicative scatter correction."""

from dataclasses import dataclass

import numpy as np

from ..core.axis import Axis
from ..core.dataset import Dataset
from ..linalg.arrays import Array, ratio, squares
from .detrend import PolynomialStep
from .msc import mean_spectrum
from .residuals import residuals
from .settings import by_arguments
from .steps import AlongAxis


@by_arguments
@dataclass(eq=False, repr=False)
class EMSC(PolynomialStep):
    """Fit each spectrum as polynomial + b · reference, and give (spectrum - polynomial) / b.

    The reference is the mean training spectrum. A spectrum with none of it becomes flat.

    Arguments
    ---------
    degree
        Of the polynomial in the position, which spans any gaps. 0 is `MSC`.
    axis
        (p,) the positions, if the column names do not give them. With neither, they are even.

    Example
    -------
    >>> from pls_core import EMSC, preprocess
    >>> preprocess([EMSC(1)], [[1, 3, 1, 1], [1, 8, 3, 4]]).round(6).tolist()
    [[1.0, 5.5, 2.0, 2.5], [1.0, 5.5, 2.0, 2.5]]
    """

    def learn(self, data: Dataset) -> "ExtendedScatter":
        curves, axis = self._trends(data.columns)
        return ExtendedScatter(mean_spectrum(data.X, data.row_weights), curves, axis)


@dataclass(frozen=True, eq=False)
class ExtendedScatter(AlongAxis):
    reference: Array
    curves: Array
    axis: Axis | None

    def apply(self, spectra: Array) -> Array:
        missing = np.isnan(spectra) | np.isnan(self.reference)
        reference, gapped = self.reference[None], missing.any()
        if gapped:
            reference, spectra = (np.where(missing, np.nan, x) for x in (reference, spectra))
        bands, result = residuals(reference, self.curves), residuals(spectra, self.curves)
        if gapped:
            bands[missing] = result[missing] = 0
        overlap = np.vecdot(result, bands)
        result *= (ratio(squares(bands), np.abs(overlap)) * np.sign(overlap))[:, None]
        result += reference - bands
        if (flat := overlap == 0).any():
            result[flat] = np.where(missing[flat], np.nan, np.nanmean(self.reference))
        return result
