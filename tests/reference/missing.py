"""NIPALS over observed cells, one cell at a time."""

import numpy as np


def slopes(table, vector):
    """Of each row's observed cells on the vector."""
    return np.array(
        [np.nansum(row * vector) / np.sum(vector[~np.isnan(row)] ** 2) for row in table]
    )


def predict(X, Y, new, K, principal):
    mean, sd = np.nanmean(X, axis=0), np.nanstd(X, axis=0, ddof=1)
    Z, new = (X - mean) / sd, (new - mean) / sd
    left = (Y - Y.mean(axis=0)) / Y.std(axis=0, ddof=1)
    predicted = np.zeros((len(new), Y.shape[1]))
    for _ in range(K):
        u = left[:, 0]
        for _ in range(400):
            w = slopes(Z.T, u)
            w /= np.linalg.norm(w)
            t = slopes(Z, w)
            u = t if principal else left @ (left.T @ t)
        p, q, new_t = slopes(Z.T, t), left.T @ t / (t @ t), slopes(new, w)
        Z, left, new = Z - np.outer(t, p), left - np.outer(t, q), new - np.outer(new_t, p)
        predicted += np.outer(new_t, q)
    return predicted * Y.std(axis=0, ddof=1) + Y.mean(axis=0)
