"""Dividing each spectrum by a measure of its size."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..core.axis import Axis
from ..core.columns import Columns
from ..core.dataset import Dataset
from ..core.parameters import require_choice
from ..linalg.arrays import Array, ratio
from .chain import apply_steps
from .msc import mean_spectrum
from .settings import Positions, axis_of, by_arguments, store_positions
from .steps import AlongAxis, Step


@by_arguments
@dataclass(eq=False, repr=False)
class Normalise(Step):
    """Divide each spectrum by its size. Signs are kept, and a row of zeros stays so.

    Arguments
    ---------
    method
        "area" is Σ w |x|, where w is a column's width in mean steps: 1 on an even axis.
        "length" is √Σ x². In both, a missing cell counts as an average one of its row.
        "pqn" is the median of |x| / reference over the cells where neither is zero or missing
        (Dieterle et al., 2006). The reference is the mean of the training |x|, each of area 1.
    axis
        (p,) the positions, if the column names do not give them. With neither, they are even.

    Example
    -------
    >>> from pls_core import Normalise, preprocess
    >>> preprocess([Normalise("area")], [[1, 3], [20, 20]]).tolist()
    [[0.25, 0.75], [0.5, 0.5]]
    """

    uses_y = changes_columns = False
    method: Literal["area", "length", "pqn"] = "area"
    axis: Positions = None

    def __post_init__(self) -> None:
        require_choice("method", self.method, ("area", "length", "pqn"))
        store_positions(self)

    def fixed(self, columns: Columns) -> "UnitNorm | None":
        if self.method == "length":
            return UnitNorm(2, np.ones(columns.count), axis_of(columns, self.axis))
        return self._unit_area(columns) if self.method == "area" else None

    def learn(self, data: Dataset) -> "MedianQuotient":
        area = self._unit_area(data.columns)
        reference = mean_spectrum(abs(apply_steps([area], data.X)), data.row_weights)
        return MedianQuotient(reference, area.axis)

    def _unit_area(self, columns: Columns) -> "UnitNorm":
        axis = axis_of(columns, self.axis)
        return UnitNorm(1, axis.widths if axis else np.ones(columns.count), axis)


@dataclass(frozen=True, eq=False)
class UnitNorm(AlongAxis):
    power: int
    widths: Array
    axis: Axis | None

    def apply(self, spectra: Array) -> Array:
        cells = np.abs(spectra) if self.power == 1 else spectra**2
        sizes = cells @ self.widths
        if (gapped := np.isnan(sizes)).any():
            seen = ~np.isnan(cells[gapped]) @ self.widths / self.widths.sum()
            sizes[gapped] = ratio(np.nansum(cells[gapped] * self.widths, axis=1), seen)
        spectra *= ratio(1.0, sizes ** (1 / self.power))[:, None]
        return spectra


@dataclass(frozen=True, eq=False)
class MedianQuotient(AlongAxis):
    reference: Array
    axis: Axis | None

    def apply(self, spectra: Array) -> Array:
        quotients = np.abs(spectra) * ratio(1.0, self.reference)
        usable = quotients > 0
        quotients[~usable] = np.inf
        quotients.sort(axis=1)
        count, rows = usable.sum(axis=1), np.arange(len(spectra))
        spectra /= ((quotients[rows, (count - 1) // 2] + quotients[rows, count // 2]) / 2)[:, None]
        return spectra
