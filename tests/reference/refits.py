"""Cross-validation as a plain loop of fits on the training rows alone."""

import warnings

import numpy as np
from sklearn.base import clone

from pls_core import FewerComponentsWarning


def refit(model, X, y, folds, weights=None, groups=None, **changes):
    """Held-out predictions, in the rows' order."""
    folds, predictions = np.asarray(folds), np.empty_like(y, dtype=np.asarray(y).dtype)
    for fold in np.unique(folds):
        train = folds != fold
        extras = {
            name: values[train]
            for name, values in {"sample_weight": weights, "groups": groups}.items()
            if values is not None
        }
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", FewerComponentsWarning)
            fitted = clone(model).set_params(**changes).fit(X[train], y[train], **extras)
        predictions[~train] = fitted.predict(X[~train])
    return predictions


def refit_every_count(model, X, y, folds, weights=None):
    return np.array(
        [
            refit(model, X, y, folds, weights, n_components=k)
            for k in range(1, model.n_components + 1)
        ]
    )
