"""Plots of held-out results."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

import numpy as np

from ..core.parameters import require_choice
from ..linalg.arrays import ratio, squares
from ..validation.classification import ClassificationResult
from ..validation.permutation import PermutationResult
from ..validation.regression import RegressionResult
from ..validation.results import Result
from ..validation.statistics import TITLES
from .canvas import MOST_NAMES, axes, legend, literal, titled

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def error_curve(
    result: Result,
    ax: Axes | None = None,
    label: str | None = None,
    *,
    statistic: str | Sequence[str] | None = None,
) -> Axes:
    """The figure that `result.best` goes by, against the number of components. It is ringed.

    `statistic` names another, or several. A band shows ± one standard deviation over any repeats.
    """
    chosen = [statistic] if isinstance(statistic, str) else list(statistic or [result.statistic])
    bests = [result.best(statistic=name) for name in chosen]
    ax, counts, repeats = axes(ax), np.asarray(result.n_components), _each_repeat(result)
    titles, several = [_curve_title(result, name) for name in chosen], len(chosen) > 1
    banded = False
    for name, best, title in zip(chosen, bests, titles):
        errors, entry = result.values(name), ", ".join(filter(None, [label, title * several]))
        (line,) = ax.plot(counts, errors, marker=".", label=literal(entry))
        colour = line.get_color()
        ax.plot(best, errors[best - 1], "o", color=colour, markersize=11, fillstyle="none")
        if repeats and name != "auc":  # its pairs may come from other folds than the repeats'
            sd, banded = np.std([one.values(name) for one in repeats], axis=0, ddof=1), True
            lower = errors - sd if name == "q2" else np.maximum(errors - sd, 0)
            ax.fill_between(counts, lower, errors + sd, color=colour, alpha=0.2, lw=0)
    ax.locator_params(axis="x", integer=True)
    ax.set(xlabel="components", ylabel=" and ".join(titles).replace("and held-out", "and"))
    if label or several:
        legend(ax)
    return titled(ax, f"± 1 sd over {len(repeats)} repeats" * banded)


def _curve_title(result: Result, statistic: str) -> str:
    if isinstance(result, RegressionResult) and statistic == "error":
        return "RMSEP" if result.is_test else "RMSECV"
    return f"held-out {TITLES[statistic]}"


def _each_repeat(result: Result) -> list[Result]:
    """The result with weight on one repeat at a time; none unless the same rows come again."""
    repeat = np.cumsum(np.diff(result.rows, prepend=-1) <= 0)
    count = int(repeat[-1]) + 1
    if count == 1 or not np.array_equal(result.rows, np.tile(result.rows[repeat == 0], count)):
        return []
    return [replace(result, weights=result.weights * (repeat == k)) for k in range(count)]


def roc(
    result: ClassificationResult, n_components: int | None = None, ax: Axes | None = None
) -> Axes:
    """The held-out ROC curve of each class against the rest; of two classes, the second's."""
    require_kind(result, ClassificationResult, "predicted")
    labels = result.classes[1:] if len(result.classes) == 2 else result.classes
    curves, ax = [result.roc(label, n_components) for label in labels], axes(ax)
    against = f" against {result.classes[0]}" * (len(labels) == 1)
    for label, curve in zip(labels, curves):
        name = literal(f"{label}{against}, AUC {curve.auc:.3f}")
        ax.plot(curve.false_positive_rate, curve.true_positive_rate, label=name)
    ax.plot([0, 1], [0, 1], color="grey", linewidth=0.8, linestyle="--")
    ax.set(xlabel="1 − specificity", ylabel="held-out sensitivity", aspect="equal")
    if len(labels) <= MOST_NAMES:
        ax.legend(fontsize="small", loc="lower right")
    return titled(ax, model_shown(result, result.entry(n_components)))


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


def permutations(
    test: PermutationResult,
    ax: Axes | None = None,
    *,
    kind: Literal["histogram", "q2"] = "histogram",
) -> Axes:
    """The statistic with shuffled labels, and with the true ones.

    ``kind="q2"`` shows R²Y and Q² against each shuffle's likeness to the true y. Their lines are
    least-squares fits through the true model's points.
    """
    require_choice("kind", kind, ("histogram", "q2"))
    return _histogram(test, ax) if kind == "histogram" else _against_likeness(test, ax)


def _against_likeness(test: PermutationResult, ax: Axes | None) -> Axes:
    series = [("R²Y", test.r2y, test.null_r2y, "s"), ("Q²", test.q2, test.null_q2, "o")]
    if test.null_similarity is None or test.q2 is None:
        raise ValueError('this test has no R²Y and Q²; test a PLS model, or pass kind="histogram"')
    ax, likeness = axes(ax), test.null_similarity
    for colour, (name, true, null, marker) in zip(("C0", "C1"), series):
        if true is None or null is None:
            continue
        intercept = true - float(ratio((likeness - 1) @ (null - true), squares(likeness - 1)))
        ax.scatter(likeness, null, s=10, color=colour, marker=marker, alpha=0.5, linewidths=0)
        label = f"{name} {true:.3f}, intercept {intercept:.3f}"
        ax.scatter([1], [true], s=45, color=colour, marker=marker, label=label)
        ax.plot([0, 1], [intercept, true], color=colour, linewidth=0.8, linestyle="--")
    ax.axhline(0, color="grey", linewidth=0.6)
    ax.set(xlabel="likeness of the shuffled y to the true y", ylabel="R²Y and Q²")
    ax.legend(fontsize="small", loc="lower right")
    tested = f"p = {test.p_value:.3g} for {TITLES[test.statistic]}"
    return titled(ax, f"{len(likeness):,} permutations, {tested}")


def _histogram(test: PermutationResult, ax: Axes | None) -> Axes:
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
