"""The automatic linear rules for one fit, with every matrix written out.

`units` numbers the independent units. Every row has weight 1.
"""

import numpy as np

from tests.reference.gaussians import oas, target_diagonal
from tests.reference.reductions import standardised


def unit_means(table, units):
    return np.array([table[units == unit].mean(axis=0) for unit in units])


def logits(new, slopes, means, shares, own, common, variables, spread=1.0):
    """`new` and `means` are about the mean of all the rows."""
    apparent = np.sum(slopes * means, axis=1)
    real, error = shares @ (apparent - own), shares @ own * np.sqrt(2 / variables)
    factor = min(1, (real + np.hypot(real, error)) / 2 / (shares @ apparent * spread))
    return factor * (new @ slopes.T - (apparent - own - common) / 2) + np.log(shares)


def lda(X, y, new, target, units=None):
    """With `units`, each is left out of Σ in turn to see how far a new one would lie."""
    (n, p), members = X.shape, np.eye(y.max() + 1)[y]
    counts, centre = members.sum(axis=0), X.mean(axis=0)
    means = members.T @ X / counts[:, None]
    residuals, freedom = X - means[y], n - len(counts)
    S = residuals.T @ residuals / freedom
    diagonal = target_diagonal(S, X, target)
    amount = oas(S, diagonal, freedom)
    covariance = (1 - amount) * S + amount * np.diag(diagonal)
    if units is None:
        df = np.trace(np.linalg.solve(covariance, S))
        c, sizes = 1 - (1 - amount) * df / freedom, np.ones(len(counts))
        theta = df / c
    else:
        seen = unseen = 0
        weights = np.bincount(units)[units]
        for r, size, count in zip(unit_means(residuals, units), weights, counts[y]):
            without = (
                covariance - (1 - amount) * size / (1 - size / count) * np.outer(r, r) / freedom
            )
            seen += r @ np.linalg.solve(covariance, r)
            unseen += r @ np.linalg.solve(without, r)
        c, sizes = seen / unseen, weights @ members / counts
        freedom = n - sizes.sum()
        theta = unseen / freedom
    if target == "diagonal":
        theta *= 1 + 2 * amount * (counts @ sizes / n) / freedom
    slopes, shares = np.linalg.solve(covariance, (means - centre).T).T, counts / n
    errors = theta * sizes / counts
    spread = shares @ np.sum(slopes @ S * slopes, axis=1) / c**2
    spread /= shares @ np.sum(slopes * (means - centre), axis=1)
    own, common = errors * (1 - shares), errors * shares
    return logits(new - centre, slopes, means - centre, shares, own, common, p, spread)


def on_scores(X, y, new, B, units):
    """For wide data and unit directions B. The mixes a of b = Z'a come from least squares."""
    (n, p), K, members = X.shape, B.shape[1], np.eye(y.max() + 1)[y]
    Z, mean, divisor = standardised(X, True)
    T, counts, weights = Z @ B, members.sum(axis=0), np.bincount(units)[units]
    left = Z - T @ np.linalg.lstsq(T, Z, rcond=None)[0]
    taken = weights @ unit_means(T, units) ** 2 / np.sum(T**2, axis=0)
    between = unit_means(left, units)
    tau = np.sum(between**2) / (n - weights.mean() - taken.sum())
    ridge = 2 * (tau + np.sum((left - between) ** 2) / n) / (p - K)
    means, shares = members.T @ T / counts[:, None], counts / n
    covariance = (T - means[y]).T @ (T - means[y]) / (n - len(counts)) + ridge * B.T @ B
    slopes = np.linalg.solve(covariance + 1e-6 * np.diag(T.var(axis=0, ddof=1)), means.T).T
    mixes = members.T @ np.linalg.lstsq(Z.T, B, rcond=1e-10)[0] / counts[:, None]
    errors = tau * mixes * (weights @ members / counts)[:, None]
    own, common = np.sum(slopes * errors, axis=1), slopes @ (shares @ errors)
    return logits((new - mean) / divisor @ B, slopes, means, shares, own, common, p)
