"""SIMPLS (de Jong 1993): each direction maximises the covariance under b_k'S b_j = 0.

That holds when b is orthogonal to every earlier loading p, so C = Z'Y is projected off them.
"""

import numpy as np

from ..linalg.arrays import Array
from .engine.components import Components
from .engine.extraction import Extraction


def simpls(run: Extraction) -> Components:
    C, V = run.cross_product(), _Basis(run)  # Z'Y, and no vectors yet
    while True:
        b = run.orthogonalised(C.dominant())  # this corrects only rounding
        p, _ = run.add(b, C)  # t = Z b,  p = Z't / t't,  q = Y't / t't
        if run.full:
            return run.components()
        v, image = V.add(p)  # p, made orthonormal to the earlier v
        C.subtract(v, C.along(image), image)  # C - v v'C
        C = run.refreshed(C, V.outside)


class _Basis:
    """An orthonormal basis of the loadings, lifted."""

    def __init__(self, run: Extraction) -> None:
        self._operator, self._vectors, self._found = run.operator, run.lifted_stack(), 0

    def add(self, loading: Array) -> tuple[Array, Array]:
        """The new vector, and its image under the metric."""
        operator, d, earlier = self._operator, loading.shape[2], self._vectors[:, : self._found]
        v = operator.lift(loading)
        for _ in range(2):  # once is not enough when p is nearly in their span
            v = v - v[..., :d] @ operator.lower(earlier).mT @ earlier
        v /= np.sqrt(v[..., :d] @ operator.lower(v).mT)
        self._vectors[:, self._found] = v[:, 0]
        self._found += 1
        return operator.lower(v), v[..., :d]

    def outside(self, columns: Array) -> Array:
        basis = self._vectors[:, : self._found]
        return np.asarray(columns - columns @ basis.mT @ basis)
