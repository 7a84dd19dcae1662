"""Textbook PLS and PCA: slow, explicit, and sharing no code with the library."""

from dataclasses import dataclass

import numpy as np


def standardised(table, scale):
    """The table, its means and its divisors. A constant column's divisor is infinite."""
    mean = table.mean(axis=0)
    divisor = table.std(axis=0, ddof=1) if scale else np.ones(table.shape[1])
    divisor[np.ptp(table, axis=0) == 0] = np.inf
    return (table - mean) / divisor, mean, divisor


def unit_columns(matrix):
    return matrix / np.linalg.norm(matrix, axis=0)


def nipals(Z, Y, K):
    """Wold's iteration with explicit deflation: rotations and weights, each (p, K)."""
    Z, Y, W, P = Z.copy(), Y.copy(), [], []
    for _ in range(K):
        # A start at the answer saves time; the iteration would leave it if it were wrong.
        u = Y @ np.linalg.svd(Z.T @ Y, full_matrices=False)[2][0]
        for _ in range(30):
            w = unit_columns(Z.T @ u)
            t = Z @ w
            u = Y @ unit_columns(Y.T @ t)
        p = Z.T @ t / (t @ t)
        Z -= np.outer(t, p)
        Y -= np.outer(t, t @ Y / (t @ t))
        W.append(w)
        P.append(p)
    W, P = np.array(W).T, np.array(P).T
    return unit_columns(W @ np.linalg.inv(P.T @ W)), W


def simpls(Z, Y, K):
    """The paper's objective, solved in an explicit basis of the allowed directions."""
    B = np.empty((Z.shape[1], 0))
    for k in range(K):
        allowed = np.linalg.qr(Z.T @ (Z @ B), mode="complete")[0][:, k:]
        best = np.linalg.svd(allowed.T @ Z.T @ Y, full_matrices=False)[0][:, 0]
        B = np.column_stack([B, allowed @ best])
    return B, B


def principal(Z, Y, K):
    B = np.linalg.svd(Z, full_matrices=False)[2][:K].T
    return B, B


@dataclass
class Fit:
    rotations: np.ndarray
    weights: np.ndarray
    mean: np.ndarray
    divisor: np.ndarray
    X: np.ndarray
    Y: np.ndarray

    def scores(self, X):
        return (X - self.mean) / self.divisor @ self.rotations

    def predict(self, X, k=None):
        own = self.scores(self.X)[:, :k]
        size = np.linalg.norm(own, axis=0)
        slopes = np.linalg.lstsq(own / size, self.Y - self.Y.mean(axis=0), rcond=None)[0]
        return self.scores(X)[:, :k] / size @ slopes + self.Y.mean(axis=0)


def fit(algorithm, X, Y, K, scale):
    Y = Y.reshape(len(X), -1)
    Z, mean, divisor = standardised(X, scale)
    method = {"nipals": nipals, "simpls": simpls, "principal": principal}[algorithm]
    return Fit(*method(Z, standardised(Y, scale)[0], K), mean, divisor, X, Y)


def least_squares(X, Y):
    Z = X - X.mean(axis=0)
    return Z @ np.linalg.lstsq(Z, Y - Y.mean(axis=0), rcond=1e-12)[0] + Y.mean(axis=0)
