"""Which variables matter."""

import numpy as np

from ..linalg import tolerances
from ..linalg.arrays import Array, ratio
from .projection import Projection


def vip(weights: Array, y_energy: Array, count: int = 1) -> Array:
    """Variable importance in projection, from unit weights (…, K, p) and the Y they explain.

    The squares sum to `count`, the number of variables in use, which a mere ranking can omit.
    """
    shares = ratio(y_energy, y_energy.sum(axis=-1, keepdims=True))
    return np.asarray(np.sqrt(count * (shares[..., None, :] @ weights**2)[..., 0, :]))


def top_variables(importance: Array, keep: int) -> Array:
    """Marks the highest `keep` along the last axis, and any that tie with the least of them."""
    least = np.partition(importance, -keep, axis=-1)[..., -keep, None]
    return np.asarray(importance >= least * (1 - tolerances.TIE))


def selectivity_ratio(model: Projection) -> Array:
    """(q, p) each variable's variance along the fitted response, over its remaining variance."""
    weighted = model.y_loadings.T * model.energy
    along = np.vecdot(weighted, model.y_loadings.T)[:, None]
    explained = ratio((weighted @ model.loadings) ** 2, along)
    total = (model.x.squares * model.x.multiplier**2)[0]
    return ratio(explained, np.maximum(total - explained, tolerances.NOISE * total))
