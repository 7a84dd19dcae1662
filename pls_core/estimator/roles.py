"""The methods that scikit-learn expects of regressors, classifiers and transformers."""

import importlib
import sys
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from ..linalg import blocks
from ..linalg.arrays import Array, Source, log_softmax, ratio
from .base import Estimator, State
from .dataset import Dataset, Schema, as_labels, as_responses, as_weights, encode
from .parameters import require_choice
from .tables import Names

Self = TypeVar("Self", bound="Transformer[Any]")


def explained_share(errors: Array, spread: Array) -> Array:
    """1 - errors / spread. A constant response scores 1 if it is predicted exactly, else 0."""
    return np.where(spread > 0, 1 - ratio(errors, spread), errors == 0)


def response_spread(Y: Array, weights: Array) -> Array:
    """(q,) weighted sums of squares about the mean; exactly 0 for a constant response."""
    shifted = Y - Y[weights.argmax()]
    shifted -= weights @ shifted / weights.sum()
    return np.asarray(weights @ np.square(shifted, out=shifted))


class Regressor(Estimator[State]):
    predict: Callable[..., Any]

    def _with_targets(
        self, X: Source, names: Names, y: Any, weights: Array | None, groups: Array | None
    ) -> Dataset:
        Y, responses, flat = as_responses(y, X.shape[0])
        return Dataset(X, Schema(X.shape[1], names, responses, flat), Y, weights, groups)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """R² of the predictions for X, averaged over the responses."""
        predicted = np.asarray(self.predict(X))
        n = len(predicted)
        Y, weights = as_responses(y, n)[0], as_weights(sample_weight, n)
        if Y.size != predicted.size:
            raise ValueError(
                f"y has {Y.shape[1]} responses but the model predicts "
                f"{predicted.size // n}; pass those it was fitted on"
            )
        weights = np.ones(n) if weights is None else weights
        errors = weights @ (Y - predicted.reshape(n, -1)) ** 2
        return float(explained_share(errors, response_spread(Y, weights)).mean())

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import RegressorTags

        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags()
        tags.target_tags.multi_output = True
        return tags


class Labeller(Estimator[State]):
    predict: Callable[..., Any]

    def _with_targets(
        self, X: Source, names: Names, y: Any, weights: Array | None, groups: Array | None
    ) -> Dataset:
        n, p = X.shape
        classes, codes = encode(as_labels(y, n), weights)
        return Dataset(
            X, Schema(p, names, classes=classes), np.empty((n, 0)), weights, groups, codes
        )

    @property
    def classes_(self) -> Array:
        return np.asarray(self._known.classes)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of rows classified rightly."""
        predicted = np.asarray(self.predict(X))
        n = len(predicted)
        return float(np.average(predicted == as_labels(y, n), weights=as_weights(sample_weight, n)))

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags

        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        return tags


class Classifier(Labeller[State]):
    """A labeller with posteriors. Models without components take only None as `n_components`."""

    def _logits(self, n_components: int | None) -> Callable[[Array], Array]:
        """The function from rows to log posteriors (m, G), give or take a constant a row."""
        raise NotImplementedError

    def _from_logits(
        self, X: Any, n_components: int | None, finish: Callable[[Array], Array]
    ) -> Source:
        logits = self._logits(n_components)
        return self._for_rows(
            X, lambda rows: blocks.stack_blocks(rows, lambda block: finish(logits(block)))
        )

    def predict(self, X: Any, n_components: int | None = None) -> Source:
        """The most probable class of each row."""
        classes = self.classes_
        return self._from_logits(X, n_components, lambda logits: classes[logits.argmax(axis=1)])

    def predict_proba(self, X: Any, n_components: int | None = None) -> Source:
        """Posterior probabilities, a column for each of `classes_`."""
        return self._from_logits(X, n_components, _softmax)

    def predict_log_proba(self, X: Any, n_components: int | None = None) -> Source:
        """Logarithms of `predict_proba`, accurate where that rounds to zero."""
        return self._from_logits(X, n_components, log_softmax)

    def decision_function(self, X: Any, n_components: int | None = None) -> Source:
        """Log posteriors; with two classes, the log odds of the second."""
        if len(self.classes_) > 2:
            return self.predict_log_proba(X, n_components)
        return self._from_logits(X, n_components, lambda logits: logits[:, 1] - logits[:, 0])


def _softmax(logits: Array) -> Array:
    # Classes along the first axis: NumPy reduces short rows slowly.
    odds = np.array(logits.T, order="C")
    odds -= odds.max(axis=0)
    np.exp(odds, out=odds)
    odds /= odds.sum(axis=0)
    return odds.T


class Transformer(Estimator[State]):
    fit: Callable[..., Any]
    transform: Callable[..., Any]
    _sklearn_output_config: dict[str, str] = {}  # the name that sklearn.clone carries over

    def _output_names(self, inputs: list[str]) -> list[str]:
        raise NotImplementedError

    def fit_transform(self, X: Any, y: Any = None, **fit_params: Any) -> Any:
        """`fit`, then `transform` the same rows."""
        return self.fit(X, y, **fit_params).transform(X)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The names of the columns that `transform` gives."""
        schema = self._known
        inputs = list(schema.names or (f"x{column}" for column in range(schema.n_features)))
        if input_features is not None:
            if schema.names and list(map(str, input_features)) != inputs:
                raise ValueError("input_features is not equal to feature_names_in_; leave it out")
            if len(input_features) != len(inputs):
                raise ValueError(
                    "input_features should have length equal to the number of "
                    f"features ({len(inputs)}), got {len(input_features)}"
                )
            inputs = list(input_features)
        return np.array(self._output_names(inputs), dtype=object)

    def set_output(self: Self, *, transform: str | None = None) -> Self:
        """Make `transform` give "pandas" or "polars" frames, or arrays ("default")."""
        if transform is not None:
            require_choice("transform", transform, ("default", "pandas", "polars"))
            self._sklearn_output_config = {"transform": transform}
        return self

    def _framed(self, values: Source, X: Any) -> Any:
        kind = self._sklearn_output_config.get("transform")
        if kind is None and "sklearn" in sys.modules:
            kind = sys.modules["sklearn"].get_config()["transform_output"]
        if kind in (None, "default") or blocks.is_dask(values):
            return values
        frame = importlib.import_module(str(kind)).DataFrame
        names = self.get_feature_names_out()[: values.shape[1]].tolist()
        if kind == "polars":
            return frame(values, schema=names, orient="row")
        return frame(values, columns=names, index=X.index if hasattr(X, "iloc") else None)

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import TransformerTags

        tags = super().__sklearn_tags__()
        tags.transformer_tags = TransformerTags()
        return tags
