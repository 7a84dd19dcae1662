"""Baseline removal by asymmetric least squares."""

from dataclasses import dataclass
from numbers import Real

import numpy as np

from ..core.axis import Axis
from ..core.columns import Columns
from ..core.parameters import require, require_level
from ..linalg import memory
from ..linalg.arrays import Array
from . import pentadiagonal
from .residuals import polynomials, residuals
from .settings import Positions, axis_of, by_arguments, positions_of, store_positions
from .steps import AlongAxis, Step

# The weights nearly always settle within ten rounds.
_MOST_ROUNDS = 50
# Beyond this, the weights are lost in the rounding of the penalty that they are added to.
_MOST_SMOOTHNESS = 1e10


@by_arguments
@dataclass(eq=False, repr=False)
class Baseline(Step):
    """Subtract a smooth curve that runs under the peaks (Eilers and Boelens, 2005).

    The curve z minimises Σ w (x - z)² + smoothness · Σ (Δ²z)², where w is `asymmetry` for cells
    above it and 1 - asymmetry for the rest. Each segment between gaps has its own.

    Arguments
    ---------
    smoothness
        Larger is stiffer. For bands twice as many columns wide, take 16 times as much.
    asymmetry
        Near 0 for peaks that point up, and near 1 for those that point down.
    axis
        (p,) the positions, if the column names do not give them. With neither, they are even.

    Example
    -------
    >>> from pls_core import Baseline, preprocess
    >>> abs(preprocess([Baseline()], [[1, 2, 3, 9, 5, 6, 7]])).round(1).tolist()
    [[0.0, 0.0, 0.0, 5.0, 0.0, 0.0, 0.0]]
    """

    uses_y = changes_columns = False
    smoothness: float = 1e6
    asymmetry: float = 0.01
    axis: Positions = None

    def __post_init__(self) -> None:
        sound = isinstance(self.smoothness, Real) and 0 < self.smoothness <= _MOST_SMOOTHNESS
        require(sound, "smoothness", self.smoothness, f"above 0 and at most {_MOST_SMOOTHNESS:g}")
        require_level("asymmetry", self.asymmetry)
        store_positions(self)

    def fixed(self, columns: Columns) -> "LessBaseline":
        return LessBaseline(self.smoothness, self.asymmetry, axis_of(columns, self.axis))


@dataclass(frozen=True, eq=False)
class LessBaseline(AlongAxis):
    smoothness: float
    asymmetry: float
    axis: Axis | None

    def apply(self, spectra: Array) -> Array:
        positions = positions_of(self.axis, spectra.shape[1])
        for columns in self.axis.segments if self.axis else [slice(None)]:
            places = positions[columns]
            if self.axis:
                step = self.axis.even_step(columns)
                places = (step * np.arange(len(places)) if step else places) / self.axis.step
            # A line costs no penalty, so taking it off first changes nothing and saves digits.
            level = residuals(spectra[:, columns], polynomials(places, 1))
            curved = np.flatnonzero((np.abs(level) > 0).any(axis=1))
            for part in memory.chunks(len(curved), len(places), memory.SMALL // 2):
                rows = curved[part]
                level[rows] -= self._baselines(level[rows].T.copy(), _penalty(places)).T
            spectra[:, columns] = level
        return spectra

    def _baselines(self, spectra: Array, penalty: Array) -> Array:
        """(p, m) for spectra in columns. Each stops when its own weights have settled."""
        diagonal, first, second = self.smoothness * penalty
        seen, values = ~np.isnan(spectra), np.nan_to_num(spectra)
        result, active, weights = np.empty(spectra.shape), np.arange(spectra.shape[1]), 1.0 * seen
        for _ in range(_MOST_ROUNDS):
            curves = pentadiagonal.solve(
                diagonal[:, None] + weights, first, second, weights * values
            )
            result[:, active] = curves
            updated = np.where(values > curves, self.asymmetry, 1 - self.asymmetry) * seen
            moving = (updated != weights).any(axis=0)
            if not moving.any():
                break
            active, weights, values, seen = (
                array.compress(moving, axis=-1) for array in (active, updated, values, seen)
            )
        return result


def _penalty(places: Array) -> Array:
    """(3, p) the diagonal and upper bands of D'D, where D takes second divided differences."""
    steps = np.diff(places)
    span = (steps[:-1] + steps[1:]) / 2
    before, after = 1 / (steps[:-1] * span), 1 / (steps[1:] * span)
    stencil, bands = (before, -before - after, after), np.zeros((3, len(places)))
    for band in range(3):
        for start in range(3 - band):
            bands[band, start : start + len(span)] += stencil[start] * stencil[start + band]
    return bands
