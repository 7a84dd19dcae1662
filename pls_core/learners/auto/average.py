"""Weighted averages of fitted models."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...core.learner import Fitted
from ...linalg.arrays import Array, log_softmax, ratio
from ..preprocessed import Prepared
from .recipes import Recipe

# Curved members have lost all their weight this far beyond the training rows: in radii of those
# rows, or in ranges of y. A row is said to extrapolate once they have lost half.
_FADING = 0.5


@dataclass(frozen=True, eq=False)
class Member:
    """One of the models that `AutoPLS` or `AutoPLSDA` averages."""

    recipe: Recipe
    fitted: Prepared[Fitted]
    weight: float
    fallback: float  # its weight for a row that only straight members can judge


@dataclass(frozen=True, eq=False)
class ResponseAverage:
    """Of one response. As a row leaves the training data, weight passes to straight members."""

    members: Sequence[Member]  # heaviest first
    low: float
    high: float

    def predict(self, rows: Array) -> tuple[Array, Array]:
        """(m,) predictions, and whether each extrapolates."""
        found = [(member, member.fitted.values(rows).T) for member in self.members]
        linear = sum(member.fallback * values[0] for member, values in found)
        beyond = ratio(self._outside(linear), self.high - self.low)
        predicted, away = np.array(linear), np.zeros(len(rows))
        for member, (values, *reach) in found:
            out = np.maximum(reach[0] - 1, beyond) if reach else beyond
            lost = 0 if member.recipe.is_straight else np.clip(out / _FADING, 0, 1)
            predicted += member.weight * (1 - lost) * (values - linear)
            away += member.weight * lost
        curved = sum(member.weight for member in self.members if not member.recipe.is_straight)
        return predicted, (away > curved / 2) | (self._outside(predicted) > 0)

    def _outside(self, y: Array | float) -> Array:
        return np.asarray(np.maximum(self.low - y, y - self.high))


@dataclass(frozen=True, eq=False)
class ResponseAverages(Fitted):
    responses: Sequence[ResponseAverage]
    best_measured: int

    def values(self, rows: Array, n_components: int | None = None) -> Array:
        return np.column_stack([average.predict(rows)[0] for average in self.responses])

    def extrapolates(self, rows: Array) -> Array:
        return np.asarray(np.any([own.predict(rows)[1] for own in self.responses], axis=0))

    def needs(self, count: int) -> Array:
        return _needs([one for average in self.responses for one in average.members], count)


@dataclass(frozen=True, eq=False)
class ClassAverage(Fitted):
    """Of calibrated probabilities."""

    members: Sequence[Member]  # heaviest first

    def values(self, rows: Array, n_components: int | None = None) -> Array:
        logs = [np.log(one.weight) + log_softmax(one.fitted.values(rows)) for one in self.members]
        return np.asarray(np.logaddexp.reduce(logs))

    def needs(self, count: int) -> Array:
        return _needs(self.members, count)


def _needs(members: Sequence[Member], count: int) -> Array:
    masks = [one.fitted.needs(count) for one in members if one.weight or one.fallback]
    return np.asarray(np.any(masks, axis=0))
