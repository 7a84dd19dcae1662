"""SIMPLS (de Jong 1993): each direction maximises the covariance under b_k'S b_j = 0.

    b = the dominant left singular vector of C
    p = Z't / t't,  q = Y't / t't
    v = p, made orthonormal to the earlier v
    C = C - v v'C

The loop is in `kernel`. Its correction of b changes only rounding here, because C is already
orthogonal to every p.
"""

import numpy as np

from ..linalg.arrays import Array
from ..linalg.operator import Operator
from .cross_product import CrossProduct


class Simpls:
    def __init__(self, operator: Operator, shape: tuple[int, int, int]) -> None:
        fits, most, self._d = shape
        self._operator, self._found = operator, 0
        self._basis = np.empty((fits, most, self._d * operator.lifted_parts))  # the v, lifted

    def deflate(self, C: CrossProduct, loading: Array, covariance: Array) -> None:
        operator = self._operator
        v = operator.lift(loading)
        earlier = self._basis[:, : self._found]
        for _ in range(2):  # once is not enough when p is nearly in their span
            v = v - v[..., : self._d] @ operator.lower(earlier).mT @ earlier
        v /= np.sqrt(v[..., : self._d] @ operator.lower(v).mT)
        self._basis[:, self._found] = v[:, 0]
        self._found += 1
        image = v[..., : self._d]
        C.subtract(operator.lower(v), C.along(image), image)

    def from_residuals(self, columns: Array) -> Array:
        basis = self._basis[:, : self._found]
        return np.asarray(columns - columns @ basis.mT @ basis)
