"""Linear and kernel ridge regression on a Gram matrix G, with held-out errors in closed form.

With H the centred G and P = (H + λI)⁻¹, the dual coefficients are α = Py, and a unit u left out of
the fit has the errors (P_uu)⁻¹ α_u. Rows enter times the roots r of their weights. H has r in its
null space; giving r a large eigenvalue instead takes the intercept out of P.

- The dual form: Saunders, Gammerman and Vovk (1998), "Ridge regression learning algorithm in dual
  variables", ICML.
- The held-out errors: An, Liu and Venkatesh (2007), "Fast cross-validation algorithms for least
  squares support vector machine and kernel ridge regression", Pattern Recognition.
- The choice of λ: MacKay (1992), "Bayesian interpolation", Neural Computation.
"""

from dataclasses import dataclass, replace

import numpy as np

from ...core.learner import Fitted
from ...core.parameters import as_scale
from ...linalg.arrays import Array, rows_by_label, sum_of_squares
from ...linalg.cholesky import inverse_cholesky_factor
from ...linalg.kernels import RadialKernel, scale_to_unit_distance
from ...linalg.shifted import AffineMap
from .recipes import Recipe

# A wide Gaussian, which bends a linear fit gently, and a little of a sharp peak for local detail.
_GAMMA, _ROUGHNESS = 0.1, 6e-4
# Once irrelevant variables no longer blur the distances, local detail is worth more.
_ROUGHNESS_WITH_RELEVANCE = 0.03
# From the rounding in G, to where nothing is left of the fit. G's diagonal is under 1.
_PENALTIES = 10 ** np.arange(-9.5, 4.1, 0.25)[:, None]
MIN_PENALTY = float(_PENALTIES.min())
_ROWS_FOR_GRADIENTS = 200


@dataclass(frozen=True, eq=False)
class LinearRidge(Fitted):
    """A fitted linear ridge regression."""

    affine: AffineMap

    def decision_values(self, rows: Array, n_components: int | None = None) -> Array:
        return self.affine(rows)

    def required_columns(self, n_columns: int) -> Array:
        """Return a mask of the columns whose coefficient is not zero."""
        return np.asarray(self.affine.matrix.any(axis=1))

    def squared_effects(self) -> Array:
        """Return (p,) the squared change in the outputs for one deviation of each variable."""
        return np.asarray(sum_of_squares(self.affine.matrix) * self.affine.variance)


@dataclass(frozen=True, eq=False)
class KernelRidge(Fitted):
    """A fitted kernel ridge regression."""

    kernel: RadialKernel
    coefficients: Array  # (n, q)
    intercept: Array  # (q,)

    def decision_values(self, rows: Array, n_components: int | None = None) -> Array:
        """Return each row's q predictions, and then its relative distance from the centre.

        That distance is 1 for the farthest training row.
        """

        def predict_block(similarities: Array, radius: Array) -> Array:
            return np.column_stack([similarities @ self.coefficients + self.intercept, radius])

        return self.kernel.apply_in_blocks(rows, predict_block)

    def required_columns(self, n_columns: int) -> Array:
        """Return a mask of the columns that count in the kernel's distances."""
        return np.asarray(self.kernel.scaling.multiplier[0, 0] != 0)

    def squared_effects(self) -> Array:
        """Return (p,) the squared change in the outputs for one deviation of each variable.

        It is the mean over some training rows, for the Gaussian part of the kernel.
        """
        Z, smooth = self.kernel.landmarks, replace(self.kernel, roughness=0.0)
        rows, total = Z[:: -(-len(Z) // _ROWS_FOR_GRADIENTS)], np.zeros(Z.shape[1])
        similarities = 1 + smooth.from_inner_products(
            rows @ Z.T, sum_of_squares(rows), sum_of_squares(Z)
        )
        for coefficients in self.coefficients.T:
            pulls = 2 * smooth.gamma * similarities * coefficients
            total += np.square(pulls @ Z - pulls.sum(axis=1, keepdims=True) * rows).mean(axis=0)
        return np.asarray(total * Z.var(axis=0))


def linear_ridge(kernel: RadialKernel, coefficients: Array, intercept: Array) -> LinearRidge:
    """Return the linear model of X that has these coefficients (p, q) on the standardised rows."""
    x = kernel.scaling
    slopes = coefficients * x.multiplier[0].T / kernel.unit
    variance = (x.squares / x.count)[0, 0]
    return LinearRidge(
        AffineMap(x.shift[0, 0], slopes, intercept - x.mean[0, 0] @ slopes, variance)
    )


@dataclass(frozen=True, eq=False)
class RidgeFit:
    """A fitted ridge regression, with its errors on the training rows."""

    model: LinearRidge | KernelRidge
    residuals: Array  # (n, q)
    held_out_errors: Array  # (n, q) with each unit left out in turn


class Ridge:
    """Solves linear and kernel ridge regressions on one set of preprocessed rows."""

    def __init__(
        self, X: Array, weights: Array, recipe: Recipe, relevance: Array | None = None
    ) -> None:
        """Scale the rows by the recipe and any relevance, and compute their inner products once."""
        scaling, unit, Z = scale_to_unit_distance(X, weights, as_scale(recipe.scale).x, relevance)
        roughness = _ROUGHNESS if relevance is None else _ROUGHNESS_WITH_RELEVANCE
        self.kernel = RadialKernel(scaling, unit, Z, _GAMMA, roughness)
        self._products = Z @ Z.T
        self._shares, self._root_weights = weights / weights.sum(), np.sqrt(weights)
        self._null_vector = np.sqrt(self._shares)  # r, at unit length
        self._null_eigenvalue = 4 * weights.sum()  # beyond the trace of either G

    def standardise(self, X: Array) -> Array:
        """Return any rows centred and scaled as this solver's own are."""
        return np.asarray(self.kernel.scaling.apply(X) / self.kernel.unit)

    def tune(self, Y: Array, recipe: Recipe) -> tuple[float, float]:
        """Return the penalty of greatest marginal likelihood, and a log error to rank recipes by.

        The log error is the mean of two: the likelihood's own, and that of leaving out each row.
        """
        values, vectors = np.linalg.eigh(self._centred_gram(recipe.has_linear_method)[0])
        values, vectors = np.maximum(values[:-1], 0), vectors[:, :-1]  # without the intercept's
        rotated = vectors.T @ (self._root_weights[:, None] * Y)
        inverses = 1 / (values + _PENALTIES)  # the eigenvalues of P, for each penalty

        # The negative log likelihood, with the variance profiled out: log y'Py - mean log eig P.
        criteria = np.log(inverses @ sum_of_squares(rotated) + np.finfo(float).tiny)
        criteria -= np.log(inverses).mean(axis=1)
        best = criteria.argmin()

        # Leaving out row i gives the error α_i / P_ii.
        errors = vectors @ (inverses[best, :, None] * rotated)
        errors /= (vectors**2 @ inverses[best])[:, None]
        log_press = np.log(sum_of_squares(errors).sum() + np.finfo(float).tiny)
        return float(_PENALTIES[best, 0]), float(criteria[best] + log_press) / 2

    def fit(self, Y: Array, linear: bool, penalty: float, units: Array) -> RidgeFit:
        """Fit a ridge regression of Y (n, q), and find its errors with each unit left out."""
        matrix, column_means = self._centred_gram(linear)
        factor = inverse_cholesky_factor(matrix, penalty)  # P = factor' factor
        y_mean, roots = self._shares @ Y, self._root_weights[:, None]
        alphas = factor.T @ (factor @ (roots * (Y - y_mean)))

        # The held-out errors need P without what is left of r in it, which is null null'.
        null = self._null_vector / np.sqrt(self._null_eigenvalue + penalty)
        errors = alphas / (np.einsum("ij,ij->j", factor, factor) - null**2)[:, None]
        if units.max() + 1 < len(units):  # some unit has several rows
            for rows in rows_by_label(units).values():
                if len(rows) > 1:
                    block = factor[:, rows].T @ factor[:, rows] - np.outer(null[rows], null[rows])
                    errors[rows] = np.linalg.solve(block, alphas[rows])

        dual = roots * alphas
        dual -= np.outer(self._shares, dual.sum(axis=0))
        model: LinearRidge | KernelRidge
        if linear:
            model = linear_ridge(self.kernel, self.kernel.landmarks.T @ dual, y_mean)
        else:
            model = KernelRidge(self.kernel, dual, y_mean - column_means @ dual)
        return RidgeFit(model, penalty * alphas / roots, errors / roots)

    def _centred_gram(self, linear: bool) -> tuple[Array, Array]:
        """Return the centred, weighted Gram matrix, and its column means before centring.

        The matrix is H, with the large eigenvalue in the direction of the intercept.
        """
        G = self._products.copy()
        if not linear:
            lengths = self._products.diagonal()
            G = self.kernel.from_inner_products(G, lengths, lengths)
        means = self._shares @ G
        roots = self._root_weights
        # Subtracting this from both rows and columns centres G and adds the large eigenvalue.
        offsets = means - (means @ self._shares + self._null_eigenvalue / sum_of_squares(roots)) / 2
        G -= offsets
        G -= offsets[:, None]
        if np.ptp(roots) or roots[0] != 1:
            G *= np.outer(roots, roots)
        return G, means
