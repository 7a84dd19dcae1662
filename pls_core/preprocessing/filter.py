"""Dropping variables that are mostly missing or flat."""

import operator
from dataclasses import dataclass
from numbers import Real

import numpy as np

from ..core.axis import axis_at
from ..core.dataset import Dataset
from ..core.parameters import as_flag, is_share, require
from ..linalg import blocks, tolerances
from ..linalg.arrays import Array, NonFinite
from ..linalg.standardise import varies
from .crop import KeptColumns
from .msc import mean_spectrum
from .observed import extremes
from .settings import by_arguments
from .steps import Step


@by_arguments
@dataclass(eq=False, repr=False)
class Filter(Step):
    """Drop the columns that are mostly missing, or flat, in the training rows. It ignores y.

    Arguments
    ---------
    missing
        The largest share of the rows in which a column may be missing. The default spares a
        variable that is detected in only one of up to five equal classes.
    spread
        A column is flat if sd ≤ spread · |mean| over the cells that are not NaN, where the
        variance divides by their number. With 0, only constant columns are.
    zeros
        Whether a zero counts towards `missing`, as it should where it means not detected.

    Example
    -------
    >>> from pls_core import Filter, preprocess
    >>> preprocess([Filter(0.5)], [[1, 7, None], [2, 7, 0], [3, 7, 5]]).tolist()
    [[1.0], [2.0], [3.0]]
    """

    uses_y = False
    missing: float = 0.8
    spread: float = 0.0
    zeros: bool = True

    def __post_init__(self) -> None:
        spread = self.spread
        require(is_share(self.missing), "missing", self.missing, "a share from 0 to 1")
        require(isinstance(spread, Real) and 0 <= spread < np.inf, "spread", spread, "0 or more")
        as_flag("zeros", self.zeros)

    def learn(self, data: Dataset) -> KeptColumns:
        mean, (least, greatest, _) = mean_spectrum(data.X, data.row_weights), extremes(data.X)

        def sums(block: Array, weights: Array) -> Array:
            seen = ~np.isnan(block)
            lacking = ~seen | (block == 0) if self.zeros else ~seen
            tables = (seen, lacking, np.where(seen, block - mean, 0) ** 2)
            return np.stack([weights @ table for table in tables])

        count, lacking, squares = blocks.reduce_blocks(
            data.X, sums, operator.iadd, data.row_weights
        )
        if not np.isfinite(squares).all():
            raise NonFinite
        present = lacking <= self.missing * data.totals[1] * (1 + tolerances.TIE)
        # The rounding of a long sum can pass for spread, so the extremes must differ too.
        varying = (least < greatest) & varies(squares, count, mean)
        varying &= squares > count * (self.spread * mean) ** 2
        if not len(kept := np.flatnonzero(present & varying)):
            raise ValueError(
                f"Filter would drop every column: {(~present).sum()} are mostly missing and "
                f"{present.sum()} are flat; raise missing=, or lower spread="
            )
        axis = data.columns.axis if len(kept) > 1 else None
        return KeptColumns(kept, axis and axis_at(tuple(axis.positions[kept].tolist())))
