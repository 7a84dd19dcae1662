"""The array types, and a few operations that NumPy lacks."""

import math
from itertools import accumulate
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
# A table of any real dtype: an array in memory, a memory map or a Dask array.
Source: TypeAlias = Any


class NonFinite(ValueError):
    """A sum met NaN or infinity. The public boundary finds the cell and names it."""


def require_finite(sums: Array) -> None:
    if not (math.isfinite(sums.item()) if sums.size == 1 else np.isfinite(sums).all()):
        raise NonFinite


def ratio(top: Array | float, bottom: Array | float, otherwise: float = 0.0) -> Array:
    """top / bottom, or `otherwise` where bottom is not positive."""
    result = np.full(np.broadcast(top, bottom).shape, otherwise)
    np.divide(top, bottom, out=result, where=np.greater(bottom, 0))
    return result


def squares(values: Array) -> Array:
    """Sum of squares along the last axis."""
    total: Array = np.vecdot(values, values)
    return total


def diagonal(matrices: Array) -> Array:
    """A writable view of the diagonal of each matrix."""
    view: Array = np.einsum("...ii->...i", matrices)
    return view


def padded_ranks(owners: Array) -> tuple[Array, int]:
    """Each item's place among those with the same owner (sorted), and the longest such run."""
    ranks = np.arange(len(owners)) - np.searchsorted(owners, owners)
    return ranks, int(ranks.max(initial=-1)) + 1


def first_rows(labels: Array) -> Array:
    """The first place of each label, in the order of the labels."""
    return np.unique(labels, return_index=True)[1]


def rows_by_label(labels: Array) -> dict[int, Array]:
    """The places of each whole number that occurs, in order."""
    if not len(labels):
        return {}
    least = labels.min()
    # NumPy sorts narrow integers by radix, in linear time.
    keys = (labels - least).astype(np.min_scalar_type(int(labels.max()) - int(least)))
    order, sizes = np.argsort(keys, kind="stable"), np.bincount(keys).tolist()
    return {
        int(least) + key: order[end - size : end]
        for key, (size, end) in enumerate(zip(sizes, accumulate(sizes)))
        if size
    }


def log_softmax(logits: Array) -> Array:
    logs: Array = logits - logits.max(axis=-1, keepdims=True)
    logs -= np.log(np.exp(logs).sum(axis=-1, keepdims=True))
    return logs


def log_shares(amounts: Array) -> Array:
    """Of their sum along the last axis; minus infinity for an amount of zero."""
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(amounts / amounts.sum(axis=-1, keepdims=True)))
