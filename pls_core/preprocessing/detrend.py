"""Removing a polynomial trend."""

from dataclasses import dataclass

from ..core.axis import Axis
from ..core.columns import Columns
from ..core.parameters import require, require_count
from ..linalg.arrays import Array
from .residuals import polynomials, residuals
from .settings import Positions, axis_of, by_arguments, positions_of, store_positions
from .steps import AlongAxis, Step


@by_arguments
@dataclass(eq=False, repr=False)
class Detrend(Step):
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

    uses_y = changes_columns = False
    degree: int = 2
    axis: Positions = None

    def __post_init__(self) -> None:
        require_count("degree", self.degree, 0)
        store_positions(self)

    def fixed(self, columns: Columns) -> "LessCurves":
        axis = axis_of(columns, self.axis)
        return LessCurves(trends(axis, columns.count, self.degree), axis)


@dataclass(frozen=True, eq=False)
class LessCurves(AlongAxis):
    curves: Array  # (k, p) orthonormal
    axis: Axis | None = None

    def apply(self, spectra: Array) -> Array:
        return residuals(spectra, self.curves)


def trends(axis: Axis | None, count: int, degree: int) -> Array:
    expected = f"at most the number of columns less 2, and X has {count}, or nothing is left"
    require(degree + 2 <= count, "degree", degree, expected)
    return polynomials(positions_of(axis, count), degree)
