"""The PLS loop, once: for every algorithm, every operator and any batch of fits."""

import numpy as np

from ..linalg import tolerances
from ..linalg.arrays import Array, squares
from ..linalg.operator import Operator
from ..linalg.rows import Rows
from .components import Components
from .cross_product import cross_product
from .nipals import Nipals
from .simpls import Simpls

ALGORITHMS: dict[str, type[Nipals] | type[Simpls]] = {"nipals": Nipals, "simpls": Simpls}


def extract(operator: Operator, most: int, algorithm: str, careful: Rows | None = None,
            floor: float = 0.0) -> Components:
    """Up to `most` components of each fit. NumPy's floating-point warnings must be off.

    `careful` is the operator again if C is to be rebuilt from the residuals at every step: half
    as much work again, for all the digits that the data have. Components that resolve less than
    `floor` of the variance are dropped.
    """
    unit = 1 / (np.sqrt(operator.x.size) * np.sqrt(operator.y.size))  # keeps powers in range
    C = cross_product(operator.cross() * unit, operator, most)
    fits, q, d = C.columns.shape
    rule = (ALGORITHMS[algorithm] if q > 1 else Nipals)(operator, (fits, most, d))  # they agree
    loadings, y_loadings = np.empty((fits, most, d)), np.empty((fits, most, q))
    energy, all_scores = np.empty((fits, most, 1)), None
    unexplained: Array | float = 1.0
    if careful:
        residuals, unexplained = careful.Y * unit, np.ones((fits, most, 1))

    for k in range(most):
        b = operator.lift(C.dominant())
        if k == 0:
            directions = np.empty((fits, most, b.shape[2]))
        else:
            earlier, against = directions[:, :k], loadings[:, :k].mT
            for _ in range(2):  # twice, so that b'S b_j = 0 holds to rounding at any k
                b = b - b[..., :d] @ against @ earlier
        scattered, scores = operator.scatter(b)
        image = b[..., :d]
        tt = scattered @ image.mT
        y_loading = C.along_direction(image) / tt

        this = np.s_[:, k:k + 1]
        directions[this], y_loadings[this], energy[this] = b, y_loading, tt
        np.divide(scattered, tt, out=loadings[this])
        if scores is not None:
            if all_scores is None:
                all_scores = np.empty((fits, most, scores.shape[2]))
            all_scores[this] = scores
        if k + 1 == most:
            break
        rule.deflate(C, scattered, y_loading)
        if careful and scores is not None and isinstance(unexplained, np.ndarray):
            residuals -= y_loading.mT * scores
            weighted = careful.weigh(residuals)
            left = np.vecdot(weighted, residuals).sum(axis=1, keepdims=True)
            unexplained[:, k + 1] = np.sqrt(left * operator.x.size[:, 0])
            C = cross_product(rule.from_residuals(careful.transposed(weighted)), operator, 1)

    # A component is real if its covariance with Y stands above the rounding in C and in Y.
    lengths, resolution = operator.measure(directions, energy)
    length, variance = np.sqrt(lengths), energy / lengths
    covariance = np.sqrt(squares(y_loadings))[..., None] * energy / length
    noise = tolerances.NOISE * (unexplained + np.sqrt(variance / operator.x.size))
    possible = np.arange(most)[:, None] < operator.rank_bound()
    real = (covariance > noise) & possible
    resolved = resolution > tolerances.RESOLVED
    if floor:
        real &= resolution > floor
    found = Components(operator.lower(directions), loadings, y_loadings, variance, all_scores,
                       np.full(fits, most), resolved.all(axis=(1, 2)))
    np.divide(found.directions, length, out=found.directions)
    loadings *= length
    y_loadings *= length / unit
    if all_scores is not None:
        all_scores /= length
    if real.all() and found.sound.all():
        return found
    counts = np.logical_and.accumulate(real, axis=1).sum(axis=(1, 2))
    # The first component to be dropped counts too: it may hide a direction too faint to resolve.
    judged = possible & (np.arange(most)[:, None] <= counts[:, None, None]) & (operator.y.size > 0)
    return found.cut(counts, (resolved | ~judged).all(axis=(1, 2)))
