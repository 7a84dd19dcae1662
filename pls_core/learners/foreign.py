"""scikit-learn's estimators and pipelines as learners."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from ..core.columns import Columns
from ..core.dataset import Dataset
from ..core.inputs import refuse_query
from ..core.learner import Fitted, HeldOut, Learner
from ..core.losses import Entry
from ..core.names import Names, require_same_row_order
from ..core.plans import Folds
from ..core.progress import Tick, ignore
from ..core.targets import as_groups, as_weights
from ..core.tasks import Classification, Regression
from ..linalg.arrays import Array, Source

T = TypeVar("T")


@dataclass(frozen=True)
class _Estimator(Fitted):
    fitted: Any
    train: Array  # its rows, which are also the columns that it takes of a kernel matrix


@dataclass(frozen=True)
class Foreign(Learner):
    """X reaches the estimator as the user gave it, so pipelines may take text or missing cells."""

    estimator: Any

    def dataset(self, X: Any, y: Any, sample_weight: Any, groups: Any) -> Dataset:
        from sklearn.base import is_classifier

        refuse_query(X, "X")
        require_same_row_order(X, y=y, sample_weight=sample_weight, groups=groups)
        X = X.tocsr() if hasattr(X, "tocsr") else X if hasattr(X, "shape") else np.asarray(X)
        n = X.shape[0]
        if self._pairwise and X.shape != (n, n):
            raise ValueError(
                f"X has shape {X.shape}, but this estimator takes a precomputed kernel or "
                "distances; pass the square matrix of all the rows"
            )
        weights = as_weights(sample_weight, n)
        kind = Classification if is_classifier(self.estimator) else Regression
        task, y = kind.of(y, n, weights)
        return Dataset(Columns(0), task, X, y, weights, as_groups(groups, n))

    def guarded(self, X: Source, names: Names, work: Callable[..., T], *arguments: Any) -> T:
        return work(*arguments)

    def fit(self, data: Dataset, entry: Entry = Entry()) -> Fitted:
        from sklearn.base import clone

        train, arguments = np.flatnonzero(data.row_weights), {}
        if (data.row_weights[train] != 1).any():
            takers = _takers(self.estimator, "sample_weight") or ["sample_weight"]
            arguments.update(dict.fromkeys(takers, data.row_weights[train]))
        if data.groups is not None:
            arguments.update(dict.fromkeys(_takers(self.estimator, "groups"), data.groups[train]))
        y = data.task.decoded(data.y[train])
        rows = self._rows(data.X, train, train)
        return _Estimator(clone(self.estimator).fit(rows, y, **arguments), train)

    def held_out(
        self, data: Dataset, folds: Folds, entries: Sequence[Entry], tick: Tick = ignore
    ) -> HeldOut:
        """With the estimator's own labels, which its scores need not decide."""
        task, held = data.task, HeldOut.blank(data, folds, 1)
        codes = np.empty(held.values.shape[:2], np.intp)
        for fit, estimator in self.refits(data, folds, Entry()):
            assert isinstance(estimator, _Estimator)
            slots = folds.slots(np.array([fit]))[0]
            rows = self._rows(data.X, folds.rows[slots], estimator.train)
            predicted = np.asarray(estimator.fitted.predict(rows))
            if isinstance(task, Classification):
                codes[0, slots] = np.searchsorted(task.classes, predicted)
                predicted = class_scores(estimator.fitted, rows, task.classes, predicted)
            held.values[0, slots] = predicted.reshape(len(slots), -1)
            tick(1)
        return replace(held, codes=codes) if isinstance(task, Classification) else held

    @property
    def _pairwise(self) -> bool:
        from sklearn.utils import get_tags

        return bool(get_tags(self.estimator).input_tags.pairwise)

    def _rows(self, X: Any, rows: Array, train: Array) -> Any:
        from sklearn.utils import _safe_indexing  # public and documented, despite its name

        taken = _safe_indexing(X, rows)
        return _safe_indexing(taken, train, axis=1) if self._pairwise else taken


def _takers(estimator: Any, name: str) -> list[str]:
    """The keywords that bring `name` to every part of the estimator that uses it."""
    import sklearn
    from sklearn.pipeline import Pipeline
    from sklearn.utils.metadata_routing import get_routing_for_object
    from sklearn.utils.validation import has_fit_parameter

    if has_fit_parameter(estimator, name):
        return [name]
    if sklearn.get_config()["enable_metadata_routing"]:
        return [name] if get_routing_for_object(estimator).consumes("fit", [name]) else []
    if isinstance(estimator, Pipeline):
        return [
            f"{label}__{inner}"
            for label, step in estimator.steps
            if hasattr(step, "fit")
            for inner in _takers(step, name)
        ]
    is_search = hasattr(estimator, "refit") and hasattr(estimator, "estimator")
    inner = _takers(estimator.estimator, name) if is_search else []
    if name != "groups":
        return inner
    # A search keeps plain `groups` for its splitter. scikit-learn's other splitters warn of them.
    splitter = type(getattr(estimator, "cv", None))
    users_own = hasattr(splitter, "split") and not splitter.__module__.startswith("sklearn.")
    splits = "Group" in splitter.__name__ or (is_search and users_own)
    return [key for key in inner if key != name] + [name] * splits


def _last_step(fitted: Any) -> Any:
    if hasattr(fitted, "best_estimator_"):
        return _last_step(fitted.best_estimator_)
    return _last_step(fitted[-1]) if hasattr(fitted, "named_steps") else fitted


def class_scores(fitted: Any, X: Any, classes: Array, predicted: Array) -> Array:
    """Log posteriors, or the nearest thing that the estimator offers."""
    if hasattr(fitted, "predict_proba"):
        own = np.log(np.maximum(fitted.predict_proba(X), np.finfo(float).tiny))
    elif hasattr(fitted, "decision_function"):
        if hasattr(last := _last_step(fitted), "decision_function_shape"):
            last.decision_function_shape = "ovr"  # a column for each class, not for each pair
        own = fitted.decision_function(X)
        own = np.column_stack([np.zeros(len(own)), own]) if own.ndim == 1 else own
    else:
        own = predicted[:, None] == fitted.classes_
    scores = np.full((len(predicted), len(classes)), -np.inf)
    scores[:, np.searchsorted(classes, fitted.classes_)] = own
    return scores
