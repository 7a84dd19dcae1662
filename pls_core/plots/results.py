"""Plots of held-out results."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ..validation.classification import ClassificationResult
from ..validation.permutation import PermutationResult
from ..validation.regression import RegressionResult
from ..validation.results import Result
from ..validation.statistics import TITLES
from .canvas import MOST_NAMES, axes, legend, literal

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def error_curve(
    result: Result,
    ax: Axes | None = None,
    label: str | None = None,
    *,
    statistic: str | None = None,
) -> Axes:
    """The figure that `result.best` goes by, against the number of components. It is ringed."""
    statistic = statistic or result.statistic
    best, ax = result.best(statistic=statistic), axes(ax)
    counts, errors = np.asarray(result.n_components), result.values(statistic)
    (line,) = ax.plot(counts, errors, marker=".", label=literal(label or ""))
    ax.plot(best, errors[best - 1], "o", color=line.get_color(), markersize=11, fillstyle="none")
    ax.locator_params(axis="x", integer=True)
    rmse = isinstance(result, RegressionResult) and statistic == "error"
    name = "RMSEP" if result.is_test else "RMSECV"
    ax.set(xlabel="components", ylabel=name if rmse else f"held-out {TITLES[statistic]}")
    if label:
        legend(ax)
    return ax


def confusion(
    result: ClassificationResult, n_components: int | None = None, ax: Axes | None = None
) -> Axes:
    """Held-out counts, averaged over any repeats: true classes down, predicted across."""
    require_kind(result, ClassificationResult, "predicted")
    counts, ax = result.confusion(n_components, per_repeat=True), axes(ax)
    ax.imshow(counts, cmap="Blues", vmin=0)
    shown = np.arange(0, len(counts), -(-len(counts) // MOST_NAMES))
    names = [literal(name) for name in result.classes[shown]]
    ax.set_xticks(shown, names, rotation=90 * (len(shown) > 6))
    ax.set_yticks(shown, names)
    for row, column in np.argwhere(counts) if len(counts) <= MOST_NAMES else ():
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
    ax.set_title(model_shown(result, result.entry(n_components)) + repeated)
    return ax


def permutations(test: PermutationResult, ax: Axes | None = None) -> Axes:
    """The statistic with shuffled labels, and with the true ones."""
    ax, values = axes(ax), np.unique(test.permuted.round(12))
    # Error rates take few values, which even bins would cut unevenly.
    step = np.diff(values).min(initial=1.0)
    few = np.ptp(values) < 60 * step and len(values) > 1
    bins = np.arange(values[0] - step / 2, values[-1] + step, step).tolist() if few else 30
    ax.hist(test.permuted, bins=bins, color="C7", label="shuffled labels")
    ax.axvline(test.observed, color="C3", label=f"true labels, p = {test.p_value:.3g}")
    ax.set(xlabel=f"cross-validated {TITLES[test.statistic]}", ylabel="permutations")
    legend(ax)
    return ax


def model_shown(result: Result, entry: int) -> str:
    """The model that a plot of one entry shows."""
    if result.n_components is not None:
        return f"{entry + 1} component{'s' * (entry > 0)}"
    if result.fold_components is None:
        return literal(result.model.partition("(")[0])
    ends = sorted({result.fold_components.min(), result.fold_components.max()})
    counts = f"{' to '.join(map(str, ends))} component{'s' * int(ends[-1] != 1)}"
    return counts if result.is_test else f"{counts}, chosen in each fold"


def require_kind(result: Result, kind: type, instead: str) -> None:
    if not isinstance(result, kind):
        raise TypeError(f"this plot needs a {kind.__name__}; for this result use plots.{instead}")
