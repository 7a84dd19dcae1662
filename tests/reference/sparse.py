"""Sparse PLS as it is published: X and Y are deflated, and every variable is in every iteration."""

import numpy as np


def soft(values, keep):
    bar = np.sort(np.abs(values))[::-1][keep] if keep < len(values) else 0
    values = np.sign(values) * np.maximum(np.abs(values) - bar, 0)
    return values / np.linalg.norm(values)


def weights_and_fitted(X, Y, keeps, keeps_y):
    Z, left = ((table - table.mean(axis=0)) / table.std(axis=0, ddof=1) for table in (X, Y))
    weights = []
    for keep, keep_y in zip(keeps, keeps_y):
        C = Z.T @ left
        v = np.linalg.svd(C, full_matrices=False)[2][0]
        for _ in range(500):
            before, v = v, soft(C.T @ soft(C @ v, keep), keep_y)
            if np.linalg.norm(v - before) < 1e-13:
                break
        weights.append(soft(C @ v, keep))
        t = Z @ weights[-1]
        Z, left = (table - np.outer(t, t @ table) / (t @ t) for table in (Z, left))
    return np.transpose(weights), Y - left * Y.std(axis=0, ddof=1)
