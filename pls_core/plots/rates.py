"""Plots of named rates, from 0 to 1, against a setting."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from .canvas import axes, legend, literal

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_DASHES = ("-", "--", "-.", ":")  # so that curves can be told apart without colour


def error_rates(components: Any, rates: Mapping[str, Any], ax: Axes | None = None) -> Axes:
    """Error rates that were counted elsewhere, a curve a name, against the number of components."""
    ax = _curves(ax, components, rates, marker=".")
    ax.locator_params(axis="x", integer=True, min_n_ticks=1)
    ax.set(xlabel="components", ylabel="error rate")
    legend(ax)
    return ax


def trade_off(
    false_accept: Any, rates: Mapping[str, Any], chosen: float | None = None, ax: Axes | None = None
) -> Axes:
    """The share of images with each outcome, against the share of strangers allowed a name."""
    ax = _curves(ax, false_accept, rates)
    if chosen is not None:
        ax.axvline(chosen, color="grey", linewidth=0.8, label=f"chosen: {chosen:g}")
    ax.set(xscale="log", xlabel="false-accept rate asked for", ylabel="share of images")
    ax.xaxis.set_major_formatter("{x:g}")
    legend(ax)
    return ax


def _curves(ax: Axes | None, settings: Any, rates: Mapping[str, Any], marker: str = "") -> Axes:
    for name, values in rates.items():
        if np.shape(values) != np.shape(settings):
            raise ValueError(
                f"{name!r} has shape {np.shape(values)}; give one rate for each of the "
                f"{np.size(settings)} settings"
            )
    ax = axes(ax)
    for place, (name, values) in enumerate(rates.items()):
        dashes = _DASHES[place % len(_DASHES)]
        ax.plot(settings, values, linestyle=dashes, marker=marker, label=literal(name))
    ax.update_datalim([(settings[0], 0)])
    ax.yaxis.set_major_formatter(lambda rate, _: f"{100 * rate:g}%")
    ax.grid(alpha=0.3)
    return ax
