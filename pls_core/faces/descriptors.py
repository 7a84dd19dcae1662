"""From face images to rows of features.

The gradient descriptor is a grid of histograms of edge orientation. Each step removes something
that changes between two photographs of one person: exposure, shading, small shifts, and the side
that the light comes from or the head turns to.
"""

import os
from collections.abc import Callable, Iterable
from itertools import islice
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ..linalg.arrays import Array
from .images import as_grey
from .resample import gaussian_weights, resize

if TYPE_CHECKING:
    from PIL.Image import Image

ImageLike: TypeAlias = "ArrayLike | Image | str | os.PathLike[str]"

# Added before the logarithm, as a share of the mean level, so that noise in shadows stays small.
BLACK_LEVEL = 0.05
# Shading is the log image blurred over this many pixels. Removing all of it would also lose the
# broad shape of the face, which is what survives occlusion.
SHADING_SIGMA = 2.0
SHADING_REMOVED = 0.65
N_ORIENTATIONS = 16
GRID = (10, 8)
# Standard deviation of a cell's window, in cells: neighbours overlap.
CELL_SIGMA = 0.5
# Weight of what differs between a face and its mirror image. Below 1 it does the work of
# training on mirrored copies, without doubling the rows.
ASYMMETRY = 0.5
# A mean change of log level, from one pixel to the next, that is only rounding.
FLAT = 1e-10
# More than any number of channels, so that one colour image is not taken for a stack of images.
MIN_SIDE = 5
# Images in memory at once; few enough that their histograms stay in the processor's cache.
CHUNK = 8


def describe(images: Iterable[ImageLike], descriptor: str = "gradients") -> Array:
    """Turn cropped faces into an (n, p) matrix, one row an image.

    ``images`` is a stack or any iterable of grey arrays, colour arrays or file paths, of any
    sizes. It is consumed a few images at a time, and no row depends on another image.

    ``"gradients"`` gives 1,280 features of unit length, the same for levels from 0 to 1 as from 0
    to 255; a blank image gives zeros. ``"pixels"`` gives the grey levels at 32 x 32.
    """
    if descriptor not in DESCRIPTORS:
        raise ValueError(f"descriptor is {descriptor!r}; choose from {list(DESCRIPTORS)}")
    return described(images, *DESCRIPTORS[descriptor])


def described(
    images: Iterable[ImageLike], size: tuple[int, int], features: Callable[[Array], Array]
) -> Array:
    """`features` of the images at this size, a few at a time."""
    if isinstance(images, (str, os.PathLike)):
        raise ValueError(f"images is the single path {os.fspath(images)}; pass a list of images")
    resized = (resize(_checked(image, index), size) for index, image in enumerate(images))
    rows = []
    while chunk := list(islice(resized, CHUNK)):
        rows.append(features(np.stack(chunk)))
    if not rows:
        raise ValueError("there are no images; pass at least one")
    return np.concatenate(rows)


def gradient_histograms(images: Array) -> Array:
    """(n, height, width) levels to rows of unit length, by orientation and then by cell."""
    _, height, width = images.shape
    planes = edge_planes(images, SHADING_REMOVED, BLACK_LEVEL)
    down = gaussian_weights(GRID[0], height, CELL_SIGMA)
    across = gaussian_weights(GRID[1], width, CELL_SIGMA)
    pooled = down @ planes @ across.T
    # The square root keeps a few strong edges, such as an occluder's, from ruling the rest.
    cells = np.sqrt(pooled)
    mirror = mirrored(cells)
    rows = _rows((cells + mirror) + ASYMMETRY * (cells - mirror))
    length = np.linalg.norm(rows, axis=1, keepdims=True)
    blank = _rows(pooled).mean(axis=1, keepdims=True) < FLAT
    return np.asarray(rows / np.where(blank, np.inf, length))


def mirrored(cells: Array) -> Array:
    """Of (n, orientation, down, across). A mirror turns the angle a into pi - a."""
    return cells[:, N_ORIENTATIONS // 2 - np.arange(N_ORIENTATIONS), :, ::-1]


def edge_planes(images: Array, shading_removed: float, black_level: float) -> Array:
    return _orientation_planes(_even_light(images, shading_removed, black_level))


def _rows(stack: Array) -> Array:
    # Contiguous rows are summed in one order, so that equal images give equal bits.
    return np.ascontiguousarray(stack).reshape(len(stack), -1)


DESCRIPTORS: dict[str, tuple[tuple[int, int], Callable[[Array], Array]]] = {
    "gradients": ((64, 64), gradient_histograms),
    "pixels": ((32, 32), _rows),
}


def _even_light(images: Array, removed: float, black_level: float) -> Array:
    """Light multiplies the image, so in logarithms it is a smooth term to subtract."""
    _, height, width = images.shape
    mean = images.mean(axis=(1, 2), keepdims=True)
    log = np.log(images / np.where(mean > 0, mean, 1) + black_level)
    down = gaussian_weights(height, height, SHADING_SIGMA).astype(images.dtype)
    across = gaussian_weights(width, width, SHADING_SIGMA).astype(images.dtype)
    return np.asarray(log - removed * (down @ log @ across.T))


def _orientation_planes(images: Array) -> Array:
    """Share each gradient's length between its two nearest orientations: (n, orientation, h, w)."""
    n, height, width = images.shape
    dy, dx = np.gradient(images, axis=(1, 2))
    length = np.sqrt(dx * dx + dy * dy)
    angle = np.arctan2(dy, dx) * (N_ORIENTATIONS / (2 * np.pi))
    below = np.floor(angle)
    share_above = length * (angle - below)

    # Negative angles index from the end, which wraps them around the circle.
    planes = np.zeros((N_ORIENTATIONS, n, height, width), images.dtype)
    flat, pixel = planes.reshape(-1), np.arange(images.size).reshape(images.shape)
    index = below.astype(np.intp) * images.size + pixel
    flat[index] = length - share_above
    flat[index + images.size] = share_above
    return planes.swapaxes(0, 1)


def _checked(image: ImageLike, index: int) -> Array:
    name = os.fspath(image) if isinstance(image, (str, os.PathLike)) else f"image {index}"
    grey = as_grey(image, name)
    if min(grey.shape) < MIN_SIDE:
        raise ValueError(
            f"{name} is {grey.shape[1]} wide and {grey.shape[0]} high; a face needs at least "
            f"{MIN_SIDE} pixels each way, and a single image goes in a list"
        )
    if grey.min() < 0:
        raise ValueError(
            f"{name} has levels down to {grey.min():g}; pass it before centring, with 0 for black"
        )
    return grey
