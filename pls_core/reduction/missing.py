"""Classical NIPALS for PLS and PCA with missing values: each regression uses the observed cells.

The start and the Aitken extrapolation are our own additions. They make the result independent of
the order of the rows, and shorten an iteration that can take thousands of steps.

References
----------
Nelson, Taylor and MacGregor (1996), "Missing data methods in PCA and PLS: score calculations with
incomplete observations", Chemometrics and Intelligent Laboratory Systems 35, 45-65.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..core.errors import warn
from ..linalg import tolerances
from ..linalg.arrays import Array, NonFiniteError, safe_divide, sum_of_squares
from ..linalg.eigen import dominant_eigenvectors, leading_eigenpairs
from ..linalg.standardise import ScalePowers, Scaling, standardise
from .projection import Projection

_MAX_ITERATIONS = 5000
_STEPS_BETWEEN_EXTRAPOLATIONS = 8
_MAX_EXTRAPOLATION = 0.05  # the furthest that one may move the unit vector w


@dataclass(frozen=True)
class IncompleteData:
    """Training rows of positive weight, with NaN for the missing values of X, and their scaling."""

    x: Scaling
    y: Scaling
    X: Array
    Y: Array  # standardised
    weights: Array

    @classmethod
    def from_arrays(
        cls, X: Array, Y: Array, weights: Array, scale: ScalePowers
    ) -> "IncompleteData":
        """Keep the rows of positive weight, and compute their scaling from the observed cells."""
        if np.isinf(X).any():
            raise NonFiniteError
        used = weights > 0
        X, weights = np.asarray(X[used], dtype=float), weights[used]
        standardised, y = standardise(Y[None, used], weights[None, None], scale.y)
        return cls(observed_scaling(X, weights, scale.x), y, X, standardised[0], weights)

    def impute_means(self) -> "IncompleteData":
        """Return a copy in which each missing value is replaced by its column's mean."""
        means = (self.x.shift + self.x.mean)[0]
        return replace(self, X=np.where(np.isnan(self.X), means, self.X))

    def nipals(self, max_components: int, supervised: bool = True) -> Projection:
        """Fit PLS, or PCA if not `supervised`, by NIPALS over the observed cells."""
        x, y, X, weights = self.x, self.y, self.X, self.weights
        is_missing = np.isnan(X)
        observed, missing = ~is_missing * 1.0, np.nonzero(is_missing)
        Z, Y = np.where(observed, x.apply(X), 0.0), self.Y.copy()
        K = min(max_components, len(X) - 1, int(np.count_nonzero(x.multiplier)))
        rotations, loadings, x_weights = np.empty((3, K, X.shape[1]))
        y_loadings = np.empty((K, Y.shape[1]))
        score_ss, explained_ss = np.empty((2, K))
        k, residual_ss = 0, x.trace.item()
        x_noise = tolerances.NOISE**2 * x.trace.item()
        while k < K and residual_ss > x_noise:
            if supervised and (weights @ Y**2).sum() <= tolerances.NOISE**2 * y.trace.item():
                break
            w, t = _iterate_component(Z, observed, Y if supervised else Z, weights, not supervised)
            tt = weights @ t**2
            if not tt > x_noise:
                break
            p, q = _column_slopes(Z, observed, t, weights), (weights * t) @ Y / tt
            Z -= t[:, None] * p
            Z[missing] = 0
            Y -= np.outer(t, q)
            previous_ss, residual_ss = residual_ss, weights @ sum_of_squares(Z)
            # The component is stored as for a direction b of unit length.
            b = w - (loadings[:k] @ w) @ rotations[:k]
            length = np.linalg.norm(b)
            rotations[k], loadings[k] = b / length, p * length
            y_loadings[k], score_ss[k] = q * length, tt / length**2
            x_weights[k], explained_ss[k] = w, previous_ss - residual_ss
            k += 1
        whole = Projection(x, y, rotations, loadings, y_loadings, score_ss, x_weights, explained_ss)
        return whole.first_components(k)


def observed_scaling(X: Array, weights: Array, power: float) -> Scaling:
    """Return the centring and scaling of each column of X, from its observed cells only."""
    X = np.asarray(X, dtype=float)
    observed = ~np.isnan(X)
    shift = np.nan_to_num(X[observed.argmax(axis=0), np.arange(X.shape[1])])  # first observed
    shifted = np.where(observed, X - shift, 0.0)
    counts = weights @ observed
    mean = safe_divide(weights @ shifted, counts)
    squares = weights @ ((shifted - mean) * observed) ** 2
    total = np.full((1, 1), weights.sum())
    return scaling_from_moments(total, shift[None], mean[None], squares[None], counts[None], power)


def scaling_from_moments(
    total: Array, shift: Array, mean: Array, squares: Array, counts: Array, power: float
) -> Scaling:
    """Return a scaling from the moments of columns that each have their own count of values.

    `total` (B, 1) is the weight of all the rows. The other arrays are (B, p).
    """
    x = Scaling.from_moments(
        total[:, None], shift[:, None], mean[:, None], squares[:, None], power=0
    )
    inverse_sd = np.sqrt(safe_divide(counts - (counts > 1), squares))[:, None]
    return x.select_variables(inverse_sd**power) if power else x


def _column_slopes(Z: Array, observed: Array, scores: Array, weights: Array) -> Array:
    """Return the slope of each column's observed cells on the scores, (p,)."""
    return safe_divide((weights * scores) @ Z, (weights * scores**2) @ observed)


def _iterate_component(
    Z: Array, observed: Array, target: Array, weights: Array, is_pca: bool
) -> tuple[Array, Array]:
    """Run the NIPALS iteration for one component, and return its unit weight vector and scores.

    `target` is Y for PLS, and Z itself for PCA. If the iteration does not converge, this warns
    and returns the first estimate.
    """

    def x_weights(u: Array) -> Array:
        """Return the slopes of the columns of Z on u, scaled to unit length."""
        w = _column_slopes(Z, observed, u, weights)
        return safe_divide(w, float(np.linalg.norm(w)))

    def x_scores(w: Array) -> Array:
        """Return the slope of each row's observed cells on w."""
        return safe_divide(Z @ w, observed @ w**2)

    first = w = x_weights(_initial_scores(Z, target, weights, is_pca))
    change = np.zeros(len(w))
    for iteration in range(1, _MAX_ITERATIONS):
        t = x_scores(w)
        converged = iteration > 1 and change @ change < tolerances.ITERATION_CONVERGED**2
        if converged or target.shape[1] == 1:  # one response needs no iteration
            return w, t
        u = t if is_pca else target @ ((weights * t) @ target)
        previous_change, change = change, x_weights(u) - w
        w = w + change
        if iteration % _STEPS_BETWEEN_EXTRAPOLATIONS == 0:
            w = _extrapolate(w, change, previous_change)
    message = (
        "a component did not settle over the observed cells, so its first estimate "
        "is used; use fewer components, or drop what is mostly missing"
    )
    warn(UserWarning(message))
    return first, x_scores(first)


def _extrapolate(w: Array, change: Array, previous_change: Array) -> Array:
    """Move w towards its limit by Aitken extrapolation, if its changes shrink geometrically."""
    overlap = change @ previous_change
    change_ss, previous_ss = change @ change, previous_change @ previous_change
    is_geometric = 0 < overlap < previous_ss and overlap**2 > 0.9999 * change_ss * previous_ss
    if not is_geometric:
        return w
    rest_of_series = overlap / (previous_ss - overlap)
    w = w + change * min(rest_of_series, _MAX_EXTRAPOLATION / np.sqrt(change_ss))
    return np.asarray(w / np.linalg.norm(w))


def _initial_scores(Z: Array, target: Array, weights: Array, is_pca: bool) -> Array:
    """Return the scores u (n,) that start NIPALS: the solution with zeros for missing values.

    They are close to the answer, and do not depend on the order of the rows.
    """
    if is_pca:
        return np.asarray(target @ _first_principal_direction(Z * np.sqrt(weights)[:, None]))
    if target.shape[1] == 1:
        return target[:, 0]
    cross = (target.T * weights) @ Z
    return np.asarray(target @ dominant_eigenvectors((cross @ cross.T)[None])[0, 0])


def _first_principal_direction(table: Array) -> Array:
    """Return the dominant right singular vector of a table, of unit length."""
    # Not by an SVD, which can fail to converge on a much deflated table.
    if len(table) < table.shape[1]:
        direction = _first_principal_direction(table.T) @ table
        return safe_divide(direction, float(np.linalg.norm(direction)))
    return np.asarray(leading_eigenpairs((table.T @ table)[None], 1)[1][0, 0])
