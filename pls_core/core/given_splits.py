"""Splits that the user spells out: a splitter, (train, test) pairs, or lists of held-out rows."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ..linalg.arrays import Array
from .dataset import Dataset
from .plans import IGNORED, TRAINED

FORMS = (
    '"loo", a number of folds (2 or more), one fold label for each row, '
    "lists of held-out rows, or a splitter"
)


def lists_splits(cv: Any, n: int) -> bool:
    """Whether `cv` gives one split after another, rather than a label for each row."""
    if isinstance(cv, (list, tuple, np.ndarray)):
        if not len(cv) or np.isscalar(cv[0]) or not hasattr(cv[0], "__len__"):
            return False
        column = len(cv) == n and all(hasattr(row, "__len__") and len(row) == 1 for row in cv)
        return not column or len(np.unique(cv)) == n
    splits = hasattr(cv, "split") and not hasattr(cv, "__len__")
    return (
        splits or isinstance(cv, Mapping) or hasattr(cv, "get_n_splits") or hasattr(cv, "__next__")
    )


def partitions_of(cv: Any, data: Dataset, groups: Any) -> Array:
    """Pack consecutive splits into one partition for as long as they fit in it."""
    partitions: list[Array] = []
    fold = 0
    for split in _splits(cv, data, groups):
        train, test = _train_and_test(split, data.n)
        uses = np.bincount(np.concatenate([train, test]), minlength=data.n)
        if uses.max() > 1 or not len(test):
            raise ValueError(
                "a split of cv tests no row, or uses a row twice, as in both its "
                "training and its test rows; give splits that keep them apart"
            )
        last = partitions[-1] if partitions else None
        if last is None or (last[test] != TRAINED).any() or ((last == IGNORED) == uses).any():
            partitions.append(np.where(uses, TRAINED, IGNORED).astype(np.int32))
            fold = 0
        partitions[-1][test] = fold
        fold += 1
    if not partitions:
        raise ValueError(f"cv gave no splits (a generator can be used once); pass {FORMS}")
    return np.stack(partitions)


def _splits(cv: Any, data: Dataset, groups: Any) -> Iterable[Any]:
    splits: Iterable[Any] = cv.values() if isinstance(cv, Mapping) else cv
    if hasattr(cv, "split"):
        strata = data.task.strata(data.y)
        y = data.task.decoded(data.y) if strata is None else strata
        # A splitter orders groups by their labels, so it needs the user's own.
        splits = cv.split(data.X, y, data.groups if groups is None else np.ravel(groups))
    return splits


def _train_and_test(split: Any, n: int) -> tuple[Array, Array]:
    sides = list(split) if hasattr(split, "__len__") and len(split) == 2 else None
    if sides and not any(map(np.isscalar, sides)):
        return _row_numbers(sides[0], n), _row_numbers(sides[1], n)
    test = _row_numbers(split, n)
    return np.delete(np.arange(n), test), test


def _row_numbers(given: Any, n: int) -> Array:
    rows = np.arange(n)[given] if isinstance(given, slice) else np.asarray(given)
    if rows.dtype == bool and rows.shape == (n,):
        return np.flatnonzero(rows)
    if rows.ndim != 1 or rows.dtype.kind not in "iuf" or (rows != rows.round()).any():
        raise ValueError(
            f"a split of cv holds {rows.dtype} values of shape {rows.shape}; "
            f"give whole row numbers, or a mask of all {n} rows"
        )
    outside = rows[(rows < 0) | (rows >= n)]
    if len(outside):
        hint = " (R counts from 1: subtract 1)" if outside[0] == n else ""
        raise ValueError(
            f"cv names row {outside[0]}, but X has {n} rows; give numbers from 0 to {n - 1}{hint}"
        )
    return rows.astype(np.intp)
