"""LDA and QDA as Gaussian densities written out, with p × p matrices throughout."""

import numpy as np


def target_diagonal(covariance, X, target):
    diagonal = np.maximum(np.diag(covariance), 1e-6 * X.var(axis=0, ddof=1))
    return diagonal if target == "diagonal" else np.full(len(diagonal), diagonal.mean())


def oas(covariance, diagonal, freedom):
    R, p = covariance / np.sqrt(np.outer(diagonal, diagonal)), len(diagonal)
    if p == 1:
        return 1.0
    top = (1 - 2 / p) * np.trace(R @ R) + np.trace(R) ** 2
    bottom = (freedom + 1 - 2 / p) * (np.trace(R @ R) - np.trace(R) ** 2 / p)
    return min(1.0, top / bottom)


def quasi(covariance, X):
    units = np.outer(X.std(axis=0), X.std(axis=0))
    values, vectors = np.linalg.eigh(covariance / units)
    zero = values < 1e-12 * values.max()
    values[zero] = 1e-8 * values[~zero].mean()
    return (vectors / values @ vectors.T) / units, np.log(values).sum()


def log_posteriors(X, y, new, pooling, shrinkage, target="diagonal", priors=None):
    """pooling=1 is LDA."""
    classes = np.unique(y)
    groups = [X[y == label] for label in classes]
    owns = [np.atleast_2d(np.cov(rows.T)) for rows in groups]
    freedom = len(X) - len(classes)
    pooled = sum((len(rows) - 1) * own for rows, own in zip(groups, owns)) / freedom
    priors = [len(rows) for rows in groups] if priors is None else priors
    densities = []
    for rows, own, prior in zip(groups, owns, priors):
        a = pooling
        if a == "auto":
            roots = np.sqrt(target_diagonal(pooled, X, target))
            R, gap = own / np.outer(roots, roots), (own - pooled) / np.outer(roots, roots)
            a = min(1, ((R**2).sum() + np.trace(R) ** 2) / (len(rows) * (gap**2).sum()))
        covariance = (1 - a) * own + a * pooled
        if shrinkage == 0:
            precision, log_determinant = quasi(covariance, X)
        else:
            diagonal = target_diagonal(covariance, X, target)
            amount = (
                shrinkage
                if shrinkage != "oas"
                else oas(
                    covariance,
                    diagonal,
                    1 / ((1 - a) ** 2 / (len(rows) - 1) + a * (2 - a) / freedom),
                )
            )
            units = np.sqrt(np.outer(diagonal, diagonal))
            core = (1 - amount) * covariance / units + amount * np.eye(len(diagonal))
            precision = np.linalg.inv(core) / units
            log_determinant = np.linalg.slogdet(core)[1] + np.log(diagonal).sum()
        offsets = new - rows.mean(axis=0)
        densities.append(
            np.log(prior) - (log_determinant + np.sum(offsets @ precision * offsets, axis=1)) / 2
        )
    densities = np.array(densities).T
    return densities - np.logaddexp.reduce(densities, axis=1, keepdims=True)
