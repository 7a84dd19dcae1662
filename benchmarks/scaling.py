"""How time and memory grow, a file of 4 GB, and `reproduce` against a plain loop.

python -m benchmarks.scaling [growth] [file] [reproduce]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from pls_core import LDA, PCA, PCADA, PLS, PLSDA, QDA, cross_validate
from pls_core.discriminant.coding import class_responses
from pls_core.faces import paper

from . import data
from .peers.race import best_seconds, peak_megabytes, seconds


def fit(model, n, p, classes=0):
    X, y = data.classes(n, p, classes) if classes else data.regression(n, p, 1)
    return lambda: model.fit(X, y)


def folds(model, n, p, cv, classes=0):
    X, y = data.classes(n, p, classes) if classes else data.regression(n, p, 1)
    return lambda: cross_validate(model, X, y, cv=cv, progress=False)


GROWTH = {
    "PLS(10) fit, rows from 50000×100": lambda f: fit(PLS(10), 50000 * f, 100),
    "PLS(10) fit, columns from 100×20000": lambda f: fit(PLS(10), 100, 20000 * f),
    "PCA(10) fit, columns from 200×10000": lambda f: fit(PCA(10), 200, 10000 * f),
    "PLS(10) 10-fold, rows from 20000×100": lambda f: folds(PLS(10), 20000 * f, 100, 10),
    "PLS(10) 10-fold, columns from 100×10000": lambda f: folds(PLS(10), 100, 10000 * f, 10),
    "PLS(10) leave-one-out, rows from 5000×50": lambda f: folds(PLS(10), 5000 * f, 50, "loo"),
    "PLS(10), folds from 10 on 500×2000": lambda f: folds(PLS(10), 500, 2000, 10 * f),
    "PLSDA(10) fit, rows from 20000×100": lambda f: fit(PLSDA(10), 20000 * f, 100, 5),
    "PLSDA(10) leave-one-out, rows from 1000×50": lambda f: folds(
        PLSDA(10), 1000 * f, 50, "loo", 5
    ),
    "LDA leave-one-out, rows from 500×20": lambda f: folds(LDA(), 500 * f, 20, "loo", 5),
    "LDA fit, columns from 400×5000": lambda f: fit(LDA(), 400, 5000 * f, 40),
    "LDA fit, classes from 100 on 50000×50": lambda f: fit(LDA(), 50000, 50, 100 * f),
    "QDA fit, classes from 20 on 50000×50": lambda f: fit(QDA(), 50000, 50, 20 * f),
}


def growth():
    print("| ten times the size | time | grows | peak memory |\n|---|--:|--:|--:|")
    for name, make in GROWTH.items():
        (small, before), (large, after) = (
            (best_seconds(run), peak_megabytes(run)) for run in map(make, (1, 10))
        )
        print(
            f"| {name} | {1e3 * small:.0f} to {1e3 * large:.0f} ms | {large / small:.1f}x | "
            f"{before:.0f} to {after:.0f} MB |",
            flush=True,
        )


def file(n=2_500_000, p=200):
    with tempfile.TemporaryDirectory() as folder:
        X = np.lib.format.open_memmap(Path(folder, "X.npy"), "w+", float, (n, p))
        block, responses = data.regression(n // 50, p, 1)
        random = np.random.default_rng(0)
        for start in range(0, n, len(block)):
            X[start : start + len(block)] = block + 100 + 0.1 * random.standard_normal(block.shape)
        X.flush()
        y = np.tile(responses, 50)
        print(
            f"| {X.nbytes / 1e9:.0f} GB file | a tenth of the rows | all | peak beyond outputs |\n"
            "|---|--:|--:|--:|"
        )
        for name, job, outputs in [
            ("`PLS(10).fit`", lambda m: PLS(10).fit(X[:m], y[:m]), 0),
            ("`PLS().fit`", lambda m: PLS().fit(X[:m], y[:m]), 0),
            (
                "`cross_validate(PLS(10), cv=10)`",
                lambda m: cross_validate(PLS(10), X[:m], y[:m], cv=10),
                80 * n / 1e6,
            ),
        ]:
            tenth, whole = (seconds(lambda: job(rows))[0] for rows in (n // 10, n))
            print(
                f"| {name} | {tenth:.2f} s | {whole:.1f} s | "
                f"{peak_megabytes(lambda: job(n)) - outputs:.0f} MB |",
                flush=True,
            )


def reproduce(timed=8):
    faces, counts = data.orl(4), list(paper.ORL_COMPONENTS)
    X, y = faces.data, faces.target
    classifiers = LDA(0, priors="equal"), QDA(0, 0, priors="equal")
    Y = class_responses(y, np.ones(400), "baek")
    once = [PCA(50, scale=True).fit_transform(X), PLS(50).fit(X, Y).x_scores_]

    def classify(scores, train):
        return [
            classifier.fit(scores[train, :k], y[train]).predict(scores[~train, :k])
            for classifier in classifiers
            for k in counts
        ]

    def a_model_a_row(train):
        for scores in once:
            classify(scores, train)
        for classifier in classifiers:
            for model in (PCADA(50, classifier), PLSDA(50, classifier, coding="baek")):
                model.fit(X[train], y[train])
                for k in counts:
                    model.predict(X[~train], n_components=k)

    def by_hand(train):
        own = [model.fit(X[train], Y[train]).transform(X) for model in (PCA(50, True), PLS(50))]
        for scores in once + own:
            classify(scores, train)

    ours = seconds(lambda: paper.reproduce(faces, counts))[0]
    print(f"reproduce: {ours:.1f} s.")
    for name, fold in (
        ("fitting PCADA and PLSDA", a_model_a_row),
        ("sharing each reduction by hand", by_hand),
    ):
        loop = (
            seconds(lambda: [fold(np.arange(400) != row) for row in range(timed)])[0] * 400 / timed
        )
        print(f"A loop {name} ({timed} folds timed): {loop:.0f} s, {loop / ours:.1f}x.")


if __name__ == "__main__":
    for part in sys.argv[1:] or ("growth", "file", "reproduce"):
        {"growth": growth, "file": file, "reproduce": reproduce}[part]()
