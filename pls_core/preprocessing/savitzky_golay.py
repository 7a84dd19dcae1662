"""Savitzky–Golay smoothing and derivatives."""

import math
from dataclasses import dataclass, field

from ..core.columns import Columns
from ..core.parameters import is_count, require
from .local_polynomial import LocalPolynomial
from .settings import Positions, axis_of, by_arguments, store_positions
from .steps import Step


@by_arguments
@dataclass(eq=False, repr=False)
class SavitzkyGolay(Step):
    """Replace each cell by a polynomial fitted to the window round it, or by its derivative.

    Cell j becomes f⁽ᵈ⁾(j · spacing), where f is the least-squares polynomial and d is `derivative`.
    Where the column names give an axis, f is fitted at those positions and no window crosses a
    gap. With ``missing="skip"`` it is fitted to the observed cells.

    Arguments
    ---------
    window
        An odd number of columns. The ends use the first and last full window.
    degree
        Of the polynomial; less than `window`.
    derivative
        From 0, which smooths, to `degree`.
    spacing
        The distance from one column to the next. On an uneven axis, it stands for the mean step
        of the longest segment.
    axis
        (p,) the positions, if the column names do not give them. With neither, they are even.

    Example
    -------
    >>> from pls_core import SavitzkyGolay, preprocess
    >>> preprocess([SavitzkyGolay(3, derivative=1)], [[1, 4, 9, 16, 25]]).round(6)
    array([[ 2.,  4.,  6.,  8., 10.]])
    """

    uses_y = changes_columns = False
    window: int = 11
    degree: int = 2
    derivative: int = 0
    spacing: float = 1.0
    axis: Positions = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        store_positions(self)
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

    def fixed(self, columns: Columns) -> LocalPolynomial:
        return LocalPolynomial(
            self.window, self.degree, self.derivative, self.spacing, axis_of(columns, self.axis)
        )
