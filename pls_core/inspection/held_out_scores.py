"""Scores of the training rows, from fits that did not see them."""

import copy
from dataclasses import replace
from typing import Any

import numpy as np

from ..core.copies import find_copies
from ..core.splits import make_folds
from ..linalg.arrays import Array, ratio
from .held_out import Held
from .training import linear_part, refits, training_data


def held_out_scores(
    model: Any,
    X: Any,
    y: Any,
    cv: Any = None,
    groups: Any = None,
    *,
    sample_weight: Any = None,
    progress: bool = True,
) -> Array:
    """(n, K) like ``model.transform(X)``, but each row is scored by a fit that left it out.

    X, y and `sample_weight` are those that `model` was fitted on; `cv` and `groups` are as for
    `cross_validate`. Each fold is refitted with as many components as the model has. Its axes are
    then turned and scaled to match the model's, on the fold's training rows alone. A row that is
    held out several times gets its mean, and one that never is gets NaN.

    Example
    -------
    >>> import numpy as np
    >>> from pls_core import PLSDA, held_out_scores
    >>> X, y = np.random.default_rng(0).normal(size=(60, 500)), np.arange(60) % 2  # noise
    >>> model = PLSDA(2).fit(X, y)
    >>> for scores in (model.transform(X), held_out_scores(model, X, y)):
    ...     print(abs(np.corrcoef(scores[:, 0], y)[0, 1]) > 0.5)
    True
    False
    """
    linear, data = linear_part(model, training_data(model, X, y, sample_weight, groups))
    folds = make_folds(cv, data, copies=find_copies(data), groups=groups)
    whole = _scores(linear, data.X)
    target, spread = _standardised(whole, data.row_weights)
    held = np.empty((len(folds.rows), whole.shape[1]))
    for fit, refitted in refits(linear, data, folds, progress):
        own = _scores(copy.copy(linear).restore(replace(linear.snapshot, solved=refitted)), data.X)
        weights = folds.weights(np.array([fit]), data.weights)[0]
        own = _standardised(own, weights)[0]
        # Signs would not do: components of like strength mix, and trade places, between folds.
        left, _, right = np.linalg.svd(own.T * weights @ target, full_matrices=False)
        slots = folds.slots(np.array([fit]))[0]
        held[slots] = own[folds.rows[slots]] @ left @ right * spread
    return Held.of(held, folds, data).by_row(np.full(whole.shape, np.nan))


def _scores(model: Any, X: Any) -> Array:
    return np.asarray(model.transform(X), dtype=float)


def _standardised(scores: Array, weights: Array) -> tuple[Array, Array]:
    """Scores of unit spread over the rows that they were centred on, and the spread they had."""
    spread = np.sqrt(np.average(scores**2, axis=0, weights=weights))
    return ratio(scores, spread), spread
