"""Guessing, and whether held-out predictions owe anything to the measurements."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..linalg import tolerances
from ..linalg.arrays import Array

LEVEL = 0.05
_SHUFFLES = 1999
# Each row also trains the models that predict the others, which on noise doubles the variance of
# their agreement. Shuffling finished predictions does not show that, so their spread is widened.
_WIDENING = np.sqrt(2)


def guessed(result: Any) -> Any:
    """The same folds, predicted by the mean or the commonest class of their training rows."""
    guesses = np.empty_like(result.y)
    for fold in np.unique(result.folds):
        held = result.folds == fold
        if result.y.dtype.kind == "f":
            guesses[held] = np.nanmean(result.y[~held], axis=0)
        else:
            classes, counts = np.unique(result.y[~held], return_counts=True)
            guesses[held] = classes[counts.argmax()]
    return replace(result, model="guessing", predictions=guesses[None], n_components=None)


def chance_of(y: Array, predicted: Array, replicates: Array, units: Array) -> float:
    """The p-value of the agreement of one target (n,) with its held-out predictions.

    Whole units swap their targets. If the target varies within most units, their samples do.
    """
    amounts = y.dtype.kind == "f"
    if amounts:
        y, predicted, replicates, units = (
            a[~np.isnan(y)] for a in (y, predicted, replicates, units)
        )
    values, codes = np.unique(y, return_inverse=True)
    within = len(np.unique(units * len(values) + codes)) > 1.5 * len(np.unique(units))
    keys = (replicates if within else units) * len(values) + codes
    _, leaders, cells = np.unique(keys, return_index=True, return_inverse=True)
    said = predicted[:, None] - predicted.mean() if amounts else predicted[:, None] == values
    said = (
        np.column_stack([np.bincount(cells, one) for one in said.T]) / np.bincount(cells)[:, None]
    )
    if amounts:
        truth = y[leaders, None] - y.mean()
    else:  # the agreement is then the balanced accuracy
        truth = (y[leaders, None] == values) / np.bincount(codes[leaders])
    blocks = units[leaders] * within
    order, random = np.argsort(blocks, kind="stable"), np.random.default_rng(0)
    shuffled = np.array(
        [
            np.vdot(said[order], truth[np.lexsort((random.random(len(blocks)), blocks))])
            for _ in range(_SHUFFLES)
        ]
    )
    excess = np.vdot(said, truth) - shuffled.mean() - tolerances.TIE * np.abs(shuffled).max()
    hits = np.count_nonzero(_WIDENING * (shuffled - shuffled.mean()) >= excess)
    return float((1 + hits) / (1 + _SHUFFLES))
