"""Face descriptors: from images to rows of features.

The gradient descriptor is a grid of histograms of edge orientation, after Dalal and Triggs (2005),
"Histograms of oriented gradients for human detection", CVPR. The steps around the histograms are
our own choice. Each removes something that changes between two photographs of one person:
exposure, shading, small shifts, and the side that the light comes from or the head turns to.
"""

import os
from collections.abc import Callable, Iterable
from itertools import chain, islice
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ..linalg import threads
from ..linalg.arrays import Array
from .images import as_grey, gaussian_weights, resize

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
FLAT_GRADIENT = 1e-10
# More than any number of channels, so that one colour image is not taken for a stack of images.
MIN_SIDE = 5
# Images in memory at once; few enough that their histograms stay in the processor's cache.
IMAGES_PER_CHUNK = 8
_MIN_CHUNKS_FOR_THREADS = 16


def describe(images: Iterable[ImageLike], descriptor: str = "gradients") -> Array:
    """Turn cropped faces into a matrix of features, with one row for each image.

    Parameters
    ----------
    images : iterable of arrays, paths or Pillow images
        Grey or colour, of any sizes. They are consumed a few at a time, and no row depends on
        another image.
    descriptor : {"gradients", "pixels"}, default "gradients"
        ``"gradients"`` gives 1,280 features of unit length, the same for levels from 0 to 1 as
        from 0 to 255; a blank image gives zeros. ``"pixels"`` gives the grey levels at 32 x 32.

    Returns
    -------
    ndarray of shape (n, p)
        The features.

    References
    ----------
    Dalal, N. and Triggs, B. (2005). Histograms of oriented gradients for human detection. CVPR.
    """
    if descriptor not in DESCRIPTORS:
        raise ValueError(f"descriptor is {descriptor!r}; choose from {list(DESCRIPTORS)}")
    return extract_features(images, *DESCRIPTORS[descriptor])


def extract_features(
    images: Iterable[ImageLike], size: tuple[int, int], features: Callable[[Array], Array]
) -> Array:
    """Return the (n, p) `features` of the images, resized to `size` and read a few at a time."""
    if isinstance(images, (str, os.PathLike)):
        raise ValueError(f"images is the single path {os.fspath(images)}; pass a list of images")
    resized = (resize(_as_face_image(image, index), size) for index, image in enumerate(images))
    # Only the features are computed on threads: reading an image changes the warning filters.
    chunks = iter(lambda: list(islice(resized, IMAGES_PER_CHUNK)), [])
    first = list(islice(chunks, _MIN_CHUNKS_FOR_THREADS))
    n_threads = len(first) if len(first) == _MIN_CHUNKS_FOR_THREADS else 1
    rows = threads.run(lambda chunk: features(np.stack(chunk)), chain(first, chunks), n_threads)
    if not rows:
        raise ValueError("there are no images; pass at least one")
    return np.concatenate(rows)


def gradient_histograms(images: Array) -> Array:
    """Return a grid of edge-orientation histograms for each image, as a row of unit length.

    `images` is (n, height, width). A row is ordered by orientation, and then by cell.
    """
    _, height, width = images.shape
    planes = edge_orientation_planes(images, SHADING_REMOVED, BLACK_LEVEL)
    down = gaussian_weights(GRID[0], height, CELL_SIGMA)
    across = gaussian_weights(GRID[1], width, CELL_SIGMA)
    pooled = down @ planes @ across.T
    # The square root keeps a few strong edges, such as an occluder's, from ruling the rest.
    cells = np.sqrt(pooled)
    mirror = mirror_cells(cells)
    symmetric, antisymmetric = cells + mirror, cells - mirror
    rows = _flatten(symmetric + ASYMMETRY * antisymmetric)
    length = np.linalg.norm(rows, axis=1, keepdims=True)
    blank = _flatten(pooled).mean(axis=1, keepdims=True) < FLAT_GRADIENT
    return np.asarray(rows / np.where(blank, np.inf, length))


def mirror_cells(cells: Array) -> Array:
    """Return the histograms (n, orientation, down, across) of the left-right mirror images.

    A mirror reverses the cells across, and turns the angle a into pi - a.
    """
    return cells[:, N_ORIENTATIONS // 2 - np.arange(N_ORIENTATIONS), :, ::-1]


def edge_orientation_planes(images: Array, shading_removed: float, black_level: float) -> Array:
    """Return each pixel's edge strength in each orientation, after removing shading.

    `images` is (n, height, width), and the result is (n, orientation, height, width).
    """
    return _orientation_planes(_remove_shading(images, shading_removed, black_level))


def _flatten(stack: Array) -> Array:
    """Return each item of a stack as one contiguous row."""
    # Contiguous rows are summed in one order, so that equal images give equal bits.
    return np.ascontiguousarray(stack).reshape(len(stack), -1)


DESCRIPTORS: dict[str, tuple[tuple[int, int], Callable[[Array], Array]]] = {
    "gradients": ((64, 64), gradient_histograms),
    "pixels": ((32, 32), _flatten),
}


def _remove_shading(images: Array, shading_removed: float, black_level: float) -> Array:
    """Return the log images, less the share `shading_removed` of their blurred copies.

    Light multiplies the image, so in logarithms it is a smooth term to subtract.
    """
    _, height, width = images.shape
    mean = images.mean(axis=(1, 2), keepdims=True)
    log = np.log(images / np.where(mean > 0, mean, 1) + black_level)
    down = gaussian_weights(height, height, SHADING_SIGMA).astype(images.dtype)
    across = gaussian_weights(width, width, SHADING_SIGMA).astype(images.dtype)
    shading = down @ log @ across.T
    return np.asarray(log - shading_removed * shading)


def _orientation_planes(images: Array) -> Array:
    """Split each pixel's gradient magnitude between its two nearest orientation bins.

    `images` is (n, height, width), and the result is (n, orientation, height, width).
    """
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


def _as_face_image(image: ImageLike, index: int) -> Array:
    """Return the image as 2-D grey levels, raising if it is too small or has negative levels."""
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
