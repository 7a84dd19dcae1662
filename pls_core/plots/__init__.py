"""Plots. Each draws on `ax`, or on a new figure, and returns the Axes. Needs matplotlib."""

from .curves import spectra
from .maps import biplot, loading_plot, s_plot
from .predictions import predicted, residuals
from .rankings import stability, top_variables
from .rates import error_rates, trade_off
from .results import confusion, error_curve, permutations, roc
from .samples import outliers, scores
from .variables import coefficients, contributions, loadings, vip

__all__ = [
    "biplot",
    "coefficients",
    "confusion",
    "contributions",
    "error_curve",
    "error_rates",
    "loading_plot",
    "loadings",
    "outliers",
    "permutations",
    "predicted",
    "residuals",
    "roc",
    "s_plot",
    "scores",
    "spectra",
    "stability",
    "top_variables",
    "trade_off",
    "vip",
]
