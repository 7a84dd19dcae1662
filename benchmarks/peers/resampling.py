"""Permutation tests, nested cross-validation and streaming, against loops over peers."""

import numpy as np

from pls_core import PCA, PLS, cross_validate, permutation_test
from pls_core.core.splits import tuning_fold_labels

from .. import data
from . import floors
from .race import Entrant, Race
from .regression import ikpls_folds, ikpls_model, in_row_order

TIMED_PERMUTATIONS = 12
SEARCHED = 20  # how far "auto" looks at first


def spectra_or_genes(name):
    if name == "gasoline":
        return data.csv("gasoline.csv", float)
    X, labels = data.csv("all_aml.csv", str)
    return X, (labels == "AML") * 1.0


def loops(X, K):
    return list(ikpls_folds(X, X[:, 0], K, np.zeros(1)))


def permutations(name, K):
    """The peers are timed on a few permutations, the first of which is the true y."""
    X, y = spectra_or_genes(name)
    folds = np.arange(len(X)) % 10
    random = np.random.default_rng(0)
    ys = [y, *(random.permutation(y) for _ in range(TIMED_PERMUTATIONS - 1))]

    def loop(way):
        return [
            np.sqrt(
                np.mean(
                    (in_row_order(ikpls_folds(X, each, K, folds)[way](), folds)[-1, :, 0] - each)
                    ** 2
                )
            )
            for each in ys
        ][0]

    return Race(
        Entrant(lambda: permutation_test(PLS(K), X, y, cv=folds).error),
        {
            f"{way}, {TIMED_PERMUTATIONS} timed": Entrant(
                lambda way=way: loop(way), share=TIMED_PERMUTATIONS / 1000
            )
            for way in loops(X, K)
        },
    )


def nested(name):
    """Ten outer folds, and ten inside each. The peer takes our inner folds and rule for K."""
    X, y = spectra_or_genes(name)
    folds = np.arange(len(X)) % 10
    inner_folds = tuning_fold_labels(PLS().dataset(X, y), 1.0 * (folds != np.arange(10)[:, None]))

    def loop(way):
        predictions = np.empty(len(X))
        for fold in range(10):
            rows, own = X[folds != fold], y[folds != fold]
            inner = inner_folds[fold, folds != fold].astype(int)
            held = in_row_order(ikpls_folds(rows, own, SEARCHED, inner)[way](), inner)[..., 0]
            losses = ((held - own) ** 2).sum(axis=1)
            losses *= (1 + np.arange(1, SEARCHED + 1) / len(rows)) ** 2
            k = int(np.argmax(losses <= losses.min() * (1 + 1e-9))) + 1
            predictions[folds == fold] = (
                ikpls_model().fit(rows, own, k).predict(X[folds == fold], k)[:, 0]
            )
        return predictions

    return Race(
        Entrant(lambda: cross_validate(PLS(), X, y, cv=folds).predictions),
        {way: Entrant(lambda way=way: loop(way), tolerance=1e-6) for way in loops(X, 1)},
    )


def streaming_pca(n, p, chunk):
    """IncrementalPCA keeps every component here, because only then is it exact."""
    from sklearn.decomposition import IncrementalPCA

    X = data.table(n, p)[0]

    def stream(model):
        for start in range(0, n, chunk):
            model.partial_fit(X[start : start + chunk])
        return model.explained_variance_

    return Race(
        Entrant(lambda: stream(PCA())),
        {"scikit-learn IncrementalPCA": Entrant(lambda: stream(IncrementalPCA()))},
        lambda: floors.gram(X),
    )
