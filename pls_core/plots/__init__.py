"""Plots. Each draws on `ax`, or on a new figure, and returns the Axes. Needs matplotlib."""

from .rates import error_rates, trade_off
from .results import confusion, error_curve, permutations, predicted
from .samples import outliers, scores
from .variables import coefficients, loadings, vip

__all__ = [
    "coefficients",
    "confusion",
    "error_curve",
    "error_rates",
    "loadings",
    "outliers",
    "permutations",
    "predicted",
    "scores",
    "trade_off",
    "vip",
]
