"""What a reduction finds."""

from dataclasses import dataclass, replace

import numpy as np

from ...linalg.arrays import Array


@dataclass(frozen=True)
class Components:
    """K components of each of B fits, in an operator's coordinates. Unfound ones are zeros."""

    directions: Array  # (B, K, d) b, of unit length
    loadings: Array  # (B, K, d) p = Z't / t't
    y_loadings: Array  # (B, K, q) q = Y't / t't
    energy: Array  # (B, K, 1) t't
    scores: Array | None  # (B, K, n) t = Z b for all rows, if the operator gave them
    counts: Array  # (B,) how many were found
    sound: Array  # (B,) False where the operator lacked the digits, and the fit must be redone
    weights: Array | None = None  # (B, K, p) w, where the directions do not give them
    leeway: Array | None = None  # (B, K) how much noise each fits, over what a dense w would

    def cut(self, counts: Array, sound: Array) -> "Components":
        """Zero, in place, what lies beyond these counts."""
        beyond = np.arange(self.energy.shape[1]) >= counts[:, None]
        for array in (self.directions, self.loadings, self.y_loadings, self.energy, self.scores):
            if array is not None:
                array[beyond] = 0
        return replace(self, counts=counts, sound=sound)
