"""Other inputs and other models, each against the quickest way that a peer has."""

import numpy as np
import pandas as pd
from scipy.signal import savgol_filter

from pls_core import (
    MSC,
    OPLS,
    PLS,
    PLSDA,
    SNV,
    AutoPLS,
    KernelPLS,
    SavitzkyGolay,
    cross_validate,
    make_spectra,
)

from .. import data
from .race import Entrant, Race
from .regression import algorithms, ikpls_model


def done(result):
    """For peers whose method differs, so that their answers cannot be compared."""
    return 1


def fit(n, p, q, K, form):
    X, Y = data.regression(n, p, q)
    new, weights = 1.1 * X[:20], 1.0 + np.arange(n) % 3 if form == "weights" else None
    X = {"float32": X.astype("f4"), "a frame": pd.DataFrame(X)}.get(form, X)
    # With weights, ikpls divides by another count. That scales all the columns alike.
    return Race(
        Entrant(lambda: PLS(K).fit(X, Y, weights), lambda model: model.predict(new)),
        {
            f"ikpls {a}": Entrant(
                lambda a=a: ikpls_model(a).fit(X, Y, K, weights),
                lambda model: model.predict(new, K),
            )
            for a in algorithms(p)
        },
    )


def corrected(X, reference):
    centred, wanted = X - X.mean(axis=1, keepdims=True), reference - reference.mean()
    return centred * (wanted @ wanted / (centred @ wanted))[:, None]


def folds(n, p, K, count, form):
    """With gaps, the peer is given the complete table."""
    spectra, labels = make_spectra(n, p), np.arange(n) % count
    X, y, ours = spectra.X, spectra.y, spectra.X.copy()
    steps = {"MSC": [MSC()], "SNV": [SNV()], "a derivative": [SavitzkyGolay(7, 2, 1)]}.get(form)
    groups = np.arange(n) % (2 * count) if form == "groups" else None
    if form == "a gap":
        ours[n // 2, p // 2] = np.nan

    def loop(algorithm):
        table, predicted = X, np.empty((K, n))
        if form == "SNV":
            table = (X - X.mean(axis=1, keepdims=True)) / X.std(axis=1, keepdims=True)
        elif form == "a derivative":
            table = savgol_filter(X, 7, 2, 1)
        for test in labels == np.arange(count)[:, None]:
            own = corrected(X, X[~test].mean(axis=0)) if form == "MSC" else table
            model = ikpls_model(algorithm).fit(own[~test], y[~test], K)
            predicted[:, test] = model.predict(own[test])[..., 0]
        return predicted

    model = PLS(K, steps=steps, missing="skip" if form == "a gap" else "error")
    answer = done if form == "a gap" else np.asarray
    return Race(
        Entrant(lambda: cross_validate(model, ours, y, labels, groups).predictions, answer),
        {f"ikpls {a}, a loop": Entrant(lambda a=a: loop(a), answer, 1e-6) for a in algorithms(p)},
    )


def classifier(n, p, count, K):
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    X, y = data.classes(n, p, count)

    def peer(algorithm):
        model = ikpls_model(algorithm).fit(X, np.eye(count)[y], K)
        return LinearDiscriminantAnalysis(solver="lsqr").fit(model.transform(X), y)

    return Race(
        Entrant(lambda: PLSDA(K, calibrate=False).fit(X, y), done),
        {f"ikpls {a} with LDA": Entrant(lambda a=a: peer(a), done) for a in algorithms(p)},
    )


def model(kind, n, p, K):
    import pyopls
    from n4m import model_selection, roles

    spectra = make_spectra(n, p)
    ours, name, theirs = {
        "OPLS": (OPLS(K), "pyopls", pyopls.OPLS(K)),
        "KernelPLS": (
            KernelPLS(K, gamma=1 / p),
            "nirs4all-methods",
            roles.KernelPLS(n_components=K, kernel="rbf", gamma=1 / p),
        ),
        "AutoPLS": (AutoPLS(), "AOMPLSRegressor", model_selection.AOMPLSRegressor()),
    }[kind]
    return Race(
        Entrant(lambda: ours.fit(spectra.X, spectra.y), done),
        {name: Entrant(lambda: theirs.fit(spectra.X, spectra.y), done)},
    )
