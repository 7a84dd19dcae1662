"""The PLS loop, once: for every algorithm, every operator and any batch of fits."""

import numpy as np

from ..linalg import tolerances
from ..linalg.arrays import Array, squares
from ..linalg.operator import Operator
from ..linalg.rows import Rows
from .careful import Careful
from .components import Components
from .cross_product import cross_product
from .nipals import Nipals
from .simpls import Simpls

ALGORITHMS: dict[str, type[Nipals] | type[Simpls]] = {"nipals": Nipals, "simpls": Simpls}


def extract(
    operator: Operator, most: int, algorithm: str, careful: bool = False, floor: float = 0.0
) -> Components:
    """Up to `most` components of each fit. NumPy's floating-point warnings must be off.

    A `careful` run, of one fit on its rows, does twice the work for all the digits that the
    data have. Components that resolve less than `floor` of the variance are dropped.
    """
    unit = 1 / (np.sqrt(operator.x.size) * np.sqrt(operator.y.size))  # keeps powers in range
    C = cross_product(operator.cross() * unit, operator, most)
    fits, q, d = C.columns.shape
    rule = (ALGORITHMS[algorithm] if q > 1 else Nipals)(operator, (fits, most, d))  # they agree
    exact = Careful(operator, most, unit) if careful and isinstance(operator, Rows) else None
    directions = np.empty((fits, most, d * operator.lifted_parts))
    loadings, covariances = np.empty((fits, most, d)), np.empty((fits, most, q))
    energy, all_scores = np.empty((fits, most, 1)), None
    # Against every earlier direction, so that b'S b_j = 0 holds to rounding at any k.
    passes = 2 if careful else 1

    for k in range(most):
        b, this = operator.lift(C.dominant()), np.s_[:, k : k + 1]
        earlier, against = directions[:, :k], loadings[:, :k].mT
        for _ in range(passes if k else 0):
            b = b - b[..., :d] @ against @ earlier
        scores: Array | None
        if exact:
            b, scattered, scores, tt, covariance = exact.step(b, earlier)
        else:
            scattered, scores = operator.scatter(b)
            tt, covariance = scattered @ b[..., :d].mT, C.along_direction(b[..., :d])
        directions[this], covariances[this], energy[this] = b, covariance, tt
        loading = np.divide(scattered, tt, out=loadings[this])
        if scores is not None:
            if all_scores is None:
                all_scores = np.empty((fits, most, scores.shape[2]))
            all_scores[this] = scores
        if k + 1 < most:
            rule.deflate(C, loading, covariance)
            if exact:
                C = cross_product(rule.from_residuals(exact.cross()), operator, 1)

    lengths, resolution = operator.measure(directions, energy)
    length, directions = np.sqrt(lengths), operator.lower(directions)
    directions /= length
    loadings *= length
    covariances /= length
    energy /= lengths
    if all_scores is not None:
        all_scores /= length
    # A component is real if its covariance with Y stands above the rounding in C and in Y.
    # That covariance cannot exceed the length of b, unless b is itself mere rounding.
    noise = (exact.unexplained if exact else 1.0) + np.sqrt(energy / operator.x.size)
    real = np.minimum(squares(covariances)[..., None], lengths) > (tolerances.NOISE * noise) ** 2
    if careful:
        real &= energy > operator.x.storage_noise
    found = Components(
        directions,
        loadings,
        covariances / (energy * unit),
        energy,
        all_scores,
        np.full(fits, most),
        np.ones(fits, bool),
    )
    return _judged(
        found,
        operator,
        real & (resolution > floor) if floor else real,
        resolution > tolerances.RESOLVED,
    )


def _judged(found: Components, operator: Operator, real: Array, resolved: Array) -> Components:
    """Cut each fit at its first unreal component, and mark the fits that lacked the digits."""
    places = np.arange(real.shape[1])[:, None]
    possible = places < operator.rank_bound()
    real &= possible
    if (real & resolved).all():
        return found
    counts = np.logical_and.accumulate(real, axis=1).sum(axis=(1, 2))
    # The first component to be dropped counts too: it may hide a direction too faint to resolve.
    judged = possible & (places <= counts[:, None, None]) & (operator.y.size > 0)
    return found.cut(counts, (resolved | ~judged).all(axis=(1, 2)))
