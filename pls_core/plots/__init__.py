"""Plots. Each draws on `ax`, or on a new figure, and returns the Axes. Needs matplotlib."""

from .curves import spectra
from .predictions import predicted, residuals
from .rates import error_rates, trade_off
from .results import confusion, error_curve, permutations
from .samples import outliers, scores
from .variables import coefficients, contributions, loadings, vip

__all__ = [
    "coefficients",
    "confusion",
    "contributions",
    "error_curve",
    "error_rates",
    "loadings",
    "outliers",
    "permutations",
    "predicted",
    "residuals",
    "scores",
    "spectra",
    "trade_off",
    "vip",
]
