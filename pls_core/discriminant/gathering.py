"""Class moments of a table of any size, or of a stream, without copying it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..core.dataset import Dataset
from ..linalg import blocks, memory
from ..linalg.arrays import Array, ratio, require_finite
from ..linalg.standardise import first_estimate
from .class_moments import ClassMoments, Form, UnitSpread, class_means, class_moments
from .covariance import column_blocks
from .units import Units


def by_rows(data: Dataset, form: Form) -> ClassMoments:
    """One pass that merges the moments of blocks."""
    classes, p = data.task.outputs, data.columns.count
    matrices = (classes if form == "by class" else 1) * p * p
    remedy = "reduce the variables first with PLSDA, or fit on all the rows at once"
    memory.require_memory(4 * matrices, f"the covariances of {p:,} variables", remedy)

    def of_block(block: Array, codes: Array, weights: Array | None) -> ClassMoments:
        shift = first_estimate(block, weights if weights is None or weights.any() else None)[0]
        batch = None if weights is None else weights[None]
        return class_moments((block - shift)[None], shift, codes, batch, classes, form)

    cells = max(memory.BLOCK // 2, 4 * (matrices + classes * p))
    moments = blocks.reduce_blocks(data.X, of_block, merge, data.y, data.weights, cells=cells)
    require_finite(moments.within)
    return moments


def merge(left: ClassMoments, right: ClassMoments) -> ClassMoments:
    if right.counts.sum() > left.counts.sum():  # the heavier side's shift is the better one
        left, right = right, left
    assert left.scatter is not None and right.scatter is not None
    counts = left.counts + right.counts
    gaps = (right.shift - left.shift) + (right.means - left.means)
    shares = ratio(right.counts, counts)
    between = gaps * np.sqrt(left.counts * shares)[..., None]
    between = between[:, None] if left.scatter.shape[1] == 1 else between[:, :, None]
    scatter = between.mT * between if between.shape[2] == 1 else between.mT @ between
    scatter += left.scatter
    scatter += right.scatter
    return ClassMoments(counts, left.shift, left.means + gaps * shares[..., None], scatter)


def with_classes(moments: ClassMoments, places: Array, classes: int, form: Form) -> ClassMoments:
    """The same moments among more classes; `places` says where the present ones go."""

    def spread(array: Array) -> Array:
        wider = np.zeros((1, classes, *array.shape[2:]))
        wider[:, places] = array
        return wider

    scatter = moments.scatter if form == "pooled" else spread(np.asarray(moments.scatter))
    return ClassMoments(spread(moments.counts), moments.shift, spread(moments.means), scatter)


@dataclass(frozen=True)
class _Residuals:
    """Acts as the (1, 1, n, p) residual rows, but computes each block of columns when asked."""

    data: Dataset
    shift: Array
    means: Array  # (G, p)

    @property
    def shape(self) -> tuple[int, ...]:
        return (1, 1, *self.data.X.shape)

    def __getitem__(self, index: tuple[Any, slice]) -> Array:
        columns = index[1]
        rows = np.asarray(self.data.X[:, columns]) - self.shift[columns]
        rows -= self.means[self.data.y, columns]
        if self.data.weights is not None:
            rows *= np.sqrt(self.data.weights)[:, None]
        return np.asarray(rows[None, None])


def by_columns(data: Dataset, keep_rows: bool) -> ClassMoments:
    """For fewer rows than variables: no p × p matrix is formed."""
    X, classes = data.X, data.task.outputs
    shift = first_estimate(X, data.weights)[0]
    weights = None if data.weights is None else data.weights[None]
    pieces = [
        class_means((np.asarray(X[:, part]) - shift[part])[None], data.y, weights, classes)
        for part in column_blocks(X)
    ]
    means = np.concatenate([piece[1] for piece in pieces], axis=2)
    residuals = _Residuals(data, shift, means[0])
    rows: Any = residuals
    if keep_rows or X.size <= memory.COPY_FOR_A_FIT:
        rows = np.empty(residuals.shape)
        for part in column_blocks(rows):
            rows[..., part] = residuals[..., part]
    return ClassMoments(pieces[0][0], shift, means, rows=rows, codes=data.y)


def with_units(moments: ClassMoments, data: Dataset, units: Units) -> ClassMoments:
    weights = data.row_weights[None]
    totals = units.sums(weights)[0]
    if (count := int(np.count_nonzero(totals))) > np.count_nonzero(moments.total_variance):
        return moments
    sizes = class_means(units.sizes(weights)[..., None], data.y, weights, data.task.outputs)[1]
    if not units.replicates and np.ptp(totals[totals > 0]) == 0:
        return replace(moments, units=UnitSpread(count, sizes[..., 0]))
    residuals, roots = (
        _Residuals(data, moments.shift, moments.means[0]),
        np.sqrt(weights)[..., None],
    )
    sums = [units.sums(residuals[..., part][0] * roots)[0] for part in column_blocks(data.X)]
    rows = ratio(np.hstack(sums), np.sqrt(totals)[:, None])
    others = 1 - units.sums(ratio(weights, moments.counts[:, data.y]))[0]
    return replace(moments, units=UnitSpread(count, sizes[..., 0], rows, others))
