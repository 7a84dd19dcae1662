"""Means and scatter matrices of [X | Y], which merge exactly across blocks, folds and machines.

Sums are taken about a shift and merged pairwise, as in Chan, Golub and LeVeque (1983), Algorithms
for computing the sample variance, The American Statistician 37.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import blocks, memory, tolerances
from .arrays import Array, Source, diagonal_view, require_finite, rows_by_label
from .shifted import multiply_vectors
from .standardise import SAMPLE_ROWS, estimate_mean_and_variance, has_small_means


@dataclass(frozen=True)
class Moments:
    """The weighted mean and scatter matrix of some rows of m columns.

    The mean of the rows is shift + mean. `scatter` holds the sums of products about it.
    """

    rows: int  # how many have any weight
    count: float  # total weight
    shift: Array  # (m,)
    mean: Array  # (m,)
    scatter: Array  # (m, m)


def pool_moments(parts: Sequence[Moments]) -> Moments:
    """Return the moments of all the parts' rows together.

    The scatter is the sum of those within and between the parts, so nothing cancels.
    """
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


def merge_moments_by_label(
    left: dict[int, Moments], right: dict[int, Moments]
) -> dict[int, Moments]:
    """Pool two dicts of moments, label by label."""
    labels, sides = sorted(left.keys() | right.keys()), (left, right)
    return {
        label: pool_moments([side[label] for side in sides if label in side]) for label in labels
    }


def moments_by_label(
    X: Source, Y: Array, weights: Array | None, labels: Array | None = None
) -> dict[int, Moments]:
    """Return the moments of [X | Y] for the rows of each label, in one pass over X.

    Labels with no weight are left out. Without labels, all the rows have label 0.
    """
    width = X.shape[1] + Y.shape[1]
    n_labels = 1 if labels is None else int(labels.max()) - int(labels.min()) + 1
    remedy = "use fewer variables, or fit on all the rows at once"
    memory.require_memory((n_labels + 3) * width**2, f"the moments of {width:,} variables", remedy)
    return blocks.reduce_blocks(
        X, _moments_in_memory, merge_moments_by_label, Y, weights, labels, min_cells=X.size
    )


def _moments_in_memory(
    X: Array, Y: Array, weights: Array | None, labels: Array | None
) -> dict[int, Moments]:
    """Return the moments of each label, for a table that is not lazy.

    Each label sums about a shift taken from its own rows. If that proves too far from their mean,
    the label is summed again about the mean.
    """
    members: dict[int, Any] = {0: None}  # None stands for every row
    if labels is not None or weights is not None:
        members = rows_by_label(np.zeros(len(X), np.int8) if labels is None else labels)
    if weights is not None:
        weighted = {label: rows[weights[rows] > 0] for label, rows in members.items()}
        members = {label: rows for label, rows in weighted.items() if len(rows)}
    shifts = {label: _choose_shift(X, Y, rows) for label, rows in members.items()}
    moments = _accumulate_moments(X, Y, weights, members, shifts)
    better_shifts = {
        label: part.shift + part.mean for label, part in moments.items() if _has_cancellation(part)
    }
    return (
        {**moments, **_accumulate_moments(X, Y, weights, members, better_shifts)}
        if better_shifts
        else moments
    )


def _choose_shift(X: Array, Y: Array, rows: Array | None) -> Array:
    """Return rough means of [X | Y] to subtract; zero for X where that safely saves a copy."""
    step = -(-len(X if rows is None else rows) // SAMPLE_ROWS)
    sample = slice(None, None, step) if rows is None else rows[::step]
    (shift, variance), p = (
        estimate_mean_and_variance(np.hstack([X[sample], Y[sample]]), None),
        X.shape[1],
    )
    if has_small_means(shift[:p], variance[:p]) and not shift[:p][variance[:p] == 0].any():
        shift[:p] = 0
    return shift


def _accumulate_moments(
    X: Array, Y: Array, weights: Array | None, members: dict[int, Any], shifts: dict[int, Array]
) -> dict[int, Moments]:
    """Return the moments of each label in `shifts`, summed about its shift in one pass.

    `members` holds each label's row numbers, or None for every row.
    """
    sums = {label: np.zeros((len(shift) + 1,) * 2) for label, shift in shifts.items()}
    min_cells = 2 * X.shape[1] ** 2 * len(shifts)  # a block must repay adding up its matrices
    if len(shifts) > 1:
        min_cells = max(min_cells, memory.BLOCK_CELLS)
    elif 0 in shifts and members[0] is None and _is_usable_without_copy(X, shifts[0], None):
        min_cells = 8 * max(min_cells, memory.BLOCK_CELLS // 2)  # nothing is copied
    for part in blocks.row_blocks(
        X, min_cells=min(min_cells, 8 * memory.BLOCK_CELLS + X.shape[1] ** 2)
    ):
        block = X[part]
        if weights is not None:
            require_finite(block[weights[part] == 0])
        for label, shift in shifts.items():
            if (rows := members[label]) is None:
                _add_products(sums[label], block, Y[part], shift, None)
            elif len(rows := rows[rows.searchsorted(part.start) : rows.searchsorted(part.stop)]):
                block = np.ascontiguousarray(block)
                inside, own_weights = rows - part.start, None if weights is None else weights[rows]
                _add_products(sums[label], block.take(inside, axis=0), Y[rows], shift, own_weights)
    sizes = {label: len(X if rows is None else rows) for label, rows in members.items()}
    return {
        label: _moments_from_sums(sums[label], sizes[label], shift)
        for label, shift in shifts.items()
    }


def _is_usable_without_copy(X: Array, shift: Array, weights: Array | None) -> bool:
    """Return whether BLAS can multiply X as it is, with no conversion, shift or weights."""
    suits_blas = X.dtype == np.float64 and X.itemsize in X.strides and min(X.strides) > 0
    return suits_blas and weights is None and not shift[: X.shape[1]].any()


def _add_products(sums: Array, X: Array, Y: Array, shift: Array, weights: Array | None) -> None:
    """Add T'WT to `sums` in place, for T = [X | Y | 1] less the shift and the row weights W.

    The column of ones makes the last row hold the column sums and the total weight.
    """
    n, p = X.shape
    y_and_ones = np.ones((Y.shape[1] + 1, n))
    np.subtract(Y.T, shift[p:, None], out=y_and_ones[:-1])
    if not _is_usable_without_copy(X, shift, weights):
        X = X - shift[:p]
    if weights is not None:
        roots = np.sqrt(weights)
        X *= roots[:, None]
        y_and_ones *= roots
    sums[:p, :p] += X.T @ X
    sums[p:, :p] += multiply_vectors(y_and_ones, X)
    sums[p:, p:] += y_and_ones @ y_and_ones.T
    sums[:p, p:] = sums[p:, :p].T


def _moments_from_sums(sums: Array, rows: int, shift: Array) -> Moments:
    """Return the mean and the centred scatter, from the raw sums of products of [X | Y | 1]."""
    require_finite(diagonal_view(sums))
    count = float(sums[-1, -1])
    mean = sums[-1, :-1] / count
    scatter = np.outer(mean, -sums[-1, :-1])
    scatter += sums[:-1, :-1]
    return Moments(rows, count, shift, mean, scatter)


def _has_cancellation(moments: Moments) -> bool:
    """Return whether centring lost too many digits of any column's sum of squares."""
    removed = moments.count * moments.mean**2
    return bool((diagonal_view(moments.scatter) < tolerances.CANCELLATION * removed).any())
