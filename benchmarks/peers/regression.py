"""PLS against ikpls, pls4all and scikit-learn."""

import numpy as np

from pls_core import PLS, cross_validate

from .. import data
from . import floors
from .race import Entrant, Race, best_seconds

WIDEST_FOR_XTX = 3000  # beyond it ikpls's second algorithm needs minutes and gigabytes
LARGEST_FOR_SLOW_SOLVERS = 2e9  # n p q K


def ikpls_model(algorithm=1):
    from ikpls.numpy import PLS as Ikpls

    return Ikpls(algorithm=algorithm, ddof=1)


def algorithms(p):
    return (1, 2) if p <= WIDEST_FOR_XTX else (1,)


def fitters(X, Y, K):
    """Each peer's fit, and how it predicts with K components."""
    from pls4all.sklearn import PLSRegression as Pls4all
    from sklearn.cross_decomposition import PLSRegression

    def plain(model, rows):
        return model.predict(rows)

    peers = {
        f"ikpls {a}": (
            lambda a=a: ikpls_model(a).fit(X, Y, K),
            lambda model, rows: model.predict(rows, K),
            1e-7,
        )
        for a in algorithms(X.shape[1])
    }
    if X.size * Y[0].size * K <= LARGEST_FOR_SLOW_SOLVERS:
        # These two stop their inner iteration early when there are several responses.
        tolerance = 1e-7 if Y.ndim == 1 else 2e-2
        peers["scikit-learn"] = (lambda: PLSRegression(K).fit(X, Y), plain, tolerance)
        for solver in ("nipals", "simpls")[: 3 - Y.ndim]:
            peers[f"pls4all {solver}"] = (
                lambda solver=solver: Pls4all(K, solver=solver, scale_y=True).fit(X, Y),
                plain,
                tolerance,
            )
    return peers


def fit(n, p, q, K):
    X, Y = data.regression(n, p, q)
    new = 1.1 * X[:20]
    return Race(
        Entrant(lambda: PLS(K).fit(X, Y), lambda model: model.predict(new)),
        {
            name: Entrant(run, lambda model, predict=predict: predict(model, new), tolerance)
            for name, (run, predict, tolerance) in fitters(X, Y, K).items()
        },
        lambda: floors.pls(X, K),
    )


def predict(n, p, K, rows):
    X, y = data.regression(n, p, 1)
    new = X[:1] if rows == 1 else data.table(rows, p, seed=1)[0]
    model = PLS(K).fit(X, y)
    peers = {
        name: Entrant(lambda fitted=run(), use=use: use(fitted, new))
        for name, (run, use, _) in fitters(X, y, K).items()
        if rows > 1 or name == "scikit-learn"
    }
    return Race(Entrant(lambda: model.predict(new)), peers, lambda: floors.product(new, 1))


def keep_predictions(y, predictions):
    return predictions


def ikpls_folds(X, Y, K, folds):
    """Every way that ikpls has to cross-validate. Each gives a dict: fold -> (K, rows, q)."""
    from ikpls.fast_cross_validation.numpy import PLS as Fast

    ways = {
        f"ikpls fast {a}, {jobs} job{'s' * (jobs > 1)}": lambda a=a, jobs=jobs: Fast(
            algorithm=a, ddof=1
        ).cross_validate(X, Y, K, folds, keep_predictions, n_jobs=jobs, verbose=0)
        for a in algorithms(X.shape[1])
        for jobs in (1, 2)
    }
    ways["ikpls loop"] = lambda: {
        fold: ikpls_model().fit(X[folds != fold], Y[folds != fold], K).predict(X[folds == fold])
        for fold in np.unique(folds)
    }
    return ways


def in_row_order(by_fold, folds):
    stacked = np.concatenate([by_fold[fold] for fold in sorted(by_fold)], axis=1)
    return stacked[:, np.argsort(np.argsort(folds, kind="stable"))]


def folds_race(X, Y, K, count):
    folds = np.random.default_rng(0).permutation(len(X)) % count
    return Race(
        Entrant(lambda: cross_validate(PLS(K), X, Y, cv=folds).predictions),
        {
            name: Entrant(run, lambda by_fold: in_row_order(by_fold, folds), 1e-6)
            for name, run in ikpls_folds(X, Y, K, folds).items()
        },
        lambda: floors.pls(X, K, count),
    )


def folds(n, p, q, K, count):
    return folds_race(*data.regression(n, p, q), K, count)


def orl_leave_one_out():
    faces = data.orl(4)
    return folds_race(faces.data, np.eye(40)[faces.target][:, :39], 50, 400)


def import_time():
    import subprocess
    import sys

    def importing(code):
        return lambda: subprocess.call([sys.executable, "-c", code])

    return Race(
        Entrant(importing("from pls_core import PLS")),
        {"scikit-learn": Entrant(importing("import sklearn.cross_decomposition"))},
        lambda: best_seconds(importing("import numpy")),
    )
