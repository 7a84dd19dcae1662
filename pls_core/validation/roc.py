"""The ROC curve of rows that were held out together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..linalg import tolerances
from ..linalg.arrays import Array
from .pairs import Pairs, log_odds, standings


@dataclass(frozen=True, eq=False)
class Roc:
    """What `ClassificationResult.roc` returns: a line from (0, 0) to (1, 1).

    At each false positive rate, true positive rate = Σ pairs · a fold's own rate / Σ pairs.

    Fields
    ------
    false_positive_rate, true_positive_rate
        The corners of the line. Neither ever falls.
    auc
        The area under it.

    Example
    -------
    >>> from pls_core import LDA, cross_validate
    >>> X, y = [[0, 1], [1, 0], [1, 2], [7, 8], [8, 6], [9, 8]], list("aaabbb")
    >>> roc = cross_validate(LDA(), X, y).roc()
    >>> roc.false_positive_rate.tolist(), roc.true_positive_rate.tolist(), roc.auc
    ([0.0, 0.0, 1.0], [0.0, 1.0, 1.0], 1.0)
    """

    false_positive_rate: Array
    true_positive_rate: Array
    auc: float


def roc_of(pairs: Pairs, entry: int, classes: Sequence[int]) -> Roc | None:
    """The mean curve of those classes that have any pairs; None if none has."""
    odds, parts = log_odds(pairs.scores[entry]), []
    for g in classes:
        members = pairs.codes == g
        below, upto, rivals = standings(odds[g], members, pairs.folds, pairs.weights)
        mass = pairs.weights * members * rivals
        if (met := mass > 0).any():
            spans = 1 - np.array([upto, below])[:, met] / rivals[met]
            parts.append(np.vstack([spans, mass[met] / mass.sum()]))
    if not parts:
        return None
    # Each member lifts the curve: at once, or evenly across the rivals that it ties with.
    first, last, mass = np.hstack(parts)
    mass /= mass.sum()
    ends = np.concatenate([first, last, [0, 1]])
    leaders, places = np.unique(np.round(ends / tolerances.TIE), True, True)[1:]
    rates, start, stop = ends[leaders], places[: len(mass)], places[len(mass) : -2]
    tied, size = stop > start, len(rates)
    slopes = mass[tied] / (rates[stop] - rates[start])[tied]
    bends = np.bincount(start[tied], slopes, size) - np.bincount(stop[tied], slopes, size)
    ramps = np.append(0.0, np.maximum(bends.cumsum()[:-1], 0) * np.diff(rates))
    jumps = np.bincount(start[~tied], mass[~tied], size)
    corners = np.column_stack([np.ones(size, bool), jumps > 0]).ravel()
    heights = np.column_stack([ramps, jumps]).cumsum()[corners]
    area = float(1 - mass @ (first + last) / 2)
    return Roc(rates.repeat(2)[corners], heights / heights[-1], area)
