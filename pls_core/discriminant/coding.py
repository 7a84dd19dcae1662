"""Class labels as responses for PLS."""

import numpy as np

from ..linalg.arrays import Array

CODINGS = ("one-hot", "baek")


def class_responses(codes: Array, weights: Array, coding: str) -> Array:
    """(n, q) for the classes that have any weight.

    One-hot has a column for each class. Baek's coding drops the last column and gives the last
    class all ones. Two classes need only one column, 0 or 1, in either.
    """
    present = np.flatnonzero(np.bincount(codes, weights))
    columns: Array = (codes[:, None] == present).astype(float)
    if len(present) <= 2:
        return columns[:, -1:]
    return columns if coding == "one-hot" else np.asarray(columns[:, :-1] + columns[:, -1:])
