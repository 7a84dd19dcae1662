"""Partial least squares, PCA, LDA and QDA on NumPy."""

__version__ = "0.1.0"
