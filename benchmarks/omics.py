"""The omics models beside their peers.

python -m benchmarks.omics [permutations] [sparse] [classifiers]
"""

import argparse
import warnings
from itertools import product

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.metrics import balanced_accuracy_score

import pls_core
from benchmarks.classifiers import PEERS, print_table
from benchmarks.labelled import omics
from benchmarks.peers.race import best_seconds, seconds
from pls_core.learners.candidates import KEEP_GRID

ORTHOGONAL, FOLDS, PERMUTATIONS, PEER_PERMUTATIONS = 2, 7, 999, 30


def peer_held_out(X, y, folds):
    """pyopls only filters X. The one component that follows is in NumPy, which is quickest."""
    from pyopls import OPLS

    predicted = np.empty(len(y))
    for train, test in folds:
        known, mean = X[train], y[train].mean()
        opls = OPLS(ORTHOGONAL).fit(known, y[train])
        filtered, centred = opls.transform(known), y[train] - mean
        w = centred @ filtered
        t = filtered @ w
        predicted[test] = mean + opls.transform(X[test]) @ w * (t @ centred) / (t @ t)
    return predicted


def permutations():
    data = dict(omics())["sacurine"]
    X, y = data.X, (data.y == data.y[0]) * 1.0
    labels = np.arange(len(y)) % FOLDS
    folds = [(labels != fold, labels == fold) for fold in range(FOLDS)]
    same = pls_core.cross_validate(pls_core.OPLS(ORTHOGONAL), X, y, labels).predictions[-1]
    np.testing.assert_allclose(peer_held_out(X, y, folds), same, atol=1e-8)

    def loop():
        random = np.random.default_rng(0)
        for _ in range(PEER_PERMUTATIONS):
            peer_held_out(X, random.permutation(y), folds)

    model = pls_core.OPLSDA(ORTHOGONAL)
    ours = best_seconds(
        lambda: pls_core.permutation_test(model, X, data.y, PERMUTATIONS, cv=labels, progress=False)
    )
    theirs = best_seconds(loop) * (PERMUTATIONS + 1) / PEER_PERMUTATIONS
    print(
        f"{PERMUTATIONS} permutations of {model!r} on sacurine, {FOLDS} folds: {ours:.2f} s. "
        f"pyopls, extrapolated from {PEER_PERMUTATIONS}: {theirs:.1f} s, {theirs / ours:.1f}x"
    )


def sparse():
    """The loop takes ten folds, as the choice inside a fit does."""
    data = dict(omics())["SRBCT"]
    X, y, folds = data.X, data.y, np.arange(len(data.y)) % 10
    ours = best_seconds(lambda: pls_core.SparsePLSDA(3).fit(X, y))
    print(f"Choosing keep on SRBCT: {ours:.2f} s.")
    for kind, Y in (
        (pls_core.SparsePLSDA, y),
        (pls_core.SparsePLS, 1.0 * (y[:, None] == np.unique(y))),
    ):

        def loop():
            for keep, test in product(KEEP_GRID, folds == np.arange(10)[:, None]):
                kind(3, keep).fit(X[~test], Y[~test]).predict(X[test])

        theirs = seconds(loop)[0]
        print(f"  A loop of {kind.__name__} fits: {theirs:.1f} s, {theirs / ours:.1f}x")


class EqualPriors(BaseEstimator):
    """scikit-learn's LDA takes its priors as numbers, so it must first see the classes."""

    def __init__(self, model):
        self.model = model

    def fit(self, X, y):
        count = len(set(y))
        return clone(self.model).set_params(priors=np.full(count, 1 / count)).fit(X, y)


def balanced(peer):
    if not hasattr(peer, "steps"):
        return EqualPriors(peer)
    return clone(peer).set_params(**{f"{peer.steps[-1][0]}__class_weight": "balanced"})


def classifiers():
    names = ("AutoPLSDA", "PLSDA", "SparsePLSDA")
    models = {name: getattr(pls_core, name)(priors="equal") for name in names}
    for name, peer in PEERS.items():
        models |= {name: peer, f"{name}, balanced": balanced(peer)}
    print_table(models, dict(omics()), lambda y, found: 1 - balanced_accuracy_score(y, found))


PARTS = {"permutations": permutations, "sparse": sparse, "classifiers": classifiers}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; by default, all")
    chosen = parser.parse_args().parts or list(PARTS)
    if unknown := set(chosen) - set(PARTS):
        parser.error(f"there is no part called {min(unknown)}")
    warnings.simplefilter("ignore")
    for part in chosen:
        PARTS[part]()
