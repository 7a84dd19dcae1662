"""Partial least squares and principal components."""
