"""Every default classifier beside scikit-learn's, on each labelled set: the table in the docs."""

import warnings

import numpy as np
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from benchmarks.labelled import every_set
from pls_core import LDA, PCADA, PLSDA, QDA, cross_validate

OURS = {"PLSDA": PLSDA(), "PCADA": PCADA(), "LDA": LDA(), "QDA": QDA()}
PEERS = {
    "shrunk LDA": LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto"),
    "logistic": make_pipeline(StandardScaler(), LogisticRegression(max_iter=2000)),
    "linear SVM": make_pipeline(StandardScaler(), SVC(kernel="linear")),
}


def held_out(model, data):
    if type(model).__module__.startswith("pls_core"):
        return cross_validate(model, data.X, data.y, data.folds, data.groups).predictions[-1]
    predicted = np.empty_like(data.y)
    for train, test in data.folds:
        predicted[test] = clone(model).fit(data.X[train], data.y[train]).predict(data.X[test])
    return predicted


def print_table(models, sets, error):
    print("| data | rows × variables, classes |", " | ".join(models), "|")
    print("|---|---|" + "--:|" * len(models))
    errors = []
    for name, data in sets.items():
        errors.append([100 * error(data.y, held_out(model, data)) for model in models.values()])
        shape = "{} × {}, {}".format(*data.X.shape, len(set(data.y)))
        print(f"| {name} | {shape} |", *(f"{value:.1f} |" for value in errors[-1]), flush=True)
    print("| **mean** | |", *(f"**{value:.1f}** |" for value in np.mean(errors, axis=0)))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print_table({**OURS, **PEERS}, every_set(), lambda y, predicted: np.mean(y != predicted))
