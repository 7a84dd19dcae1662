"""Products with X less a shift, such as an estimate of its means, without copying a large X."""

import operator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from . import blocks, memory, tolerances
from .arrays import Array, Source, require_finite
from .costs import Job, prefers_matvecs, prefers_pair_products
from .standardise import Scaling, estimate_mean_and_variance, has_small_means, standardise


class ShiftedTable:
    """The table D = X - shift in float64, where the shift is a rough estimate of the means.

    Subtracting the shift keeps a large offset from costing digits. D is stored if it is small, is X
    itself if the means are small, and otherwise is computed a block at a time in each product.
    """

    def __init__(
        self,
        source: Source,
        weights: Array | None,
        copy_limit: int,
        always_shift: bool = False,
        shift: Array | None = None,
    ) -> None:
        """Estimate the shift unless it is given, and store D if it has at most `copy_limit` cells.

        Unless `always_shift` is set, X is used as it is when its means are small enough.
        """
        self.source = source
        self.shape: tuple[int, int] = source.shape
        mean, variance = estimate_mean_and_variance(source, weights)
        self.shift = mean if shift is None else shift
        # D itself where it is at hand; and a table that differs from D by a harmless offset.
        self._exact: Array | None = None
        self._approximate: Array | None = None
        self._products_need_shift = True
        if blocks.is_lazy(source):
            return
        usable = not always_shift and source.dtype == np.float64 and source.flags.forc
        at_hand = usable or (not always_shift and source.size <= copy_limit)
        if at_hand and has_small_means(self.shift, variance):
            self.shift = np.zeros(self.shape[1])
            self._exact = self._approximate = (
                np.asarray(source) if usable else np.array(source, float)
            )
        elif source.size <= copy_limit:
            self._exact = self._approximate = np.asarray(source) - self.shift
        elif (
            not always_shift
            and (self.shift**2 / variance).mean() <= tolerances.SMALL_MEAN_FOR_PRODUCTS
            and (self.shift**2).sum() <= tolerances.SMALL_MEAN_FOR_PRODUCTS * variance.sum()
        ):
            self._approximate = np.asarray(source) if usable else None
            self._products_need_shift = False

    def take_columns(self, columns: Array) -> "ShiftedTable":
        """Return a stored table of only these columns, with the same shift."""
        source = np.asarray(self.source[:, columns])
        return ShiftedTable(source, None, source.size, always_shift=True, shift=self.shift[columns])

    def with_shift_costs(self, job: Job) -> Job:
        """Return a copy of the job that says which routes must shift X in every product."""
        return replace(
            job, rows_need_shift=self._approximate is None, gram_needs_shift=self._exact is None
        )

    def shift_every_product(self) -> None:
        """Stop using unshifted X in place of D, even where its offset is small."""
        self._approximate, self._products_need_shift = self._exact, True

    def multiply(self, directions: Array) -> Array:
        """Return D b for each direction b, up to a constant in each result: (m, p) -> (m, n)."""
        if self._approximate is not None:
            return multiply_vectors(directions, self._approximate.T)
        return self._contract(directions, axis=1, shifted=self._products_need_shift)

    def multiply_transposed(self, contrasts: Array) -> Array:
        """Return D'u for vectors u that each sum to zero: (m, n) -> (m, p)."""
        if self._approximate is not None:
            return multiply_vectors(contrasts, self._approximate)
        return self._contract(contrasts, axis=0, shifted=self._products_need_shift)

    def scaling(self, weights: Array | None, power: float) -> tuple[Scaling, Array]:
        """Return the column means and scales under each row of weights (B, n), and a mask of fits.

        The mask (B,) marks the fits whose means are so far from the shift that products lose
        digits.
        """
        n, D = self.shape[0], self._exact
        row_weights = np.ones((1, n)) if weights is None else weights
        if D is not None and weights is None:
            sums, raw_squares = row_weights @ D, np.einsum("ij,ij->j", D, D)[None]
        elif D is not None and len(row_weights) > 1 and D.size <= memory.MAX_COPY_FOR_FOLDS // 2:
            sums, raw_squares = row_weights @ D, row_weights @ self._squared
        else:
            sums, raw_squares = self._contract(row_weights, axis=0, with_squares=True)
        count = row_weights.sum(axis=1, keepdims=True)
        mean = sums / count
        squares = np.subtract(raw_squares, np.multiply(sums, mean, out=sums), out=sums)
        # Where that subtraction cancelled, compute the column again in two passes.
        raw_squares *= tolerances.CANCELLATION
        fits, columns = np.divmod(np.flatnonzero(squares < raw_squares), self.shape[1])
        for part in memory.batch_slices(len(fits), 4 * n, memory.BLOCK_CELLS):
            cells = np.asarray(self.source[:, columns[part]]).T[..., None]
            exact = standardise(cells, row_weights[fits[part], None], power=0)[1]
            squares[fits[part], columns[part]] = exact.squares[:, 0, 0]
        shift = self.shift[None, None]
        x = Scaling.from_moments(count[:, None], shift, mean[:, None], squares[:, None], power)
        if not len(fits):
            return x, np.zeros(len(count), bool)
        # The columns are exact again, but products with D still round as the raw squares do.
        rounding = (
            np.vecdot(raw_squares, x.multiplier[:, 0] ** 2) if power else raw_squares.sum(axis=1)
        )
        return x, rounding > x.trace[:, 0, 0]

    @cached_property
    def _squared(self) -> Array:
        return np.asarray(np.asarray(self._exact) ** 2)

    def grams(self, multipliers: Array | None) -> Array:
        """Return the Gram matrices D diag(m²) D' (B, n, n), for each row m of `multipliers`."""
        if multipliers is None and self._exact is not None:
            return np.asarray((self._exact @ self._exact.T)[None])
        n, p = self.shape
        multipliers = np.ones((1, p)) if multipliers is None else multipliers
        source, shift = self._source_and_shift()
        arguments = operator.iadd, None if shift is None else shift.T, multipliers.T
        if not prefers_pair_products(n, len(multipliers)):
            return blocks.reduce_blocks(source.T, _scaled_grams, *arguments, min_cells=2 * n * n)
        cells = max(2 * memory.BLOCK_CELLS // n, 128 * n)
        packed = blocks.reduce_blocks(source.T, _pair_sums, *arguments, max_cells=cells)
        low, high = np.sort(np.indices((n, n)), axis=0)
        packed_index = low * (2 * n - 1 - low) // 2 + high
        return np.asarray(packed.take(packed_index, axis=1))

    def _source_and_shift(self) -> tuple[Source, Array | None]:
        """Return the table to read, and the shift still to be subtracted from it, if any."""
        return (self.source, self.shift[None]) if self._exact is None else (self._exact, None)

    def _contract(
        self, vectors: Array, axis: int, with_squares: bool = False, shifted: bool = True
    ) -> Array:
        """Return the product of `vectors` with D, summed over `axis` of D, a block at a time.

        Blocks run along the long side of X. `with_squares` also gives the product with D², stacked
        after the first. Unless `shifted`, X stands in for D, and is only converted to float64.
        """
        source, shift = self._source_and_shift() if shifted else (self.source, None)
        wide = self.shape[1] > self.shape[0]
        if wide:
            source, shift = source.T, None if shift is None else shift.T
        summed_over_blocks = axis == wide

        def product(block: Array, shift: Array | None, piece: Array | None = None) -> Array:
            """Return a block's part of the product. `piece` is the vectors' part, if cut."""
            block = block.astype(float, copy=False) if shift is None else block - shift
            left, block = (vectors, block.T) if piece is None else (piece.T, block)
            if with_squares:
                return np.stack([left @ block, left @ (block * block)]).T
            return np.asarray((left @ block).T)

        cells = memory.BLOCK_CELLS // 2
        if summed_over_blocks:
            total: Array = blocks.reduce_blocks(
                source, product, operator.iadd, shift, vectors.T, max_cells=cells
            )
            return total.T
        return blocks.stack_blocks(source, product, shift, max_cells=cells).T


def multiply_vectors(vectors: Array, matrix: Array) -> Array:
    """Return vectors @ matrix, as separate matrix-vector products where that is faster."""
    few = len(vectors) > 1 and prefers_matvecs(len(vectors), matrix.size)
    product: Array = (vectors[:, None] @ matrix)[:, 0] if few else vectors @ matrix
    return product


def _scaled_grams(columns: Array, shift: Array | None, multipliers: Array) -> Array:
    """Return the Gram matrices (B, n, n) of a block of X' (c, n), under multipliers (c, B)."""
    columns = columns if shift is None else columns - shift
    grams = np.empty((multipliers.shape[1], columns.shape[1], columns.shape[1]))
    scaled = np.empty_like(columns)
    for gram, multiplier in zip(grams, multipliers.T):
        np.multiply(columns, multiplier[:, None], out=scaled)
        np.matmul(scaled.T, scaled, out=gram)
    return grams


def _pair_sums(columns: Array, shift: Array | None, multipliers: Array) -> Array:
    """Return the packed upper triangles (B, n(n+1)/2) of the Gram matrices of a block of X'.

    Each pair of rows is multiplied once, and one matrix product weights the pairs for all the fits.
    """
    rows = np.ascontiguousarray((columns if shift is None else columns - shift).T)
    n = len(rows)
    pairs = np.empty((n * (n + 1) // 2, rows.shape[1]))
    start = 0
    for i in range(n):
        np.multiply(rows[i], rows[i:], out=pairs[start : start + n - i])
        start += n - i
    sums: Array = multipliers.T**2 @ pairs.T
    return sums


@dataclass(frozen=True)
class AffineMap:
    """The fitted map (X - shift) @ matrix + constant, to be applied to new rows."""

    shift: Array  # (p,)
    matrix: Array  # (p, m)
    constant: Array  # (m,)
    variance: Array  # (p,) of the training columns

    def __call__(self, X: Array) -> Array:
        """Return the map of each row of X, (rows, m). Raise NonFiniteError for NaN or infinity."""
        result: Array
        if X.size <= memory.CELLS_PER_MIB // 16:
            result = (X - self.shift) @ self.matrix + self.constant
        elif X.dtype == np.float64 and X.flags.forc and self._has_small_shift:
            # The shift can be folded into the constant, so X is not copied.
            result = multiply_vectors(self.matrix.T, X.T).T
            result += self.constant - self.shift @ self.matrix
        else:
            result = blocks.stack_blocks(
                X,
                lambda block: (block - self.shift) @ self.matrix,
                max_cells=memory.BLOCK_CELLS // 4,
            )
            result += self.constant
        # One column is enough: a bad cell spoils every sum over its row.
        require_finite(result[:, :1] if result.size else X)
        return result

    @cached_property
    def _has_small_shift(self) -> bool:
        """Whether subtracting the shift after the product, not before, loses few digits."""
        large = self.shift**2 > tolerances.SMALL_MEAN_FOR_PRODUCTS * self.variance
        return not self.matrix[large].any()
