"""NIPALS: each component is regressed out of X and Y before the next is sought.

    w = the dominant left singular vector of C
    b = w - Σ_j (p_j'w) b_j       so that t = Z b needs no deflated copy of Z
    p = Z't / t't,  q = Y't / t't
    C = C - (t't) p q'

The loop is in `kernel`; only the last line is particular to NIPALS.
"""

from ..linalg.arrays import Array
from ..linalg.operator import Operator
from .cross_product import CrossProduct


class Nipals:
    def __init__(self, operator: Operator, shape: tuple[int, int, int]) -> None:
        """`shape` is (fits, components, coordinates)."""

    def deflate(self, C: CrossProduct, loading: Array, covariance: Array) -> None:
        """`covariance` is Y't, that is (t't) q."""
        C.subtract(loading, covariance)

    def from_residuals(self, columns: Array) -> Array:
        """The deflated C, given Z' times what is left of Y."""
        return columns
