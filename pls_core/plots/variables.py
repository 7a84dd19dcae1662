"""Plots over the variables."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from ..core.columns import Columns
from ..core.parameters import require, require_choice
from ..inspection.intervals import CoefficientIntervals
from ..inspection.outliers import Outliers
from ..linalg.arrays import Array
from ..models.attributes import projection_of
from .abscissa import Abscissa
from .canvas import MOST_NAMES, axes, component_indices, drawn_and_title, legend, literal, titled
from .components import all_loadings, component_name
from .naming import sample_names

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def loadings(
    model: Any, components: Sequence[int] | None = None, axis: Any = None, ax: Axes | None = None
) -> Axes:
    """Loadings (default: the first three) over `axis`: wavelengths, say, or the columns' names."""
    model, title = drawn_and_title(model)
    chosen = components or range(1, min(len(projection_of(model)), 3) + 1)
    series = all_loadings(model).T[component_indices(model, chosen)]
    labels = [component_name(model, k - 1) for k in chosen]
    return titled(_over_variables(ax, _abscissa(model, axis), series, "loading", labels), title)


def coefficients(
    model: Any,
    intervals: CoefficientIntervals | None = None,
    axis: Any = None,
    ax: Axes | None = None,
) -> Axes:
    """The coefficients of each response over `axis`, with any intervals as bands."""
    model, title = drawn_and_title(model)
    if hasattr(model, "classes_") and not hasattr(model, "coef_"):
        raise TypeError(f"{type(model).__name__} has no coefficients; plot its loadings or VIP")
    numbered = [f"y{j}" for j in range(len(model.coef_))]
    names = getattr(model.snapshot.schema.task, "names", None) or numbered
    if hasattr(model, "classes_"):
        names = model.classes_[-len(model.coef_) :].astype(str).tolist()
    along = _abscissa(model, axis)
    ax = _over_variables(ax, along, model.coef_, "coefficient", names)
    if intervals is not None:
        bars = along.alone if along.names is None else np.arange(len(along.places))
        for line, lower, upper in zip(ax.lines[-len(names) :], intervals.lower, intervals.upper):
            colour = line.get_color()
            if len(bars):
                ax.vlines(along.places[bars], lower[bars], upper[bars], color=colour, alpha=0.5)
            if along.names is None:
                x, below, above = map(along.broken, (along.places, lower, upper))
                ax.fill_between(x, below, above, color=colour, alpha=0.25, lw=0)
    ax.axhline(0, color="grey", linewidth=0.6)
    return titled(ax, title)


def vip(model: Any, axis: Any = None, ax: Axes | None = None) -> Axes:
    """Variable importance over `axis`. The line at 1 is the root mean square."""
    model, title = drawn_and_title(model)
    ax = _over_variables(ax, _abscissa(model, axis), model.vip_[None], "VIP", [""])
    ax.axhline(1, color="grey", linewidth=0.8, linestyle="--")
    return titled(ax, title)


def contributions(
    outliers: Outliers,
    row: int | str,
    statistic: Literal["q", "t2"] = "q",
    axis: Any = None,
    ax: Axes | None = None,
    *,
    names: Any = None,
) -> Axes:
    """Each variable's part of one row's Q or T². A number is the row's place, and text its name."""
    require_choice("statistic", statistic, ("q", "t2"))
    names = sample_names(names, outliers.sample_names, len(outliers.q))
    place, symbol = _place_of(row, names, len(outliers.q)), {"q": "Q", "t2": "T²"}[statistic]
    parts = getattr(outliers, f"{statistic}_contributions")[[place]]
    along = Abscissa.of(outliers.columns, axis)
    ax = _over_variables(ax, along, parts, f"contribution to {symbol}", [""])
    ax.axhline(0, color="grey", linewidth=0.6)
    total, limit = getattr(outliers, statistic)[place], getattr(outliers, f"{statistic}_limit")
    name = f"row {place}" if names is None else literal(names[place])
    return titled(ax, f"{name}: {symbol} {total:.4g}, limit {limit:.4g}")


def _place_of(row: int | str, names: list[str] | None, n: int) -> int:
    if not isinstance(row, str):
        valid = isinstance(row, (int, np.integer)) and -n <= row < n
        require(valid, "row", row, f"a number from 0 to {n - 1}, or a name as text")
        return int(row) % n
    if names is None:
        raise ValueError(f"row is {row!r}, but the rows have no names; pass names=, or a number")
    if (count := names.count(row)) != 1:
        raise ValueError(f"{count or 'no'} rows are named {row!r}; give the row's number")
    return names.index(row)


def _abscissa(model: Any, axis: Any) -> Abscissa:
    """Of the columns after the model's steps. `axis` may describe those, or the columns of X."""
    fitted, before = model.snapshot.fitted, model.snapshot.schema.columns
    after = getattr(fitted, "columns", before)
    if after.count != before.count and np.shape(axis) == (before.count,):
        given = Abscissa.of(before, axis)
        columns = Columns(before.count, tuple(map(str, axis)), given.axis)
        for transform in fitted.transforms:
            columns = transform.gives(columns)
        if columns.count == after.count:
            return replace(Abscissa.of(columns, columns.names), title=given.title)
    return Abscissa.of(after, axis)


def _over_variables(
    ax: Axes | None, along: Abscissa, series: Array, quantity: str, labels: Sequence[str]
) -> Axes:
    ax = axes(ax)
    for values, label in zip(series, labels):
        along.plot(ax, values, label)
    along.label(ax)
    ax.set_ylabel(quantity)
    if 1 < len(series) <= MOST_NAMES:
        legend(ax)
    return ax
