"""Plots with a point for each row."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ..core.names import row_names
from ..core.parameters import require, require_level
from ..inspection.outliers import Outliers
from ..inspection.quantiles import f_quantile
from ..linalg.arrays import Array, ratio, squares
from ..models.attributes import projection_of
from .canvas import axes, component_indices, legend, linear_part, titled
from .colouring import colouring
from .naming import name_points, sample_names

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MARKERS = "osD^v<>PX*"


def scores(
    model: Any,
    X: Any,
    y: Any = None,
    components: Sequence[int] | None = None,
    level: float = 0.95,
    ax: Axes | None = None,
    *,
    names: Any = None,
) -> Axes:
    """The scores of X on two components (default: the first two), or on one against the row.

    Each class of `y` has a colour and an ellipse. A continuous `y` has a colour bar.
    A supervised model separates its own training rows even on noise: judge it by held-out rows.
    """
    require_level("level", level)
    model, title = linear_part(model)
    if components is None:
        components = (1, 2)[: len(projection_of(model))]
    require(np.shape(components) in ((1,), (2,)), "components", components, "as in (1, 2) or (1,)")
    columns = component_indices(model, components)
    values = np.asarray(model.transform(X))[:, columns]
    n, plane = len(values), len(columns) == 2
    names = sample_names(names, row_names(X), n)
    colours, ax = colouring(X, y, n, classes=hasattr(model, "classes_")), axes(ax)
    points = values if plane else np.column_stack([np.arange(n), values])
    for index, group in enumerate(colours.groups):
        own, marker = points[group.rows], _MARKERS[index // 10 % 10]
        ax.scatter(own[:, 0], own[:, 1], s=16, color=group.colour, marker=marker, label=group.label)
        if plane and group.is_class and len(own) > 2:
            ax.plot(*_ellipse(own, level), color=group.colour, linewidth=0.8)
    titles = [f"component {k + 1} ({model.x_variance_ratio_[k]:.1%} of X)" for k in columns]
    ax.set(xlabel=titles[0] if plane else "row", ylabel=titles[-1])
    if not plane:
        ax.locator_params(axis="x", integer=True)
    if names is not None:
        name_points(ax, points, squares(ratio(values - values.mean(0), values.std(0))), names)
    colours.explain(ax)
    return titled(ax, title)


def outliers(found: Outliers, names: Any = None, ax: Axes | None = None) -> Axes:
    """T² against Q with their limits. The rows furthest past them are named, or numbered.

    A cross marks a row whose response is far from its held-out prediction.
    """
    names = sample_names(names, found.sample_names, len(found.t2))
    ax, flagged = axes(ax), found.flagged
    ax.scatter(found.t2, found.q, s=16, c=np.where(flagged, "C3", "C0"))
    ax.axvline(found.t2_limit, color="grey", linewidth=0.8, linestyle="--")
    ax.axhline(found.q_limit, color="grey", linewidth=0.8, linestyle="--")
    excess = np.maximum(found.t2 / found.t2_limit, found.q / (found.q_limit or 1))
    if (wrong := found.y_flagged).any():
        ax.scatter(found.t2[wrong], found.q[wrong], s=90, c="C3", marker="x", label="outlying y")
        legend(ax)
        excess[wrong] = np.inf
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
