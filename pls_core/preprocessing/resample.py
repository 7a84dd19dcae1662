"""Linear interpolation on to another axis."""

from dataclasses import dataclass

import numpy as np

from ..core.axis import Axis, axis_at, names_at
from ..core.columns import Columns
from ..core.parameters import require
from ..linalg import tolerances
from ..linalg.arrays import Array, ratio
from .settings import Positions, axis_of, by_arguments, positions_of, store_positions
from .steps import Step, Transform


@by_arguments
@dataclass(eq=False, repr=False)
class Resample(Step):
    """Read each spectrum at new positions, on the straight line between the two nearest columns.

    A position beyond the ends or inside a gap is refused. One beside a missing cell is missing.

    Arguments
    ---------
    axis
        The new positions, rising or falling.
    source
        (p,) the present positions, if the column names do not give them. With neither, they
        are the column numbers from 0.

    Example
    -------
    >>> from pls_core import Resample, preprocess
    >>> preprocess([Resample([905, 920], source=[900, 910, 920])], [[1, 2, 6]]).tolist()
    [[1.5, 6.0]]
    """

    uses_y = False
    axis: Positions
    source: Positions = None

    def __post_init__(self) -> None:
        require(self.axis is not None, "axis", None, "the new positions")
        store_positions(self)
        store_positions(self, "source")

    def fixed(self, columns: Columns) -> "Interpolation":
        source, wanted = axis_of(columns, self.source), np.array(self.axis)
        positions = positions_of(source, columns.count)
        order = np.argsort(positions)
        places = np.interp(wanted, positions[order], order)  # fractional column numbers
        nearest = places.round().astype(int)
        slack = tolerances.TIE * np.abs(positions).max()
        exact = np.abs(positions[nearest] - wanted) <= slack
        covered = exact.copy()
        for segment in source.segments if source else [slice(None)]:
            covered |= (positions[segment].min() <= wanted) & (wanted <= positions[segment].max())
        if not covered.all():
            remedy = "keep within them" if source else "X has no axis, so name them or pass source="
            raise ValueError(
                f"Resample was given {wanted[~covered][0]:g}, which is outside the columns or in a "
                f"gap: they lie from {positions[0]:g} to {positions[-1]:g}; {remedy}"
            )
        left = np.where(exact, nearest, np.floor(places)).astype(int)
        right = left + ~exact
        shares = ratio(np.abs(wanted - positions[left]), np.abs(positions[right] - positions[left]))
        return Interpolation(left, right, shares, axis_at(self.axis))


@dataclass(frozen=True, eq=False)
class Interpolation(Transform):
    left: Array
    right: Array
    shares: Array  # of the way from left to right
    axis: Axis

    def apply(self, rows: Array) -> Array:
        start, result = rows.take(self.left, axis=1), rows.take(self.right, axis=1)
        result -= start
        result *= self.shares
        result += start
        return result

    def needs(self, wanted: Array, count: int) -> Array:
        return np.isin(np.arange(count), [self.left[wanted], self.right[wanted]])

    def gives(self, columns: Columns) -> Columns:
        names = columns.names and names_at(self.axis, columns.names)
        return Columns(len(self.left), names, self.axis, derived=True)
