"""Leading eigenvectors of symmetric, positive semi-definite matrices."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from . import costs, tolerances
from .arrays import Array, diagonal, squares
from .shifted import product_with

# Squaring stops when the other eigenvalues hold this share; _POLISH products then finish.
_SEPARATED = 0.015
_POLISH = 8
# Eigenvalues that these squarings have not separated go to a full decomposition.
_SQUARINGS_BETWEEN_CHECKS = (5, 2, 2, 2, 3)
# Two vectors at a time are the fewest that reveal a repeated eigenvalue. Wide blocks repay packing.
_NARROW, _WIDE, _MOST_FOR_NARROW = 2, 16, 64
_SPEEDING_UP = 2.5  # how much faster later steps gain digits than the first ones


def dominant_vectors(matrices: Array) -> Array:
    """(B, q, q) -> (B, 1, q), of unit length. Ties resolve the same way on every route."""
    fits, q, _ = matrices.shape
    if fits * (q * q + 25) < 1200 and math.isfinite(np.vdot(matrices, matrices)):
        values, vectors = np.linalg.eigh(matrices)
        if all(next_ < (1 - tolerances.TIE) * top for next_, top in values[:, -2:].tolist()):
            return vectors[:, None, :, -1]
    powers = _separated_powers(matrices)
    start = (diagonal(powers) * (1 - 1e-5 * np.arange(q))).argmax(axis=1)
    vectors = powers[np.arange(fits), start, None]
    for _ in range(_POLISH):
        vectors = vectors @ powers
    return np.asarray(vectors / np.sqrt(squares(vectors))[..., None])


def _separated_powers(matrices: Array) -> Array:
    """A power of each matrix that is nearly the projector on its dominant eigenvectors."""
    power = matrices / _traces(matrices)
    done, active = np.empty_like(power), np.arange(len(power))
    for squarings in _SQUARINGS_BETWEEN_CHECKS:
        for _ in range(squarings):
            power = power @ power
        power /= _traces(power)
        # With unit trace and a share e in the other eigenvalues, the squares sum to 1 - 2e.
        going = squares(power.reshape(len(power), -1)) < 1 - 2 * _SEPARATED
        remaining = np.count_nonzero(going)
        if not remaining and len(active) == len(done):
            return power
        if remaining < len(active):
            done[active[~going]] = power[~going]
            power, active = power[going], active[going]
            if not remaining:
                return done
    values, vectors = np.linalg.eigh(matrices[active])
    tied = values >= (1 - tolerances.TIE) * values[:, -1:]
    done[active] = vectors * tied[:, None] @ vectors.mT
    return done


def _traces(matrices: Array) -> Array:
    return np.asarray(matrices.trace(axis1=1, axis2=2)[:, None, None])


def leading_eigenpairs(matrices: Array, most: int) -> tuple[Array, Array]:
    """Values (B, K, 1), largest first, and vectors (B, K, d)."""
    size = matrices.shape[1]
    if patience := costs.krylov_patience(size, size**2, krylov_steps(most)):
        products = (partial(product_with, matrix=matrix) for matrix in matrices)
        pairs = [krylov_eigenpairs(apply, size, most, patience) for apply in products]
        found = [pair for pair in pairs if pair is not None]
        if len(found) == len(pairs):
            values, vectors = map(np.array, zip(*found))
            return values[..., None], vectors
    values, vectors = np.linalg.eigh(matrices.mT)  # symmetric, and LAPACK wants columns
    values, vectors = values[:, ::-1], vectors.mT[:, ::-1]  # largest first
    return values[:, :most, None].copy(), np.ascontiguousarray(vectors[:, :most])


def krylov_steps(wanted: int) -> int:
    """About how many vectors the iteration multiplies."""
    return 3 * wanted + 30 if wanted <= _MOST_FOR_NARROW else 5 * wanted + 10 * _WIDE


def krylov_eigenpairs(
    apply: Callable[[Array], Array], size: int, wanted: int, patience: int
) -> tuple[Array, Array] | None:
    """The largest values (wanted,) and their vectors (wanted, size), exact to rounding.

    Block Lanczos with full reorthogonalisation. None if `patience` vectors are not enough.
    """
    width = _NARROW if wanted <= _MOST_FOR_NARROW else _WIDE
    most = min(patience, size) // width * width
    basis, projected = np.empty((most, size)), np.zeros((most, most))
    random = np.random.default_rng(0)
    block = _orthonormal(random.standard_normal((width, size)))
    next_check = 2 * wanted + max(2 * width, 14)
    for end in range(width, most + 1, width):
        known, newest = basis[:end], slice(end - width, end)
        basis[newest] = block
        residual = apply(block)
        projected[newest, :end] = residual @ known.T
        residual = residual - projected[newest, :end] @ known
        block = _orthonormal(residual)
        block -= block @ known.T @ known
        if (spent := squares(block) < 0.5).any():  # the rank has run out: go on in a new direction
            block[spent] = random.standard_normal((spent.sum(), size))
            for _ in range(2):
                block -= block @ known.T @ known
        block = _orthonormal(block)
        if end < next_check and end < most:
            continue
        next_check = int(1.2 * end)
        values, vectors = np.linalg.eigh(projected[:end, :end])
        values, vectors = values[::-1][:wanted], vectors.T[::-1][:wanted]
        errors = squares(vectors[:, newest] @ residual)
        if errors.max() <= (tolerances.KRYLOV_CONVERGED * values[0]) ** 2:
            # A block finds at most `width` copies of one eigenvalue: more may be hidden.
            repeated = values[width - 1 :] > (1 - tolerances.TIE) * values[: 1 - width]
            return None if repeated.any() else (values, vectors @ known)
        # On a flat spectrum, stop as soon as the digits so far show that patience will run out.
        share = np.log(errors.max() / values[0] ** 2) / np.log(tolerances.KRYLOV_CONVERGED**2)
        if end >= krylov_steps(wanted) and end > _SPEEDING_UP * share * most:
            return None
    return None


def _orthonormal(rows: Array) -> Array:
    return np.asarray(np.linalg.qr(rows.T)[0].T)
