"""The inverse of a Cholesky factor, which NumPy has no routine for."""

import numpy as np

from .arrays import Array, diagonal_view

_MAX_ROWS_INVERTED_DIRECTLY = 48
_PANEL = 128  # columns or rows of a triangle that are multiplied at a time


def inverse_cholesky_factor(matrix: Array, ridge: float) -> Array:
    """Return the lower triangular F with F'F = (matrix + ridge·I)⁻¹. The matrix is overwritten."""
    diagonal_view(matrix)[...] += ridge
    return _invert_lower_triangle(np.linalg.cholesky(matrix.T))  # LAPACK wants columns


def _invert_lower_triangle(L: Array) -> Array:
    """Invert a lower triangular matrix in place, and return it.

    It works by halves, and multiplies them in panels that skip their zeros. NumPy's own inverse
    cannot use the zeros, and takes several times as long.
    """
    if len(L) <= _MAX_ROWS_INVERTED_DIRECTLY:
        L[...] = np.linalg.inv(L)
        return L
    half = len(L) // 2
    first, second = _invert_lower_triangle(L[:half, :half]), _invert_lower_triangle(L[half:, half:])
    corner, product = L[half:, :half], np.empty((len(second), half))
    for start in range(0, half, _PANEL):
        panel = slice(start, start + _PANEL)
        np.matmul(corner[:, start:], first[start:, panel], out=product[:, panel])
    product *= -1
    for start in range(0, len(second), _PANEL):
        stop = start + _PANEL
        np.matmul(second[start:stop, :stop], product[:stop], out=corner[start:stop])
    return L
