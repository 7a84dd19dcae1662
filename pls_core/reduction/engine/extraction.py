"""What NIPALS and SIMPLS share: the buffers, the lifting, and the verdict on rank."""

from collections.abc import Callable

import numpy as np

from ...linalg import tolerances
from ...linalg.arrays import Array, squares
from ...linalg.operator import Operator
from ...linalg.rows import Rows
from .careful import Careful
from .components import Components
from .cross_product import CrossProduct, cross_product


class Extraction:
    """Up to `most` components of each of B fits. NumPy's floating-point warnings must be off.

    A `careful` run, on the rows themselves, does twice the work for all the digits that the
    data have. Components that resolve less than `floor` of the variance are dropped.
    """

    def __init__(
        self, operator: Operator, most: int, careful: bool = False, floor: float = 0.0
    ) -> None:
        self.operator, self._most, self._floor, self._found = operator, most, floor, 0
        self.full = False
        # Keeps powers of C in range.
        self._unit = unit = 1 / (np.sqrt(operator.x.size) * np.sqrt(operator.y.size))
        self._cross = operator.cross() * unit
        fits, q, self._d = self._cross.shape
        self._exact: Careful | None = None
        if careful and isinstance(operator, Rows):
            self._exact = Careful(operator, most, unit)
        self._directions = self.lifted_stack()
        self._loadings = np.empty((fits, most, self._d))
        self._covariances, self._energy = np.empty((fits, most, q)), np.empty((fits, most, 1))
        self._scores: Array | None = None

    def lifted_stack(self) -> Array:
        """Room for one lifted vector a component."""
        return np.empty((len(self._cross), self._most, self._d * self.operator.lifted_parts))

    def cross_product(self) -> CrossProduct:
        """Z'Y; or if q > d, for d mixes of the responses, in which `add` then gives Y't too."""
        return cross_product(self._cross, self.operator, self._most)

    @property
    def columns(self) -> Array:
        """(B, q, d) Z'Y for the responses themselves; in a careful run, for what is left of Y."""
        return self._exact.cross() if self._exact and self._found else self._cross

    def orthogonalised(self, w: Array) -> Array:
        """w - Σ_j (p_j'w) b_j, lifted. Over every j, so that b'S b_j = 0 holds at any k."""
        b, k = w if w.shape[2] > self._d else self.operator.lift(w), self._found
        if k:
            b = b - b[..., : self._d] @ self._loadings[:, :k].mT @ self._directions[:, :k]
        return b

    def add(self, b: Array, C: CrossProduct) -> tuple[Array, Array]:
        """Keep the component with scores t = Z b. Returns p = Z't / t't, and Y't."""
        k, d = self._found, self._d
        t: Array | None
        this = slice(None), slice(k, k + 1)
        if self._exact:
            b, Zt, t, tt, self._covariances[this] = self._exact.step(b, self._directions[:, :k])
        else:
            Zt, t = self.operator.scatter(b)
            tt = Zt @ b[..., :d].mT
        Yt = C.along_direction(b[..., :d])
        self._directions[this], self._energy[this] = b, tt
        if not self._exact:
            mixed = Yt.shape[2] < self._cross.shape[1]
            self._covariances[this] = b[..., :d] @ self._cross.mT if mixed else Yt
        if t is not None:
            if self._scores is None:
                self._scores = np.empty((len(t), self._most, t.shape[2]))
            self._scores[this] = t
        self._found, self.full = k + 1, k + 1 == self._most
        p = np.divide(Zt, tt, out=self._loadings[this])
        if self._exact and not (self._exact.unexplained[:, k] > tolerances.NOISE).any():
            self._pad()
        return p, Yt

    def _pad(self) -> None:
        """No fit has anything left to explain: the rest are copies that explain nothing."""
        stacks = self._directions, self._loadings, self._covariances, self._energy, self._scores
        for stack in stacks:
            if stack is not None:
                stack[:, self._found :] = stack[:, self._found - 1, None]
        self._covariances[:, self._found :], self.full = 0, True

    def refreshed(
        self, C: CrossProduct, deflated: Callable[[Array], Array] = np.asarray
    ) -> CrossProduct:
        """C itself; or in a careful run, `deflated` of Z' times what is left of Y."""
        return cross_product(deflated(self._exact.cross()), self.operator, 1) if self._exact else C

    def components(self) -> Components:
        """With directions of unit length, and without any that are only rounding."""
        operator, exact, energy, Yt = self.operator, self._exact, self._energy, self._covariances
        lengths, resolution = operator.measure(self._directions, energy)
        length, directions = np.sqrt(lengths), operator.lower(self._directions)
        directions /= length
        self._loadings *= length
        Yt /= length
        energy /= lengths
        if self._scores is not None:
            self._scores /= length
        # A component is real if its covariance with Y stands above the rounding in C and in Y.
        # That covariance cannot exceed the length of b, unless b is itself mere rounding.
        noise = (exact.unexplained if exact else 1.0) + np.sqrt(energy / operator.x.size)
        real = np.minimum(squares(Yt)[..., None], lengths) > (tolerances.NOISE * noise) ** 2
        if exact:
            real &= energy > operator.x.storage_noise
        if self._floor:
            real &= resolution > self._floor
        counts, sound = np.array([self._most] * len(Yt)), np.array([True] * len(Yt))
        y_loadings = Yt / (energy * self._unit)
        found = Components(
            directions, self._loadings, y_loadings, energy, self._scores, counts, sound
        )
        return _judged(found, operator, real, resolution > operator.resolved)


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
