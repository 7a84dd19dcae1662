"""A score interval for the AUC: every θ with |AUC - θ| ≤ z √(r d V(θ)).

V is the variance that independent rows would give if θ were true (Hanley and McNeil 1982, made
symmetric as by Newcombe 2006), summed over the folds. The design effect d counts what groups,
repeats and classes share. The factor r counts the refitting.
"""

from statistics import NormalDist

import numpy as np

from ..linalg.arrays import Array
from .pairs import Pairs, log_odds, standings

# Row i helps to score row j just as j helps to score i. Where a fit is all noise, every such term
# thus occurs twice, which doubles the variance that is seen among the scores of fixed models.
_REFITTING = 2.0
_HALVINGS = 50


def auc_interval(pairs: Pairs, entry: int, level: float, refitted: bool) -> tuple[float, float]:
    odds, weights = log_odds(pairs.scores[entry]), pairs.weights
    areas, influences, terms = [], [], []
    for g in range(int(len(odds) == 2), len(odds)):
        members = pairs.codes == g
        own = standings(odds[g], members, pairs.folds, weights)
        others = standings(-odds[g], ~members, pairs.folds, weights)
        below, upto, rivals = np.where(members, own, others)
        if total := (weights * members) @ rivals:
            right = (below + upto) / 2
            areas.append((weights * members) @ right / total)
            influences.append((right - areas[-1] * rivals) / total)
            terms.append([1 / total, weights @ (rivals * (rivals - 1)) / (2 * total**2)])
    if not areas:
        return 0.0, 1.0
    area, (alone, shared) = float(np.mean(areas)), np.sum(terms, axis=0) / len(areas) ** 2
    factor = _design_effect(pairs, np.array(influences) / len(areas), alone)
    factor *= NormalDist().inv_cdf((1 + level) / 2) ** 2 * (_REFITTING if refitted else 1)
    ends = np.array([0.0, 1.0])
    inside, outside = np.full(2, area), ends
    for _ in range(_HALVINGS):
        theta = (inside + outside) / 2
        overlap = (1 - theta) / (2 - theta) + theta / (1 + theta)
        variance = theta * (1 - theta) * (alone + max(shared, 0) * overlap)
        holds = (theta - area) ** 2 <= factor * variance
        inside, outside = np.where(holds, theta, inside), np.where(holds, outside, theta)
    # The normal curve is too thin at an end: a single stray pair cannot rule that end out.
    inside = np.where(np.abs(area - ends) < 1.5 * alone, ends, inside)
    return float(inside[0]), float(inside[1])


def _design_effect(pairs: Pairs, influences: Array, one_pair: float) -> float:
    """The variance by units over that by rows, from each class's influences (G, M).

    One more pair, whose units err as a whole, settles it where no pair is in the wrong order.
    Repeats add no rows, so they do not shrink the variance.
    """
    assert pairs.rows is not None and pairs.units is not None
    rows, firsts, places = np.unique(pairs.rows, return_index=True, return_inverse=True)
    units, weights, repeats = pairs.units[rows], pairs.weights[firsts], len(places) / len(rows)
    influences = np.array([np.bincount(places, own) for own in influences])
    by_unit = np.sum(np.bincount(units, weights * influences.sum(axis=0)) ** 2)
    by_row, sizes = np.sum(influences**2 @ weights), np.bincount(units, weights)
    worst, doubt = sizes @ sizes / sizes.sum() * min(len(influences), 2), (repeats * one_pair) ** 2
    return float(repeats * max((by_unit + worst * doubt) / (by_row + doubt), 1))
