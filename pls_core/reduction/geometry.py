"""How the components of B fits lie in the space of the variables, in a few small matrices.

A classifier of the scores uses these to allow for the noise that the components have fitted. That
correction is our own, and `ScoreLDA` gives the reason for it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..linalg import tolerances
from ..linalg.arrays import Array, diagonal_view, safe_divide
from ..linalg.operator import Operator
from ..linalg.standardise import Scaling
from .projection import Components, Projection


@dataclass(frozen=True)
class Geometry:
    """The inner products and sums of squares of the K components of each of B fits."""

    overlaps: Array  # (B, K, K) b_i'b_j
    score_ss: Array  # (B, K) t't; zero for a component that was not found
    residual_ss: Array  # (B, K) the residual sum of squares of Z after 1, 2, … components
    y_loadings: Array  # (B, K, q)
    y_multiplier: Array  # (B, 1, q)
    n_variables: Array  # (B, 1) how many variables are in use
    dof_ratio: Array  # (B, K) as in `Components`

    @classmethod
    def from_components(cls, operator: Operator, components: Components) -> "Geometry":
        """Return the geometry of a batch of components that are in an operator's coordinates."""
        directions, loadings = components.directions, components.loadings
        images = operator.image(directions, components.scores)
        loading_images = images if loadings is directions else operator.metric(loadings)
        tt = components.score_ss[..., 0]
        return cls._from_arrays(
            operator.x,
            operator.y,
            operator.count_variables()[:, 0],
            directions @ images.mT,
            tt,
            tt * np.vecdot(loadings, loading_images),
            components.y_loadings,
            np.ones(tt.shape) if components.dof_ratio is None else components.dof_ratio,
        )

    @classmethod
    def from_projections(cls, models: Sequence[Projection], max_components: int) -> "Geometry":
        """Return the geometry of some projections, each padded with zeros to `max_components`."""

        def single_geometry(model: Projection) -> Geometry:
            """Return the geometry of one projection, as a batch of one."""
            dof_ratio = np.ones(len(model)) if model.dof_ratio is None else model.dof_ratio
            stacks = (
                model.rotations,
                model.score_ss,
                model.x_explained_ss,
                model.y_loadings,
                dof_ratio,
            )
            n_lacking = max_components - len(model)
            b, *rest = (
                np.concatenate([stack, np.zeros((n_lacking, *stack.shape[1:]))])[None]
                for stack in stacks
            )
            n_variables = np.count_nonzero(model.x.multiplier, axis=2)
            return cls._from_arrays(model.x, model.y, n_variables, b @ b.mT, *rest)

        fields = zip(*(vars(single_geometry(model)).values() for model in models))
        return cls(*map(np.concatenate, fields))

    @classmethod
    def _from_arrays(
        cls,
        x: Scaling,
        y: Scaling,
        n_variables: Array,
        overlaps: Array,
        score_ss: Array,
        explained_ss: Array,
        y_loadings: Array,
        dof_ratio: Array,
    ) -> "Geometry":
        """Assemble a geometry, and compute its residual sums of squares from the explained ones."""
        diagonal_view(overlaps)[...] = (
            1 + tolerances.MIN_RESOLUTION
        )  # positive definite, despite rounding
        residual_ss = x.trace[:, 0] - explained_ss.cumsum(axis=1)
        residual_ss *= residual_ss > tolerances.ZERO_EIGENVALUE * x.trace[:, 0]
        n_fits = len(residual_ss)
        n_variables = np.broadcast_to(n_variables, (n_fits, 1))
        y_multiplier = np.broadcast_to(y.multiplier, (n_fits, *y.multiplier.shape[1:]))
        return cls(
            overlaps, score_ss, residual_ss, y_loadings, y_multiplier, n_variables, dof_ratio
        )

    def __getitem__(self, fits: Array | slice) -> "Geometry":
        """Return the geometry of some of the fits."""
        return Geometry(*(array[fits] for array in vars(self).values()))

    @property
    def n_found(self) -> Array:
        """How many of the first 1, 2, … K components each fit really found, (B, K)."""
        return np.asarray((self.score_ss > 0).cumsum(axis=1))

    def dual_class_means(self, means: Array, responses: Array | None, shares: Array) -> Array:
        """Return the class means (B, G, K) of the dual coefficients a, where a direction is Z'a.

        `means` are the class means of the scores, `responses` (G, q) the coding of the classes, or
        None for principal components, and `shares` the proportions of the classes.

        For principal components a = t / t't. NIPALS has w ∝ Z'u, where u is what the earlier
        components leave of Y, times q; and the directions are B = WR. SIMPLS is close to that.
        """
        if responses is None:
            return means * safe_divide(1.0, self.score_ss)[:, None]
        Y = (responses - shares[:, None] @ responses) * self.y_multiplier
        QQt = self.y_loadings @ self.y_loadings.mT
        R = np.linalg.cholesky(self.overlaps).mT
        u = Y @ self.y_loadings.mT - means @ np.triu(QQt, 1)
        factors = safe_divide(diagonal_view(R) * self.dof_ratio, self.score_ss * diagonal_view(QQt))
        return np.asarray(u * factors[:, None] @ R)


def residual_ss_within_units(
    model: Projection, deviations: Array, score_deviations: Array, max_components: int
) -> Array:
    """Return the residual sum of squares within units of X, after 1, 2, … components.

    `deviations` (n, p) are the rows less their unit's mean, and `score_deviations` (n, K) are the
    same for their scores. The result is (max_components,).
    """
    Z, T, P = deviations * model.x.multiplier[0], score_deviations[:, : len(model)], model.loadings
    # ‖Z - TP‖² = ‖Z‖² + ‖TP‖² - 2 <Z, TP>, where each component adds to the last two terms.
    products = (T.T @ T) * (P @ P.T)
    added_fitted_ss = (np.tril(products) + np.tril(products, -1)).sum(axis=1)
    changes = np.zeros(max_components)
    changes[: len(model)] = added_fitted_ss - 2 * np.vecdot(T.T @ Z, P)
    return np.asarray(np.maximum(np.vdot(Z, Z) + changes.cumsum(), 0))
