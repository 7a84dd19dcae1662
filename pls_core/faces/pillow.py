"""Every format but PGM, through Pillow, which is imported only when it is needed."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, BinaryIO, TypeGuard

import numpy as np
from numpy.typing import NDArray

from .limits import MAX_IMAGE_PIXELS, check_image_size

if TYPE_CHECKING:
    from PIL.Image import Image

# Pillow recognises these too, but they hold data, video, drawings or icons.
NOT_PHOTOGRAPHS = frozenset("BUFR CUR EPS GRIB HDF5 ICNS ICO MPEG WMF".split())

# TIFF and EXIF tags, and the values of them that matter here.
BITS_PER_SAMPLE, PHOTOMETRIC, ORIENTATION, SAMPLE_FORMAT = 258, 262, 274, 339
WHITE_IS_ZERO, UNSIGNED, SIGNED = 0, 1, 2
# For each orientation: whether to mirror, and then how many quarter turns anticlockwise.
TO_UPRIGHT = {2: (1, 0), 3: (0, 2), 4: (1, 2), 5: (1, 1), 6: (0, 3), 7: (1, 3), 8: (0, 1)}


def is_opened_image(image: object) -> TypeGuard["Image"]:
    module = sys.modules.get("PIL.Image")
    return module is not None and isinstance(image, module.Image)


def recognises(file: BinaryIO) -> bool:
    """Whether Pillow is installed and takes the file for a photograph, by its header."""
    try:
        from PIL import Image
    except ImportError:
        return False
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return Image.open(file).format not in NOT_PHOTOGRAPHS
    except Exception as error:  # text that happens to start like a format fails in many ways
        return isinstance(error, Image.DecompressionBombError)


def open_image(file: BinaryIO) -> "Image":
    try:
        from PIL import Image
    except ImportError as error:
        raise ImportError(
            f"{file.name} is not a PGM file, and other formats need Pillow; run: pip install pillow"
        ) from error
    with _explained():
        return Image.open(file)


def upright_levels(image: "Image") -> NDArray[Any]:
    """Levels from 0 to 255, as (height, width) or (height, width, RGBA). The image is only read."""
    check_image_size(image.height, image.width)
    deep = image.mode.startswith(("I", "F"))
    with _explained():
        # Pillow turns a TIFF as it loads it, so the tag is read afterwards.
        image.load()
        pixels = np.asarray(image if deep or image.mode == "L" else image.convert("RGBA"))
        mirror, turns = 0, 0
        # An unreadable tag leaves the picture as it is stored.
        with suppress(Exception):
            mirror, turns = TO_UPRIGHT[image.getexif()[ORIENTATION]]
    if deep:
        pixels = _deep_levels(pixels, image)
    return np.rot90(pixels[:, ::-1] if mirror else pixels, turns)


def _deep_levels(pixels: NDArray[Any], image: "Image") -> NDArray[np.float64]:
    """Above 8 bits, Pillow hands over the stored numbers without saying which is white."""
    tags = getattr(image, "tag_v2", {})
    sample_format = tags.get(SAMPLE_FORMAT, (UNSIGNED,))[0]
    if tags and image.mode == "I" and sample_format == UNSIGNED:
        pixels = pixels.view(np.uint32)
    sixteen_bits = pixels.itemsize == 2 or image.format in ("PNG", "PPM") and image.mode == "I"
    bits = tags.get(BITS_PER_SAMPLE, (16 if sixteen_bits else 32,))[0]
    # 32 bits are mostly a container for a narrower scale: take the first that holds the picture.
    if bits < 32:
        whites = [2 ** (bits - (sample_format == SIGNED)) - 1]
    elif image.mode == "F":
        whites = [1, 255, 65_535]
    else:
        whites = [255, 65_535, 2**32 - 1] if pixels.dtype == np.uint32 else [255, 65_535]
    low, high = pixels.min(), pixels.max()
    if not 0 <= low <= high <= whites[-1]:
        raise ValueError(
            f"its {pixels.dtype} pixels run from {low:g} to {high:g}, so they have no fixed white "
            "level; save it with 8 or 16 bits"
        )
    white = next(level for level in whites if high <= level)
    levels = pixels.astype(np.float64)
    if tags.get(PHOTOMETRIC) == WHITE_IS_ZERO:
        levels = white - levels
    return np.asarray(levels * 255 / white)


@contextmanager
def _explained() -> Iterator[None]:
    """Turn whatever a decoder raises into a ``ValueError`` with a remedy."""
    from PIL import Image, UnidentifiedImageError

    try:
        with warnings.catch_warnings():
            # The limit here is the lower one, and is an error.
            warnings.simplefilter("ignore", Image.DecompressionBombWarning)
            # These are about odd metadata, and name no file.
            warnings.simplefilter("ignore", UserWarning)
            yield
    except Image.DecompressionBombError as error:
        raise ValueError(
            f"it is above the limit of {MAX_IMAGE_PIXELS:,} pixels an image; crop it to the "
            "face or scale it down"
        ) from error
    except UnidentifiedImageError as error:
        raise ValueError(
            "it is not in a known image format; save it as PNG or JPEG, or remove it"
        ) from error
    except MemoryError:
        raise
    except Exception as error:
        raise ValueError(
            f"it is damaged or was closed ({error}); copy or open it again, or remove it"
        ) from error
