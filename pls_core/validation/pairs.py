"""Ranking held-out rows within their folds.

Scores from different folds come from different models. A model that lacks a row of one class leans
to the others, so pooling the folds ranks noise worse than chance. Only rows that were held out
together compare fairly.
"""

from dataclasses import dataclass

import numpy as np

from ..linalg import memory, tolerances
from ..linalg.arrays import Array, ratio

_ARRAYS_TO_RANK = 12  # the temporaries of one ranking, each the size of its scores


@dataclass(frozen=True, eq=False)
class Pairs:
    """M held-out rows in B versions: the entries of a model, or the shuffles of y."""

    scores: Array  # (B, M, G) log posteriors, up to a constant in each row
    codes: Array  # (M,) or (B, M) true classes
    folds: Array  # (M,)
    weights: Array  # (M,)
    rows: Array | None = None  # (M,) the rows of X, for an interval
    units: Array | None = None  # (n,) which of those are independent, likewise

    def auc(self) -> Array:
        """(B,) the share of pairs in the right order, averaged over the classes that have any.

        With no pair at all, it is a half.
        """
        B, M, G = self.scores.shape
        codes, areas = np.broadcast_to(self.codes, (B, M)), np.empty(B)
        for part in memory.chunks(B, _ARRAYS_TO_RANK * M * G):
            # With two classes, either one's ranking is the other's reversed.
            odds = log_odds(self.scores[part])[int(G == 2) :]
            members = codes[part] == np.arange(int(G == 2), G)[:, None, None]
            right, pairs = ordered_pairs(odds, members, self.folds, self.weights)
            tested = np.count_nonzero(pairs, axis=0)
            areas[part] = np.where(tested, ratio(right, pairs).sum(axis=0) / tested.clip(1), 0.5)
        return areas


def holds_pairs(codes: Array, folds: Array, weights: Array) -> bool:
    """Whether most rows meet another class in their fold. One class may be left over."""
    used = weights > 0
    codes, folds, weights = codes[used], folds[used], weights[used]
    if not len(codes):
        return False
    some_class = np.empty(folds.max() + 1, codes.dtype)
    some_class[folds] = codes
    mixed = np.bincount(folds, codes != some_class[folds]) > 0
    lonely = 2 * np.bincount(codes, weights * mixed[folds]) < np.bincount(codes, weights)
    return bool(mixed.any() and lonely.sum() <= 1)


def log_odds(scores: Array) -> Array:
    """(…, G) -> (G, …): each class against the rest, without rounding a posterior to 0 or 1."""
    scores = np.moveaxis(scores, -1, 0)
    edge = np.full_like(scores[:1], -np.inf)
    before = np.logaddexp.accumulate(np.concatenate([edge, scores[:-1]]))
    after = np.logaddexp.accumulate(np.concatenate([edge, scores[:0:-1]]))[::-1]
    return np.asarray(scores - np.logaddexp(before, after))


def ordered_pairs(odds: Array, members: Array, folds: Array, weights: Array) -> tuple[Array, Array]:
    """Of the pairs of a member and another row in one fold: the weight ranked rightly, and all.

    `odds` and `members` are (…, M), and the results (…). A tie counts a half.
    """
    order, members, below, upto, rivals = _ranked(odds, members, folds, weights)
    hits = weights[order] * members
    return (hits * (below + upto)).sum(axis=-1) / 2, (hits * rivals).sum(axis=-1)


def standings(odds: Array, members: Array, folds: Array, weights: Array) -> Array:
    """(3, M) the weight of non-members in each row's fold: below it, not above it, and in all."""
    order, _, *totals = _ranked(odds, members, folds, weights)
    return np.array(totals)[:, np.argsort(order)]


def _ranked(odds: Array, members: Array, folds: Array, weights: Array) -> tuple[Array, ...]:
    """The order by fold and odds; and in that order, the members and their `standings`."""
    order = np.lexsort((odds, np.broadcast_to(folds, odds.shape)))
    odds, members = np.take_along_axis(odds, order, -1), np.take_along_axis(members, order, -1)
    new_fold = np.diff(folds[order], prepend=-1) != 0
    new_rank = new_fold.copy()
    new_rank[..., 1:] |= ~np.isclose(odds[..., 1:], odds[..., :-1], tolerances.TIE, 0)
    others = weights[order] * ~members
    fold_start, fold_end = _totals_at_the_ends(others, new_fold)
    rank_start, rank_end = _totals_at_the_ends(others, new_rank)
    return order, members, rank_start - fold_start, rank_end - fold_start, fold_end - fold_start


def _totals_at_the_ends(values: Array, starts: Array) -> tuple[Array, Array]:
    """For each place, the running total of the values before its run, and after it."""
    after = np.cumsum(values, axis=-1)
    before = np.concatenate([np.zeros_like(after[..., :1]), after[..., :-1]], axis=-1)
    at_last = np.where(np.roll(starts, -1, axis=-1), after, np.inf)
    return (
        np.maximum.accumulate(before * starts, axis=-1),
        np.minimum.accumulate(at_last[..., ::-1], axis=-1)[..., ::-1],
    )
