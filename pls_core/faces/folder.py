"""Data sets of faces, and reading them from one folder a person."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .images import read_image
from .limits import check_total_size
from .resample import block_average

Progress = Callable[[int, int], object]

# Formats that Pillow may not read are listed too: a photograph is refused, never passed over.
IMAGE_SUFFIXES = frozenset(
    ".avif .bmp .gif .heic .heif .jfif .jp2 .jpe .jpeg .jpg .jxl .pbm .pgm .png .pnm .ppm .tga "
    ".tif .tiff .webp".split()
)


@dataclass(frozen=True, eq=False)
class Faces:
    """Images of one size and who is in them.

    ``images`` is (n, height, width), in grey levels from 0 to 255. ``target`` indexes
    ``target_names``. ``synthetic`` is true for drawn faces, whose ``filenames`` are only labels.
    """

    images: NDArray[np.float64]
    target: NDArray[np.intp]
    target_names: NDArray[np.str_]
    filenames: NDArray[np.str_]
    synthetic: bool = False

    @property
    def data(self) -> NDArray[np.float64]:
        """The images as an (n, height * width) matrix."""
        return self.images.reshape(len(self.images), -1)

    def block_average(self, block: int) -> "Faces":
        """The same faces, averaged over block x block pixels."""
        return replace(self, images=block_average(self.images, block))


@dataclass(frozen=True, eq=False)
class FaceFiles:
    """The image files of a folder and who is in them, with the fields of ``Faces``."""

    target: NDArray[np.intp]
    target_names: NDArray[np.str_]
    filenames: NDArray[np.str_]

    def read(self, progress: Progress | None = None) -> Iterator[NDArray[np.float64]]:
        """Yield each image at its own size, calling ``progress(done, total)`` as it is read."""
        for done, filename in enumerate(self.filenames, 1):
            image = read_image(str(filename))
            if progress is not None:
                progress(done, len(self.filenames))
            yield image


def list_faces(directory: str | os.PathLike[str]) -> FaceFiles:
    """Find the images in a directory that has one folder a person, without reading them.

    People and files come in natural order (s2 before s10). Hidden entries, files without an
    image's suffix and folders without images are passed over.
    """
    people = {}
    for folder in filter(Path.is_dir, _visible_entries(Path(directory))):
        named = [path for path in _visible_entries(folder) if path.suffix.lower() in IMAGE_SUFFIXES]
        if files := [str(path) for path in named if not path.is_dir()]:
            people[folder.name] = files
    if not people:
        raise ValueError(
            f"no folder directly inside {os.fspath(directory)} has images; give each person a "
            f"folder, as in {Path(directory, 'ada', '1.jpg')}"
        )
    target = np.repeat(np.arange(len(people)), [len(files) for files in people.values()])
    return FaceFiles(target, np.array(list(people)), np.concatenate(list(people.values())))


def load_faces(
    directory: str | os.PathLike[str], block: int = 1, progress: Progress | None = None
) -> Faces:
    """Read a directory that has one folder a person, averaging over block x block pixels.

    The files are those of ``list_faces``, and must have one size. ``progress(done, total)`` is
    called for each. More than ``MAX_TOTAL_PIXELS`` after averaging are refused.
    """
    files = list_faces(directory)
    for index, image in enumerate(files.read(progress)):
        averaged = block_average(image, block)
        if index == 0:
            height, width = image.shape
            check_total_size(len(files.target), averaged.shape, "pass a larger block")
            images = np.empty((len(files.target), *averaged.shape))
        if image.shape != (height, width):
            raise ValueError(
                f"{files.filenames[index]} is {image.shape[1]} wide and {image.shape[0]} high, but "
                f"{files.filenames[0]} is {width} wide and {height} high; crop or scale all the "
                "images to one size"
            )
        images[index] = averaged
    return Faces(images, files.target, files.target_names, files.filenames)


def _visible_entries(folder: Path) -> list[Path]:
    visible = (path for path in folder.iterdir() if not path.name.startswith("."))
    return sorted(visible, key=_natural_key)


def _natural_key(path: Path) -> tuple[list[str | int], str]:
    parts = re.split(r"(\d+)", path.name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], path.name
