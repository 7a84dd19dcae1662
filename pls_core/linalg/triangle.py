"""Tall data in a few rows: the R of its QR decomposition, which squares nothing."""

from collections.abc import Callable

import numpy as np

from . import blocks
from .arrays import Array, Source
from .operator import Operator
from .rows import SmallRows


class Triangle(SmallRows):
    """R of [Z | Y] has the inner products of the rows, so one pass serves a whole careful fit.

    `like` gives the means and scales. Scores are those of R's rows, and mean nothing outside.
    """

    def __init__(self, X: Source, Y: Array, weights: Array | None, like: Operator) -> None:
        x, y, p = like.x, like.y, X.shape[1]
        self.x, self.y, self.rows, self.weights = x, y, like.rows, None
        factor = triangle_of(
            X, weights, lambda block, responses: np.hstack([x.apply(block), y.apply(responses)]), Y
        )
        self.Z, self.Y = np.ascontiguousarray(factor[:, :p]), factor[None, :, p:].mT


def triangle_of(
    X: Source, weights: Array | None, columns: Callable[..., Array], *aligned: Array
) -> Array:
    """R of the weighted table that `columns(block, *pieces)` gives for each block of X."""

    def of_block(block: Array, weights: Array | None, *pieces: Array) -> Array:
        table = columns(block, *pieces)
        return _factor(table if weights is None else table * np.sqrt(weights)[:, None])

    least = 8 * X.shape[1] ** 2
    return blocks.reduce_blocks(X, of_block, _factor, weights, *aligned, least=least)


def _factor(*tables: Array) -> Array:
    return np.asarray(np.linalg.qr(np.vstack(tables), mode="r"))
