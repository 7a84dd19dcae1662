"""The held-out figures of a classifier."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..core.names import quoted
from ..core.parameters import require, require_level
from ..linalg.arrays import Array
from .auc_interval import auc_interval
from .pairs import Pairs
from .results import Result
from .roc import Roc, roc_of
from .statistics import CLASSIFICATION, NO_PAIRS, class_shares


@dataclass(frozen=True, repr=False, eq=False)
class ClassificationResult(Result):
    """The `Result` of a classifier.

    `error` = Σ w [ŷ ≠ y] / Σ w. `balanced_error` takes that within each class and averages, and
    `auc` averages each class's area under the ROC curve against the rest. Each is (E,).
    `best` and `compare` go by `balanced_error`.

    `sensitivity` and `specificity` are (E, G). `q2` (E,) is for classifiers with components.
    `probabilities()`, `roc()` and `auc_interval()` are of one entry, by default the last.

    Fields
    ------
    classes
        (G,) the labels, sorted.
    scores
        (E, M, G) log posteriors before calibration, up to a constant in each row.
    pairs
        The scores behind `auc`, which compares only rows that were held out together. They come
        from one extra stratified partition if the folds hold no such pairs. None if nothing can.
    misses
        (E, M) the squared errors behind `q2`, which is 1 less their mean. None without components.
    calibrated
        (E, M, G) the scores after each fold's own calibration, with ``calibrate=True``; else None.
    overconfident
        Whether `scores` need that calibration before they can be read as probabilities.
    model, predictions, y, rows, folds, weights, groups, n_components, fold_components, copies
        As for `Result`.
    sample_names, is_test
        As for `Result`.

    Example
    -------
    >>> from pls_core import LDA, cross_validate
    >>> X, y = [[0, 1], [1, 0], [1, 2], [7, 8], [8, 6], [9, 8]], list("aaabbb")
    >>> cross_validate(LDA(), X, y).confusion().tolist()
    [[3, 0], [0, 3]]
    """

    classes: Array
    scores: Array
    pairs: Pairs | None
    misses: Array | None = field(default=None, kw_only=True)
    calibrated: Array | None = field(default=None, kw_only=True)
    overconfident: bool = field(default=False, kw_only=True)

    statistics = CLASSIFICATION

    @property
    def statistic(self) -> str:
        return "balanced_error"

    def _terms(self, entry: int, statistic: str) -> Array:
        return self._losses(entry, statistic)[:, None]

    def _losses(self, entry: int, statistic: str) -> Array:
        if statistic == "auc":
            raise ValueError(
                "AUC belongs to pairs of rows, and this needs a loss for each; pass statistic="
                '"balanced_error" or "error"'
            )
        factors = 1.0 if statistic == "error" else self._shares * self.weights.sum()
        return np.asarray((self.predictions[entry] != self.y) * factors)

    def _curve(self, statistic: str) -> Array:
        return 1 - self.auc if statistic == "auc" else self.values(statistic)

    @cached_property
    def _shares(self) -> Array:
        return class_shares(np.searchsorted(self.classes, self.y), self.weights)

    @cached_property
    def error(self) -> Array:
        return np.asarray((self.predictions != self.y) @ self.weights / self.weights.sum())

    def confusion(self, n_components: int | None = None, *, per_repeat: bool = False) -> Array:
        """(G, G) counts: true classes down, predicted across, in the order of `classes`.

        They add up over the repeats. With `per_repeat` they are averaged, so each row counts once.
        """
        weights = self.weights / np.bincount(self.rows)[self.rows] if per_repeat else self.weights
        size = len(self.classes)
        cells = np.searchsorted(self.classes, self.y) * size + np.searchsorted(
            self.classes, self.predictions[self.entry(n_components)]
        )
        counts = np.bincount(cells, weights, size * size).reshape(size, size)
        return counts.astype(int) if (counts % 1 == 0).all() else counts

    @cached_property
    def balanced_error(self) -> Array:
        """(E,) the mean of the classes' own error rates."""
        return np.asarray((self.predictions != self.y) @ (self._shares * self.weights))

    @cached_property
    def auc(self) -> Array:
        """(E,) area under the ROC curve: each class against the rest, averaged over classes."""
        return self._pairs.auc()

    @property
    def _pairs(self) -> Pairs:
        if self.pairs is None:
            raise ValueError(NO_PAIRS)
        return self.pairs

    def auc_interval(
        self, level: float = 0.95, *, n_components: int | None = None
    ) -> tuple[float, float]:
        """(lower, upper) for `auc`. It counts groups and repeats once, and allows for refitting."""
        require_level("level", level)
        return auc_interval(self._pairs, self.entry(n_components), level, not self.is_test)

    def roc(self, label: object = None, n_components: int | None = None) -> Roc:
        """The ROC curve of one class against the rest, averaged over the folds.

        With no label, it is that of the second of two classes, or the mean of more: its area is
        then `auc`.
        """
        labels = self.classes.tolist()
        require(label is None or label in labels, "label", label, f"one of {quoted(labels)}")
        every = range(int(len(labels) == 2), len(labels))
        classes = every if label is None else [labels.index(label)]
        if (curve := roc_of(self._pairs, self.entry(n_components), classes)) is None:
            raise ValueError(
                f"no row of class {label!r} was held out together with another class, so it has "
                "no ROC curve; use rows and folds that hold both"
            )
        return curve

    @property
    def q2(self) -> Array:
        """(E,) 1 - PRESS / TSS of each class's 0/1 indicator, regressed on the scores; averaged."""
        if self.is_test:
            raise AttributeError("Q2 is a figure of cross-validation; call cross_validate")
        if self.misses is None:
            raise AttributeError(
                f"{self.model} has no one set of components to regress the classes on, so there is "
                "no Q2; use a model such as PLSDA, or read auc or balanced_error"
            )
        return np.asarray(1 - self.misses @ self.weights / self.weights.sum())

    def probabilities(self, n_components: int | None = None) -> Array:
        """(M, G) held-out probabilities, in the order of `classes`. No row had a say in its own.

        For a test set, or with ``calibrate=True``, they are each fit's `predict_proba`. Otherwise
        they come from `scores`, before any temperature; a model that needs one is refused.
        """
        if self.overconfident:
            raise ValueError(
                f"{self.model} is too sure of itself until each fold has learned a temperature; "
                "pass calibrate=True to cross_validate"
            )
        scores = self.scores if self.calibrated is None else self.calibrated
        logits = scores[self.entry(n_components)]
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))

    @cached_property
    def sensitivity(self) -> Array:
        """(E, G) the share of each class that is called so; NaN for a class with no rows."""
        return self._right_among(members=True)

    @cached_property
    def specificity(self) -> Array:
        """(E, G) the share of the other rows that is not called so."""
        return self._right_among(members=False)

    def _right_among(self, members: bool) -> Array:
        shares = np.full((len(self.predictions), len(self.classes)), np.nan)
        for g, label in enumerate(self.classes):
            weights = self.weights * ((self.y == label) == members)
            if weights.any():
                shares[:, g] = ((self.predictions == label) == members) @ weights / weights.sum()
        return shares

    def _columns(self) -> dict[str, list[str]]:
        q2 = {} if self.misses is None else {"Q2": [f"{value:.4f}" for value in self.q2]}
        return {
            "wrong": [f"{value:g}" for value in np.round(self.error * self.weights.sum(), 6)],
            "error": [f"{value:.4f}" for value in self.error],
            "AUC": [f"{value:.4f}" for value in self.auc]
            if self.pairs
            else ["-"] * len(self.error),
            **q2,
            "balanced": [f"{value:.4f}" for value in self.balanced_error],
        }
