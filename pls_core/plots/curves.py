"""The plot with a line for each row."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ..core.dataset import Dataset
from ..core.inputs import refuse_bad_cells
from ..core.tasks import Task
from ..linalg.arrays import Array
from ..preprocessing.chain import learn_steps
from ..preprocessing.steps import Step, as_steps
from .abscissa import Abscissa
from .canvas import axes, literal
from .colouring import Colouring, colouring

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_LINES = 300  # more take seconds to draw, and only hide each other
_EXTREMES = 20


def spectra(
    X: Any,
    steps: Sequence[Step] | None = None,
    y: Any = None,
    axis: Any = None,
    ax: Axes | None = None,
) -> Axes:
    """The rows of X as lines, coloured by the classes or the values of `y`.

    With `steps`, `ax` shows the rows after them, and gives its upper half to the rows before.
    Of many rows it draws an even sample of each class, and the most unusual.
    """
    data, steps = Dataset.of(Task, X, None), as_steps(steps)
    before = np.asarray(data.X, dtype=float)
    if np.isinf(before).any():
        refuse_bad_cells(before, "X", data.columns.names, "remove or replace them", True)
    along, colours = Abscissa.of(data.columns, axis), colouring(X, y, data.n)
    views = [(before, along, "before the steps" if steps else "")]
    if steps:
        columns = data.columns if axis is None else replace(data.columns, given_axis=along.axis)
        after = learn_steps(steps, replace(data, X=before, columns=columns), True)[1]
        later = along if after.columns is columns else Abscissa.of(after.columns)
        if along.axis is not None and later.axis is not None:
            later = replace(later, title=along.title)
        title = "after " + ", ".join(type(step).__name__ for step in steps)
        views.append((np.asarray(after.X), later, title))
    shown, ax = _rows_to_draw([rows for rows, _, _ in views], colours), axes(ax)
    panels = [_split_off_top(ax), ax] if steps else [ax]
    count = "" if shown.all() else f"{shown.sum():,} of {data.n:,} rows"
    for panel, (rows, abscissa, title) in zip(panels, views):
        _draw(panel, rows, abscissa, colours, shown)
        if title or count:
            panel.set_title(literal(", ".join(filter(None, [count, title]))), size="medium")
    if steps and all(abscissa.axis is not None for _, abscissa, _ in views):
        ax.sharex(panels[0])
        panels[0].set_xlabel("")
    colours.explain(*panels)
    return ax


def _split_off_top(ax: Axes) -> Axes:
    if (cell := ax.get_subplotspec()) is None:
        left, bottom, width, height = ax.get_position().bounds
        ax.set_position((left, bottom, width, 0.4 * height))
        return ax.figure.add_axes((left, bottom + 0.6 * height, width, 0.4 * height))
    halves = cell.subgridspec(2, 1, hspace=None if ax.figure.get_constrained_layout() else 0.45)
    ax.set_subplotspec(halves[1])
    return ax.figure.add_subplot(halves[0])


def _rows_to_draw(tables: Sequence[Array], colours: Colouring) -> Array:
    """(n,) True for an even sample of each group, and for the rows that stray furthest."""
    n = len(tables[0])
    shown = np.zeros(n, bool)
    for group in colours.groups:
        count = -(-_MOST_LINES * len(group.rows) // n)
        shown[group.rows[np.linspace(0, len(group.rows) - 1, count).round().astype(int)]] = True
    for table in tables:
        seen = np.maximum(np.isfinite(table).sum(axis=0), 1)
        strays = np.fmax.reduce(np.abs(table - np.nansum(table, axis=0) / seen), axis=1)
        shown[np.argsort(-strays)[:_EXTREMES]] = True
    return shown


def _draw(ax: Axes, rows: Array, along: Abscissa, colours: Colouring, shown: Array) -> None:
    from matplotlib.collections import LineCollection

    for group in colours.groups:
        chosen = shown[group.rows]
        own, colour = rows[group.rows[chosen]], group.colour_of(chosen)
        lines = np.stack(np.broadcast_arrays(along.broken(along.places), along.broken(own)), -1)
        ax.add_collection(LineCollection(list(lines), colors=colour, linewidths=0.6, alpha=0.7))
        if group.label:  # a stand-in, thick enough to show its colour in the legend
            ax.plot([], [], color=colour, label=group.label)
        for column in along.alone:
            ax.scatter(np.full(len(own), along.places[column]), own[:, column], s=3, color=colour)
    ax.autoscale_view()
    along.label(ax)
