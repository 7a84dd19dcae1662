"""Plots. Each draws on `ax`, or on a new figure, and returns the Axes. Needs matplotlib."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ..core.parameters import is_count, require, require_level
from ..core.targets import as_labels
from ..inspection.intervals import CoefficientIntervals
from ..inspection.outliers import Outliers
from ..inspection.quantiles import f_quantile
from ..linalg.arrays import Array
from ..models.attributes import projection_of
from ..validation.classification import ClassificationResult
from ..validation.permutation import PermutationResult
from ..validation.regression import RegressionResult
from ..validation.results import Result
from ..validation.statistics import TITLES

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_NAMES = 25  # more labels than this would overlap
_MARKERS = "osD^v<>PX*"


def error_curve(
    result: Result,
    ax: Axes | None = None,
    label: str | None = None,
    *,
    statistic: str | None = None,
) -> Axes:
    """The figure that `result.best` goes by, against the number of components. It is ringed."""
    statistic = statistic or result.statistic
    best, ax = result.best(statistic=statistic), _axes(ax)
    counts, errors = np.asarray(result.n_components), result.values(statistic)
    (line,) = ax.plot(counts, errors, marker=".", label=_text(label or ""))
    ax.plot(best, errors[best - 1], "o", color=line.get_color(), markersize=11, fillstyle="none")
    ax.locator_params(axis="x", integer=True)
    rmse = isinstance(result, RegressionResult) and statistic == "error"
    ax.set(xlabel="components", ylabel="RMSECV" if rmse else f"held-out {TITLES[statistic]}")
    if label:
        _legend(ax)
    return ax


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
    columns = _component_indices(model, components)
    points = np.asarray(model.transform(X))[:, columns]
    labels = np.zeros(len(points)) if y is None else as_labels(y, len(points))
    classes, ax = np.unique(labels), _axes(ax)
    for index, name in enumerate(classes):
        own, colour = points[labels == name], f"C{index}"
        marker = _MARKERS[index // 10 % 10]
        ax.scatter(own[:, 0], own[:, 1], s=16, color=colour, marker=marker, label=_text(name))
        if len(own) > 2:
            ax.plot(*_ellipse(own, level), color=colour, linewidth=0.8)
    titles = [f"component {k + 1} ({model.x_variance_ratio_[k]:.1%} of X)" for k in columns]
    ax.set(xlabel=titles[0], ylabel=titles[1])
    if y is not None and len(classes) <= _MOST_NAMES:
        _legend(ax)
    return ax


def loadings(
    model: Any, components: Sequence[int] | None = None, axis: Any = None, ax: Axes | None = None
) -> Axes:
    """Loadings (default: the first three) over `axis`: wavelengths, say, or the columns' names."""
    chosen = components or range(1, min(len(projection_of(model)), 3) + 1)
    columns = _component_indices(model, chosen)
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


def predicted(
    result: RegressionResult,
    n_components: int | None = None,
    response: int = 0,
    ax: Axes | None = None,
) -> Axes:
    """Held-out predictions of one response against what was measured."""
    _require_kind(result, RegressionResult, "confusion")
    entry, name, ax = result.entry(n_components), _text(result.responses[response]), _axes(ax)
    measured = result.y.reshape(len(result.y), -1)[:, response]
    held = result.predictions[entry].reshape(len(measured), -1)[:, response]
    ax.scatter(measured, held, s=16)
    ax.axline((measured[0], measured[0]), slope=1, color="grey", linewidth=0.8)
    rmse, q2 = result.rmse[entry, response], result.q2_by_response[entry, response]
    ax.set(xlabel=f"measured {name}", ylabel=f"held-out prediction of {name}")
    ax.set_title(f"{_which(result, entry)}\nRMSECV {rmse:.4g}, Q² {q2:.3f}")
    return ax


def outliers(found: Outliers, names: Any = None, ax: Axes | None = None) -> Axes:
    """T² against Q with their limits. The rows furthest past them are named, or numbered.

    A cross marks a row whose response is far from its held-out prediction.
    """
    ax, flagged = _axes(ax), found.flagged
    ax.scatter(found.t2, found.q, s=16, c=np.where(flagged, "C3", "C0"))
    ax.axvline(found.t2_limit, color="grey", linewidth=0.8, linestyle="--")
    ax.axhline(found.q_limit, color="grey", linewidth=0.8, linestyle="--")
    excess = np.maximum(found.t2 / found.t2_limit, found.q / (found.q_limit or 1))
    if (wrong := found.y_flagged).any():
        ax.scatter(found.t2[wrong], found.q[wrong], s=90, c="C3", marker="x", label="outlying y")
        _legend(ax)
        excess[wrong] = np.inf
    for row in np.argsort(-excess)[: min(flagged.sum(), _MOST_NAMES)]:
        name = _text(row if names is None else np.asarray(names)[row])
        point = found.t2[row], found.q[row]
        ax.annotate(name, point, (3, 3), textcoords="offset points", size="small")
    ax.set(xlabel="Hotelling's T²", ylabel="Q residual")
    return ax


def confusion(
    result: ClassificationResult, n_components: int | None = None, ax: Axes | None = None
) -> Axes:
    """Held-out counts, averaged over any repeats: true classes down, predicted across."""
    _require_kind(result, ClassificationResult, "predicted")
    counts, ax = result.confusion(n_components, per_repeat=True), _axes(ax)
    ax.imshow(counts, cmap="Blues", vmin=0)
    shown = np.arange(0, len(counts), -(-len(counts) // _MOST_NAMES))
    names = [_text(name) for name in result.classes[shown]]
    ax.set_xticks(shown, names, rotation=90 * (len(shown) > 6))
    ax.set_yticks(shown, names)
    for row, column in np.argwhere(counts) if len(counts) <= _MOST_NAMES else ():
        colour = "white" if counts[row, column] > counts.max() / 2 else "black"
        ax.text(
            column,
            row,
            f"{round(counts[row, column], 2):g}",
            ha="center",
            va="center",
            color=colour,
        )
    ax.set(xlabel="predicted class", ylabel="true class")
    repeated = ", mean per repeat" if np.bincount(result.rows).max() > 1 else ""
    ax.set_title(_which(result, result.entry(n_components)) + repeated)
    return ax


def permutations(test: PermutationResult, ax: Axes | None = None) -> Axes:
    """The statistic with shuffled labels, and with the true ones."""
    ax, values = _axes(ax), np.unique(test.permuted.round(12))
    # Error rates take few values, which even bins would cut unevenly.
    step = np.diff(values).min(initial=1.0)
    few = np.ptp(values) < 60 * step and len(values) > 1
    bins = np.arange(values[0] - step / 2, values[-1] + step, step).tolist() if few else 30
    ax.hist(test.permuted, bins=bins, color="C7", label="shuffled labels")
    ax.axvline(test.observed, color="C3", label=f"true labels, p = {test.p_value:.3g}")
    ax.set(xlabel=f"cross-validated {TITLES[test.statistic]}", ylabel="permutations")
    _legend(ax)
    return ax


def _axes(ax: Axes | None) -> Axes:
    if ax is not None:
        return ax
    try:
        from matplotlib import pyplot
    except ImportError as error:
        raise ImportError("plots need matplotlib; run: pip install matplotlib") from error
    return pyplot.subplots(layout="constrained")[1]


def _text(name: object) -> str:
    """Users' names stay text: matplotlib reads $…$ as mathematics and hides a leading _."""
    return re.sub("^_", " _", str(name).replace("$", r"\$"))


def _which(result: Result, entry: int) -> str:
    """The model that a plot of one entry shows."""
    if result.n_components is not None:
        return f"{entry + 1} component{'s' * (entry > 0)}"
    if result.fold_components is None:
        return _text(result.model.partition("(")[0])
    ends = sorted({result.fold_components.min(), result.fold_components.max()})
    return f"{' to '.join(map(str, ends))} component{'s' * int(ends[-1] != 1)}, chosen in each fold"


def _legend(ax: Axes) -> None:
    ax.legend(fontsize="small")


def _require_kind(result: Result, kind: type, instead: str) -> None:
    if not isinstance(result, kind):
        raise TypeError(f"this plot needs a {kind.__name__}; for this result use plots.{instead}")


def _component_indices(model: Any, components: Sequence[int]) -> list[int]:
    most = len(projection_of(model))
    fitted = all(is_count(k) and k <= most for k in components)
    require(fitted, "components", components, f"numbers from 1 to the {most} fitted")
    return [k - 1 for k in components]


def _ellipse(points: Array, level: float) -> Array:
    """(2, m) the outline within which a new point of this class falls."""
    n, angles = len(points), np.linspace(0, 2 * np.pi, 100)
    values, vectors = np.linalg.eigh(np.cov(points.T))
    quantile = f_quantile(level, 2, n - 2)
    radii = np.sqrt(np.maximum(values, 0) * 2 * (n * n - 1) / (n * (n - 2)) * quantile)
    outline = vectors * radii @ [np.cos(angles), np.sin(angles)]
    return np.asarray(points.mean(axis=0)[:, None] + outline)


def _over_variables(
    ax: Axes | None, model: Any, axis: Any, series: Array, quantity: str, labels: Sequence[str]
) -> tuple[Axes, Array]:
    """Lines over a numeric axis, or points over named variables. Also returns their places."""
    p = series.shape[1]
    known = getattr(model.snapshot.fitted, "columns", model.snapshot.schema.columns)
    places, names, unit = _variable_axis(known.names if axis is None else axis, p)
    ax = _axes(ax)
    style, size = "-" if names is None else "o", 5 if p <= _MOST_NAMES else 1.5
    for values, label in zip(series, labels):
        ax.plot(places, values, style, linewidth=1, label=_text(label), markersize=size)
    if names is not None and p <= _MOST_NAMES:
        ax.set_xticks(places, names, rotation=90 * (p > 6))
    ax.set(xlabel=_text(unit), ylabel=quantity)
    if 1 < len(series) <= _MOST_NAMES:
        _legend(ax)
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
    return np.arange(p), [_text(name) for name in axis], "variable"
