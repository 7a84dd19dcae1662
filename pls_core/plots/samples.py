"""Plots with a point for each row."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ..core.parameters import require_level
from ..core.targets import as_labels
from ..inspection.outliers import Outliers
from ..inspection.quantiles import f_quantile
from ..linalg.arrays import Array
from .canvas import MOST_NAMES, axes, component_indices, legend, literal

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MARKERS = "osD^v<>PX*"


def scores(
    model: Any,
    X: Any,
    y: Any = None,
    components: tuple[int, int] = (1, 2),
    level: float = 0.95,
    ax: Axes | None = None,
) -> Axes:
    """The scores of X on two components, with an ellipse for each class of `y`.

    A supervised model separates its own training rows even on noise: judge it by held-out rows.
    """
    require_level("level", level)
    columns = component_indices(model, components)
    points = np.asarray(model.transform(X))[:, columns]
    labels = np.zeros(len(points)) if y is None else as_labels(y, len(points))
    classes, ax = np.unique(labels), axes(ax)
    for index, name in enumerate(classes):
        own, colour = points[labels == name], f"C{index}"
        marker = _MARKERS[index // 10 % 10]
        ax.scatter(own[:, 0], own[:, 1], s=16, color=colour, marker=marker, label=literal(name))
        if len(own) > 2:
            ax.plot(*_ellipse(own, level), color=colour, linewidth=0.8)
    titles = [f"component {k + 1} ({model.x_variance_ratio_[k]:.1%} of X)" for k in columns]
    ax.set(xlabel=titles[0], ylabel=titles[1])
    if y is not None and len(classes) <= MOST_NAMES:
        legend(ax)
    return ax


def outliers(found: Outliers, names: Any = None, ax: Axes | None = None) -> Axes:
    """T² against Q with their limits. The rows furthest past them are named, or numbered.

    A cross marks a row whose response is far from its held-out prediction.
    """
    ax, flagged = axes(ax), found.flagged
    ax.scatter(found.t2, found.q, s=16, c=np.where(flagged, "C3", "C0"))
    ax.axvline(found.t2_limit, color="grey", linewidth=0.8, linestyle="--")
    ax.axhline(found.q_limit, color="grey", linewidth=0.8, linestyle="--")
    excess = np.maximum(found.t2 / found.t2_limit, found.q / (found.q_limit or 1))
    if (wrong := found.y_flagged).any():
        ax.scatter(found.t2[wrong], found.q[wrong], s=90, c="C3", marker="x", label="outlying y")
        legend(ax)
        excess[wrong] = np.inf
    for row in np.argsort(-excess)[: min(flagged.sum(), MOST_NAMES)]:
        name = literal(row if names is None else np.asarray(names)[row])
        point = found.t2[row], found.q[row]
        ax.annotate(name, point, (3, 3), textcoords="offset points", size="small")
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
