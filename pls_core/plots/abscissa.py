"""The horizontal axis of a plot over the variables."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ..core.axis import Axis
from ..core.columns import Columns
from ..linalg.arrays import Array
from .canvas import MOST_NAMES, literal

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_NUMBER_AND_UNIT = re.compile(r"(-?\d+(?:[.,]\d*)?(?:e[-+]?\d+)?)\s*(.*)")


@dataclass(frozen=True, eq=False)
class Abscissa:
    """Where the variables stand, their names if those are not numbers, and any true `Axis`."""

    places: Array
    title: str = "variable"
    names: list[str] | None = None
    axis: Axis | None = None

    @classmethod
    def of(cls, columns: Columns, given: Any = None) -> Abscissa:
        """From the numbers or names given, or else from what the columns know."""
        p = columns.count
        if given is not None:
            if np.shape(given) != (p,):
                raise ValueError(
                    f"axis has shape {np.shape(given)}; give one for each of the {p} variables"
                )
            columns = Columns(p, tuple(map(str, given)))
        names, axis = columns.names or (), columns.axis
        title = getattr(given, "name", None) or "variable"
        found = [_NUMBER_AND_UNIT.fullmatch(name) for name in names]
        if columns.given_axis is None and p <= MOST_NAMES and not all(found):
            axis = None  # v1, v7 and v28 say more as names than as places
        if axis is not None:
            ending = _NUMBER_AND_UNIT.search(names[0]) if names else None
            return cls(axis.positions, (ending and ending[2]) or title, axis=axis)
        units = {match[2] if match else None for match in found}
        if len(units) != 1 or None in units:
            return cls(np.arange(p), names=[literal(name) for name in names] or None)
        places = np.array([float(match[1].replace(",", ".")) for match in found if match])
        with suppress(ValueError):  # numbers in no order have no gaps and no direction
            axis = Axis(places)
        return cls(places, units.pop() or title, axis=axis)

    @property
    def segments(self) -> tuple[slice, ...]:
        return (slice(0, len(self.places)),) if self.axis is None else self.axis.segments

    @property
    def alone(self) -> Array:
        """The columns with no neighbour, which a line would not show."""
        return np.array([s.start for s in self.segments if s.stop - s.start == 1], dtype=int)

    def broken(self, values: Array) -> Array:
        """(…, p) with NaN in each gap, where matplotlib lifts the pen."""
        gaps = [segment.start for segment in self.segments[1:]]
        return np.insert(np.asarray(values, dtype=float), gaps, np.nan, axis=-1)

    def plot(self, ax: Axes, values: Array, label: str = "") -> None:
        """A line over a numeric axis, or points over named variables."""
        style, size = "-" if self.names is None else "o", 5 if len(values) <= MOST_NAMES else 1.5
        x, y = self.broken(self.places), self.broken(values)
        (line,) = ax.plot(x, y, style, linewidth=1, label=literal(label), markersize=size)
        if len(self.alone):
            ax.scatter(self.places[self.alone], values[self.alone], s=6, color=line.get_color())

    def label(self, ax: Axes) -> None:
        if self.names is not None and len(self.names) <= MOST_NAMES:
            ax.set_xticks(self.places, self.names, rotation=90 * (len(self.names) > 6))
        if self.axis is not None and self.axis.step < 0:
            ax.xaxis.set_inverted(True)
        ax.set_xlabel(literal(self.title))
