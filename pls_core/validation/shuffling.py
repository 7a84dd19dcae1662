"""Which rows may trade their y when there is nothing to find."""

import numpy as np

from ..core.dataset import Dataset
from ..core.splits import units_of
from ..core.targets import by_first_appearance
from ..linalg.arrays import Array, first_rows


def shuffles(data: Dataset, numbers: range, seed: int, copies: Array | None = None) -> Array:
    """(B, n) for each numbered permutation, the row that each row takes its y from."""
    if not data.row_weights.all():  # rows with no measurement have no weight, and stay put
        rows, kept = np.flatnonzero(data.row_weights), data.weighted_rows()
        own = None if copies is None else by_first_appearance(copies[rows])
        orders = np.tile(np.arange(data.n), (len(numbers), 1))
        orders[:, rows] = rows[shuffles(kept, numbers, seed, own)]
        return orders
    units = units_of(data, copies)
    leaders = first_rows(units)
    randoms = (np.random.default_rng([seed, 1, number]) for number in numbers)
    if _one_y_each(data, units):
        return np.array([random.permutation(leaders) for random in randoms])[:, units]
    orders = np.empty((len(numbers), data.n), np.intp)
    if copies is None:
        orders[:, np.argsort(units, kind="stable")] = [
            np.lexsort((random.random(data.n), units)) for random in randoms
        ]
    else:  # A shuffle among copies would change nothing, so sets of one size trade their y.
        sizes = np.bincount(units)[units]
        orders[:, np.lexsort((units, sizes))] = [
            np.lexsort((random.permutation(len(leaders))[units], sizes)) for random in randoms
        ]
    return orders


def what_is_shuffled(data: Dataset, copies: Array | None) -> str:
    if data.groups is None:
        return "rows" if copies is None else "sets of copies"
    kept = data.weighted_rows()
    return "whole groups" if _one_y_each(kept, units_of(kept, None)) else "rows within groups"


def moving_parts(data: Dataset, copies: Array | None) -> Array:
    """(n,) a number that is shared by rows which have one y in every shuffle."""
    units = units_of(data, copies)
    return units if _one_y_each(data, units) else np.arange(data.n)


def _one_y_each(data: Dataset, units: Array) -> bool:
    leaders = first_rows(units)
    return np.array_equal(data.y, data.y[leaders[units]], equal_nan=True)
