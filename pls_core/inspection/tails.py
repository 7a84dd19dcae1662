"""Limits for the largest of many distances, which lie beyond any that training has seen."""

import math
from dataclasses import dataclass

import numpy as np

from ..linalg.arrays import Array

# The tail is fitted between these shares. Above them, rows count only as large, so that outliers
# among the training rows cannot hide by stretching it.
_START, _CENSORED = 0.5, 0.85


@dataclass(frozen=True)
class Tail:
    """Beyond their median, the roots of squared distances are taken to fall off exponentially.

    That is slower than a Gaussian's tail, as those of measured data are. With k excesses that
    sum to s, the next excess passes x with probability (1 + x / s)^-k, which allows for the
    doubt about the rate.
    """

    start: float
    total: float  # s
    count: float  # k

    @classmethod
    def of(cls, squares: Array, weights: Array) -> "Tail":
        roots, weights = np.sqrt(squares[weights > 0]), weights[weights > 0]
        start, end = np.quantile(roots, [_START, _CENSORED], weights=weights, method="inverted_cdf")
        total = weights @ (np.clip(roots, start, end) - start)
        count = weights @ ((start < roots) & (roots <= end))
        return cls(float(start), float(total), max(float(count), 1.0))

    def limit(self, chance: float) -> float:
        """The squared distance that one row passes with this chance."""
        rarity = max(math.log((1 - _START) / chance), 0.0)
        return (self.start + self.total * math.expm1(rarity / self.count)) ** 2


def extreme(tails: tuple[Tail, ...], squares: Array, level: float) -> Array:
    """(m,) from (m, tails) distances. With probability `level`, a clean set has no such row."""
    chance = (1 - level) / max(squares.size, 1)
    return np.asarray((squares > [tail.limit(chance) for tail in tails]).any(axis=1))
