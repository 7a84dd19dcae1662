"""External parameter orthogonalisation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..core.columns import Columns
from ..core.inputs import as_numbers, refuse_bad_cells
from ..core.names import Names, column_names, column_order, require_same_row_order
from ..core.parameters import is_auto, is_count, require
from ..linalg import tolerances
from ..linalg.arrays import Array
from .chain import apply_steps
from .detrend import LessCurves
from .settings import by_arguments
from .steps import Step, Transform

# "auto" stops when this share of the pairs' root-mean-square difference is left.
_DIFFERENCE_LEFT = 0.01


@by_arguments
@dataclass(eq=False, repr=False)
class EPO(Step):
    """Project out the ways in which two instruments differ (Roger et al., 2003).

    x becomes x - x V V', where V holds the leading right singular vectors of first - second.

    Arguments
    ---------
    first, second
        (m, p) the same samples, in the same order, on each instrument. Give them raw, like X:
        they pass through any earlier steps of the model.
    n_components
        How many directions to remove. "auto" takes the fewest that leave 1% of the pairs'
        root-mean-square difference, and at most half as many as there are columns.
    names
        Of their columns, which are then matched to those of X. Frames bring their own.

    Example
    -------
    >>> from pls_core import EPO, preprocess
    >>> offset = EPO([[1, 2, 3], [4, 4, 1]], [[2, 3, 4], [6, 6, 3]])
    >>> preprocess([offset], [[1, 2, 6], [11, 12, 16]]).round(6).tolist()
    [[-2.0, -1.0, 3.0], [-2.0, -1.0, 3.0]]
    """

    uses_y = changes_columns = False
    holds_spectra = True
    first: Any
    second: Any
    n_components: int | str = "auto"
    names: Names = None

    def __post_init__(self) -> None:
        count = self.n_components
        require(is_auto(count) or is_count(count), "n_components", count, '"auto" or 1 or more')
        require_same_row_order(self.first, second=self.second)
        names = column_names(self.first) or self.names or column_names(self.second)
        first, second = (_table(getattr(self, what), what, names) for what in ("first", "second"))
        if first.shape != second.shape:
            raise ValueError(
                f"first has shape {first.shape} but second has {second.shape}; give the same "
                "samples on one axis, using Resample beforehand if the instruments' axes differ"
            )
        self.first, self.second, self.names = first, second, names

    def after(self, transforms: Sequence[Transform], columns: Columns) -> "EPO":
        pair = np.vstack([self.first, self.second])
        if self.names and columns.names and self.names != columns.names:
            pair = pair[:, column_order(self.names, columns.names, "columns of EPO's spectra")]
        if pair.shape[1] != columns.count:
            raise ValueError(
                f"EPO was given spectra of {pair.shape[1]} columns but X has {columns.count}; "
                "give them raw, with the columns of X"
            )
        first, second = np.split(apply_steps(transforms, pair), 2)
        return replace(self, first=first, second=second, names=None)

    def fixed(self, columns: Columns) -> LessCurves:
        _, lengths, directions = np.linalg.svd(self.first - self.second, full_matrices=False)
        rank = np.count_nonzero(lengths > tolerances.NOISE * np.linalg.norm(self.first))
        if isinstance(count := self.n_components, str):
            left = np.cumsum(lengths[::-1] ** 2)  # with all but 1, 2, … directions removed
            needed = np.count_nonzero(left > _DIFFERENCE_LEFT**2 * left[-1])
            count = min(int(needed), int(rank), columns.count // 2)
        most = min(int(rank), columns.count - 1)
        require(count <= most, "n_components", count, f"at most {most} for these pairs")
        return LessCurves(directions[:count])


def _table(spectra: Any, what: str, names: Names) -> Array:
    """A checked copy, with its columns in the order of `names`."""
    own = column_names(spectra)
    table = np.array(as_numbers(spectra, what, own), dtype=float, order="C")
    if table.ndim != 2 or not table.size:
        raise ValueError(f"{what} has shape {table.shape}; give a row for each transfer sample")
    refuse_bad_cells(table, what, own, "leave that sample out of both")
    if own and names and own != names:
        return table[:, column_order(own, names, f"columns of {what}")]
    return table
