"""Plots of a regression's held-out predictions, with a point for each."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ..core.names import quoted
from ..core.parameters import require
from ..linalg.arrays import Array
from ..validation.regression import RegressionResult
from .canvas import axes, legend, literal
from .naming import name_points, sample_names
from .results import model_shown, require_kind

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def predicted(
    result: RegressionResult,
    n_components: int | None = None,
    response: int | str = 0,
    ax: Axes | None = None,
    *,
    names: Any = None,
    calibration: RegressionResult | None = None,
) -> Axes:
    """Held-out predictions of one response against what was measured. The worst are named.

    `result` comes from `cross_validate` or `evaluate`. Behind a test set, `calibration` shows the
    cross-validation of the training rows.
    """
    entry, column = _chosen(result, n_components, response)
    rows, measured, held = _pairs(result, entry, column)
    names, points = _names(result, names), np.column_stack([measured, held])
    name, ax = literal(result.responses[column]), axes(ax)
    ax.scatter(measured, held, s=16, zorder=2, label="test set" if result.is_test else None)
    if calibration is not None:
        count = entry + 1 if result.n_components is not None else None
        _draw_behind(ax, calibration, count, result.responses[column], column)
    ax.axline((measured[0], measured[0]), slope=1, color="grey", linewidth=0.8)
    name_points(ax, points, np.abs(held - measured), names, rows=rows)
    figures = f"Q² {result.q2_by_response[entry, column]:.3f}"
    if result.is_test:
        figures = f"bias {result.bias[entry, column]:.3g}, slope {result.slope[entry, column]:.3f}"
    ax.set(xlabel=f"measured {name}", ylabel=f"held-out prediction of {name}")
    ax.set_title(f"{model_shown(result, entry)}\n{_rmse(result, entry, column)}, {figures}")
    return ax


def residuals(
    result: RegressionResult,
    n_components: int | None = None,
    response: int | str = 0,
    ax: Axes | None = None,
    *,
    names: Any = None,
) -> Axes:
    """Held-out errors, predicted − measured, against the predictions. The worst are named.

    The dashed lines lie two SEP either side of the bias.
    """
    entry, column = _chosen(result, n_components, response)
    rows, measured, held = _pairs(result, entry, column)
    names, errors, ax = _names(result, names), held - measured, axes(ax)
    bias, sep = result.bias[entry, column], result.sep[entry, column]
    ax.scatter(held, errors, s=16)
    ax.axhline(0, color="grey", linewidth=0.8)
    for limit in (bias - 2 * sep, bias + 2 * sep):
        ax.axhline(limit, color="grey", linewidth=0.8, linestyle="--")
    name_points(ax, np.column_stack([held, errors]), np.abs(errors), names, rows=rows)
    name = literal(result.responses[column])
    ax.set(xlabel=f"held-out prediction of {name}", ylabel="predicted − measured")
    figures = f"{_rmse(result, entry, column)}, bias {bias:.3g}, SEP {sep:.4g}"
    ax.set_title(f"{model_shown(result, entry)}\n{figures}")
    return ax


def _draw_behind(
    ax: Axes, calibration: RegressionResult, count: int | None, name: str, column: int
) -> None:
    """The same response, and the same number of components where both results have a range."""
    require_kind(calibration, RegressionResult, "confusion")
    count = None if calibration.n_components is None else count
    entry, column = _chosen(calibration, count, name if name in calibration.responses else column)
    _, measured, held = _pairs(calibration, entry, column)
    label = f"calibration, {_rmse(calibration, entry, column)}"
    ax.scatter(measured, held, s=12, color="0.75", zorder=1, label=label)
    legend(ax)


def _chosen(
    result: RegressionResult, n_components: int | None, response: int | str
) -> tuple[int, int]:
    """The entry, and the response's column."""
    require_kind(result, RegressionResult, "confusion")
    known = result.responses
    valid = response in known or response in range(-len(known), len(known))
    require(valid, "response", response, f"one of {quoted(known)}, or its place from 0")
    column = known.index(response) if isinstance(response, str) else response
    return result.entry(n_components), column


def _pairs(result: RegressionResult, entry: int, column: int) -> tuple[Array, Array, Array]:
    """The rows, measurements and predictions, wherever this response was measured."""
    measured = result.y.reshape(len(result.y), -1)[:, column]
    held = result.predictions[entry].reshape(len(measured), -1)[:, column]
    if not (seen := np.isfinite(measured)).any():
        raise ValueError(
            f"{result.responses[column]} was measured in no row; plot another response"
        )
    return result.rows[seen], measured[seen], held[seen]


def _names(result: RegressionResult, given: Any) -> list[str] | None:
    known = result.sample_names
    n = result.rows.max() + 1 if known is None else len(known)
    return sample_names(given, known, n, at_least=known is None)


def _rmse(result: RegressionResult, entry: int, column: int) -> str:
    return f"{'RMSEP' if result.is_test else 'RMSECV'} {result.rmse[entry, column]:.4g}"
