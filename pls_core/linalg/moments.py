"""First and second moments of [X | Y]. They merge exactly across blocks, folds and machines."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import blocks, memory, tolerances
from .arrays import Array, Source, diagonal, require_finite
from .standardise import SAMPLE_ROWS, first_estimate, needs_no_shift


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


def labelled_moments(X: Source, Y: Array, weights: Array | None,
                     labels: Array | None = None) -> dict[int, Moments]:
    """In one pass, the moments of each label that has any weight. Without labels, of label 0."""
    width = X.shape[1] + Y.shape[1]
    kinds = 1 if labels is None else int(labels.max()) - int(labels.min()) + 1
    memory.require_memory((kinds + 3) * width**2, f"the moments of {width:,} variables",
                          "use fewer variables, or fit on all the rows at once")
    return blocks.reduce_blocks(X, _of_chunk, merge_labelled, Y, weights, labels, least=X.size)


def _of_chunk(X: Array, Y: Array, weights: Array | None,
              labels: Array | None) -> dict[int, Moments]:
    """Of a table on this machine. Each label sums about a shift taken from its own rows."""
    if labels is None and weights is None:
        return {0: _unlabelled(X, Y)}
    labels = np.zeros(len(X), np.int8) if labels is None else labels
    members = {}
    for label in np.unique(labels).tolist():
        rows = np.flatnonzero(labels == label)
        if len(rows := rows if weights is None else rows[weights[rows] > 0]):
            members[label] = rows
    shifts = {label: first_estimate(np.hstack([X[few], Y[few]]), None)[0] for label, few in (
        (label, rows[::-(-len(rows) // SAMPLE_ROWS)]) for label, rows in members.items())}
    found = _gathered(X, Y, weights, members, shifts)
    again = {label: part.shift + part.mean for label, part in found.items() if _cancelled(part)}
    return {**found, **_gathered(X, Y, weights, members, again)} if again else found


def _gathered(X: Array, Y: Array, weights: Array | None, members: dict[int, Array],
              shifts: dict[int, Array]) -> dict[int, Moments]:
    sums: dict[int, Any] = dict.fromkeys(shifts, 0.0)
    for part in blocks.row_blocks(X, memory.BLOCK * min(len(shifts), 8),
                                  least=_least(X) * len(shifts)):
        if weights is not None:
            require_finite(X[part][weights[part] == 0])
        for label, shift in shifts.items():
            rows = members[label][slice(*np.searchsorted(members[label], [part.start, part.stop]))]
            if len(rows):
                sums[label] += _products(X[rows], Y[rows], shift,
                                         None if weights is None else weights[rows])
    return {label: _centred(sums[label], len(members[label]), shifts[label]) for label in shifts}


def _unlabelled(X: Array, Y: Array) -> Moments:
    (n, p), (estimate, variance) = X.shape, first_estimate(X, None)
    shift = np.concatenate([estimate, first_estimate(Y, None)[0]])
    if (X.dtype == np.float64 and X.flags.forc and needs_no_shift(estimate, variance)
            and not estimate[variance == 0].any()):
        shift[:p] = 0
        found = _centred(_products_in_place(X, Y, shift[p:]), n, shift)
    else:
        found = _shifted(X, Y, shift)
    return _shifted(X, Y, found.shift + found.mean) if _cancelled(found) else found


def _shifted(X: Array, Y: Array, shift: Array) -> Moments:
    return _centred(blocks.reduce_blocks(X, _products, operator.iadd, Y, shift[None],
                                         least=_least(X)), len(X), shift)


def _least(X: Array) -> int:
    """A block must be long enough to repay adding up its matrix."""
    return int(2 * X.shape[1]**2)


def _products(X: Array, Y: Array, shift: Array, weights: Array | None = None) -> Array:
    """T'T for T = [X | Y | 1] less the shift: the ones make the same product give the sums."""
    n, p = X.shape
    table = np.empty((n, shift.size + 1), order="F" if np.isfortran(X) else "C")
    np.subtract(X, shift[..., :p], out=table[:, :p])
    np.subtract(Y, shift[..., p:], out=table[:, p:-1])
    table[:, -1] = 1
    if weights is not None:
        table *= np.sqrt(weights)[:, None]
    return np.asarray(table.T @ table)


def _products_in_place(X: Array, Y: Array, y_shift: Array) -> Array:
    """The same where X needs no shift, and so no copy."""
    p, q = X.shape[1], Y.shape[1]
    sums = np.zeros((p + q + 1, p + q + 1))
    for part in blocks.row_blocks(X, least=max(4 * memory.BLOCK, 8 * _least(X))):
        block, thin = X[part], np.ones((q + 1, part.stop - part.start))
        np.subtract(Y[part].T, y_shift[:, None], out=thin[:q])
        sums[:p, :p] += block.T @ block
        sums[p:, :p] += thin @ block
        sums[p:, p:] += thin @ thin.T
    sums[:p, p:] = sums[p:, :p].T
    return sums


def _centred(sums: Array, rows: int, shift: Array) -> Moments:
    require_finite(diagonal(sums))
    count = float(sums[-1, -1])
    mean = sums[-1, :-1] / count
    scatter = np.outer(mean, -sums[-1, :-1])
    scatter += sums[:-1, :-1]
    return Moments(rows, count, shift, mean, scatter)


def _cancelled(moments: Moments) -> bool:
    removed = moments.count * moments.mean**2
    return bool((diagonal(moments.scatter) < tolerances.CANCELLED * removed).any())
