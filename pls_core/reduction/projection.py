"""One fitted reduction, in the user's variables: all that is needed to score new rows."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..core.learner import Fitted
from ..linalg import blocks, memory, tolerances
from ..linalg.affine import Affine
from ..linalg.arrays import Array, NonFinite, Source, ratio
from ..linalg.operator import Operator
from ..linalg.standardise import Scaling
from .engine.components import Components


@dataclass(frozen=True)
class Projection:
    x: Scaling
    y: Scaling
    rotations: Array  # (K, p) b
    loadings: Array  # (K, p)
    y_loadings: Array  # (K, q), for the standardised Y
    energy: Array  # (K,) t't
    iterated: Array | None = None  # (K, p) the weights w, if they are sparse or cells were missing
    removed: Array | None = None  # (K,) the part of Z'Z's trace that each of its steps removed
    skips: bool = False  # whether new rows may have missing cells
    leeway: Array | None = None  # (K,) as in `Components`; needed only while fitting

    @classmethod
    def each_of(cls, operator: Operator, found: Components) -> list["Projection"]:
        loadings = rotations = operator.in_variables(found.directions)
        if found.loadings is not found.directions:
            loadings = operator.in_variables(found.loadings)
        projections = []
        for fit, k in enumerate(found.counts.tolist()):
            x, y, b = operator.x.of_fit(fit), operator.y.of_fit(fit), rotations[fit, :k]
            p = b if loadings is rotations else loadings[fit, :k]
            q, energy = found.y_loadings[fit, :k], found.energy[fit, :k, 0]
            w = None if found.weights is None else found.weights[fit, :k]
            leeway = None if found.leeway is None else found.leeway[fit, :k]
            projections.append(cls(x, y, b, p, q, energy, w, leeway=leeway))
        return projections

    def __len__(self) -> int:
        return len(self.rotations)

    def leading(self, k: int) -> "Projection":
        """The first k components."""
        names = ("rotations", "loadings", "y_loadings", "energy", "iterated", "removed")
        stacks = {name: stack for name in names if (stack := getattr(self, name)) is not None}
        # Copies let the rest be freed; a stack that serves twice stays one.
        copies = {id(stack): stack[:k].copy() for stack in stacks.values()}
        return replace(self, **{name: copies[id(stack)] for name, stack in stacks.items()})

    def orient(self, scores: Array | None) -> None:
        """Make the largest entry of each rotation positive, in place. Of equals, the first."""
        high, low = self.rotations.max(axis=1), -self.rotations.min(axis=1)
        signs = np.sign(high - low)
        for k in (np.abs(high - low) <= 1e3 * tolerances.TIE * high).nonzero()[0]:
            largest = np.abs(self.rotations[k]) >= high[k] * (1 - 2e3 * tolerances.TIE)
            signs[k] = np.sign(self.rotations[k, largest.argmax()])
        arrays = (self.rotations, self.loadings, self.y_loadings, self.iterated, scores)
        for array in {id(array): array for array in arrays if array is not None}.values():
            array *= signs[:, None]

    @cached_property
    def weights(self) -> Array:
        """(K, p) NIPALS's w: the orthonormal basis of the growing span of the rotations."""
        return orthonormalised(self.rotations) if self.iterated is None else self.iterated

    @property
    def x_energy(self) -> Array:
        """(K,) how much of the trace of Z'Z each component explains."""
        if self.removed is not None:
            return self.removed
        return np.asarray(self.energy * np.vecdot(self.loadings, self.loadings))

    @property
    def y_energy(self) -> Array:
        return np.asarray(self.energy * np.vecdot(self.y_loadings, self.y_loadings))

    @cached_property
    def y_slopes(self) -> Array:
        """(K, q) the y loadings in the units of y."""
        return np.asarray(self.y_loadings * ratio(1.0, self.y.multiplier[0]))

    @property
    def y_mean(self) -> Array:
        return np.asarray((self.y.shift + self.y.mean)[0, 0])

    @property
    def x_mean(self) -> Array:
        return np.asarray((self.x.shift + self.x.mean)[0, 0])

    def coefficients(self, k: int | None = None) -> Array:
        """(q, p) in the user's units."""
        return np.asarray(self.y_slopes[:k].T @ self.rotations[:k] * self.x.multiplier[0])

    def scores(self, X: Array, k: int | None = None) -> Array:
        """(m, k)"""
        if self.skips and np.isnan(X).any():
            return blocks.stack_blocks(X, self._scores_of_observed, cells=memory.BLOCK // 4)[:, :k]
        return (self._to_scores if k is None or k >= len(self) else self._scorer(k))(X)

    def predict(self, X: Array, k: int | None = None) -> Array:
        """(m, q)"""
        if self.skips and np.isnan(X).any():
            return np.asarray(self.scores(X, k) @ self.y_slopes[:k] + self.y_mean)
        affine = self._to_responses if k is None or k >= len(self) else self._predictor(k)
        return affine(X)

    @cached_property
    def _to_scores(self) -> Affine:
        return self._scorer(None)

    @cached_property
    def _to_responses(self) -> Affine:
        return self._predictor(None)

    def _scorer(self, k: int | None) -> Affine:
        return self._affine(self.rotations[:k] * self.x.multiplier[0], 0.0)

    def _predictor(self, k: int | None) -> Affine:
        return self._affine(self.coefficients(k), self.y_mean)

    def _affine(self, rows: Array, constant: Array | float) -> Affine:
        shift, mean = self.x.shift[0, 0], self.x.mean[0, 0]
        return Affine(shift, rows.T, constant - rows @ mean, (self.x.squares / self.x.count)[0, 0])

    def _scores_of_observed(self, X: Array) -> Array:
        """Classical NIPALS: regress the observed cells on each w in turn, and deflate them."""
        if np.isinf(X).any():
            raise NonFinite
        seen = ~np.isnan(X) * 1.0
        left = np.where(seen, self.x.apply(X), 0.0)
        weights = self.weights
        # w_k - Σ_j (p_j'w_k) b_j for every k: the rotations before they are given unit length.
        unscaled = weights - np.tril(weights @ self.loadings.T, -1) @ self.rotations
        lengths = np.linalg.norm(unscaled, axis=1)
        scores = np.empty((len(X), len(self)))
        for k, (w, loading) in enumerate(zip(weights, self.loadings)):
            scores[:, k] = ratio(left @ w, seen @ w**2) / lengths[k]
            left -= scores[:, k, None] * loading * seen
        return scores


@dataclass(frozen=True, eq=False)
class Reduction(Fitted):
    """A projection, and the scores (n, K) of its training rows where they are kept."""

    projection: Projection
    scores: Array | None = None

    @property
    def n_components(self) -> int:
        return len(self.projection)

    def needs(self, count: int) -> Array:
        return np.asarray((self.projection.rotations * self.projection.x.multiplier[0]).any(axis=0))

    def scores_of(self, X: Source) -> Array:
        """Of the training rows, which are X."""
        if self.scores is not None:
            return self.scores
        if blocks.is_dask(X):
            return blocks.stack_blocks(X, self.projection.scores)
        return self.projection.scores(X)


def orthonormalised(rows: Array) -> Array:
    """Gram–Schmidt on the rows of each (K, p) matrix."""
    basis, triangle = np.linalg.qr(rows.mT)
    return np.asarray(basis.mT * np.sign(np.diagonal(triangle, axis1=-2, axis2=-1))[..., None])
