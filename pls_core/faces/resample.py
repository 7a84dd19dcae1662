"""Changing the size of images. Each function acts on the last two axes."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

CACHED_MATRICES = 8
# Far below rounding. Smaller weights lead to subnormal numbers, which are slow.
NEGLIGIBLE_WEIGHT = 1e-30


def block_average(images: NDArray[Any], block: int) -> NDArray[np.float64]:
    """Average over block x block pixels, dropping the last rows and columns that fill no block."""
    *batch, height, width = images.shape
    if not isinstance(block, (int, np.integer)) or not 1 <= block <= min(height, width):
        raise ValueError(
            f"block is {block!r} for images {width} wide and {height} high; "
            f"pass a whole number from 1 to {min(height, width)}"
        )
    rows, columns = height // block, width // block
    strips = images[..., : rows * block, : columns * block].reshape(*batch, rows, block, -1)
    sums = strips.sum(axis=-2, dtype=np.float64).reshape(*batch, rows, columns, block)
    return np.asarray(sums @ np.ones(block) / block**2)


def resize(images: NDArray[Any], size: tuple[int, int]) -> NDArray[np.float64]:
    """Stretch to size = (height, width), bilinearly, averaging where the image shrinks."""
    height, width = images.shape[-2:]
    return np.asarray(_tent(size[0], height) @ images @ _tent(size[1], width).T)


@lru_cache(maxsize=CACHED_MATRICES)
def gaussian_weights(n_cells: int, n_pixels: int, sigma: float) -> NDArray[np.float64]:
    """An (n_cells, n_pixels) matrix of Gaussian averages, with sigma measured in cells."""
    distance = _offsets(n_cells, n_pixels) * n_cells / n_pixels
    return _averages(np.exp(-0.5 * (distance / sigma) ** 2))


@lru_cache(maxsize=CACHED_MATRICES)
def _tent(n_new: int, n_old: int) -> NDArray[np.float64]:
    return _averages(np.maximum(0, 1 - _offsets(n_new, n_old) / max(1, n_old / n_new)))


def _offsets(n_cells: int, n_pixels: int) -> NDArray[np.float64]:
    """Distance in pixels from the centre of each of n_cells equal cells to that of each pixel."""
    centres = (np.arange(n_cells) + 0.5) * n_pixels / n_cells
    return np.abs(np.arange(n_pixels) + 0.5 - centres[:, None])


def _averages(weights: NDArray[np.float64]) -> NDArray[np.float64]:
    weights[weights < NEGLIGIBLE_WEIGHT] = 0
    weights /= weights.sum(axis=1, keepdims=True)
    # The caches share it.
    weights.flags.writeable = False
    return weights
