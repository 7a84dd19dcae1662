"""Outlier diagnostics, intervals and plots."""
