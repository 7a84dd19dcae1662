"""Covariances and their regularised inverses, for B fits of G classes at once.

    Σ = (1 - λ) S + λ T        λ is the shrinkage; T is diag(S), or its mean times the identity

A covariance is stored as a matrix, or, when there are fewer rows than variables, as the rows
that span it. Either way the work is done on its core: a symmetric matrix with the same nonzero
eigenvalues once each variable is divided by a unit.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..linalg import memory, tolerances
from ..linalg.arrays import Array, diagonal, ratio, squares


@dataclass(frozen=True)
class DensePrecision:
    matrix: Array  # (B, G, d, d)

    @property
    def classes(self) -> int:
        return int(self.matrix.shape[1])

    def solve(self, vectors: Array) -> Array:
        """(B, G, h, d) times the inverse covariance."""
        product: Array = vectors @ self.matrix
        return product

    def distances(self, vectors: Array) -> Array:
        """(B, G, h) squared Mahalanobis lengths."""
        return np.asarray(np.vecdot(vectors @ self.matrix, vectors))


@dataclass(frozen=True)
class SpanPrecision:
    """U (outside · I - U^½ R' inside R U^½), by Woodbury's identity; U holds the inverse units."""

    rows: Any  # (B, G or 1, m, d) R
    inverse_units: Array  # (B, G, d)
    inside: Array  # (B, G, m, m)
    outside: Array  # (B, G)

    @property
    def classes(self) -> int:
        return int(self.inside.shape[1])

    def solve(self, vectors: Array) -> Array:
        units = self.inverse_units[..., None, :]
        mix = _products(vectors * units, self.rows) @ self.inside
        result: Array = vectors * self.outside[..., None, None]
        for part in column_blocks(self.rows):
            result[..., part] -= mix @ self.rows[..., part]
        result *= units
        return result

    def distances(self, vectors: Array) -> Array:
        scaled = vectors * self.inverse_units[..., None, :]
        overlaps = _products(scaled, self.rows)
        plain = self.outside[..., None] * np.vecdot(scaled, vectors)
        return np.asarray(plain - np.vecdot(overlaps @ self.inside, overlaps))


Precision = DensePrecision | SpanPrecision


def column_blocks(rows: Any) -> list[slice]:
    """Large rows are read, or computed, a block of columns at a time."""
    budget = max(memory.COPY_FOR_A_FIT // 2, np.prod(rows.shape) // 16)
    return list(memory.chunks(rows.shape[-1], rows.shape[-2], min(budget, memory.BLOCK)))


@dataclass(frozen=True)
class Dense:
    matrix: Array  # (B, G, d, d)

    @property
    def variances(self) -> Array:
        return diagonal(self.matrix)

    def along(self, vectors: Array) -> Array:
        """(B, G, h) the variances along these vectors."""
        return np.asarray(np.vecdot(vectors @ self.matrix, vectors))

    def core(self, inverse_units: Array) -> Array:
        return _congruent(self.matrix, np.sqrt(inverse_units))

    def shrunk(self, inverse_units: Array, inverse_core: Array, amount: Array) -> Precision:
        return DensePrecision(_congruent(inverse_core, np.sqrt(inverse_units)))

    def completed(
        self, inverse_units: Array, values: Array, vectors: Array, filler: Array
    ) -> Precision:
        vectors = vectors * np.sqrt(inverse_units)[..., None]
        values = np.where(values > 0, values, filler[..., None])
        return DensePrecision(vectors / values[..., None, :] @ vectors.mT)


@dataclass(frozen=True)
class Span:
    """R' diag(coefficients) R."""

    rows: Any  # (B, G or 1, m, d)
    coefficients: Array  # (B, G, m)
    variances: Array  # (B, G, d)

    def along(self, vectors: Array) -> Array:
        return np.asarray(
            np.vecdot(_products(vectors, self.rows) ** 2, self.coefficients[:, :, None])
        )

    def core(self, inverse_units: Array) -> Array:
        roots, gram = np.sqrt(inverse_units)[..., None, :], np.zeros(())
        for part in column_blocks(self.rows):
            scaled = self.rows[..., part] * roots[..., part]
            gram = gram + scaled @ scaled.mT
        return _congruent(gram, np.sqrt(self.coefficients))

    def shrunk(self, inverse_units: Array, inverse_core: Array, amount: Array) -> Precision:
        roots = np.sqrt(self.coefficients * ((1 - amount) / amount)[..., None])
        return SpanPrecision(self.rows, inverse_units, _congruent(inverse_core, roots), 1 / amount)

    def completed(
        self, inverse_units: Array, values: Array, vectors: Array, filler: Array
    ) -> Precision:
        inverse = ratio(1.0, values)
        vectors = vectors * np.sqrt(self.coefficients)[..., None]
        inside = vectors * ((1 / filler[..., None] - inverse) * inverse)[..., None, :] @ vectors.mT
        return SpanPrecision(self.rows, inverse_units, inside, 1 / filler)


@dataclass(frozen=True)
class Inverse:
    precision: Precision
    log_determinant: Array | None  # (B, G)
    shrinkage: Array  # (B, G)
    trace: Array | None = None  # (B, G) of Σ⁻¹S, the degrees of freedom, if the shrinkage is "auto"


def target_units(variances: Array, total: Array, target: str) -> Array:
    """(B, G, d) the inverse of the shrinkage target's diagonal; zero for constant variables."""
    live = total > 0
    units = live * np.maximum(variances, tolerances.TARGET_FLOOR * total)
    if target == "identity":
        return live * ratio(live.sum(axis=-1, keepdims=True), units.sum(axis=-1, keepdims=True))
    return ratio(live, units)


def invert(
    covariance: Dense | Span,
    total: Array,
    freedom: Array,
    shrinkage: float | str,
    target: str,
    with_determinant: bool = False,
) -> Inverse:
    """`total` (B, 1, d) is each variable's variance over all classes, `freedom` (B, G) the dof."""
    live = (total > 0).sum(axis=-1)
    if shrinkage == 0:
        return _quasi_inverse(covariance, ratio(1.0, total), live)
    inverse_units = target_units(covariance.variances, total, target)
    core = covariance.core(inverse_units)
    if isinstance(shrinkage, str):
        amount = _oracle_approximating(core, live, freedom)
    else:
        amount = np.full(core.shape[:2], float(shrinkage))
    amount = np.maximum(amount, tolerances.LEAST_SHRINKAGE)
    plain = core.copy() if shrinkage == "auto" and not with_determinant else None
    core *= (1 - amount)[..., None, None]
    diagonal(core)[...] += amount[..., None]
    determinant = None
    if with_determinant:
        of_core = 2 * np.log(diagonal(np.linalg.cholesky(core))).sum(axis=-1)
        beyond_core = (live - core.shape[-1]) * np.log(amount)
        determinant = of_core + beyond_core - _sum_of_logs(inverse_units)
    inverse = np.linalg.inv(core)
    trace = None if plain is None else np.einsum("bgij,bgij->bg", inverse, plain)
    return Inverse(covariance.shrunk(inverse_units, inverse, amount), determinant, amount, trace)


def _oracle_approximating(core: Array, size: Array, freedom: Array) -> Array:
    """The OAS amount of shrinkage toward the identity (Chen, Wiesel, Eldar and Hero 2010)."""
    trace, square = diagonal(core).sum(axis=-1), squares(core.reshape(*core.shape[:2], -1))
    size = np.maximum(size, 1)
    top = (1 - 2 / size) * square + trace**2
    bottom = np.maximum(freedom + 1 - 2 / size, 0) * (size > 1) * (square - trace**2 / size)
    return np.minimum(ratio(top, bottom, otherwise=1.0), 1.0)


def _quasi_inverse(covariance: Dense | Span, inverse_units: Array, live: Array) -> Inverse:
    """The plain inverse, with any zero eigenvalue raised to a small share of the others' mean."""
    values, vectors = np.linalg.eigh(covariance.core(inverse_units))
    zero = tolerances.ZERO_EIGENVALUE
    values *= values > np.maximum(zero * values[..., -1:], zero**2)
    rank = (values > 0).sum(axis=-1)
    filler = tolerances.QUASI_INVERSE * ratio(values.sum(axis=-1), rank, otherwise=1.0)
    filled = (live - rank) * np.log(filler)
    determinant = _sum_of_logs(values) + filled - _sum_of_logs(inverse_units)
    precision = covariance.completed(inverse_units, values, vectors, filler)
    return Inverse(precision, determinant, np.zeros(filler.shape))


def _products(vectors: Array, rows: Any) -> Array:
    return np.asarray(sum(vectors[..., part] @ rows[..., part].mT for part in column_blocks(rows)))


def _congruent(matrices: Array, factors: Array) -> Array:
    scaled: Array = matrices * factors[..., None]
    scaled *= factors[..., None, :]
    return scaled


def _sum_of_logs(values: Array) -> Array:
    """Over the positive values along the last axis."""
    return np.asarray(np.log(values + (values == 0)).sum(axis=-1))
