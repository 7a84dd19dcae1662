"""What `cross_validate` returns. Every figure comes from the pooled held-out predictions."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from ..core.dataset import Dataset
from ..core.learner import HeldOut, Learner
from ..core.losses import explained_share, response_spread
from ..core.parameters import is_count, require, require_choice, require_level
from ..core.plans import Folds
from ..core.tasks import Classification, Regression
from ..core.text import table
from ..linalg import tolerances
from ..linalg.arrays import Array, ratio
from .signs import sign_flip_p_values

_SIGN_FLIPS = 9999
_MOST_RESPONSES_PRINTED = 6


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    """What `cross_validate` returns: held-out predictions, pooled over the folds.

    There are E entries: one for each number of components, or one in all for "auto" and other
    models. There are M predictions: one a row, in the rows' order, and again for each repeat.
    `error` (E,) comes from their weighted mean loss, Σ w · loss / Σ w, and `best` chooses by it.

    Fields
    ------
    model
        The model, as it prints.
    predictions, y
        (E, M) and (M,) what was predicted and what was true. A 2-D y adds an axis of q to each.
    rows, folds, weights, groups
        (M,) the row of X, the fold that held it out, its weight, and its group (or else its row).
    n_components
        (E,) 1, 2, …; None if there is a single entry for the model.
    fold_components
        How many components each fold found or chose; None for a model that has none.

    Example
    -------
    >>> from pls_core import PLS, cross_validate
    >>> X, y = [[0, 1], [1, 0], [2, 4], [3, 2], [4, 5], [5, 3]], [1, 2, 8, 8, 13, 13]
    >>> result = cross_validate(PLS(2), X, y, cv="loo")
    >>> result.predictions.shape, result.best()
    ((2, 6), 2)
    """

    model: str
    predictions: Array
    y: Array
    rows: Array
    folds: Array
    weights: Array
    groups: Array
    n_components: Array | None
    fold_components: Array | None

    @property
    def error(self) -> Array:
        """(E,) the misclassification rate, or the RMSE. The last is for the model as given."""
        raise NotImplementedError

    def _residuals(self, entry: int) -> Array:
        """(M, c) whose squares are the losses."""
        raise NotImplementedError

    def _columns(self) -> dict[str, list[str]]:
        raise NotImplementedError

    def entry(self, n_components: int | None = None) -> int:
        """The index, in `predictions` and `error`, for this many components (default: the last)."""
        if n_components is None:
            return len(self.predictions) - 1
        most = 0 if self.n_components is None else len(self.n_components)
        require(
            is_count(n_components) and n_components <= most,
            "n_components",
            n_components,
            f"from 1 to {most}" if most else "None, because this result has a single entry",
        )
        return n_components - 1

    def group_losses(self, entry: int) -> Array:
        """Squared error or mistakes, summed in each group. Groups are what is independent."""
        losses = (self._residuals(entry) ** 2).mean(axis=1) * self.weights
        return np.bincount(self.groups, losses)[np.bincount(self.groups, self.weights) > 0]

    def best(
        self, rule: Literal["min", "one-sigma", "randomisation"] = "min", alpha: float = 0.01
    ) -> int:
        """A number of components. Ties go to the fewest.

        "min": the least error. "one-sigma": the fewest whose error, less one standard error, is
        under the least. "randomisation": the fewest that a sign-flip test at level `alpha` does
        not find worse than the best.
        """
        require_choice("rule", rule, ("min", "one-sigma", "randomisation"))
        require_level("alpha", alpha)
        if self.n_components is None:
            raise ValueError(
                f"{self.model} has no range of components to choose from; pass a "
                "model with a whole n_components, or read fold_components"
            )
        least = int(
            np.argmax(
                self.error
                <= self.error.min() * (1 + tolerances.TIE) + tolerances.NOISE * self.error.max()
            )
        )
        if rule == "min" or least == 0:
            return least + 1
        if rule == "one-sigma":
            enough = [
                self.error[k] - self._standard_error(k) < self.error[least] for k in range(least)
            ]
        else:
            excess = np.array([self.group_losses(k) for k in range(least)])
            excess -= self.group_losses(least)
            enough = list(sign_flip_p_values(excess, _SIGN_FLIPS, 0, two_sided=False) > alpha)
        return [*enough, True].index(True) + 1

    def _standard_error(self, entry: int) -> float:
        """sd(residuals) / √n. Repeats do not add to n."""
        n = self.weights[np.unique(self.rows, return_index=True)[1]].sum()
        spread = response_spread(self._residuals(entry), self.weights).mean()
        return float(np.sqrt(ratio(spread / self.weights.sum(), n - 1)))

    def __repr__(self) -> str:
        lines = [
            f"{self.model}: {len(self.rows)} predictions held out in {self.folds.max() + 1} folds"
        ]
        columns = self._columns()
        if self.n_components is not None:
            best = self.best()
            columns = {
                "components": list(map(str, self.n_components)),
                **columns,
                "": ["<- least" * (k == best) for k in self.n_components.tolist()],
            }
        lines.append(table(columns))
        found = self.fold_components
        if found is not None and found.min() != (self.n_components is not None) * len(self.error):
            lines.append(
                f"The folds {'chose' if self.n_components is None else 'hold'} "
                f"{' to '.join(map(str, sorted({found.min(), found.max()})))} components."
            )
        return "\n".join(lines)


@dataclass(frozen=True, repr=False, eq=False)
class RegressionResult(Result):
    """The `Result` of a regression.

    For each response, `press` = Σ w (y - ŷ)², `rmse` = √(press / Σ w), and `q2_by_response` =
    1 - press / Σ w (y - ȳ)²; each is (E, q). Over the responses, `error` is the root mean square
    of `rmse`, and `q2` the mean Q².

    Fields
    ------
    responses
        The names of the q responses.
    model, predictions, y, rows, folds, weights, groups, n_components, fold_components
        As for `Result`.

    Example
    -------
    >>> from pls_core import PLS, cross_validate
    >>> X, y = [[0, 1], [1, 0], [2, 4], [3, 2], [4, 5], [5, 3]], [1, 2, 8, 8, 13, 13]
    >>> (cross_validate(PLS(2), X, y).rmse < 1e-6).tolist()  # two components fit y exactly
    [[False], [True]]
    """

    responses: tuple[str, ...]

    def _residuals(self, entry: int) -> Array:
        return np.asarray(self.y - self.predictions[entry]).reshape(len(self.y), -1)

    @cached_property
    def press(self) -> Array:
        """(E, q) sums of squared held-out errors."""
        weights = np.ascontiguousarray(self.weights)
        return np.array([weights @ self._residuals(k) ** 2 for k in range(len(self.predictions))])

    @property
    def error(self) -> Array:
        return np.asarray(np.sqrt(self.press.mean(axis=1) / self.weights.sum()))

    @property
    def rmse(self) -> Array:
        """(E, q) RMSECV of each response."""
        return np.asarray(np.sqrt(self.press / self.weights.sum()))

    @property
    def q2_by_response(self) -> Array:
        """(E, q) 1 - PRESS / total sum of squares."""
        return explained_share(
            self.press, response_spread(self.y.reshape(len(self.y), -1), self.weights)
        )

    @property
    def q2(self) -> Array:
        """(E,) Q², averaged over the responses."""
        return np.asarray(self.q2_by_response.mean(axis=1))

    def _columns(self) -> dict[str, list[str]]:
        columns = {
            "RMSECV": [f"{value:#.5g}" for value in self.error],
            "Q2": [f"{value:.4f}" for value in self.q2],
        }
        if 1 < len(self.responses) <= _MOST_RESPONSES_PRINTED:
            columns.update(
                {
                    f"RMSECV {name}": [f"{value:#.4g}" for value in values]
                    for name, values in zip(self.responses, self.rmse.T)
                }
            )
        return columns


@dataclass(frozen=True, repr=False, eq=False)
class ClassificationResult(Result):
    """The `Result` of a classifier.

    `error` = Σ w [ŷ ≠ y] / Σ w. `balanced_error` takes that within each class and averages, and
    `auc` averages each class's area under the ROC curve against the rest. Each is (E,).

    Fields
    ------
    classes
        (G,) the labels, sorted.
    scores
        (E, M, G) log posteriors before calibration, up to a constant in each row.
    model, predictions, y, rows, folds, weights, groups, n_components, fold_components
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

    def _residuals(self, entry: int) -> Array:
        return np.asarray(self.predictions[entry] != self.y, dtype=float)[:, None]

    @cached_property
    def error(self) -> Array:
        return np.asarray((self.predictions != self.y) @ self.weights / self.weights.sum())

    def confusion(self, n_components: int | None = None) -> Array:
        """(G, G) counts: true classes down, predicted across, in the order of `classes`."""
        size = len(self.classes)
        cells = np.searchsorted(self.classes, self.y) * size + np.searchsorted(
            self.classes, self.predictions[self.entry(n_components)]
        )
        counts = np.bincount(cells, self.weights, size * size).reshape(size, size)
        return counts.astype(int) if (counts % 1 == 0).all() else counts

    @cached_property
    def balanced_error(self) -> Array:
        """(E,) the mean of the classes' own error rates."""
        codes = np.searchsorted(self.classes, self.y)
        totals = np.bincount(codes, self.weights)
        shares = ratio(self.weights, totals[codes]) / np.count_nonzero(totals)
        return np.asarray((self.predictions != self.y) @ shares)

    @cached_property
    def auc(self) -> Array:
        """(E,) area under the ROC curve: each class against the rest, averaged over classes."""
        members = self.y == self.classes[:, None]
        totals = members @ self.weights
        tested = np.flatnonzero((totals > 0) & (~members @ self.weights > 0))
        if not len(tested):
            raise ValueError("the held-out rows are all of one class, so they have no AUC")
        return np.array(
            [
                np.mean([_area(odds[g], members[g], self.weights) for g in tested])
                for odds in map(_log_odds, self.scores)
            ]
        )

    def _columns(self) -> dict[str, list[str]]:
        return {
            "wrong": [f"{value:g}" for value in np.round(self.error * self.weights.sum(), 6)],
            "error": [f"{value:.4f}" for value in self.error],
            "balanced": [f"{value:.4f}" for value in self.balanced_error],
        }


def result_of(
    model: str, learner: Learner, data: Dataset, folds: Folds, held: HeldOut
) -> RegressionResult | ClassificationResult:
    task, rows = data.task, folds.rows
    common: dict[str, Any] = dict(
        model=model,
        y=task.decoded(data.y[rows]),
        rows=rows,
        folds=folds.fits,
        fold_components=held.reached if held.reached.min() >= 0 else None,
        weights=np.broadcast_to(1.0, len(rows)) if data.weights is None else data.weights[rows],
        groups=rows if data.groups is None else data.groups[rows],
        n_components=np.arange(1, len(held.values) + 1) if learner.asked else None,
        predictions=task.decoded(held.predicted(task)),
    )
    if isinstance(task, Classification):
        return ClassificationResult(classes=task.classes, scores=held.values, **common)
    assert isinstance(task, Regression)
    return RegressionResult(responses=task.labels, **common)


def _log_odds(scores: Array) -> Array:
    """(M, G) -> (G, M): each class against the rest, without rounding a posterior to 0 or 1."""
    edge = np.full((1, len(scores)), -np.inf)
    before = np.logaddexp.accumulate(np.vstack([edge, scores.T[:-1]]))
    after = np.logaddexp.accumulate(np.vstack([edge, scores.T[:0:-1]]))[::-1]
    return np.asarray(scores.T - np.logaddexp(before, after))


def _area(scores: Array, positive: Array, weights: Array) -> float:
    ranks = np.unique(scores, return_inverse=True)[1]
    hits, others = np.bincount(ranks, weights * positive), np.bincount(ranks, weights * ~positive)
    return float(hits @ (np.cumsum(others) - others / 2) / (hits.sum() * others.sum()))
