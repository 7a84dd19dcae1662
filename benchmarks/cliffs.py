"""Sweep the components, rank and noise of leave-one-out, for cases far slower than their like.

python -m benchmarks.cliffs
"""

import itertools
import warnings

import numpy as np

from pls_core import MSC, PLS, PLSDA, cross_validate

from . import data
from .peers.race import best_seconds

COMPONENTS, RANKS, NOISES = (8, 15, 30, 45), (6, 20), (1e-2, 1e-4, 1e-7, 0)
ORDINARY = 20, 0.3  # the rank and the noise of the table that each case is compared with


def with_missing_cell(X):
    X = X.copy()
    X[3, 100] = np.nan
    return X


KINDS = {
    "`PLS`": lambda K, X, y: (PLS(K), X, y),
    "`PLS`, unscaled": lambda K, X, y: (PLS(K, scale=False), X, y),
    "`PLS` with `MSC`": lambda K, X, y: (PLS(K, steps=[MSC()]), X + np.linspace(0, 9, 600), y),
    "`PLS`, a missing cell": lambda K, X, y: (PLS(K, missing="skip"), with_missing_cell(X), y),
    "`PLSDA`": lambda K, X, y: (PLSDA(K), X, y > 0),
}


def seconds_for(kind, K, rank, noise):
    job = KINDS[kind](K, *data.smooth_spectra(rank, noise))
    return best_seconds(lambda: cross_validate(*job, "loo"))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print("| leave-one-out, 90×600 | median | worst | at |\n|---|--:|--:|---|")
    for kind in KINDS:
        like = "`PLS`" if "missing" in kind else kind
        ordinary = {K: seconds_for(like, K, *ORDINARY) for K in COMPONENTS}
        cases = list(itertools.product(COMPONENTS, RANKS, NOISES))
        ratios = [seconds_for(kind, *case) / ordinary[case[0]] for case in cases]
        worst = "K={}, rank {}, noise {:g}".format(*cases[np.argmax(ratios)])
        print(f"| {kind} | {np.median(ratios):.1f}x | {max(ratios):.1f}x | {worst} |", flush=True)
