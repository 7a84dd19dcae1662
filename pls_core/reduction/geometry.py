"""How the components of B fits lie in the space of the variables, in a few small matrices."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..linalg import tolerances
from ..linalg.arrays import Array, diagonal, ratio
from ..linalg.operator import Operator
from ..linalg.standardise import Scaling
from .engine.components import Components
from .projection import Projection


@dataclass(frozen=True)
class Geometry:
    overlaps: Array  # (B, K, K) b_i'b_j
    energy: Array  # (B, K) t't; zero for a component that was not found
    left: Array  # (B, K) the trace of Z'Z that the first 1, 2, … components leave
    y_loadings: Array  # (B, K, q)
    y_multiplier: Array  # (B, 1, q)
    variables: Array  # (B, 1) how many are in use
    leeway: Array  # (B, K) as in `Components`

    @classmethod
    def of(cls, operator: Operator, found: Components) -> "Geometry":
        images = operator.metric(found.directions)
        same = found.loadings is found.directions
        lengths = np.vecdot(found.loadings, images if same else operator.metric(found.loadings))
        energy, overlaps = found.energy[..., 0], found.directions @ images.mT
        leeway = np.ones(energy.shape) if found.leeway is None else found.leeway
        stacks = energy, energy * lengths, found.y_loadings, leeway
        return cls._of(operator.x, operator.y, operator.variables()[:, 0], overlaps, *stacks)

    @classmethod
    def of_projections(cls, models: Sequence[Projection], most: int) -> "Geometry":
        def of_one(model: Projection) -> Geometry:
            leeway = np.ones(len(model)) if model.leeway is None else model.leeway
            stacks = model.rotations, model.energy, model.x_energy, model.y_loadings, leeway
            b, *rest = (
                np.concatenate([stack, np.zeros((most - len(model), *stack.shape[1:]))])[None]
                for stack in stacks
            )
            return cls._of(
                model.x, model.y, np.count_nonzero(model.x.multiplier, axis=2), b @ b.mT, *rest
            )

        return cls(*map(np.concatenate, zip(*(vars(of_one(model)).values() for model in models))))

    @classmethod
    def _of(
        cls, x: Scaling, y: Scaling, variables: Array, overlaps: Array, *stacks: Array
    ) -> "Geometry":
        energy, x_energy, slopes, leeway = stacks
        diagonal(overlaps)[...] = 1 + tolerances.RESOLVED  # positive definite, despite rounding
        left = x.size[:, 0] - x_energy.cumsum(axis=1)
        left *= left > tolerances.ZERO_EIGENVALUE * x.size[:, 0]
        variables = np.broadcast_to(variables, (len(left), 1))
        multiplier = np.broadcast_to(y.multiplier, (len(left), *y.multiplier.shape[1:]))
        return cls(overlaps, energy, left, slopes, multiplier, variables, leeway)

    def __getitem__(self, fits: Array | slice) -> "Geometry":
        return Geometry(*(array[fits] for array in vars(self).values()))

    @property
    def used(self) -> Array:
        """(B, K) how many of the first 1, 2, … components were found."""
        return np.asarray((self.energy > 0).cumsum(axis=1))

    def mixes(self, means: Array, responses: Array | None, shares: Array) -> Array:
        """(B, G, K) class means of a, where b = Z'a, from those of the scores and the responses.

        For principal components a = t / t't. NIPALS has w ∝ Z'u, where u is what the earlier
        components leave of Y, times q; and the directions are B = WR. SIMPLS is close to that.
        """
        if responses is None:
            return means * ratio(1.0, self.energy)[:, None]
        Y = (responses - shares[:, None] @ responses) * self.y_multiplier
        among, R = self.y_loadings @ self.y_loadings.mT, np.linalg.cholesky(self.overlaps).mT
        u = Y @ self.y_loadings.mT - means @ np.triu(among, 1)
        factors = ratio(diagonal(R) * self.leeway, self.energy * diagonal(among))
        return np.asarray(u * factors[:, None] @ R)


def left_within(model: Projection, gaps: Array, score_gaps: Array, most: int) -> Array:
    """(most,) sums of squares that 1, 2, … components leave of these differences between rows."""
    Z, T, P = gaps * model.x.multiplier[0], score_gaps[:, : len(model)], model.loadings
    among = (T.T @ T) * (P @ P.T)
    changes = np.zeros(most)
    changes[: len(model)] = (np.tril(among) + np.tril(among, -1)).sum(axis=1) - 2 * np.vecdot(
        T.T @ Z, P
    )
    return np.asarray(np.maximum(np.vdot(Z, Z) + changes.cumsum(), 0))
