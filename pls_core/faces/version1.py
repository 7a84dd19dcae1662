"""A recogniser saved in format version 1. It answers as it did, and cannot be changed."""

from dataclasses import dataclass

import numpy as np

from ..core.learner import Fitted
from ..linalg.arrays import Array, ratio, squares


@dataclass(frozen=True, eq=False)
class Cosines(Fitted):
    """People as directions in a space of whitened scores, and one threshold on the cosine."""

    descriptor: str
    mean: Array  # (p,)
    whitening: Array  # (p, K)
    people: Array  # (G, K) of unit length
    rejects: bool  # whether strangers were to be turned away
    threshold: float | None

    def values(self, rows: Array, n_components: int | None = None) -> Array:
        scores = (rows - self.mean) @ self.whitening
        cosines = ratio(scores, np.sqrt(squares(scores))[:, None]) @ self.people.T
        return np.where(np.ptp(rows, axis=1, keepdims=True) > 0, cosines, -1.0)
