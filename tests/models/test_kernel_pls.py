import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics.pairwise import rbf_kernel

from pls_core import PLS, KernelPLS
from tests.support import assert_close, regression_data, seeds


def by_deflating_the_kernel(X, Y, new, count, gamma):
    """Rosipal and Trejo's algorithm, on standardised tables."""
    mean, sd, n = X.mean(axis=0), X.std(axis=0, ddof=1), len(X)
    K, K_new = (rbf_kernel((rows - mean) / sd, (X - mean) / sd, gamma=gamma) for rows in (X, new))
    centring = np.eye(n) - 1 / n
    K, K_new = centring @ K @ centring, (K_new - K.mean(axis=0)) @ centring
    standard = (Y - Y.mean(axis=0)) / Y.std(axis=0)
    left_K, left_Y, T, U = K, standard, [], []
    for _ in range(count):
        U.append(left_Y @ np.linalg.eigh(left_Y.T @ left_K @ left_Y)[1][:, -1])
        T.append(left_K @ U[-1] / np.linalg.norm(left_K @ U[-1]))
        deflation = np.eye(n) - np.outer(T[-1], T[-1])
        left_K, left_Y = deflation @ left_K @ deflation, deflation @ left_Y
    T, U = np.array(T), np.array(U).T
    return K_new @ U @ np.linalg.solve(T @ K @ U, T @ standard) * Y.std(axis=0) + Y.mean(axis=0)


@given(seed=seeds, q=st.integers(1, 3), p=st.sampled_from([3, 40]), count=st.integers(1, 5))
def test_it_equals_the_textbook(seed, q, p, count):
    X, Y = regression_data(30, p, q, seed)
    Y = Y.reshape(30, q)
    found = KernelPLS(count, gamma=0.3 / p).fit(X[:24], Y[:24]).predict(X[24:])
    assert_close(found, by_deflating_the_kernel(X[:24], Y[:24], X[24:], count, 0.3 / p))


@pytest.mark.parametrize("count", [3, "auto"])
def test_a_linear_kernel_is_pls(count):
    X, Y = regression_data(30, 12, 2, 0)
    assert_close(KernelPLS(count, "linear").fit(X, Y).predict(X), PLS(count).fit(X, Y).predict(X))


def test_the_default_width_follows_a_curve_that_pls_cannot():
    X = np.random.default_rng(0).uniform(-3, 3, (200, 2))
    y = np.cos(X[:, 0]) * np.cos(X[:, 1])
    scores = [kind().fit(X[:150], y[:150]).score(X[150:], y[150:]) for kind in (KernelPLS, PLS)]
    assert scores[0] > 0.95 and scores[1] < 0.1


@pytest.mark.parametrize("bad", [{"gamma": 0}, {"gamma": "wide"}, {"kernel": "poly"}])
def test_bad_arguments_are_named(bad):
    with pytest.raises(ValueError, match=f"{next(iter(bad))} is"):
        KernelPLS(**bad).fit(*regression_data(10, 3, 1, 0))
