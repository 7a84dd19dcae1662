"""What PLS and PLSDA share: their settings, weights and variable importance."""

import numpy as np

from ..estimator.base import State
from ..estimator.parameters import require, require_choice, require_count
from ..linalg.arrays import Array
from .importance import vip
from .kernel import ALGORITHMS
from .method import Method
from .supervised import Supervised


class PartialLeastSquares(Supervised[State]):
    algorithm: str
    keep: int | None

    @property
    def _method(self) -> Method:
        return Method(self.algorithm, self.scale, self.keep)

    def _check_parameters(self) -> None:
        super()._check_parameters()
        require_choice("algorithm", self.algorithm, ALGORITHMS)
        if self.keep is not None:
            require_count("keep", self.keep)
        require(
            self.missing != "skip" or self.algorithm == "nipals",
            "algorithm",
            self.algorithm,
            '"nipals" when missing="skip"',
        )

    @property
    def x_weights_(self) -> Array:
        """(p, K) the unit vectors w. For SIMPLS they are the rotations."""
        return self.x_rotations_ if self.algorithm == "simpls" else self._projection.weights.T

    @property
    def vip_(self) -> Array:
        """(p,) variable importance in projection. Its mean square is 1."""
        return vip(self._projection.weights, self._projection.y_energy)

    @property
    def support_(self) -> Array:
        """(p,) True for the variables in use: those that vary and, with `keep`, were kept."""
        return np.asarray(self._projection.x.multiplier[0, 0] > 0)
