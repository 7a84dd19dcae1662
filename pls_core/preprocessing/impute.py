"""Filling in missing cells."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..core.dataset import Dataset
from ..core.parameters import require_choice
from ..linalg.arrays import Array
from .observed import extremes, medians
from .settings import by_arguments
from .steps import CellByCell, Step


@by_arguments
@dataclass(eq=False, repr=False)
class Impute(Step):
    """Replace each NaN by a value learned from its column's training rows. Zeros stay.

    A column with nothing to learn from is filled with 0, so that the model ignores it.

    Arguments
    ---------
    method
        "half-minimum" is half the smallest positive value, for cells below a detection limit.
        It is for raw intensities: put it before `Log`. Negative training values are refused.
        "median" is for cells that are missing at random.

    Example
    -------
    >>> from pls_core import Impute, preprocess
    >>> X = [[4, 1], [None, 2], [8, None]]
    >>> preprocess([Impute()], X).tolist()
    [[4.0, 1.0], [2.0, 2.0], [8.0, 0.5]]
    >>> preprocess([Impute("median")], X).tolist()
    [[4.0, 1.0], [6.0, 2.0], [8.0, 1.5]]
    """

    uses_y = changes_columns = False
    fills_missing = True
    method: Literal["half-minimum", "median"] = "half-minimum"

    def __post_init__(self) -> None:
        require_choice("method", self.method, ("half-minimum", "median"))

    def learn(self, data: Dataset) -> "Filling":
        if self.method == "median":
            return Filling(np.nan_to_num(medians(data.X, data.row_weights)))
        least, _, positive = extremes(data.X)
        if (negative := np.isfinite(least) & (least < 0)).any():
            column = int(negative.argmax())
            raise ValueError(
                f"Impute met {least[column]:g} in {data.columns.label(column)}, so half the "
                "minimum is no detection limit. The data may be logged or centred already: "
                'impute before that, or use Impute("median")'
            )
        return Filling(np.nan_to_num(positive / 2))


@dataclass(frozen=True, eq=False)
class Filling(CellByCell):
    values: Array  # (p,)

    def apply(self, rows: Array) -> Array:
        np.copyto(rows, self.values, where=np.isnan(rows))
        return rows
