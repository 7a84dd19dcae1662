"""Awkward jobs that no peer does, each beside the plain job that it grows from.

python -m benchmarks.corners
"""

import warnings

import numpy as np

from pls_core import PLS, PLSDA, cross_validate, make_spectra, permutation_test

from . import data
from .peers.race import best_seconds, duration, seconds


def cases():
    spectra, random = make_spectra(80, 700), np.random.default_rng(0)

    def loo(X, y):
        return lambda: cross_validate(PLS(10), X, y, cv="loo")

    plain, amounts = ("noisy, distinct rows", loo(spectra.X, spectra.y)), random.random((80, 5))
    yield "leave-one-out, 80×700 of rank 5", loo(amounts @ spectra.X[:5], amounts[:, 0]), *plain
    rows = np.arange(80) % 8
    yield "the same, 8 rows ten times each", loo(spectra.X[rows], spectra.y[rows]), *plain

    X, y = data.regression(20_000, 20, 1)
    result = cross_validate(PLS(15), X, y)
    yield (
        '`best("randomisation")`, 20,000 rows',
        lambda: result.best("randomisation"),
        "the validation",
        lambda: cross_validate(PLS(15), X, y),
    )

    X, y = data.classes(2000, 256, 200)
    uncalibrated = "`calibrate=False`", lambda: PLSDA(50, calibrate=False).fit(X, y)
    yield "`PLSDA(50)`, 2000×256, 200 classes", lambda: PLSDA(50).fit(X, y), *uncalibrated

    X = random.normal(size=(40, 10**6))
    y, plain = X[:, :50].sum(axis=1), ("`PLS(5)`", lambda: PLS(5).fit(X, y))
    yield "`PLS()`, 40×1,000,000", lambda: PLS().fit(X, y), *plain
    yield "`PLSDA(5)`, the same", lambda: PLSDA(5).fit(X, y > 0), *plain

    X, y = data.regression(60, 300, 1)
    yield (
        "999 permutations of `PLS()`, 60×300",
        lambda: permutation_test(PLS(), X, y),
        "one validation",
        lambda: cross_validate(PLS(), X, y),
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print("| job | time | beside | its time | ratio |\n|---|--:|---|--:|--:|")
    for name, job, other, plain in cases():
        first = seconds(job)[0]
        ours, base = first if first > 10 else best_seconds(job), best_seconds(plain)
        print(f"| {name} | {duration(ours)} | {other} | {duration(base)} | {ours / base:.1f}x |")
