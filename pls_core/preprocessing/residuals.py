"""What is left of each spectrum after a least-squares fit of a few curves."""

import numpy as np

from ..linalg import memory, tolerances
from ..linalg.arrays import Array, squares
from ..linalg.standardise import varies


def polynomials(positions: Array, degree: int) -> Array:
    """(degree + 1, p) orthonormal curves that span the polynomials at these positions."""
    places = 2 * (positions - positions.min()) / (np.ptp(positions) or 1) - 1
    return np.asarray(np.linalg.qr(np.polynomial.legendre.legvander(places, degree))[0].T)


def residuals(spectra: Array, curves: Array) -> Array:
    """(m, p) less their fits by orthonormal (k, p) curves, each over its observed cells.

    A row that the curves fit but for rounding gives exact zeros. NaN stays NaN.
    """
    sizes = squares(spectra)
    left: Array = (spectra @ curves.T) @ curves
    np.subtract(spectra, left, out=left)
    left[~varies(squares(left), 1, np.sqrt(sizes))] = 0
    gapped = np.flatnonzero(np.isnan(sizes))
    for part in memory.chunks(len(gapped), 3 * curves.size, memory.BLOCK):
        left[gapped[part]] = _of_gapped(spectra[gapped[part]], curves)
    return left


def _of_gapped(spectra: Array, curves: Array) -> Array:
    seen = ~np.isnan(spectra)
    values = np.where(seen, spectra, 0)
    U, lengths, _ = np.linalg.svd(curves.T * seen[..., None], full_matrices=False)
    U *= lengths[:, None] > tolerances.NOISE
    left = (values - (U @ (U.mT @ values[..., None]))[..., 0]) * seen
    left[~varies(squares(left), 1, np.sqrt(squares(values)))] = 0
    return np.where(seen, left, np.nan)
