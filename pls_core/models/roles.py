"""The methods that scikit-learn expects of regressors and classifiers."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..core.inputs import OUT_OF_RANGE
from ..core.learner import Fitted
from ..core.losses import explained_share, residuals, response_spread
from ..core.names import require_same_row_order
from ..core.parameters import is_count, require
from ..core.targets import NOTHING_MEASURED, as_labels, as_weights, require_some_weight
from ..core.tasks import Classification, Regression
from ..linalg import blocks
from ..linalg.arrays import Array, log_softmax
from . import attributes
from .model import Model


class Regressor(Model):
    task = Regression

    def predict(self, X: Any, n_components: int | None = None) -> Array:
        """Predictions from the first `n_components` (default: all)."""
        snapshot = self.snapshot
        fitted, decoded = snapshot.fitted, snapshot.schema.task.decoded
        k = checked_count(fitted, n_components)
        return snapshot.for_rows(X, lambda rows: decoded(fitted.values(rows, k)))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """R² of the predictions for X, averaged over the responses. Only measured cells count."""
        predicted = np.asarray(self.predict(X))
        n = len(predicted)
        weights = _scoring_weights(X, y, sample_weight, n)
        task, Y = Regression.of(y, n, weights, self.allows_unmeasured)
        if task.outputs > 1 or predicted.size > n:  # a lone response may have any name
            Y = task.continued(self.snapshot.schema.task, Y)[1]
        with np.errstate(over="ignore"):
            errors = weights @ residuals(predicted.reshape(n, -1), Y) ** 2
            spread = response_spread(Y, weights)
        if not np.isfinite(spread).all():
            raise ValueError(OUT_OF_RANGE)
        if not (measured := weights @ ~np.isnan(Y) > 0).any():
            raise ValueError(NOTHING_MEASURED)
        return float(explained_share(errors, spread)[measured].mean())


def accuracy(self: Any, X: Any, y: Any, sample_weight: Any = None) -> float:
    """The share of rows classified rightly."""
    predicted = np.asarray(self.predict(X))
    n = len(predicted)
    weights = _scoring_weights(X, y, sample_weight, n)
    return float(np.average(predicted == as_labels(y, n), weights=weights))


def _scoring_weights(X: Any, y: Any, sample_weight: Any, n: int) -> Array:
    require_same_row_order(X, y=y, sample_weight=sample_weight)
    if (weights := as_weights(sample_weight, n)) is None:
        return np.ones(n)
    require_some_weight(int(np.count_nonzero(weights)))
    return np.asarray(weights / weights.max())


class Classifier(Model):
    task = Classification
    classes_ = attributes.classes
    score = accuracy

    def predict(self, X: Any, n_components: int | None = None) -> Array:
        """The most probable class of each row."""
        classes = self.classes_
        return self._from_logits(X, n_components, lambda logits: classes[logits.argmax(axis=1)])

    def predict_proba(self, X: Any, n_components: int | None = None) -> Array:
        """Posterior probabilities, a column for each of `classes_`."""
        return self._from_logits(X, n_components, _softmax)

    def predict_log_proba(self, X: Any, n_components: int | None = None) -> Array:
        """Logarithms of `predict_proba`, accurate where that rounds to zero."""
        return self._from_logits(X, n_components, log_softmax)

    def decision_function(self, X: Any, n_components: int | None = None) -> Array:
        """Log posteriors; with two classes, the log odds of the second."""
        if len(self.classes_) > 2:
            return self.predict_log_proba(X, n_components)
        return self._from_logits(X, n_components, lambda logits: logits[:, 1] - logits[:, 0])

    def _from_logits(
        self, X: Any, n_components: int | None, finish: Callable[[Array], Array]
    ) -> Array:
        fitted = self.snapshot.fitted
        k = checked_count(fitted, n_components)
        return self.snapshot.for_rows(
            X, lambda rows: blocks.stack_blocks(rows, lambda block: finish(fitted.values(block, k)))
        )


def checked_count(fitted: Fitted, n_components: int | None) -> int | None:
    if n_components is not None:
        most = fitted.n_components
        require(
            is_count(n_components) and n_components <= (most or 0),
            "n_components",
            n_components,
            "None, because this model has no components"
            if most is None
            else f"from 1 to the {most} fitted; fit with more to use more",
        )
    return n_components


def _softmax(logits: Array) -> Array:
    # Classes along the first axis: NumPy reduces short rows slowly.
    odds = np.array(logits.T, order="C")
    odds -= odds.max(axis=0)
    np.exp(odds, out=odds)
    odds /= odds.sum(axis=0)
    return odds.T
