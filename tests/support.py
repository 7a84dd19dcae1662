"""Data, strategies and switches that many tests share."""

import tracemalloc
import warnings
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from unittest import mock

import numpy as np
from hypothesis import strategies as st

from pls_core import PCR, PLS, FewerComponentsWarning
from pls_core.linalg import costs, memory

FIT_ROUTES = ["chosen", "rows", "gram", "implicit gram", "scatter"]
FOLD_ROUTES = [*FIT_ROUTES, "downdated"]
ALGORITHMS = ["nipals", "simpls", "principal"]


def routes_of(algorithms, routes):
    """Principal components need an operator that can write its matrix out."""
    return [
        (algorithm, route)
        for algorithm in algorithms
        for route in routes
        if algorithm != "principal" or route not in ("rows", "implicit gram")
    ]


@contextmanager
def forced(route="chosen", tiny_blocks=False):
    """Use this operator wherever it can do the job; optionally cut everything into slivers."""
    cheapest = costs.cheapest

    def choose(job):
        impossible = (
            job.principal
            and route in ("rows", "implicit gram")
            or route == "downdated"
            and not job.partitions
            or route == "scatter"
            and not job.partitions
            and job.fits > 1
        )
        return cheapest(job) if impossible else route

    with ExitStack() as stack:
        if route != "chosen":
            stack.enter_context(mock.patch.object(costs, "cheapest", choose))
            stack.enter_context(mock.patch.object(memory, "SMALL", 0))
        if tiny_blocks:
            stack.enter_context(
                mock.patch.multiple(
                    memory, SMALL=0, BLOCK=96, BATCH=3000, COPY_FOR_A_FIT=200, COPY_FOR_FOLDS=0
                )
            )
        yield


@contextmanager
def may_stop_early():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", FewerComponentsWarning)
        yield


def regressor(algorithm, K, scale=True, **options):
    if algorithm == "principal":
        return PCR(K, scale=scale, **options)
    return PLS(K, algorithm=algorithm, scale=scale, **options)


def assert_close(actual, expected, tolerance=1e-8):
    """Relative to the largest expected value."""
    expected = np.asarray(expected, dtype=float)
    assert np.shape(actual) == expected.shape
    np.testing.assert_allclose(
        actual, expected, rtol=0, equal_nan=False, atol=tolerance * np.abs(expected).max(initial=0)
    )


def same_signs(columns, like):
    return columns * np.sign(np.sum(columns * like, axis=0))


def peak_bytes(function):
    tracemalloc.start()
    try:
        function()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def regression_data(n=30, p=8, q=2, seed=0):
    random = np.random.default_rng(seed)
    X = random.normal(size=(n, p)) + random.normal(size=(n, 2)) @ random.normal(size=(2, p))
    Y = X @ random.normal(size=(p, q)) / np.sqrt(p) + 0.5 * random.normal(size=(n, q))
    return X, Y[:, 0] if q == 1 else Y


def class_data(n=30, p=8, classes=3, seed=0, gap=1.0):
    random = np.random.default_rng(seed)
    y = random.permutation(np.arange(n) % classes)
    noise = random.normal(size=(n, p)) + random.normal(size=(n, 1)) * random.normal(size=p)
    return noise * (1 + 0.75 * y[:, None] / classes) + gap * random.normal(size=(classes, p))[y], y


@dataclass(repr=False)
class Problem:
    kind: str
    seed: int
    X: np.ndarray
    Y: np.ndarray
    rank: int
    scale: bool

    def __repr__(self):
        return (
            f"Problem({self.kind}, seed={self.seed}, {self.X.shape}, {self.Y.shape}, {self.scale})"
        )


seeds = st.integers(0, 2**32 - 1)


@st.composite
def problems(draw, wild_units=False):
    """With `wild_units`, badly scaled columns may also go unstandardised."""
    kind = draw(st.sampled_from(["tall", "wide", "rank-deficient", "badly scaled"]))
    n, seed, q = draw(st.integers(10, 30)), draw(seeds), draw(st.integers(1, 4))
    p = draw(
        {"tall": st.integers(2, n // 2), "wide": st.integers(2 * n, 70)}.get(
            kind, st.integers(4, 45)
        )
    )
    random = np.random.default_rng(seed)
    X, Y = regression_data(n, p, q, seed)
    rank, scale = min(n - 1, p), draw(st.booleans())
    if kind == "rank-deficient":
        rank = draw(st.integers(1, rank // 2))
        mix = random.normal(size=(rank, p))
        # A nearly constant column would be mostly rounding, and so add to the rank.
        X = X[:, :rank] @ (mix + np.sign(mix) / 2)
    X = X + draw(st.sampled_from([0, 3, 20])) * random.normal(size=p)
    if kind == "badly scaled":
        X, scale = X * 10.0 ** random.uniform(-6, 6, p), scale or not wild_units
    return Problem(kind, seed, X, Y.reshape(n, q), rank, scale)
