"""From a file or an array to grey levels."""

import os
import struct
import warnings
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .limits import MAX_IMAGE_PIXELS, check_image_size
from .pgm import MAGIC_NUMBERS, read_pgm

# Red, green and blue in thousandths (ITU-R BT.601): whole numbers keep a grey pixel exact.
LUMA = np.array([299.0, 587.0, 114.0])


def read_image(path: str | os.PathLike[str]) -> NDArray[np.float64]:
    """Read an image as upright grey levels from 0 to 255, whatever its bit depth.

    PGM needs nothing more; other formats need Pillow, the ``images`` extra. The format is told
    from the content. A damaged file, or one above ``MAX_IMAGE_PIXELS``, raises a ``ValueError``
    that names it.
    """
    with open(path, "rb") as file:
        reader = read_pgm if file.read(2) in MAGIC_NUMBERS else _read_with_pillow
        file.seek(0)
        try:
            return reader(file)
        except ValueError as error:
            raise ValueError(f"cannot read {os.fspath(path)}: {error}") from error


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


def _read_with_pillow(file: BinaryIO) -> NDArray[np.float64]:
    try:
        from PIL import Image, ImageOps, UnidentifiedImageError
    except ImportError as error:
        raise ImportError(
            f"{file.name} is not a PGM file, and other formats need Pillow; run: pip install pillow"
        ) from error

    try:
        with warnings.catch_warnings():
            # The limit here is the lower one, and is an error.
            warnings.simplefilter("ignore", Image.DecompressionBombWarning)
            image = Image.open(file)
        check_image_size(image.height, image.width)
        ImageOps.exif_transpose(image, in_place=True)
        deep = image.mode.startswith(("I", "F"))
        pixels = np.asarray(image if deep or image.mode == "L" else image.convert("RGBA"))
    except Image.DecompressionBombError as error:
        raise ValueError(
            f"it is above the limit of {MAX_IMAGE_PIXELS:,} pixels an image; crop it to the "
            "face or scale it down"
        ) from error
    except UnidentifiedImageError as error:
        raise ValueError(
            "it is not in a known image format; save it as PNG or JPEG, or remove it"
        ) from error
    except (OSError, SyntaxError, EOFError, RuntimeError, struct.error) as error:
        raise ValueError(f"it is damaged ({error}); copy it again or remove it") from error

    if image.mode == "F" or (deep and not 0 <= pixels.min() <= pixels.max() <= 65_535):
        raise ValueError(
            f"its {pixels.dtype} pixels have no fixed white level; save it with 8 or 16 bits"
        )
    return to_grey(pixels).astype(np.float64) / (65_535 / 255 if deep else 1)
