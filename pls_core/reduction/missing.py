"""The classical NIPALS iteration over the observed cells only."""

import numpy as np

from ..estimator.errors import warn
from ..linalg import tolerances
from ..linalg.arrays import Array, NonFinite, ratio
from ..linalg.eigen import dominant_vectors
from ..linalg.standardise import Scaling, standardise
from .importance import top_variables, vip
from .method import Method
from .projection import Projection

_MOST_ITERATIONS = 5000
_STEPS_BETWEEN_LEAPS = 8
_LONGEST_LEAP = 0.05


def fit_observed(method: Method, X: Array, Y: Array, weights: Array, most: int) -> Projection:
    if np.isinf(X).any():
        raise NonFinite
    used = weights > 0
    X, Y, weights = np.asarray(X[used], dtype=float), Y[used], weights[used]
    seen = ~np.isnan(X)
    x = _observed_scaling(X, seen, weights, method.scale)
    standard, y = standardise(Y[None], weights[None, None], method.scale)
    if method.keep is not None and method.keep < X.shape[1]:
        pilot = _iterate(method, x, y, X, standard[0], weights, method.pilot_size(Y.shape[1]))
        x = x.keeping(top_variables(vip(pilot.weights, pilot.y_energy), method.keep))
    return _iterate(method, x, y, X, standard[0], weights, most)


def _observed_scaling(X: Array, seen: Array, weights: Array, scale: bool) -> Scaling:
    shift = np.nan_to_num(X[seen.argmax(axis=0), np.arange(X.shape[1])])
    centred = np.where(seen, X - shift, 0.0)
    counts = weights @ seen
    mean = ratio(weights @ centred, counts)
    squares = weights @ ((centred - mean) * seen) ** 2
    x = Scaling.of(
        np.full((1, 1, 1), weights.sum()),
        shift[None, None],
        mean[None, None],
        squares[None, None],
        scale=False,
    )
    # Each column's divisor counts its own observed cells.
    return x.keeping(np.sqrt(ratio(counts - (counts > 1), squares))) if scale else x


def _iterate(
    method: Method, x: Scaling, y: Scaling, X: Array, Y: Array, weights: Array, most: int
) -> Projection:
    seen = ~np.isnan(X) * 1.0
    Z, Y = np.where(seen, x.apply(X), 0.0), Y.copy()
    most = min(most, len(X) - 1, int(np.count_nonzero(x.multiplier)))
    rotations, loadings, iterated = np.empty((3, most, X.shape[1]))
    removed = np.empty(most)
    found = Projection(
        x, y, rotations, loadings, np.empty((most, Y.shape[1])), np.empty(most), iterated, removed
    )
    count, left = 0, x.size.item()
    while count < most and left > tolerances.NOISE**2 * x.size.item():
        if not method.principal and (weights @ Y**2).sum() <= tolerances.NOISE**2 * y.size.item():
            break
        w, t = _component(Z, seen, Z if method.principal else Y, weights, method.principal)
        energy = weights @ t**2
        if not energy > tolerances.NOISE**2 * x.size.item():
            break
        loading, y_loading = _regress(Z, seen, t, weights), (weights * t) @ Y / energy
        Z -= np.outer(t, loading) * seen
        Y -= np.outer(t, y_loading)
        rotation = w - (found.loadings[:count] @ w) @ found.rotations[:count]
        length = np.linalg.norm(rotation)
        before, left = left, (weights @ Z**2).sum()
        found.rotations[count], found.loadings[count] = rotation / length, loading * length
        found.y_loadings[count], found.energy[count] = y_loading * length, energy / length**2
        iterated[count], removed[count] = w, before - left
        count += 1
    return found.leading(count)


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
        if target.shape[1] == 1 or (
            count > 1 and change @ change < tolerances.ITERATION_SETTLED**2
        ):
            return w, t
        before, change = change, step(t if principal else target @ ((weights * t) @ target)) - w
        w = w + change
        if count % _STEPS_BETWEEN_LEAPS == 0:
            w = _leap(w, change, before)
    warn(
        UserWarning(
            "a component did not settle over the observed cells, so its first estimate "
            "is used; use fewer components, or drop what is mostly missing"
        )
    )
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
        return np.asarray(target @ np.linalg.svd(weighted, full_matrices=False)[2][0])
    if target.shape[1] == 1:
        return target[:, 0]
    cross = (target.T * roots) @ weighted
    return np.asarray(target @ dominant_vectors((cross @ cross.T)[None])[0, 0])
