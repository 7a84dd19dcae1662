"""Class means and scatter, for B fits of G classes: all that LDA and QDA learn from."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from ..linalg import memory, tolerances
from ..linalg.arrays import (
    Array,
    diagonal,
    padded_ranks,
    ratio,
    require_finite,
    rows_by_label,
    squares,
)
from ..linalg.standardise import varies
from .covariance import Dense, Span, column_blocks

# What is kept of the spread within classes: one matrix, one a class, or the residual rows.
Form = Literal["pooled", "by class", "rows"]


@dataclass(frozen=True)
class ScoreNoise:
    """What `ScoreLda` needs beside the moments of K scores."""

    overlaps: Array  # (B, K, K) B'B
    ridges: Array  # (B, K) ρ, with 1, 2, … components
    floors: Array  # (B, K) τ, likewise
    mixes: Array  # (B, G, K) the class means of a, times the weight of a unit
    variables: Array  # (B, 1)

    def leading(self, k: int) -> "ScoreNoise":
        ridges, floors, mixes = self.ridges[:, :k], self.floors[:, :k], self.mixes[..., :k]
        return ScoreNoise(self.overlaps[:, :k, :k], ridges, floors, mixes, self.variables)


@dataclass(frozen=True)
class UnitSpread:
    """What `Lda` needs of the independent units of one fit, where they are not just its rows."""

    count: int
    sizes: Array  # (1, G) the weight of the unit that a row of each class is in, on average
    # Unless the units are all alike, (units, d) their residuals times root weights, and
    rows: Array | None = None
    others: Array | None = None  # (units,) the share of each one's class that lies outside it


@dataclass(frozen=True)
class ClassMoments:
    counts: Array  # (B, G)
    shift: Array  # (d,)
    means: Array  # (B, G, d) about the shift
    scatter: Array | None = None  # (B, 1 or G, d, d)
    rows: Any = None  # (B, 1, n, d) residuals times root weights, in place of the scatter
    codes: Array | None = None  # (n,) the class of each of those rows
    noise: ScoreNoise | None = None
    units: UnitSpread | None = None

    def leading(self, k: int) -> "ClassMoments":
        """Of the first k variables."""
        scatter = None if self.scatter is None else self.scatter[..., :k, :k]
        rows = None if self.rows is None else self.rows[..., :k]
        shift, means = self.shift[:k], self.means[..., :k]
        noise = self.noise and self.noise.leading(k)
        return ClassMoments(self.counts, shift, means, scatter, rows, self.codes, noise)

    @cached_property
    def shares(self) -> Array:
        return np.asarray(self.counts / self.counts.sum(axis=1, keepdims=True))

    @cached_property
    def centre(self) -> Array:
        """(B, 1, d) the mean of all rows, about the shift."""
        return np.asarray(self.shares[:, None] @ self.means)

    @cached_property
    def within(self) -> Array:
        """(B, 1 or G, d) sums of squares within classes."""
        if self.scatter is not None:
            return diagonal(self.scatter)
        members = _indicators(np.asarray(self.codes)[None], self.counts.shape[1])
        sums = [members @ self.rows[..., part][:, 0] ** 2 for part in column_blocks(self.rows)]
        return np.concatenate(sums, axis=-1)

    @cached_property
    def total_variance(self) -> Array:
        """(B, 1, d)"""
        count = self.counts.sum(axis=1)[:, None, None]
        between = self.counts[:, None] @ (self.means - self.centre) ** 2
        spread = self.within.sum(axis=1, keepdims=True) + between
        require_finite(spread)
        live = varies(spread, count, self.shift + self.centre)
        return np.asarray(live * spread / (count - (count > 1)))

    def yardstick(self, shrinkage: float | str) -> Array:
        """(B, 1, d) the total variances. With no shrinkage, less for one with no spread in classes.

        Wide data have many directions without spread, among which such a variable would be lost.
        """
        total = self.total_variance
        if shrinkage != 0:
            return total
        flat = self.within.sum(axis=1, keepdims=True) <= tolerances.ZERO_EIGENVALUE * total
        return np.where(flat, tolerances.TARGET_FLOOR * total, total)

    @property
    def freedom(self) -> Array:
        """(B, 1) n - G"""
        count = self.counts.sum(axis=1, keepdims=True)
        return np.asarray(np.maximum(count - (self.counts > 0).sum(axis=1, keepdims=True), 0))

    @property
    def pooled_factor(self) -> Array:
        """(B, 1) turns the total scatter within classes into the pooled covariance."""
        return ratio(1.0, self.freedom, otherwise=1.0)

    def pooled(self) -> Dense | Span:
        return self.blend(np.zeros_like(self.freedom), self.pooled_factor, slice(0, 1))

    def blend(self, own: Array, shared: Array, classes: slice) -> Dense | Span:
        """own · a class's scatter + shared · all classes' scatter. Both factors are (B, G)."""
        if self.scatter is not None:
            matrix = shared[..., None, None] * self._total_scatter
            if own.any():
                matrix = matrix + own[..., None, None] * self.scatter[:, classes]
            return Dense(matrix)
        overall = self.within.sum(axis=1, keepdims=True)
        variances = own[..., None] * self.within[:, classes] + shared[..., None] * overall
        if shared.any() or not own.any():
            rows, members = self.rows, np.arange(self.counts.shape[1])[classes, None] == self.codes
        else:
            places, members = (array[classes] for array in self._members)
            rows = self.rows[:, 0, places]
        coefficients = own[..., None] * members + shared[..., None]
        if rows.shape[2] < rows.shape[3]:
            return Span(rows, coefficients, variances)
        return Dense(rows[..., :].mT * coefficients[..., None, :] @ rows[..., :])

    def overlaps(self, inverse_units: Array) -> tuple[Array, Array]:
        """(B, G) each: tr(W_g W_g) and tr(W_g W), for the classes' scatters and their sum."""
        if self.scatter is not None:
            cores = Dense(self.scatter).core(inverse_units).reshape(*self.counts.shape, -1)
            return squares(cores), np.vecdot(cores, cores.sum(axis=1, keepdims=True))
        members = _indicators(np.asarray(self.codes)[None], self.counts.shape[1])
        every = Span(self.rows, np.ones((1, 1, members.shape[2])), self.within)
        products = members @ every.core(inverse_units)[:, 0] ** 2
        return np.vecdot(products, members), products.sum(axis=2)

    def cells_per_class(self, shared: bool) -> int:
        """The working memory that `blend` and its inverse need for one class."""
        fits, _, d = self.means.shape
        if self.scatter is not None:
            return int(4 * fits * d * d)
        rows = self.rows.shape[2] if shared else self._members[0].shape[1]
        return int(fits * (2 * rows * d + 4 * min(rows, d) ** 2))

    @cached_property
    def _total_scatter(self) -> Array:
        scatter = np.asarray(self.scatter)
        return scatter if scatter.shape[1] == 1 else np.asarray(scatter.sum(axis=1, keepdims=True))

    @cached_property
    def _members(self) -> tuple[Array, Array]:
        """(G, m) each class's rows, padded; and which entries are not padding."""
        order = np.argsort(np.asarray(self.codes), kind="stable")
        owners = np.asarray(self.codes)[order]
        ranks, longest = padded_ranks(owners)
        places = np.zeros((self.counts.shape[1], longest), np.intp)
        real = np.zeros(places.shape, bool)
        places[owners, ranks], real[owners, ranks] = order, True
        return places, real


def class_moments(
    table: Array, shift: Array, codes: Array, weights: Array | None, classes: int, form: Form
) -> ClassMoments:
    """Of tables (B, n, d) that have the shift taken off, under weights (B or 1, n).

    Codes are (n,); or, unless rows are kept, may be (B, n).
    """
    counts, means = class_means(table, codes, weights, classes)
    residuals = (
        np.take(means, codes, axis=1) if codes.ndim == 1 else _indicators(codes, classes).mT @ means
    )
    np.subtract(table, residuals, out=residuals)
    if weights is not None:
        residuals *= np.sqrt(weights)[..., None]
    if form == "rows":
        return ClassMoments(counts, shift, means, rows=residuals[:, None], codes=codes)
    if form == "pooled":
        return ClassMoments(counts, shift, means, (residuals.mT @ residuals)[:, None])
    d = table.shape[2]
    what = f"{classes:,} covariances of {d:,} variables"
    remedy = "use LDA, or reduce the variables first with PLSDA"
    memory.require_memory(3 * len(table) * classes * d * d, what, remedy)
    scatter = np.zeros((len(table), classes, d, d))
    members = rows_by_label(codes) if codes.ndim == 1 else dict.fromkeys(range(classes))
    for g, rows in members.items():
        own = residuals * (codes == g)[..., None] if rows is None else residuals.take(rows, axis=1)
        np.matmul(own.mT, own, out=scatter[:, g])
    return ClassMoments(counts, shift, means, scatter)


def class_means(
    table: Array, codes: Array, weights: Array | None, classes: int
) -> tuple[Array, Array]:
    """Counts (B, G) and means (B, G, d)."""
    fits, n, d = table.shape
    if codes.ndim == 2 or classes <= 48:
        members = _indicators(np.atleast_2d(codes), classes)
        members = members if weights is None else members * weights[:, None]
        counts, sums = members.sum(axis=2), members @ table
    else:  # the product would grow with the square of the classes
        weights = np.ones((1, n)) if weights is None else weights
        order = np.argsort(codes, kind="stable")
        present, starts = np.unique(codes[order], return_index=True)
        counts, sums = np.zeros((len(weights), classes)), np.zeros((fits, classes, d))
        counts[:, present] = np.add.reduceat(weights[:, order], starts, axis=1)
        sums[:, present] = np.add.reduceat(table[:, order] * weights[:, order, None], starts, 1)
    sums *= ratio(1.0, counts)[..., None]
    return np.broadcast_to(counts, (fits, classes)), sums


def _indicators(codes: Array, classes: int) -> Array:
    """(B, n) -> (B, G, n)"""
    return np.asarray(codes[:, None] == np.arange(classes)[:, None], dtype=float)
