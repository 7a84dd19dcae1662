"""Seconds for the matrix products that a job cannot avoid, by its cheapest plan."""

import numpy as np

from .race import best_seconds


def gram(X):
    return best_seconds(lambda: X.T @ X if len(X) >= X.shape[1] else X @ X.T)


def product(X, vectors):
    block = np.ones((vectors, X.shape[1]))
    return best_seconds(lambda: block @ X.T)


def pls(X, K, fits=1):
    """Two products a component, or one Gram matrix (for each fold's scales, if X is wide)."""
    grams = fits if X.shape[1] > len(X) else 1
    return min(2 * K * product(X, fits), grams * gram(X) + product(X, K))


def pca(X, K):
    """One Gram matrix and its decomposition; for few components, one product with them."""
    if 10 * K < min(X.shape):
        return 2 * product(X, K) if min(X.shape) > 1000 else gram(X)
    small = X.T @ X if len(X) >= X.shape[1] else X @ X.T
    back = product(X, K) if X.shape[1] > len(X) else 0
    return gram(X) + best_seconds(lambda: np.linalg.eigh(small)) + back
