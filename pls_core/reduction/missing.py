"""The classical NIPALS iteration over the observed cells only."""

from dataclasses import dataclass, replace

import numpy as np

from ..core.errors import warn
from ..linalg import tolerances
from ..linalg.arrays import Array, NonFinite, ratio
from ..linalg.eigen import dominant_vectors, leading_eigenpairs
from ..linalg.standardise import Scale, Scaling, standardise
from .projection import Projection

_MOST_ITERATIONS = 5000
_STEPS_BETWEEN_LEAPS = 8
_LONGEST_LEAP = 0.05


@dataclass(frozen=True)
class Observed:
    """The rows that have weight, with NaN for their missing cells."""

    x: Scaling
    y: Scaling
    X: Array
    Y: Array  # standardised
    weights: Array

    @classmethod
    def of(cls, X: Array, Y: Array, weights: Array, scale: Scale) -> "Observed":
        if np.isinf(X).any():
            raise NonFinite
        used = weights > 0
        X, weights = np.asarray(X[used], dtype=float), weights[used]
        standard, y = standardise(Y[None, used], weights[None, None], scale.y)
        return cls(observed_scaling(X, weights, scale.x), y, X, standard[0], weights)

    def filled_with_means(self) -> "Observed":
        means = (self.x.shift + self.x.mean)[0]
        return replace(self, X=np.where(np.isnan(self.X), means, self.X))

    def components(self, most: int, supervised: bool = True) -> Projection:
        x, y, X, weights = self.x, self.y, self.X, self.weights
        seen = ~np.isnan(X) * 1.0
        Z, Y = np.where(seen, x.apply(X), 0.0), self.Y.copy()
        most = min(most, len(X) - 1, int(np.count_nonzero(x.multiplier)))
        rotations, loadings, iterated = np.empty((3, most, X.shape[1]))
        y_loadings, (energies, removed) = np.empty((most, Y.shape[1])), np.empty((2, most))
        count, left = 0, x.size.item()
        while count < most and left > tolerances.NOISE**2 * x.size.item():
            if supervised and (weights @ Y**2).sum() <= tolerances.NOISE**2 * y.size.item():
                break
            w, t = _component(Z, seen, Y if supervised else Z, weights, not supervised)
            energy = weights @ t**2
            if not energy > tolerances.NOISE**2 * x.size.item():
                break
            loading, y_loading = _regress(Z, seen, t, weights), (weights * t) @ Y / energy
            Z -= np.outer(t, loading) * seen
            Y -= np.outer(t, y_loading)
            rotation = w - (loadings[:count] @ w) @ rotations[:count]
            length = np.linalg.norm(rotation)
            before, left = left, (weights @ Z**2).sum()
            rotations[count], loadings[count] = rotation / length, loading * length
            y_loadings[count], energies[count] = y_loading * length, energy / length**2
            iterated[count], removed[count] = w, before - left
            count += 1
        found = Projection(x, y, rotations, loadings, y_loadings, energies, iterated, removed)
        return found.leading(count)


def observed_scaling(X: Array, weights: Array, power: float) -> Scaling:
    X = np.asarray(X, dtype=float)
    seen = ~np.isnan(X)
    shift = np.nan_to_num(X[seen.argmax(axis=0), np.arange(X.shape[1])])
    centred = np.where(seen, X - shift, 0.0)
    counts = weights @ seen
    mean = ratio(weights @ centred, counts)
    squares = weights @ ((centred - mean) * seen) ** 2
    total = np.full((1, 1), weights.sum())
    return scaling_of_observed(total, shift[None], mean[None], squares[None], counts[None], power)


def scaling_of_observed(
    total: Array, shift: Array, mean: Array, squares: Array, counts: Array, power: float
) -> Scaling:
    """From (B, 1) total weights and (B, p) moments. Each column's divisor counts its own cells."""
    x = Scaling.of(total[:, None], shift[:, None], mean[:, None], squares[:, None], power=0)
    divisors = np.sqrt(ratio(counts - (counts > 1), squares))[:, None]
    return x.keeping(divisors**power) if power else x


def _regress(Z: Array, seen: Array, scores: Array, weights: Array) -> Array:
    """The slope of each column's observed cells on the scores."""
    return ratio((weights * scores) @ Z, (weights * scores**2) @ seen)


def _component(
    Z: Array, seen: Array, target: Array, weights: Array, principal: bool
) -> tuple[Array, Array]:
    """A unit weight vector and its scores."""

    def step(u: Array) -> Array:
        w = _regress(Z, seen, u, weights)
        return ratio(w, float(np.linalg.norm(w)))

    def scores(w: Array) -> Array:
        return ratio(Z @ w, seen @ w**2)

    first = w = step(_start(Z * np.sqrt(weights)[:, None], target, np.sqrt(weights), principal))
    change = np.zeros(len(w))
    for count in range(1, _MOST_ITERATIONS):
        t = scores(w)
        settled = count > 1 and change @ change < tolerances.ITERATION_SETTLED**2
        if settled or target.shape[1] == 1:
            return w, t
        before, change = change, step(t if principal else target @ ((weights * t) @ target)) - w
        w = w + change
        if count % _STEPS_BETWEEN_LEAPS == 0:
            w = _leap(w, change, before)
    message = (
        "a component did not settle over the observed cells, so its first estimate "
        "is used; use fewer components, or drop what is mostly missing"
    )
    warn(UserWarning(message))
    return first, scores(first)


def _leap(w: Array, change: Array, before: Array) -> Array:
    """Where the changes shrink by a steady factor, go to the sum of their series (Aitken)."""
    overlap, size, earlier = change @ before, change @ change, before @ before
    if not (0 < overlap < earlier and overlap**2 > 0.9999 * size * earlier):
        return w
    w = w + change * min(overlap / (earlier - overlap), _LONGEST_LEAP / np.sqrt(size))
    return np.asarray(w / np.linalg.norm(w))


def _start(weighted: Array, target: Array, roots: Array, principal: bool) -> Array:
    """The answer with zeros in the missing cells: close, and independent of the rows' order."""
    if principal:
        return np.asarray(target @ _principal_direction(weighted))
    if target.shape[1] == 1:
        return target[:, 0]
    cross = (target.T * roots) @ weighted
    return np.asarray(target @ dominant_vectors((cross @ cross.T)[None])[0, 0])


def _principal_direction(table: Array) -> Array:
    """A unit vector. Not by an SVD, which can fail to converge on a much deflated table."""
    if len(table) < table.shape[1]:
        direction = _principal_direction(table.T) @ table
        return ratio(direction, float(np.linalg.norm(direction)))
    return np.asarray(leading_eigenpairs((table.T @ table)[None], 1)[1][0, 0])
