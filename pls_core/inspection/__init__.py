"""Outlier diagnostics and intervals."""
