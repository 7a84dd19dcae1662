"""Plots with a point or an arrow for each variable."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ..core.parameters import require_count
from ..inspection.variables import kept_variables, variable_names
from ..linalg.arrays import Array, ratio
from .canvas import MOST_NAMES, axes, drawn_and_title, titled
from .components import all_loadings, chosen_components, component_title, is_orthogonal
from .naming import name_points
from .samples import scores

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_ARROW_REACH = 0.8  # of the way to the furthest score


def loading_plot(
    model: Any, components: Sequence[int] | None = None, count: int = 10, ax: Axes | None = None
) -> Axes:
    """The loadings on two components. The `count` kept variables furthest out are named."""
    model, title = drawn_and_title(model)
    columns = _plane(model, components)
    points = all_loadings(model)[:, columns]
    ax = _variable_points(ax, model, points, _distance_out(points), count)
    across, up = (f"loading on {component_title(model, k)}" for k in columns)
    ax.set(xlabel=across, ylabel=up)
    return titled(ax, title)


def s_plot(model: Any, count: int = 10, ax: Axes | None = None) -> Axes:
    """Each variable's covariance and correlation with the predictive score of an OPLS model.

    The `count` variables with the largest product of the two are named.
    """
    model, title = drawn_and_title(model)
    if not is_orthogonal(model):
        raise TypeError(
            f"{model!r} has no predictive component; pass a fitted OPLS or OPLSDA, "
            "or use plots.loading_plot"
        )
    points = model.s_plot_
    ax = _variable_points(ax, model, points, points.prod(axis=1), count)
    ax.set(
        xlabel="covariance with the predictive score",
        ylabel="correlation with the predictive score",
    )
    return titled(ax, title)


def biplot(
    model: Any,
    X: Any,
    y: Any = None,
    components: Sequence[int] | None = None,
    count: int = 10,
    ax: Axes | None = None,
) -> Axes:
    """The scores, with arrows for the `count` kept variables whose loadings are furthest out.

    The arrows are the loadings times one factor. The top and right axes give their scale.
    """
    linear = drawn_and_title(model)[0]
    columns = _plane(linear, components)
    loadings = all_loadings(linear)[:, columns]
    shown = _outstanding(linear, _distance_out(loadings), count)
    ax = scores(model, X, y, components, ax=ax, names=False)
    reach = np.abs(np.asarray(linear.transform(X))[:, columns]).max(axis=0)
    room = ratio(reach, np.abs(loadings[shown]).max(axis=0, initial=0), np.inf).min()
    factor = _ARROW_REACH * room if 0 < room < np.inf else 1.0
    tips, origin = factor * loadings[shown], np.zeros(len(shown))
    arrows: dict[str, Any] = {"angles": "xy", "scale_units": "xy", "scale": 1, "width": 0.003}
    ax.quiver(origin, origin, *tips.T, color="0.25", **arrows)
    ax.update_datalim(tips)
    ax.autoscale_view()
    _name(ax, linear, tips, shown)
    scale = (lambda score: np.divide(score, factor), lambda loading: np.multiply(loading, factor))
    ax.secondary_xaxis("top", functions=scale).set_xlabel("loading")
    ax.secondary_yaxis("right", functions=scale).set_ylabel("loading")
    return ax


def _plane(model: Any, components: Sequence[int] | None) -> list[int]:
    if len(columns := chosen_components(model, components)) < 2:
        raise ValueError("this plot needs two components; for one, use plots.loadings")
    return columns


def _distance_out(points: Array) -> Array:
    """Along whichever axis it is greater, so that the leaders of each component are named."""
    return np.asarray(ratio(np.abs(points), np.abs(points).max(axis=0)).max(axis=1))


def _outstanding(model: Any, interest: Array, count: int) -> Array:
    require_count("count", count, least=0)
    order = np.argsort(-interest, kind="stable")
    return np.asarray(order[kept_variables(model)[order]][: min(count, MOST_NAMES)])


def _name(ax: Axes, model: Any, points: Array, shown: Array) -> None:
    name_points(ax, points, np.zeros(len(shown)), variable_names(model)[shown].tolist())


def _variable_points(
    ax: Axes | None, model: Any, points: Array, interest: Array, count: int
) -> Axes:
    shown, ax = _outstanding(model, interest, count), axes(ax)
    x, y = points.T
    ax.scatter(x, y, s=12 if len(points) <= 500 else 4, color="0.65", linewidths=0)
    ax.scatter(x[shown], y[shown], s=16, color="C3")
    ax.axhline(0, color="grey", linewidth=0.6)
    ax.axvline(0, color="grey", linewidth=0.6)
    ax.margins(0.12)
    _name(ax, model, points[shown], shown)
    return ax
