"""First and second moments of [X | Y]. They merge exactly across blocks, folds and machines."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from . import blocks, memory, tolerances
from .arrays import Array, Source, diagonal, require_finite
from .standardise import first_estimate


@dataclass(frozen=True)
class Moments:
    """Of some rows of m columns. Their mean is shift + mean; `scatter` is about it."""

    rows: int
    count: float  # total weight
    shift: Array  # (m,)
    mean: Array  # (m,)
    scatter: Array  # (m, m)

    def offset_from(self, other: "Moments") -> Array:
        """This mean less the other's."""
        offset: Array = (self.shift - other.shift) + (self.mean - other.mean)
        return offset


def pool(parts: Sequence[Moments]) -> Moments:
    """The moments of all the parts' rows together. Nothing is subtracted, so nothing cancels."""
    if len(parts) == 1:
        return parts[0]
    anchor = max(parts, key=lambda part: part.count)
    counts = np.array([part.count for part in parts])
    offsets = np.array([part.offset_from(anchor) for part in parts])
    centre = counts @ offsets / counts.sum()
    between = (offsets - centre) * np.sqrt(counts)[:, None]
    scatter = between.T @ between
    for part in parts:
        scatter += part.scatter
    return Moments(sum(part.rows for part in parts), float(counts.sum()), anchor.shift,
                   anchor.mean + centre, scatter)


def merge_labelled(left: dict[int, Moments], right: dict[int, Moments]) -> dict[int, Moments]:
    return {label: pool([side[label] for side in (left, right) if label in side])
            for label in sorted(left.keys() | right.keys())}


def labelled_moments(X: Source, Y: Array | None, weights: Array | None,
                     labels: Array | None = None) -> dict[int, Moments]:
    """In one pass, the moments of each label that has any weight. Without labels, of label 0."""
    width = X.shape[1] + (0 if Y is None else Y.shape[1])
    kinds = 1 if labels is None else int(labels.max()) - int(labels.min()) + 1
    memory.require_memory((kinds + 3) * width**2, f"the moments of {width:,} variables",
                          "use fewer variables, or fit on all the rows at once")
    # Each block must be long enough to repay merging its matrices.
    cells = min(max(memory.BLOCK, 6 * kinds * width**2), 8 * memory.BLOCK)
    return blocks.reduce_blocks(X, _of_block, merge_labelled, Y, weights, labels, cells=cells)


def _of_block(X: Array, Y: Array | None, weights: Array | None,
              labels: Array | None) -> dict[int, Moments]:
    if weights is not None and not weights.all():
        require_finite(X[weights == 0])
    elif labels is None:
        return {0: _of_rows(X, Y, weights)}
    labels = np.zeros(len(X), int) if labels is None else labels
    used = np.arange(len(X)) if weights is None else np.flatnonzero(weights)
    if not len(used):
        return {}
    used = used[np.argsort(labels[used], kind="stable")]
    return {
        int(labels[rows[0]]): _of_rows(
            X[rows], None if Y is None else Y[rows], None if weights is None else weights[rows])
        for rows in np.split(used, np.flatnonzero(np.diff(labels[used])) + 1)}


def _of_rows(X: Array, Y: Array | None, weights: Array | None,
             shift: Array | None = None) -> Moments:
    n, p = X.shape
    Y = np.empty((n, 0)) if Y is None else Y
    retry = shift is None
    if shift is None:
        shift = np.concatenate([first_estimate(X, None)[0], first_estimate(Y, None)[0]])
    # A column of ones makes the same product give the sums.
    table = np.empty((n, len(shift) + 1), order="F" if np.isfortran(X) else "C")
    np.subtract(X, shift[:p], out=table[:, :p])
    np.subtract(Y, shift[p:], out=table[:, p:-1])
    table[:, -1] = 1
    if weights is not None:
        table *= np.sqrt(weights)[:, None]
    raw = table.T @ table
    require_finite(diagonal(raw))
    count = float(raw[-1, -1]) if weights is None else float(weights.sum())
    mean = raw[-1, :-1] / count
    scatter = np.outer(mean, -raw[-1, :-1])
    scatter += raw[:-1, :-1]
    if retry and (diagonal(scatter) < tolerances.CANCELLED * diagonal(raw)[:-1]).any():
        return _of_rows(X, Y, weights, shift + mean)
    return Moments(n, count, shift, mean, scatter)
