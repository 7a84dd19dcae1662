"""The held-out figures of a classifier."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..linalg.arrays import Array
from .pairs import Pairs
from .results import Result
from .statistics import CLASSIFICATION, NO_PAIRS, class_shares


@dataclass(frozen=True, repr=False, eq=False)
class ClassificationResult(Result):
    """The `Result` of a classifier.

    `error` = Σ w [ŷ ≠ y] / Σ w. `balanced_error` takes that within each class and averages, and
    `auc` averages each class's area under the ROC curve against the rest. Each is (E,).
    `best` and `compare` go by `balanced_error`.

    Fields
    ------
    classes
        (G,) the labels, sorted.
    scores
        (E, M, G) log posteriors before calibration, up to a constant in each row.
    pairs
        The scores behind `auc`, which compares only rows that were held out together. They come
        from one extra stratified partition if the folds hold no such pairs. None if nothing can.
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
        if self.pairs is None:
            raise ValueError(NO_PAIRS)
        return self.pairs.auc()

    def _columns(self) -> dict[str, list[str]]:
        return {
            "wrong": [f"{value:g}" for value in np.round(self.error * self.weights.sum(), 6)],
            "error": [f"{value:.4f}" for value in self.error],
            "AUC": [f"{value:.4f}" for value in self.auc]
            if self.pairs
            else ["-"] * len(self.error),
            "balanced": [f"{value:.4f}" for value in self.balanced_error],
        }
