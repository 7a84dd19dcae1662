"""Seeded data for the benchmarks."""

import os
from pathlib import Path

import numpy as np

from pls_core.faces import fetch_orl, load_faces


def table(n, p, seed=0):
    """Correlated columns with unequal means and spreads, and the factors behind them.

    Sixty factors of falling size lie over noise, so every component asked for is a real one.
    """
    random = np.random.default_rng([seed, n, p])
    factors = random.standard_normal((n, 60))
    X = factors @ (random.standard_normal((60, p)) / np.arange(1, 61)[:, None] ** 0.8)
    X += 0.1 * random.standard_normal((n, p))
    X += random.uniform(0, 3, p)
    X *= random.uniform(0.5, 2, p)
    return X, factors, random


def regression(n, p, q, seed=0):
    X, factors, random = table(n, p, seed)
    Y = factors @ random.standard_normal((60, q)) + random.standard_normal((n, q))
    return X, Y[:, 0] if q == 1 else Y


def classes(n, p, count, seed=0):
    X, _, random = table(n, p, seed)
    y = random.permutation(n) % count
    X += 0.1 * random.standard_normal((count, p))[y]
    return X, y


def smooth_spectra(rank, noise):
    """90 spectra of 600 points, mixed from `rank` broad peaks, and the amount of the first."""
    random = np.random.default_rng(0)
    amounts = random.normal(size=(90, rank))
    peaks = np.exp(-(((np.linspace(0, 1, 600) - random.random((rank, 1))) / 0.06) ** 2))
    X = amounts @ peaks + noise * random.normal(size=(90, 600))
    return X, amounts[:, 0] + 0.05 * random.normal(size=90)


def real(name):
    if "PLS_CORE_DATA" not in os.environ:
        raise FileNotFoundError(f"{name} is needed: set PLS_CORE_DATA to the folder that holds it")
    return Path(os.environ["PLS_CORE_DATA"], name)


def orl(block=1):
    return load_faces(real("orl"), block) if "PLS_CORE_DATA" in os.environ else fetch_orl(block)


def csv(name, kind):
    cells = np.loadtxt(real(name), dtype=str, delimiter=",", skiprows=1)
    return cells[:, 1:].astype(float), cells[:, 0].astype(kind)
