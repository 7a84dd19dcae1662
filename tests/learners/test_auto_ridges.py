"""The automatic models' ridge regressions and relevance, against naive references."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pls_core.learners.auto.every_row import refit_to_every_row
from pls_core.learners.auto.recipes import Recipe
from pls_core.learners.auto.relevance import _smooth, learn_relevance
from pls_core.learners.auto.ridge import MIN_PENALTY, Ridge
from pls_core.linalg import memory
from pls_core.linalg.cholesky import inverse_cholesky_factor
from tests.support import assert_close, seeds


def at_unit_distance(X, weights):
    """Centre and scale by the first rows, as many as there are weights."""
    Z = X - np.average(X[: len(weights)], axis=0, weights=weights)
    return Z / np.sqrt(2 * np.average((Z[: len(weights)] ** 2).sum(axis=1), weights=weights))


def gram(A, B, linear, roughness=6e-4):
    squared = ((A[:, None] - B) ** 2).sum(axis=2)
    radial = np.exp(-0.1 * squared) + roughness * np.exp(-np.sqrt(squared + 1e-10))
    return A @ B.T if linear else radial


def ridge_predictions(G, Y, weights, rows):
    """Fit some rows, with a row and a column for the intercept, and predict them all."""
    system = G[np.ix_(rows, rows)] + np.diag(0.01 / weights[rows])
    system = np.pad(system, (0, 1), constant_values=1)
    system[-1, -1] = 0
    solution = np.linalg.solve(system, np.pad(Y[rows], ((0, 1), (0, 0))))
    return G[:, rows] @ solution[:-1] + solution[-1]


@pytest.mark.parametrize("weighted", [False, True], ids=["plain", "relevance"])
@given(seed=seeds, linear=st.booleans(), n=st.sampled_from([12, 60]), size=st.sampled_from([1, 3]))
def test_ridge_and_its_held_out_errors_equal_solving_again(weighted, seed, linear, n, size):
    random = np.random.default_rng(seed)
    X, Y, weights = random.normal(size=(n, 7)), random.normal(size=(n, 2)), random.uniform(1, 3, n)
    relevance = random.uniform(0, 2, 7) if weighted else None
    Z = at_unit_distance(X * np.sqrt(relevance) if weighted else X, weights)
    G, units = gram(Z, Z, linear, 0.03 if weighted else 6e-4), np.arange(n) // size
    errors = [(Y - ridge_predictions(G, Y, weights, units != u))[units == u] for u in set(units)]
    fitted = ridge_predictions(G, Y, weights, units >= 0)

    fit = Ridge(X, weights, Recipe("ridge", False), relevance).fit(Y, linear, 0.01, units)
    assert_close(fit.model.decision_values(X)[:, :2], fitted)
    assert_close(fit.residuals, Y - fitted)
    assert_close(fit.held_out_errors, np.concatenate(errors))


@pytest.mark.parametrize("cells", [100, 10**6], ids=["blocks", "whole"])
@pytest.mark.parametrize("linear", [True, False])
@pytest.mark.parametrize("m, p", [(15, 6), (15, 30), (80, 6)])
def test_a_refit_to_every_row_is_the_nystrom_ridge(monkeypatch, m, p, linear, cells):
    monkeypatch.setattr(memory, "BLOCK_CELLS", cells)
    random = np.random.default_rng(0)
    X, Y = random.normal(size=(80, p)), random.normal(size=(80, 2))
    weights = random.uniform(1, 3, 80)
    Z = at_unit_distance(np.tanh(X), weights[:m])
    G = gram(Z, Z, linear)
    if linear and p > m:  # the centred landmarks span m - 1 directions
        G = G[:, : m - 1] @ np.linalg.solve(G[: m - 1, : m - 1], G[: m - 1])
    elif not linear:
        G = G[:, :m] @ np.linalg.solve(G[:m, :m], G[:m])

    kernel = Ridge(np.tanh(X[:m]), weights[:m], Recipe("ridge", False)).kernel
    model = refit_to_every_row(kernel, linear, 0.01, X, Y, weights, np.tanh)
    expected = ridge_predictions(G, Y, weights, np.arange(80))
    assert_close(model.decision_values(np.tanh(X))[:, :2], expected, 1e-6)


def gaussian_smooth(values, width):
    distances, deviation = np.abs(np.c_[: len(values)] - np.r_[: len(values)]), width * len(values)
    within_reach = distances <= np.ceil(4 * deviation)
    return (np.exp(-0.5 * (distances / deviation) ** 2) * within_reach) @ values


def naive_relevance(Z, Y, penalty):
    """Yield the weights after each step. The intercept is left a large eigenvalue."""
    Z, Y, n, w = Z - Z.mean(axis=0), Y - Y.mean(axis=0), len(Z), np.ones(Z.shape[1])
    for width in 0.02, 0.02, 0.01, 0.01, 0.005, 0.005, 0.0025, 0.0025:
        P = np.linalg.inv(Z @ np.diag(w) @ Z.T + 4 + penalty * np.eye(n))
        alpha = P @ Y
        variance = np.sum(Y * alpha) / (n - 1)
        found = gaussian_smooth(w * ((Z.T @ alpha) ** 2).sum(axis=1) / variance, width)
        w = w * (found / gaussian_smooth(w * np.diag(Z.T @ P @ Z), width)) ** 1.5
        penalty *= np.sum(alpha**2) / variance / np.trace(P)
        size = np.average(w, weights=Z.var(axis=0))
        w, penalty = w / size, max(penalty / size, MIN_PENALTY)
        yield w


@pytest.mark.parametrize("n, p, q", [(25, 150, 1), (70, 40, 1), (60, 100, 3)])
def test_relevance_equals_the_fixed_point_rule_written_out(n, p, q):
    random = np.random.default_rng(0)
    Z = at_unit_distance(random.normal(size=(n, p)), np.ones(n))
    Y = Z[:, 10:15] @ random.normal(size=(5, q)) + random.normal(3, 0.05, (n, q))
    expected, found = list(naive_relevance(Z, Y, 0.1)), dict(learn_relevance(Z, Y, 0.1))
    assert list(found) == [2, 8]
    for steps, weights in found.items():
        assert_close(weights, expected[steps - 1])


def test_a_long_axis_is_smoothed_at_the_centres_of_bins_and_interpolated():
    values, centres = np.random.default_rng(0).exponential(size=1000), np.arange(4.5, 1000, 10)
    at_centres = gaussian_smooth(values.reshape(100, 10).sum(axis=1), 0.02)
    assert_close(_smooth(values, 0.02), np.interp(np.arange(1000), centres, at_centres))


def test_a_constant_response_teaches_no_relevance():
    Z = np.random.default_rng(0).normal(size=(10, 30))
    assert not list(learn_relevance(Z, np.ones((10, 1)), 0.1))


@pytest.mark.parametrize("n", [1, 48, 49, 301, 530])
def test_the_inverse_cholesky_factor_is_that_of_numpy(n):
    Z = np.random.default_rng(0).normal(size=(n, 20))
    expected = np.linalg.inv(np.linalg.cholesky(Z @ Z.T + 0.5 * np.eye(n)))
    assert_close(inverse_cholesky_factor(Z @ Z.T, 0.5), expected, 1e-11)
