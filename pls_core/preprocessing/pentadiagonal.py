"""Many positive definite systems with five diagonals, solved at once by cyclic reduction.

Pairs of unknowns make each system block tridiagonal. Eliminating every other pair halves it, so
the loop in Python has log p turns, where a Cholesky sweep would have p. Blocks are (2, 2, n, m):
n along the diagonal, for each of m systems.
"""

import numpy as np

from ..linalg.arrays import Array


def solve(diagonal: Array, first: Array, second: Array, right: Array) -> Array:
    """x (p, m), from (p, m) diagonals and right sides, and the shared (p,) bands j, j+1 and j, j+2.

    The bands end in zeros.
    """
    p, m = right.shape
    if p % 2:
        diagonal, right = np.vstack([diagonal, np.ones(m)]), np.vstack([right, np.zeros(m)])
        first, second = np.append(first, 0), np.append(second, 0)
    own = np.empty((2, 2, len(right) // 2, m))
    own[0, 0], own[1, 1] = diagonal[::2], diagonal[1::2]
    own[0, 1] = own[1, 0] = first[::2, None]
    links = np.array([[second[::2], 0 * second[::2]], [first[1::2], second[1::2]]])[..., None]
    pairs = _reduce(own, links[:, :, :-1], right.reshape(-1, 2, 1, m).transpose(1, 2, 0, 3))
    return pairs[:, 0].swapaxes(0, 1).reshape(-1, m)[:p]


def _reduce(own: Array, links: Array, right: Array) -> Array:
    """Block i meets itself by own[i], and block i + 1 by links[i]."""
    if own.shape[2] == 1:
        return _times(_inverse(own), right)
    inverse, odd_right = _inverse(own[:, :, 1::2]), right[:, :, 1::2]
    before, after = links[:, :, ::2], links[:, :, 1::2]  # of each odd block; the last may end it
    odd, inner = before.shape[2], after.shape[2]
    back, forth = _times(before, inverse), _times(after.swapaxes(0, 1), inverse[:, :, :inner])

    even_own, even_right = own[:, :, ::2].copy(), right[:, :, ::2].copy()
    even_own[:, :, :odd] -= _times(back, before.swapaxes(0, 1))
    even_own[:, :, 1:] -= _times(forth, after)
    even_right[:, :, :odd] -= _times(back, odd_right)
    even_right[:, :, 1:] -= _times(forth, odd_right[:, :, :inner])
    even = _reduce(even_own, -_times(back[:, :, :inner], after), even_right)

    result = np.empty(right.shape)
    result[:, :, ::2] = even
    result[:, :, 1::2] = _times(inverse, odd_right) - _times(back.swapaxes(0, 1), even[:, :, :odd])
    result[:, :, 1 : 2 * inner : 2] -= _times(forth.swapaxes(0, 1), even[:, :, 1:])
    return result


def _times(left: Array, right: Array) -> Array:
    product: Array = np.einsum("ij...,jk...->ik...", left, right)
    return product


def _inverse(blocks: Array) -> Array:
    (a, b), (c, d) = blocks
    inverse = np.array([[d, -b], [-c, a]])
    inverse *= 1 / (a * d - b * c)
    return inverse
