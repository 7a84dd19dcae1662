"""Ridge regression on a matrix G of similarities, with held-out errors in closed form.

With H the centred G and P = (H + λI)⁻¹, the coefficients are α = Py, and a unit u left out of the
fit has the errors (P_uu)⁻¹ α_u. Rows enter times the roots r of their weights. H has r in its null
space; giving r a large eigenvalue instead takes the intercept out of P.
"""

from dataclasses import dataclass

import numpy as np

from ...core.learner import Fitted
from ...core.parameters import as_scale
from ...linalg.affine import Affine
from ...linalg.arrays import Array, diagonal, rows_by_label, squares
from ...linalg.kernels import Radial, in_typical_distances
from .recipes import Recipe

# A wide bell, which bends a linear fit gently, and a little of a sharp peak for local detail.
_GAMMA, _ROUGHNESS = 0.1, 6e-4
# From the rounding in G, to where nothing is left of the fit. G's diagonal is under 1.
_PENALTIES = 10 ** np.arange(-9.5, 4.1, 0.25)[:, None]
_INVERTED_DIRECTLY = 48


@dataclass(frozen=True, eq=False)
class LinearRidge(Fitted):
    affine: Affine

    def values(self, rows: Array, n_components: int | None = None) -> Array:
        return self.affine(rows)

    def needs(self, count: int) -> Array:
        return np.asarray(self.affine.matrix.any(axis=1))


@dataclass(frozen=True, eq=False)
class KernelRidge(Fitted):
    kernel: Radial
    coefficients: Array  # (n,)
    intercept: float

    def values(self, rows: Array, n_components: int | None = None) -> Array:
        """(m, 2) the prediction, and the row's distance from the centre over the farthest seen."""

        def of_block(similarities: Array, reach: Array) -> Array:
            return np.column_stack([similarities @ self.coefficients + self.intercept, reach])

        return self.kernel.in_blocks(rows, of_block)

    def needs(self, count: int) -> Array:
        return np.asarray(self.kernel.scaling.multiplier[0, 0] != 0)


class Ridge:
    """The regressions of some rows, after their steps and at one scaling."""

    def __init__(self, X: Array, weights: Array, recipe: Recipe) -> None:
        scaling, unit, Z = in_typical_distances(X, weights, as_scale(recipe.scale).x)
        self._kernel, self._products = Radial(scaling, unit, Z, _GAMMA, _ROUGHNESS), Z @ Z.T
        self._shares, self._roots = weights / weights.sum(), np.sqrt(weights)
        self._null = np.sqrt(self._shares)
        self._large = 4 * weights.sum()  # beyond the trace of either G

    def judged(self, Y: Array, linear: bool) -> tuple[float, float]:
        """λ of the greatest marginal likelihood; and the log of an error, to rank recipes by.

        That is the mean of two: the likelihood's own, and that of leaving out each row.
        """
        values, vectors = np.linalg.eigh(self._centred(linear)[0])
        values, vectors = np.maximum(values[:-1], 0), vectors[:, :-1]
        parts, inverses = vectors.T @ (self._roots[:, None] * Y), 1 / (values + _PENALTIES)
        logs = np.log(inverses @ squares(parts) + np.finfo(float).tiny)
        logs -= np.log(inverses).mean(axis=1)
        best = logs.argmin()
        errors = vectors @ (inverses[best, :, None] * parts)
        errors /= (vectors**2 @ inverses[best])[:, None]
        left_out = np.log(squares(errors).sum() + np.finfo(float).tiny)
        return float(_PENALTIES[best, 0]), float(logs[best] + left_out) / 2

    def fit(self, y: Array, linear: bool, penalty: float, units: Array) -> tuple[Fitted, float]:
        """The model, and its mean squared error on each unit left out."""
        matrix, means = self._centred(linear)
        diagonal(matrix)[...] += penalty
        root, mean = _inverse_of_lower(np.linalg.cholesky(matrix)), self._shares @ y
        alphas = (root @ (self._roots * (y - mean))) @ root
        null = self._null / np.sqrt(self._large + penalty)
        errors = alphas / (np.einsum("ij,ij->j", root, root) - null**2)
        for own in rows_by_label(units).values() if units.max() + 1 < len(units) else ():
            if len(own) > 1:
                block = root[:, own].T @ root[:, own] - np.outer(null[own], null[own])
                errors[own] = np.linalg.solve(block, alphas[own])
        mix = self._roots * alphas
        mix -= self._shares * mix.sum()
        model = (
            self._linear(mix, mean)
            if linear
            else KernelRidge(self._kernel, mix, mean - means @ mix)
        )
        return model, float(squares(errors) / squares(self._roots))

    def _linear(self, mix: Array, mean: float) -> LinearRidge:
        x, kernel = self._kernel.scaling, self._kernel
        slopes = (mix @ kernel.landmarks * x.multiplier[0] / kernel.unit).T
        variance = (x.squares / x.count)[0, 0]
        return LinearRidge(Affine(x.shift[0, 0], slopes, mean - x.mean[0, 0] @ slopes, variance))

    def _centred(self, linear: bool) -> tuple[Array, Array]:
        """H with its large eigenvalue, and the means of G's columns."""
        G = self._products.copy()
        if not linear:
            lengths = self._products.diagonal()
            G = self._kernel.of_products(G, lengths, lengths)
        means = self._shares @ G
        half = means - (means @ self._shares + self._large / squares(self._roots)) / 2
        G -= half
        G -= half[:, None]
        if np.ptp(self._roots) or self._roots[0] != 1:
            G *= np.outer(self._roots, self._roots)
        return G, means


def _inverse_of_lower(L: Array) -> Array:
    """In place, by halves: NumPy's own inverse cannot use the zeros, and takes thrice as long."""
    half = len(L) // 2
    if len(L) <= _INVERTED_DIRECTLY:
        L[...] = np.linalg.inv(L)
    else:
        first, second = _inverse_of_lower(L[:half, :half]), _inverse_of_lower(L[half:, half:])
        L[half:, :half] = -second @ (L[half:, :half] @ first)
    return L
