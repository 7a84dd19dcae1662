"""The figures that results, comparisons and permutation tests can go by."""

import numpy as np

from ..core.losses import explained_share
from ..linalg.arrays import Array, ratio

REGRESSION = ("error", "q2")
CLASSIFICATION = ("balanced_error", "error", "auc")
HIGHER_IS_BETTER = ("q2", "auc")
TITLES = {"error": "error", "q2": "Q2", "balanced_error": "balanced error", "auc": "AUC"}
NO_PAIRS = (
    "there is no AUC, because rows of two classes are not held out together; "
    "pass a cv whose folds each hold several classes, or use the balanced error"
)


def regression_default(standardised: bool, responses: int) -> str:
    """Where the model ignores the responses' units, so must the figure that judges it."""
    return "q2" if standardised and responses > 1 else "error"


def mean_q2(press: Array, spread: Array) -> Array:
    """From (…, q) sums of squares. A constant response counts only if all are constant."""
    counted = (spread > 0) | ~spread.any(axis=-1, keepdims=True)
    return np.asarray(
        (explained_share(press, spread) * counted).sum(axis=-1) / counted.sum(axis=-1)
    )


def class_shares(codes: Array, weights: Array) -> Array:
    """(M,) what a mistake of weight 1 in each row adds to the balanced error."""
    totals = np.bincount(codes, weights)
    return np.asarray(ratio(np.ones(len(totals)), totals)[codes] / np.count_nonzero(totals))
