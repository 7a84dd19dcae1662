"""The automatic models against the peers, on real spectra with their own test sets.

PLS_CORE_DATA=folder python -m benchmarks.calibration [regression] [classification] [search] [large]
"""

import sys
import warnings

import numpy as np
from sklearn.base import clone
from sklearn.compose import TransformedTargetRegressor
from sklearn.cross_decomposition import PLSRegression
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

from pls_core import (
    MSC,
    PLS,
    PLSDA,
    SNV,
    AutoPLS,
    AutoPLSDA,
    SavitzkyGolay,
    Search,
    make_spectra,
)

from .classifiers import PEERS
from .data import real
from .peers.race import best_seconds, peak_megabytes, seconds


def tasks():
    """A name, then training and test rows, for each measured response."""
    for name in "tecator wheat_kernels corn cassava tablets soil".split():
        arrays = np.load(real(f"spectra/{name}.npz"))
        X = arrays["X"].astype(float)
        for response, y in zip(arrays["y_names"], arrays["y"].T.astype(float)):
            train, test = (~np.isnan(y) & mask for mask in (~arrays["test"], arrays["test"]))
            yield f"{name}, {response}", (X[train], y[train]), (X[test], y[test])


def tuned_svr():
    grid = {"svr__C": [10, 1e3], "svr__gamma": [1e-4, 1e-3, 1e-2], "svr__epsilon": [0.02, 0.1]}
    search = GridSearchCV(
        make_pipeline(StandardScaler(), SVR()), grid, cv=KFold(5, shuffle=True, random_state=0)
    )
    return TransformedTargetRegressor(search, transformer=StandardScaler())


def regression():
    from n4m.model_selection import AOMPLSRegressor, AOMRidgeRegressor

    models = {
        "AutoPLS": AutoPLS,
        "AOMPLSRegressor": AOMPLSRegressor,
        "AOMRidgeRegressor": AOMRidgeRegressor,
        "tuned SVR": tuned_svr,
    }
    print(
        "| data | RMSE of `PLS()` |", " | ".join(models), "| fit, ms | times faster than AOMPLS |"
    )
    print("|---|" + "--:|" * (len(models) + 3))
    rows = []
    for name, train, (X, y) in tasks():
        plain, *errors = (
            np.sqrt(np.mean((np.ravel(make().fit(*train).predict(X)) - y) ** 2))
            for make in (PLS, *models.values())
        )
        ours, theirs = (
            min(best_seconds(lambda: make().fit(*train)) for _ in range(2))
            for make in (AutoPLS, AOMPLSRegressor)
        )
        rows.append([*np.divide(errors, plain), theirs / ours])
        ratios = " | ".join(f"{value:.2f}" for value in rows[-1][:-1])
        print(
            f"| {name} | {plain:.3g} | {ratios} | {1e3 * ours:.0f} | {theirs / ours:.1f} |",
            flush=True,
        )
    *ratios, faster = np.exp(np.log(rows).mean(axis=0))
    print(
        "| **geometric mean** | |",
        *(f"**{value:.3f}** |" for value in ratios),
        f"| **{faster:.1f}** |",
    )


def classification():
    models = {"AutoPLSDA": AutoPLSDA(), "PLSDA": PLSDA(), **PEERS}
    print("| mistakes |", " | ".join(models), "|\n|---|" + "--:|" * len(models))
    for name in ("mayonnaise", "grapes", "coffee"):
        arrays = np.load(real(f"spectra/{name}.npz"))
        X, y, groups = arrays["X"].astype(float), arrays["y"], arrays.get("groups")
        tests = [arrays["test"]] if "test" in arrays else np.arange(len(y)) % 5 == np.c_[:5]
        wrong = dict.fromkeys(models, 0)
        for test in tests:
            for label, model in models.items():
                grouped = (
                    {"groups": groups[~test]} if name == "mayonnaise" and label not in PEERS else {}
                )
                fitted = clone(model).fit(X[~test], y[~test], **grouped)
                wrong[label] += np.count_nonzero(fitted.predict(X[test]) != y[test])
        print(f"| {name}, of {np.sum(tests)} |", " | ".join(map(str, wrong.values())), "|")


def search():
    (_, (X, y), _), first = list(tasks())[8], SavitzkyGolay(15, 2, 1)
    lists = [[], [SNV()], [MSC()], [first], [first, SNV()], [SNV(), SavitzkyGolay(21, 2, 2)]]
    ours = Search(PLS(), {"steps": lists, "scale": [True, False], "n_components": range(1, 21)})
    grid = {
        "prepare": [make_pipeline(*steps) if steps else "passthrough" for steps in lists],
        "pls__scale": [True, False],
        "pls__n_components": range(1, 21),
    }
    pipeline = Pipeline([("prepare", "passthrough"), ("pls", PLSRegression())])
    peer = GridSearchCV(pipeline, grid, cv=10, scoring="neg_mean_squared_error")
    mine, theirs = best_seconds(lambda: ours.fit(X, y)), seconds(lambda: peer.fit(X, y))[0]
    print(f"Search, {X.shape}: {mine:.2f} s; GridSearchCV {theirs:.0f} s ({theirs / mine:.0f}x).")


def large():
    for n in (200, 2000, 20_000):
        spectra = make_spectra(n, 500)

        def fit():
            return AutoPLS().fit(spectra.X, spectra.y)

        print(f"AutoPLS, {n:,} × 500: {seconds(fit)[0]:.2f} s, peak {peak_megabytes(fit):.0f} MB.")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parts = {part.__name__: part for part in (regression, classification, search, large)}
    for name in sys.argv[1:] or parts:
        parts[name]()
