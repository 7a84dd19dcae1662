"""Summaries of the observed cells of each column or row."""

import numpy as np

from ..linalg import blocks, memory, tolerances
from ..linalg.arrays import Array, Source, ratio, squares
from ..linalg.standardise import varies


def extremes(X: Source) -> tuple[Array, Array, Array]:
    """(p,) the least, the greatest and the least positive cells; NaN where there is none."""

    def of_block(block: Array) -> Array:
        block = np.asarray(block, float)
        tables = (block, -block, np.where(block > 0, block, np.nan))
        return np.stack([np.fmin.reduce(table, axis=0) for table in tables])

    least, negated, positive = blocks.reduce_blocks(X, of_block, lambda a, b: np.fmin(a, b))
    return least, -negated, positive


def medians(X: Source, weights: Array) -> Array:
    """(p,) as if each row were copied `weights` times; NaN for a column with no cell."""
    result = np.empty(X.shape[1])
    for part in memory.chunks(X.shape[1], 4 * X.shape[0], memory.BLOCK):
        cells = np.asarray(X[:, part], float)
        order = cells.argsort(axis=0)
        cells = np.take_along_axis(cells, order, axis=0)
        below = np.where(np.isnan(cells), 0, weights[order]).cumsum(axis=0)
        middle = [
            (below >= below[-1] / 2 * (1 + side * tolerances.TIE)).argmax(axis=0)
            for side in (-1, 1)
        ]
        result[part] = np.take_along_axis(cells, np.array(middle), axis=0).mean(axis=0)
    return result


def centre_rows(spectra: Array, seen: Array) -> tuple[Array, Array]:
    """Rows less the mean of their observed cells, with zeros for the rest; and the means (m, 1).

    A row that is flat, or is so but for rounding, gives exact zeros.
    """
    first = np.take_along_axis(spectra, seen.argmax(axis=1, keepdims=True), axis=1)
    centred = np.where(seen, spectra - first, 0.0)
    count = seen.sum(axis=1, keepdims=True)
    mean = ratio(centred.sum(axis=1, keepdims=True), count)
    centred -= mean
    centred *= seen
    centred[~varies(squares(centred), count[:, 0], (first + mean)[:, 0])] = 0
    return centred, first + mean
