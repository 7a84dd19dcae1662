"""Plots over the variables."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ..inspection.intervals import CoefficientIntervals
from ..linalg.arrays import Array
from ..models.attributes import projection_of
from .canvas import MOST_NAMES, axes, component_indices, legend, literal

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def loadings(
    model: Any, components: Sequence[int] | None = None, axis: Any = None, ax: Axes | None = None
) -> Axes:
    """Loadings (default: the first three) over `axis`: wavelengths, say, or the columns' names."""
    chosen = components or range(1, min(len(projection_of(model)), 3) + 1)
    columns = component_indices(model, chosen)
    labels = [f"component {k}" for k in chosen]
    return _over_variables(ax, model, axis, model.x_loadings_.T[columns], "loading", labels)[0]


def coefficients(
    model: Any,
    intervals: CoefficientIntervals | None = None,
    axis: Any = None,
    ax: Axes | None = None,
) -> Axes:
    """The coefficients of each response over `axis`, with any intervals as bands."""
    numbered = [f"y{j}" for j in range(len(model.coef_))]
    names = getattr(model.snapshot.schema.task, "names", None) or numbered
    ax, places = _over_variables(ax, model, axis, model.coef_, "coefficient", names)
    if intervals is not None:
        for line, lower, upper in zip(ax.lines[-len(names) :], intervals.lower, intervals.upper):
            if line.get_linestyle() == "None":
                ax.vlines(places, lower, upper, color=line.get_color(), alpha=0.5)
            else:
                ax.fill_between(places, lower, upper, color=line.get_color(), alpha=0.25, lw=0)
    ax.axhline(0, color="grey", linewidth=0.6)
    return ax


def vip(model: Any, axis: Any = None, ax: Axes | None = None) -> Axes:
    """Variable importance over `axis`. The line at 1 is the root mean square."""
    ax, _ = _over_variables(ax, model, axis, model.vip_[None], "VIP", [""])
    ax.axhline(1, color="grey", linewidth=0.8, linestyle="--")
    return ax


def _over_variables(
    ax: Axes | None, model: Any, axis: Any, series: Array, quantity: str, labels: Sequence[str]
) -> tuple[Axes, Array]:
    """Lines over a numeric axis, or points over named variables. Also returns their places."""
    p = series.shape[1]
    known = getattr(model.snapshot.fitted, "columns", model.snapshot.schema.columns)
    places, names, unit = _variable_axis(known.names if axis is None else axis, p)
    ax = axes(ax)
    style, size = "-" if names is None else "o", 5 if p <= MOST_NAMES else 1.5
    for values, label in zip(series, labels):
        ax.plot(places, values, style, linewidth=1, label=literal(label), markersize=size)
    if names is not None and p <= MOST_NAMES:
        ax.set_xticks(places, names, rotation=90 * (p > 6))
    ax.set(xlabel=literal(unit), ylabel=quantity)
    if 1 < len(series) <= MOST_NAMES:
        legend(ax)
    return ax, places


def _variable_axis(axis: Any, p: int) -> tuple[Array, list[str] | None, str]:
    """Places, names if they are not numbers, and a title. Names like "1206 nm" are numbers."""
    if axis is None:
        return np.arange(p), None, "variable"
    if np.shape(axis) != (p,):
        raise ValueError(
            f"axis has shape {np.shape(axis)}; give one entry for each of the {p} variables"
        )
    found = [re.fullmatch(r"(-?\d+\.?\d*(?:e[-+]?\d+)?)\s*(.*)", str(name)) for name in axis]
    units = {match[2] if match else None for match in found}
    if len(units) == 1 and None not in units:
        places = np.array([float(match[1]) for match in found if match])
        return places, None, units.pop() or getattr(axis, "name", None) or "variable"
    return np.arange(p), [literal(name) for name in axis], "variable"
