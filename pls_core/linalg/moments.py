"""First and second moments of [X | Y]. They merge exactly across blocks, folds and machines."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import blocks, memory, tolerances
from .arrays import Array, Source, diagonal, require_finite, rows_by_label
from .standardise import SAMPLE_ROWS, first_estimate, needs_no_shift


@dataclass(frozen=True)
class Moments:
    """Of some rows of m columns. Their mean is shift + mean; `scatter` is about it."""

    rows: int
    count: float  # total weight
    shift: Array  # (m,)
    mean: Array  # (m,)
    scatter: Array  # (m, m)


def pool(parts: Sequence[Moments]) -> Moments:
    """The moments of all the parts' rows together. Nothing is subtracted, so nothing cancels."""
    if len(parts) == 1:
        return parts[0]
    anchor = max(parts, key=lambda part: part.count)
    counts = np.array([part.count for part in parts])
    shifts = np.array([part.shift for part in parts])
    means = np.array([part.mean for part in parts])
    offsets = (shifts - anchor.shift) + (means - anchor.mean)
    centre = counts @ offsets / counts.sum()
    between = (offsets - centre) * np.sqrt(counts)[:, None]
    scatter = between.T @ between
    for part in parts:
        scatter += part.scatter
    rows = sum(part.rows for part in parts)
    return Moments(rows, float(counts.sum()), anchor.shift, anchor.mean + centre, scatter)


def merge_labelled(left: dict[int, Moments], right: dict[int, Moments]) -> dict[int, Moments]:
    labels, sides = sorted(left.keys() | right.keys()), (left, right)
    return {label: pool([side[label] for side in sides if label in side]) for label in labels}


def labelled_moments(
    X: Source, Y: Array, weights: Array | None, labels: Array | None = None
) -> dict[int, Moments]:
    """In one pass, the moments of each label that has any weight. Without labels, of label 0."""
    width = X.shape[1] + Y.shape[1]
    kinds = 1 if labels is None else int(labels.max()) - int(labels.min()) + 1
    remedy = "use fewer variables, or fit on all the rows at once"
    memory.require_memory((kinds + 3) * width**2, f"the moments of {width:,} variables", remedy)
    return blocks.reduce_blocks(X, _of_chunk, merge_labelled, Y, weights, labels, least=X.size)


def _of_chunk(
    X: Array, Y: Array, weights: Array | None, labels: Array | None
) -> dict[int, Moments]:
    """Of a table on this machine. Each label sums about a shift taken from its own rows."""
    members: dict[int, Any] = {0: None}  # None stands for every row
    if labels is not None or weights is not None:
        members = rows_by_label(np.zeros(len(X), np.int8) if labels is None else labels)
    if weights is not None:
        weighted = {label: rows[weights[rows] > 0] for label, rows in members.items()}
        members = {label: rows for label, rows in weighted.items() if len(rows)}
    shifts = {label: _shift(X, Y, rows) for label, rows in members.items()}
    found = _one_pass(X, Y, weights, members, shifts)
    again = {label: part.shift + part.mean for label, part in found.items() if _cancelled(part)}
    return {**found, **_one_pass(X, Y, weights, members, again)} if again else found


def _shift(X: Array, Y: Array, rows: Array | None) -> Array:
    """A first estimate of the means; zero for X where that is near enough, to save a copy."""
    step = -(-len(X if rows is None else rows) // SAMPLE_ROWS)
    few = slice(None, None, step) if rows is None else rows[::step]
    (shift, variance), p = first_estimate(np.hstack([X[few], Y[few]]), None), X.shape[1]
    if needs_no_shift(shift[:p], variance[:p]) and not shift[:p][variance[:p] == 0].any():
        shift[:p] = 0
    return shift


def _one_pass(
    X: Array, Y: Array, weights: Array | None, members: dict[int, Any], shifts: dict[int, Array]
) -> dict[int, Moments]:
    sums = {label: np.zeros((len(shift) + 1,) * 2) for label, shift in shifts.items()}
    least = 2 * X.shape[1] ** 2 * len(shifts)  # a block must repay adding up its matrices
    if len(shifts) > 1:
        least = max(least, memory.BLOCK)
    elif 0 in shifts and members[0] is None and _in_place(X, shifts[0], None):
        least = 8 * max(least, memory.BLOCK // 2)  # nothing is copied
    for part in blocks.row_blocks(X, least=min(least, 8 * memory.BLOCK + X.shape[1] ** 2)):
        block = X[part]
        if weights is not None:
            require_finite(block[weights[part] == 0])
        for label, shift in shifts.items():
            if (rows := members[label]) is None:
                _add_products(sums[label], block, Y[part], shift, None)
            elif len(rows := rows[rows.searchsorted(part.start) : rows.searchsorted(part.stop)]):
                block = np.ascontiguousarray(block)
                inside, own = rows - part.start, None if weights is None else weights[rows]
                _add_products(sums[label], block.take(inside, axis=0), Y[rows], shift, own)
    sizes = {label: len(X if rows is None else rows) for label, rows in members.items()}
    return {label: _centred(sums[label], sizes[label], shift) for label, shift in shifts.items()}


def _in_place(X: Array, shift: Array, weights: Array | None) -> bool:
    suits_blas = X.dtype == np.float64 and X.itemsize in X.strides and min(X.strides) > 0
    return suits_blas and weights is None and not shift[: X.shape[1]].any()


def _add_products(sums: Array, X: Array, Y: Array, shift: Array, weights: Array | None) -> None:
    """Add T'T, for T = [X | Y | 1] less the shift. The ones make it hold the sums too."""
    n, p = X.shape
    thin = np.ones((Y.shape[1] + 1, n))
    np.subtract(Y.T, shift[p:, None], out=thin[:-1])
    if not _in_place(X, shift, weights):
        X = X - shift[:p]
    if weights is not None:
        roots = np.sqrt(weights)
        X *= roots[:, None]
        thin *= roots
    sums[:p, :p] += X.T @ X
    sums[p:, :p] += thin @ X
    sums[p:, p:] += thin @ thin.T
    sums[:p, p:] = sums[p:, :p].T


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
