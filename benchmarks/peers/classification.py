"""PCA and the discriminants against scikit-learn."""

import numpy as np

from pls_core import LDA, PCA, PCADA, PLSDA, QDA, cross_validate

from .. import data
from . import floors
from .race import Entrant, Race
from .regression import WIDEST_FOR_XTX, ikpls_folds

TIMED_FOLDS = 2


def pca(n, p, K):
    from sklearn.decomposition import PCA as Theirs

    X = data.table(n, p)[0]
    count = K or min(n - 1, p)

    def answer(model):
        return np.sqrt(model.explained_variance_[:count])

    solvers = [
        "full",
        *["covariance_eigh"] * (p <= WIDEST_FOR_XTX),
        *["arpack", "randomized"] * bool(K),
    ]
    return Race(
        Entrant(lambda: PCA(K).fit(X), answer),
        {
            f"scikit-learn {solver}": Entrant(
                lambda solver=solver: Theirs(K, svd_solver=solver).fit(X), answer, 1e-6
            )
            for solver in solvers
        },
        lambda: floors.pca(X, count),
    )


def discriminant(kind, n, p, count, shrinkage):
    """Both sides shrink by the same amount toward a multiple of the identity."""
    from sklearn import discriminant_analysis as theirs

    X, y = data.classes(n, p, count)
    ours = LDA(shrinkage, "identity") if kind == "LDA" else QDA(0, shrinkage, "identity")
    make = (
        theirs.LinearDiscriminantAnalysis if kind == "LDA" else theirs.QuadraticDiscriminantAnalysis
    )
    solvers = ["eigen", *["lsqr"] * (kind == "LDA"), *["svd"] * (not shrinkage)]
    divisors = n / (n - count)

    def run(model):
        return lambda: (model.fit(X, y).predict_proba(X), model)[1]

    def logits(model):
        decisions = model.decision_function(X[:50])
        return decisions if count == 2 else np.diff(decisions)

    def comparable(model):
        """Their covariances are ours times (n - G) / n; undo that in the distances."""
        if kind == "LDA":
            return logits(model) / divisors
        model.scalings_ = [values * divisors for values in model.scalings_]
        return logits(model)

    peers = {
        f"scikit-learn {solver}": Entrant(
            run(make(solver=solver, shrinkage=shrinkage or None)), comparable, 1e-6
        )
        for solver in solvers
    }
    vectors = count if kind == "LDA" else count * p // 2
    return Race(
        Entrant(run(ours), logits), peers, lambda: floors.gram(X) + floors.product(X, vectors)
    )


def orl_pipelines(kind):
    """Against a pipeline for each fold and each K, timed on the first folds only."""
    from sklearn.cross_decomposition import PLSRegression
    from sklearn.decomposition import PCA as Theirs
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    class Scores(PLSRegression):
        def fit_transform(self, X, y):
            return self.fit(X, np.eye(40)[y]).transform(X)

    faces = data.orl(4)
    X, y = faces.data, faces.target

    def pipeline(k):
        reduction = [Scores(k)] if kind == "PLSDA" else [StandardScaler(), Theirs(k)]
        return make_pipeline(*reduction, LinearDiscriminantAnalysis(priors=np.full(40, 1 / 40)))

    def loop():
        return [
            [
                pipeline(k).fit(np.delete(X, row, 0), np.delete(y, row)).predict(X[[row]])[0]
                for k in range(1, 51)
            ]
            for row in range(TIMED_FOLDS)
        ]

    model = {"PLSDA": PLSDA, "PCADA": PCADA}[kind](50, LDA(0, priors="equal"))
    # Their iterations stop early, which can move a near-tie among the first few components.
    return Race(
        Entrant(lambda: cross_validate(model, X, y, cv="loo").predictions.T[:, 19:] + 1),
        {
            f"scikit-learn, {TIMED_FOLDS} folds timed": Entrant(
                loop, lambda labels: np.array(labels)[:, 19:] + 1, 0, TIMED_FOLDS / 400
            )
        },
        lambda: floors.pls(X, 50, 400) if kind == "PLSDA" else 400 * floors.pca(X, 50),
    )


def orl_against_regression():
    """Our classifier at every K against ikpls's regression alone: the answers differ in kind.

    The regression itself is checked under PLS cross-validation.
    """
    faces = data.orl(4)
    X, y = faces.data, faces.target
    return Race(
        Entrant(lambda: cross_validate(PLSDA(50), X, y, cv="loo").rows, len),
        {
            name: Entrant(run, len)
            for name, run in ikpls_folds(X, np.eye(40)[y][:, :39], 50, np.arange(400)).items()
        },
        lambda: floors.pls(X, 50, 400),
    )
