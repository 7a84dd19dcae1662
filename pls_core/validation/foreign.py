"""Cross-validating scikit-learn's estimators and pipelines, by refitting them."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from ..estimator.dataset import (
    Dataset,
    Schema,
    as_groups,
    as_labels,
    as_responses,
    as_weights,
    encode,
)
from ..estimator.tables import Names
from ..linalg.arrays import Array, Source
from .folds import IGNORED, Folds
from .protocol import HeldOut, Tick, Validatable

T = TypeVar("T")


def validatable(model: Any) -> Validatable:
    if isinstance(model, type) or not (hasattr(model, "fit") and hasattr(model, "predict")):
        raise TypeError(
            f"cannot cross-validate {model!r}; pass a model that predicts, such as "
            "PLS(10) or PLSDA(10) (for PCA, use PCR or PCADA)"
        )
    checked: Validatable = model if hasattr(model, "_held_out") else Foreign(model)
    return checked


class Foreign:
    """X reaches the estimator as the user gave it, so pipelines may take text or missing cells."""

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def _dataset(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Dataset:
        from sklearn.base import is_classifier

        X = X.tocsr() if hasattr(X, "tocsr") else X if hasattr(X, "shape") else np.asarray(X)
        n = X.shape[0]
        weights, units = as_weights(sample_weight, n), as_groups(groups, n)
        if is_classifier(self.estimator):
            classes, codes = encode(as_labels(y, n), weights)
            return Dataset(X, Schema(0, classes=classes), np.empty((n, 0)), weights, units, codes)
        Y, names, flat = as_responses(y, n)
        return Dataset(X, Schema(0, responses=names, flat=flat), Y, weights, units)

    def _guarded(self, X: Source, names: Names, work: Callable[..., T], *arguments: Any) -> T:
        return work(*arguments)

    def _held_out(self, data: Dataset, folds: Folds, tick: Tick) -> HeldOut:
        from sklearn.base import clone
        from sklearn.utils import _safe_indexing  # public and documented, despite its name

        classes = data.schema.classes
        y = (
            classes[data.codes]
            if classes is not None
            else data.Y[:, 0]
            if data.schema.flat
            else data.Y
        )
        values = np.empty((1, len(folds.rows), data.n_classes or data.Y.shape[1]))
        codes = None if classes is None else np.full((1, len(folds.rows)), IGNORED)
        for _, weights, slots in folds.each(data.weights):
            train, test = np.flatnonzero(weights), _safe_indexing(data.X, folds.rows[slots])
            fitted = clone(self.estimator).fit(
                _safe_indexing(data.X, train), y[train], **self._fit_arguments(data, train)
            )
            predicted = np.asarray(fitted.predict(test))
            if classes is None or codes is None:
                values[0, slots] = predicted.reshape(len(slots), -1)
            else:
                codes[0, slots] = np.searchsorted(classes, predicted)
                values[0, slots] = _class_scores(fitted, test, classes, predicted)
            tick(1)
        return HeldOut(values, codes=codes)

    def _fit_arguments(self, data: Dataset, train: Array) -> dict[str, Array]:
        arguments = {}
        if data.weights is not None:
            takers = _takers(self.estimator, "sample_weight") or ["sample_weight"]
            arguments.update(dict.fromkeys(takers, data.weights[train]))
        if data.groups is not None:
            arguments.update(dict.fromkeys(_takers(self.estimator, "groups"), data.groups[train]))
        return arguments


def _takers(estimator: Any, name: str) -> list[str]:
    """The keywords that bring `name` to every part of the estimator that uses it."""
    from sklearn.pipeline import Pipeline
    from sklearn.utils.validation import has_fit_parameter

    if isinstance(estimator, Pipeline):
        return [
            f"{label}__{inner}"
            for label, step in estimator.steps
            if hasattr(step, "fit")
            for inner in _takers(step, name)
        ]
    searches = name == "groups" and "Group" in type(getattr(estimator, "cv", None)).__name__
    return [name] if searches or has_fit_parameter(estimator, name) else []


def _class_scores(fitted: Any, X: Any, classes: Array, predicted: Array) -> Array:
    """Log posteriors, or the nearest thing that the estimator offers."""
    if hasattr(fitted, "predict_proba"):
        own = np.log(np.maximum(fitted.predict_proba(X), np.finfo(float).tiny))
    elif hasattr(fitted, "decision_function"):
        own = fitted.decision_function(X)
        own = np.column_stack([np.zeros(len(own)), own]) if own.ndim == 1 else own
    else:
        own = predicted[:, None] == fitted.classes_
    scores = np.full((len(predicted), len(classes)), -np.inf)
    scores[:, np.searchsorted(classes, fitted.classes_)] = own
    return scores
