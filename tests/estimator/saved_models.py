"""The models whose files are kept in `format_1/`. Those files must never be written again."""

import numpy as np
from sklearn.base import is_classifier

from pls_core import LDA, MSC, PCA, PCADA, PCR, PLS, PLSDA, QDA, SNV, SavitzkyGolay
from pls_core.faces import FaceRecognizer

MODELS = {
    "pls": PLS(2, keep=9, steps=[SavitzkyGolay(5), MSC(), SNV()]),
    "pls_missing": PLS(2, missing="skip"),
    "pls_stream": PLS(),
    "pca": PCA(0.9),
    "pcr": PCR(2),
    "lda": LDA(priors=np.array([1, 2, 3])),
    "lda_stream": LDA(),
    "qda": QDA(),
    "qda_wide": QDA(),
    "plsda": PLSDA(3),
    "pcada": PCADA(3, QDA(0.5)),
    "faces": FaceRecognizer("pixels", n_components=2),
}


def inputs(name):
    """Made by formula, so that no change in a random generator can move them."""
    rows, columns = np.ogrid[:24, : 30 if name == "qda_wide" else 12]
    X = np.sin(rows * columns + rows**2) + np.cos(rows % 3 * columns) + columns / 4
    if name == "faces":
        return np.abs(X[:, :, None] * X[:, None, :]), np.array(list("abcdeé"))[np.arange(24) % 6]
    y = np.array(["ünï", "b", "c"], dtype=object)[np.arange(24) % 3]
    y = y if is_classifier(MODELS[name]) else X[:, 1] - X[:, 5]
    if name == "pls_missing":
        X[3, 4] = np.nan
    return X, y


def fitted(name):
    import pandas as pd

    (X, y), model = inputs(name), MODELS[name]._fresh()
    X = X if name == "faces" else pd.DataFrame(X).add_prefix("λ")
    return model.partial_fit(X, y) if name.endswith("stream") else model.fit(X, y)


def output(model, X):
    method = next(
        name for name in ("decision_function", "predict", "transform") if hasattr(model, name)
    )
    return getattr(model, method)(X)
