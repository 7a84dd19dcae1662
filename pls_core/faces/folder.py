"""Data sets of faces, and reading them from a folder."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..core.names import first_few
from .images import is_image, read_image
from .limits import check_total_size
from .names import names_from_files
from .resample import block_average
from .search import ImageSearch, natural_key

Progress = Callable[[int, int], object]

# How many files a message names.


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


def list_images(path: str | os.PathLike[str], exclude: str | Iterable[str] = ()) -> list[str]:
    """Every image under a folder, at any depth and in natural order; a file gives itself.

    Images are found and excluded as in ``list_faces``. A folder with none raises ``ValueError``.
    """
    if not os.path.isdir(path):
        return [os.fspath(path)]
    search = ImageSearch(Path(path), exclude)
    if files := [str(file) for file in search.images(search.root)]:
        return files
    raise ValueError(f"{_no_images(search, [search.root])}; give a folder of cropped faces")


def list_faces(directory: str | os.PathLike[str], exclude: str | Iterable[str] = ()) -> FaceFiles:
    """Find the images in a directory and who is in them, without reading the pixels.

    Each folder is a person, with every image under it; one that has none is named in a warning.
    If no folder has images, the file names give the people, as in ``Ada_Name_0001.jpg`` or
    ``subject01.happy``, and names that could mean several things raise ``ValueError``.

    An image is a file with an image's suffix or content. Hidden entries are passed over, and so
    is whatever a glob in ``exclude`` matches: a path inside the directory, or the name of a file,
    folder or person. People and files come in natural order (s2 before s10).
    """
    search = ImageSearch(Path(directory), exclude)
    entries = search.entries(search.root)
    folders = {path: list(search.images(path)) for path in entries if path.is_dir()}
    loose = [path for path in entries if path not in folders and is_image(path)]
    people = {folder.name: files for folder, files in folders.items() if files}
    if not people:
        people = _people_by_file_name(loose, search)
    elif loose:
        warnings.warn(
            f"left out {first_few(loose)}, in no person's folder; move each into one, or exclude "
            "the folders to take names from the file names",
            stacklevel=2,
        )
    if not people:
        raise ValueError(f"{_no_images(search, [search.root])}; {_layouts(search.root)}")
    if empty := [folder for folder, files in folders.items() if not files]:
        warnings.warn(f"{_no_images(search, empty)}; add some, or exclude it", stacklevel=2)
    target = np.repeat(np.arange(len(people)), [len(files) for files in people.values()])
    filenames = [str(file) for files in people.values() for file in files]
    return FaceFiles(target, np.array(list(people)), np.array(filenames))


def load_faces(
    directory: str | os.PathLike[str],
    block: int = 1,
    progress: Progress | None = None,
    exclude: str | Iterable[str] = (),
) -> Faces:
    """Read a directory of faces, averaging over block x block pixels.

    The files are those of ``list_faces(directory, exclude)``, and must have one size.
    ``progress(done, total)`` is called for each. More than ``MAX_TOTAL_PIXELS`` after averaging
    are refused.
    """
    files = list_faces(directory, exclude)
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


def _people_by_file_name(files: list[Path], search: ImageSearch) -> dict[str, list[Path]]:
    people: dict[str, list[Path]] = {}
    unclear = []
    for file, name in zip(files, names_from_files(files)):
        if name is None:
            unclear.append(file)
        elif not search.excludes(name):
            people.setdefault(name, []).append(file)
    if unclear:
        raise ValueError(
            f"cannot tell a person's name from {first_few(unclear)}; exclude such files, "
            f"{_layouts(search.root)}"
        )
    return {name: people[name] for name in sorted(people, key=natural_key)}


def _layouts(root: Path) -> str:
    return (
        f"give each person a folder, as in {root / 'ada' / '1.jpg'}, or name the files like "
        "Ada_Name_0001.jpg or subject01.happy"
    )


def _no_images(search: ImageSearch, folders: list[Path]) -> str:
    excluded = f" after excluding {', '.join(search.globs)}" if search.globs else ""
    hint = "" if find_spec("PIL") else " (to know images by their content: pip install pillow)"
    return f"found no images in {', '.join(map(str, folders))}{excluded}{hint}"
