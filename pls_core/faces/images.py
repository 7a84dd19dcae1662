"""From a file, an opened image or an array to grey levels."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import pillow
from .pgm import MAGIC_NUMBERS, read_pgm, starts_as_pgm

if TYPE_CHECKING:
    from PIL.Image import Image

# Formats that Pillow may not read are listed too: a photograph is refused, never passed over.
IMAGE_SUFFIXES = frozenset(
    ".avif .bmp .gif .heic .heif .jfif .jp2 .jpe .jpeg .jpg .jxl .pbm .pgm .png .pnm .ppm .tga "
    ".tif .tiff .webp".split()
)
# Red, green and blue in thousandths (ITU-R BT.601): whole numbers keep a grey pixel exact.
LUMA = np.array([299.0, 587.0, 114.0])


def read_image(path: str | os.PathLike[str]) -> NDArray[np.float64]:
    """Read an image as upright grey levels from 0 to 255, whatever its bit depth.

    PGM needs nothing more; other formats need Pillow, the ``images`` extra. The format is told
    from the content. A damaged file, or one above ``MAX_IMAGE_PIXELS``, raises a ``ValueError``
    that names it.
    """
    with open(path, "rb") as file, _naming(os.fspath(path)):
        magic = file.read(2)
        if not magic:
            raise ValueError("it is empty; copy it again or remove it")
        file.seek(0)
        return read_pgm(file) if magic in MAGIC_NUMBERS else _grey_levels(pillow.open_image(file))


def as_grey(
    image: "ArrayLike | Image | str | os.PathLike[str]", name: str = "the image"
) -> NDArray[Any]:
    """Finite (height, width) grey levels from a path, an opened Pillow image or an array.

    An opened image gives what its file would, and is neither changed nor closed. An array keeps
    its scale. Errors name the path, or else ``name``.
    """
    if isinstance(image, (str, os.PathLike)):
        return read_image(image)
    if pillow.is_opened_image(image):
        with _naming(name):
            return _grey_levels(image)
    return to_grey(np.asarray(image), name)


def is_image(path: Path) -> bool:
    """Whether a file has an image's suffix or, failing that, an image's header."""
    if path.suffix.lower() in IMAGE_SUFFIXES:
        return True
    if not path.is_file():
        return False
    try:
        with open(path, "rb") as file:
            return starts_as_pgm(file) or pillow.recognises(file)
    except PermissionError:  # such as a system's own index of the folder
        return False


def to_grey(image: ArrayLike, name: str = "the image") -> NDArray[Any]:
    """Check one (height, width) or (height, width, channels) array and return it in 2-D.

    The channels are grey or RGB, then perhaps alpha, which is ignored. The scale is kept.
    """
    pixels = np.asarray(image)
    if pixels.dtype.kind not in "buif":
        raise ValueError(f"{name} holds {pixels.dtype} values; pass an array of real numbers")
    if pixels.size == 0 or pixels.ndim < 2 or pixels.shape[2:] not in ((), (1,), (2,), (3,), (4,)):
        raise ValueError(
            f"{name} has shape {pixels.shape}; pass each image as (height, width) or "
            "(height, width, channels), and a single image in a list"
        )
    if pixels.ndim == 3:
        pixels = pixels[..., :3] @ LUMA / 1000 if pixels.shape[2] >= 3 else pixels[..., 0]
    if not np.isfinite(pixels).all():
        row, column = np.argwhere(~np.isfinite(pixels))[0]
        raise ValueError(
            f"{name} has {pixels[row, column]} at row {row}, column {column}; "
            "replace it with a grey level"
        )
    return pixels


def _grey_levels(image: "Image") -> NDArray[np.float64]:
    return np.ascontiguousarray(to_grey(pillow.upright_levels(image)), np.float64)


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"cannot read {name}: {error}") from error
