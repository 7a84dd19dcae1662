"""Which points are named, and by what."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ..linalg.arrays import Array, first_rows
from .canvas import MOST_NAMES, literal

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_EXTREMES = 5  # how many are named in a crowd


def sample_names(given: Any, known: Any, n: int, at_least: bool = False) -> list[str] | None:
    """The names given, or else those known. `at_least` allows rows past the last that is shown."""
    names = known if given is None else given
    if names is None:
        return None
    shape = np.shape(names)
    if len(shape) != 1 or shape[0] < n or (shape[0] > n and not at_least):
        raise ValueError(f"names has shape {shape}; give one name for each of the {n} rows")
    return [str(name) for name in names]


def name_points(
    ax: Axes,
    points: Array,
    interest: Array,
    names: list[str] | None,
    *,
    rows: Array | None = None,
    most: int = _EXTREMES,
) -> None:
    """Name all the points (m, 2) if they are few, or else the `most` of greatest interest.

    Without names, only those get their row's number. A row with several points is named once.
    """
    from .placer import Placer

    rows = np.arange(len(points)) if rows is None else rows
    order = np.argsort(-interest, kind="stable")
    order = order[np.sort(first_rows(rows[order]))]
    few = names is not None and len(order) <= MOST_NAMES
    for place in order if few else order[: min(most, MOST_NAMES)]:
        name = rows[place] if names is None else names[rows[place]]
        Placer.of(ax).add(literal(name), *points[place])
