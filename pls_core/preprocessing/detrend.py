"""Removing a polynomial trend."""

from dataclasses import dataclass

from ..core.axis import Axis
from ..core.columns import Columns
from ..core.parameters import require, require_count
from ..linalg.arrays import Array
from .residuals import polynomials, residuals
from .settings import Positions, axis_of, by_arguments, positions_of, store_positions
from .steps import AlongAxis, Step


@dataclass(eq=False, repr=False)
class PolynomialStep(Step):
    """A step that fits a polynomial in the position to each spectrum."""

    uses_y = changes_columns = False
    degree: int = 2
    axis: Positions = None

    def __post_init__(self) -> None:
        require_count("degree", self.degree, 0)
        store_positions(self)

    def _trends(self, columns: Columns) -> tuple[Array, Axis | None]:
        """(degree + 1, p) orthonormal polynomials, and the axis that they lie along."""
        axis, count = axis_of(columns, self.axis), columns.count
        expected = f"at most the number of columns less 2, and X has {count}, or nothing is left"
        require(self.degree + 2 <= count, "degree", self.degree, expected)
        return polynomials(positions_of(axis, count), self.degree), axis


@by_arguments
@dataclass(eq=False, repr=False)
class Detrend(PolynomialStep):
    """Subtract from each spectrum its least-squares polynomial in the position.

    Arguments
    ---------
    degree
        0 removes the mean, 1 a line and 2 a parabola. One polynomial spans any gaps.
    axis
        (p,) the positions, if the column names do not give them. With neither, they are even.

    Example
    -------
    >>> from pls_core import Detrend, preprocess
    >>> preprocess([Detrend(1)], [[1, 5, 3]]).round(6).tolist()
    [[-1.0, 2.0, -1.0]]
    """

    def fixed(self, columns: Columns) -> "LessCurves":
        return LessCurves(*self._trends(columns))


@dataclass(frozen=True, eq=False)
class LessCurves(AlongAxis):
    curves: Array  # (k, p) orthonormal
    axis: Axis | None = None

    def apply(self, spectra: Array) -> Array:
        return residuals(spectra, self.curves)
