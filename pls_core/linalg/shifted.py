"""Products with X less a first estimate of its means, without copying a large X."""

import operator
from dataclasses import replace
from functools import cached_property

import numpy as np

from . import blocks, memory, tolerances
from .arrays import Array, Source
from .costs import Job, by_pairs, one_by_one
from .standardise import Scaling, first_estimate, needs_no_shift, standardise


class Shifted:
    """D = X - shift, in float64."""

    def __init__(
        self, source: Source, weights: Array | None, copy_limit: int, always_shift: bool = False
    ) -> None:
        self.source = source
        self.shape: tuple[int, int] = source.shape
        self.shift, variance = first_estimate(source, weights)
        # D itself where it is at hand; and a table that differs from D by a harmless offset.
        self._whole: Array | None = None
        self._near: Array | None = None
        if blocks.is_dask(source):
            return
        usable = not always_shift and source.dtype == np.float64 and source.flags.forc
        if usable and needs_no_shift(self.shift, variance):
            self.shift = np.zeros(self.shape[1])
            self._whole = self._near = np.asarray(source)
        elif source.size <= copy_limit:
            self._whole = self._near = np.asarray(source) - self.shift
        elif (
            usable
            and (self.shift**2 / variance).mean() <= tolerances.SMALL_MEAN_FOR_PRODUCTS
            and (self.shift**2).sum() <= tolerances.SMALL_MEAN_FOR_PRODUCTS * variance.sum()
        ):
            self._near = np.asarray(source)

    def costed(self, job: Job) -> Job:
        return replace(job, rows_convert=self._near is None, gram_converts=self._whole is None)

    def shift_every_product(self) -> None:
        self._near = self._whole

    def times(self, directions: Array) -> Array:
        """(m, p) -> (m, n): D b, give or take a constant in each result."""
        if self._near is not None:
            return product_with(directions, self._near.T)
        return self._contract(directions, axis=1)

    def transposed(self, contrasts: Array) -> Array:
        """(m, n) -> (m, p): D'u, for vectors u that each sum to zero."""
        if self._near is not None:
            return product_with(contrasts, self._near)
        return self._contract(contrasts, axis=0)

    def scaling(self, weights: Array | None, power: float) -> tuple[Scaling, Array]:
        """The scaling under each row of weights (B, n), and which fits (B,) lost digits."""
        n, whole = self.shape[0], self._whole
        counted = np.ones((1, n)) if weights is None else weights
        if whole is not None and weights is None:
            sums, raw = counted @ whole, np.einsum("ij,ij->j", whole, whole)[None]
        elif whole is not None and len(counted) > 1 and whole.size <= memory.COPY_FOR_FOLDS // 2:
            sums, raw = counted @ whole, counted @ self._squared
        else:
            sums, raw = self._contract(counted, axis=0, with_squares=True)
        count = counted.sum(axis=1, keepdims=True)
        mean = sums / count
        squares = np.subtract(raw, np.multiply(sums, mean, out=sums), out=sums)
        raw *= tolerances.CANCELLED
        fits, columns = np.divmod(np.flatnonzero(squares < raw), self.shape[1])
        for part in memory.chunks(len(fits), 4 * n, memory.BLOCK):
            cells = np.asarray(self.source[:, columns[part]]).T[..., None]
            exact = standardise(cells, counted[fits[part], None], power=0)[1]
            squares[fits[part], columns[part]] = exact.squares[:, 0, 0]
        shift = self.shift[None, None]
        x = Scaling.of(count[:, None], shift, mean[:, None], squares[:, None], power)
        if not len(fits):
            return x, np.zeros(len(count), bool)
        # The columns are exact again, but products with D still round in proportion to `raw`.
        rounding = np.vecdot(raw, x.multiplier[:, 0] ** 2) if power else raw.sum(axis=1)
        return x, rounding > x.size[:, 0, 0]

    @cached_property
    def _squared(self) -> Array:
        return np.asarray(np.asarray(self._whole) ** 2)

    def grams(self, multipliers: Array | None) -> Array:
        """(B, n, n): D diag(m²) D' for each row m of multipliers (B, p)."""
        if multipliers is None and self._whole is not None:
            return np.asarray((self._whole @ self._whole.T)[None])
        n, p = self.shape
        multipliers = np.ones((1, p)) if multipliers is None else multipliers
        source, shift = self._table()
        arguments = operator.iadd, None if shift is None else shift.T, multipliers.T
        if not by_pairs(n, len(multipliers)):
            return blocks.reduce_blocks(source.T, _scaled_grams, *arguments, least=2 * n * n)
        cells = max(2 * memory.BLOCK // n, 128 * n)
        packed = blocks.reduce_blocks(source.T, _pair_sums, *arguments, cells=cells)
        low, high = np.sort(np.indices((n, n)), axis=0)
        return np.asarray(packed.take(low * (2 * n - 1 - low) // 2 + high, axis=1))

    def _table(self) -> tuple[Source, Array | None]:
        return (self.source, self.shift[None]) if self._whole is None else (self._whole, None)

    def _contract(self, vectors: Array, axis: int, with_squares: bool = False) -> Array:
        """Sum D against `vectors` over `axis`, in blocks along the long side of X."""
        source, shift = self._table()
        wide = self.shape[1] > self.shape[0]
        if wide:
            source, shift = source.T, None if shift is None else shift.T
        summed_over_blocks = axis == wide

        def product(block: Array, shift: Array | None, piece: Array | None = None) -> Array:
            block = block if shift is None else block - shift
            left, block = (vectors, block.T) if piece is None else (piece.T, block)
            if with_squares:
                return np.stack([left @ block, left @ (block * block)]).T
            return np.asarray((left @ block).T)

        cells = memory.BLOCK // 2
        if summed_over_blocks:
            total: Array = blocks.reduce_blocks(
                source, product, operator.iadd, shift, vectors.T, cells=cells
            )
            return total.T
        return blocks.stack_blocks(source, product, shift, cells=cells).T


def product_with(vectors: Array, matrix: Array) -> Array:
    few = len(vectors) > 1 and one_by_one(len(vectors), matrix.size)
    product: Array = (vectors[:, None] @ matrix)[:, 0] if few else vectors @ matrix
    return product


def _scaled_grams(columns: Array, shift: Array | None, multipliers: Array) -> Array:
    columns = columns if shift is None else columns - shift
    grams = np.empty((multipliers.shape[1], columns.shape[1], columns.shape[1]))
    scaled = np.empty_like(columns)
    for gram, multiplier in zip(grams, multipliers.T):
        np.multiply(columns, multiplier[:, None], out=scaled)
        np.matmul(scaled.T, scaled, out=gram)
    return grams


def _pair_sums(columns: Array, shift: Array | None, multipliers: Array) -> Array:
    """(B, n(n+1)/2): the upper triangles of all the Gram matrices, from one product."""
    rows = np.ascontiguousarray((columns if shift is None else columns - shift).T)
    n = len(rows)
    pairs = np.empty((n * (n + 1) // 2, rows.shape[1]))
    start = 0
    for i in range(n):
        np.multiply(rows[i], rows[i:], out=pairs[start : start + n - i])
        start += n - i
    sums: Array = multipliers.T**2 @ pairs.T
    return sums
