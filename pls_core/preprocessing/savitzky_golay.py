"""Savitzky–Golay smoothing and derivatives."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.parameters import is_count, require
from ..linalg.arrays import Array
from .steps import RowStep


@dataclass(frozen=True)
class SavitzkyGolay(RowStep):
    """Replace each cell by a polynomial fitted to the window round it, or by its derivative.

    Cell j becomes f⁽ᵈ⁾(j · spacing), where f is the least-squares polynomial and d is `derivative`.

    Arguments
    ---------
    window
        An odd number of columns. The ends use the first and last full window.
    degree
        Of the polynomial; less than `window`.
    derivative
        From 0, which smooths, to `degree`.
    spacing
        The distance between columns, which must be evenly spaced.

    Example
    -------
    >>> from pls_core import SavitzkyGolay, preprocess
    >>> preprocess([SavitzkyGolay(3, derivative=1)], [[1, 4, 9, 16, 25]]).round(6)
    array([[ 2.,  4.,  6.,  8., 10.]])
    """

    window: int = 11
    degree: int = 2
    derivative: int = 0
    spacing: float = 1.0

    def __post_init__(self) -> None:
        require(
            is_count(self.window) and self.window % 2 == 1,
            "window",
            self.window,
            "an odd number of columns",
        )
        require(
            is_count(self.degree, 0) and self.degree < self.window,
            "degree",
            self.degree,
            "a whole number below the window",
        )
        require(
            is_count(self.derivative, 0) and self.derivative <= self.degree,
            "derivative",
            self.derivative,
            "a whole number, at most the degree",
        )
        require(
            math.isfinite(self.spacing) and self.spacing != 0,
            "spacing",
            self.spacing,
            "the distance between columns, not zero",
        )

    @cached_property
    def _filters(self) -> Array:
        """(window, window): row i gives the result at place i of a window."""
        legendre = np.polynomial.legendre
        places = np.linspace(-1, 1, self.window)
        per_unit = 2 / (max(self.window - 1, 1) * self.spacing)
        derivatives = legendre.legder(np.eye(self.degree + 1), self.derivative, scl=per_unit)
        fit = np.linalg.pinv(legendre.legvander(places, self.degree))
        return np.asarray(legendre.legval(places, derivatives).T @ fit)

    def apply(self, spectra: Array) -> Array:
        require(
            self.window <= spectra.shape[1],
            "window",
            self.window,
            f"at most the number of columns, {spectra.shape[1]}",
        )
        half = self.window // 2
        windows = np.lib.stride_tricks.sliding_window_view(spectra, self.window, axis=1)
        return np.hstack(
            [
                windows[:, 0] @ self._filters[:half].T,
                np.einsum("mpw,w->mp", windows, self._filters[half]),
                windows[:, -1] @ self._filters[half + 1 :].T,
            ]
        )
