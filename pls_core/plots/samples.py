"""Plots with a point for each row."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ..core.names import row_names
from ..core.parameters import require_level
from ..inspection.held_out_scores import held_out_scores
from ..inspection.outliers import Outliers
from ..inspection.quantiles import f_quantile
from ..linalg.arrays import Array, ratio, squares
from .canvas import axes, drawn_and_title, legend, titled
from .colouring import colouring
from .components import chosen_components, component_title
from .naming import name_points, sample_names

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MARKERS = "osD^v<>PX*"
_SAME_SCORE = 1e-6  # in standard deviations; wide enough for rows in single precision


def scores(
    model: Any,
    X: Any,
    y: Any = None,
    components: Sequence[int] | None = None,
    level: float = 0.95,
    ax: Axes | None = None,
    *,
    names: Any = None,
    held_out: bool = False,
    cv: Any = None,
    groups: Any = None,
    sample_weight: Any = None,
) -> Axes:
    """The scores of X on two components (default: the first two), or on one against the row.

    Each class of `y` has a colour and an ellipse. A continuous `y` has a colour bar.
    A supervised model separates its own training rows even on noise. With `held_out`, the plot
    shows `held_out_scores`, which takes the arguments after it. ``names=False`` names no row.
    """
    require_level("level", level)
    given, (model, title) = model, drawn_and_title(model)
    columns = chosen_components(model, components)
    if held_out:
        values = held_out_scores(given, X, y, cv, groups, sample_weight=sample_weight)
        kind, y = "held-out scores", None if np.shape(y)[1:] > (1,) else y
    elif any(argument is not None for argument in (cv, groups, sample_weight)):
        raise ValueError("cv, groups and sample_weight are for refitting; pass held_out=True too")
    else:
        values = np.asarray(model.transform(X))
        kind = _kind_of_scores(model, values)
    values = values[:, columns]
    n, plane, scored = len(values), len(columns) == 2, ~np.isnan(values[:, 0])
    names = None if names is False else sample_names(names, row_names(X), n)
    colours, ax = colouring(X, y, n, classes=hasattr(model, "classes_")), axes(ax)
    points = values if plane else np.column_stack([np.arange(n), values])
    for index, group in enumerate(colours.groups):
        own, marker = points[group.rows], _MARKERS[index // 10 % 10]
        ax.scatter(own[:, 0], own[:, 1], s=16, color=group.colour, marker=marker, label=group.label)
        if plane and group.is_class and len(own := own[scored[group.rows]]) > 2:
            ax.plot(*_ellipse(own, level), color=group.colour, linewidth=0.8)
    titles = [component_title(model, k) for k in columns]
    ax.set(xlabel=titles[0] if plane else "row", ylabel=titles[-1])
    if not plane:
        ax.locator_params(axis="x", integer=True)
    if names is not None:
        rows, values = np.flatnonzero(scored), values[scored]
        far = squares(ratio(values - values.mean(0), values.std(0)))
        name_points(ax, points[rows], far, names, rows=rows)
    colours.explain(ax)
    return titled(ax, "\n".join(filter(None, [title, kind])))


def _kind_of_scores(model: Any, values: Array) -> str:
    """A warning, if the model learned from y and most of these are its own training scores."""
    if not hasattr(type(model), "vip_"):
        return ""
    if (trained := getattr(model, "x_scores_", None)) is None:
        return "scores of the fitted model"
    own, drawn = np.sort(trained[:, 0]), values[:, 0]
    slack = _SAME_SCORE * own.std()
    seen = np.searchsorted(own, drawn - slack) < np.searchsorted(own, drawn + slack, "right")
    return "fitted scores" if seen.mean() >= 0.5 else ""


def outliers(found: Outliers, names: Any = None, ax: Axes | None = None) -> Axes:
    """T² against Q with their limits. The rows furthest past them are named, or numbered.

    A ring marks an `outlying` row, and a cross a response far from its held-out prediction.
    """
    names = sample_names(names, found.sample_names, len(found.t2))
    ax, flagged = axes(ax), found.flagged
    ax.scatter(found.t2, found.q, s=16, c=np.where(flagged, "C3", "C0"))
    ax.axvline(found.t2_limit, color="grey", linewidth=0.8, linestyle="--")
    ax.axhline(found.q_limit, color="grey", linewidth=0.8, linestyle="--")
    excess = np.maximum(found.t2 / found.t2_limit, found.q / (found.q_limit or 1))
    if (wrong := found.y_flagged).any():
        ax.scatter(found.t2[wrong], found.q[wrong], s=90, c="C3", marker="x", label="outlying y")
        excess[wrong] = np.inf
    if (far := found.outlying).any():
        ax.scatter(found.t2[far], found.q[far], s=130, c="none", ec="black", label="outlying row")
    if wrong.any() or far.any():
        legend(ax)
    points = np.column_stack([found.t2, found.q])
    name_points(ax, points, np.where(flagged, excess, -1), names, most=int(flagged.sum()))
    ax.set(xlabel="Hotelling's T²", ylabel="Q residual")
    return ax


def _ellipse(points: Array, level: float) -> Array:
    """(2, m) the outline within which a new point of this class falls."""
    n, angles = len(points), np.linspace(0, 2 * np.pi, 100)
    values, vectors = np.linalg.eigh(np.cov(points.T))
    quantile = f_quantile(level, 2, n - 2)
    radii = np.sqrt(np.maximum(values, 0) * 2 * (n * n - 1) / (n * (n - 2)) * quantile)
    outline = vectors * radii @ [np.cos(angles), np.sin(angles)]
    return np.asarray(points.mean(axis=0)[:, None] + outline)
