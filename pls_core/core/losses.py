"""How inner folds judge the entries of a learner."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from ..linalg import tolerances
from ..linalg.arrays import Array, log_shares, ratio
from .calibration import calibrate

# A gain in the Brier score counts once it is this share of what one more right answer gives.
_ROWS_OF_DOUBT = 0.25
# It can creep down for hundreds of components, each of which needs a classifier of its own.
_LEAST_FALL = 0.05


class Entry(NamedTuple):
    """One of the models that a learner can make."""

    n_components: int | None = None
    candidate: int = 0


@dataclass(frozen=True)
class Curve:
    """Held-out loss of each entry, simplest first. A model that knows nothing loses about 1."""

    entries: Sequence[Entry]
    losses: Array
    temperatures: Array | None = None  # for classifiers
    margin: float = tolerances.LOSS_NOISE  # a smaller gain is not worth more components
    least_fall: float = 0.0  # nor is a smaller share of the loss worth a wider search

    @property
    def best(self) -> Entry:
        tied = self.losses.min() * (1 + tolerances.TIE) + self.margin
        return self.entries[int(np.argmax(self.losses <= tied))]

    def still_falls_beyond(self, count: float) -> bool:
        early = self.losses[[(entry.n_components or 0) <= count for entry in self.entries]]
        worth = self.losses.min() < (1 - self.least_fall) * early.min(initial=np.inf)
        return bool(worth and (self.best.n_components or 0) > count)


class Loss(Protocol):
    def curve(
        self, entries: Sequence[Entry], values: Array, y: Array, weights: Array, folds: Array
    ) -> Curve:
        """From values (E, m, outputs) for the rows in a fold. The rest are (n,): a partition."""


@dataclass(frozen=True)
class SquaredError:
    """As a share of the spread of y: of each response's own, if `standardised`."""

    standardised: bool

    def curve(
        self, entries: Sequence[Entry], values: Array, y: Array, weights: Array, folds: Array
    ) -> Curve:
        rows = folds >= 0
        errors = weights[rows] @ residuals(values, y[rows]) ** 2
        return self.of_sums(entries, errors, response_spread(y, weights))

    def of_sums(self, entries: Sequence[Entry], errors: Array, spread: Array) -> Curve:
        """From squared errors (E, q) and each response's sum of squares."""
        if self.standardised:
            return Curve(entries, np.maximum(ratio(errors, spread).mean(axis=1), 0))
        return Curve(entries, np.maximum(ratio(errors.sum(axis=1), spread.sum()), 0))


@dataclass(frozen=True)
class Brier:
    """The squared error of the posteriors, once a temperature has calibrated them.

    `log_priors` maps class sizes (B, G) to priors. Rows are weighted to occur in those shares.
    """

    log_priors: Callable[[Array], Array] = log_shares

    def curve(
        self, entries: Sequence[Entry], values: Array, y: Array, weights: Array, folds: Array
    ) -> Curve:
        rows, counts = folds >= 0, np.bincount(y, weights, values.shape[2])
        held = np.zeros((max(folds.max() + 1, 0), len(counts)))
        np.add.at(held, (folds[rows], y[rows]), weights[rows])
        # A fold's own priors lean against the classes that it holds out.
        own = np.nan_to_num(self.log_priors(np.maximum(counts - held, 0)), neginf=0.0)[folds[rows]]
        priors = np.exp(self.log_priors(counts[None])[0])
        balanced = weights[rows] * ratio(priors * counts.sum(), counts)[y[rows]]
        if found := calibrate(values, own, y[rows], balanced, priors):
            return Curve(entries, *found, _ROWS_OF_DOUBT / counts.sum(), _LEAST_FALL)
        return Curve([Entry(max(int(np.count_nonzero(counts)) - 1, 1))], np.ones(1))


def residuals(predicted: Array, Y: Array) -> Array:
    """Predicted less measured, and 0 where nothing was measured."""
    differences: Array = predicted - Y
    if (unmeasured := np.isnan(Y)).any():
        np.copyto(differences, 0.0, where=unmeasured)
    return differences


def explained_share(errors: Array, spread: Array) -> Array:
    """1 - errors / spread. A constant response scores 1 if it is predicted exactly, else 0."""
    return np.where(spread > 0, 1 - ratio(errors, spread), errors == 0)


def response_spread(Y: Array, weights: Array) -> Array:
    """(q,) weighted sums of squares about the mean; exactly 0 for a constant response."""
    if (unmeasured := np.isnan(Y)).any():
        own = weights * ~unmeasured.T
        filled = np.where(unmeasured, 0.0, Y).T[..., None]
        return np.array([response_spread(y, w)[0] if w.any() else 0.0 for y, w in zip(filled, own)])
    shifted = Y - Y[weights.argmax()]
    shifted -= weights @ shifted / weights.sum()
    return np.asarray(weights @ np.square(shifted, out=shifted))
