"""Finding the image files under a folder."""

import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from .images import is_image

# Where macOS archives and Synology drives keep metadata and thumbnails.
SYSTEM_FOLDERS = frozenset({"__MACOSX", "@eaDir"})


class ImageSearch:
    """Walks ``root`` in natural order, passing over what is hidden or matches ``exclude``."""

    def __init__(self, root: Path, exclude: str | Iterable[str]) -> None:
        self.root = root
        globs = [exclude] if isinstance(exclude, str) else exclude
        # As paths, "./old/" and "old" are the same.
        self.globs = [Path(glob).as_posix() for glob in globs]

    def excludes(self, name: str) -> bool:
        return any(fnmatchcase(name, glob) for glob in self.globs)

    def entries(self, folder: Path) -> list[Path]:
        return sorted(filter(self._wanted, folder.iterdir()), key=lambda at: natural_key(at.name))

    def images(self, folder: Path) -> Iterator[Path]:
        """Every image under a folder, at any depth."""
        for path in self.entries(folder):
            if path.is_dir():
                yield from self.images(path)
            elif is_image(path):
                yield path

    def _wanted(self, path: Path) -> bool:
        if path.name.startswith(".") or path.name in SYSTEM_FOLDERS:
            return False
        inside = path.relative_to(self.root)
        if self.excludes(path.name) or self.excludes(inside.as_posix()):
            return False
        # A link back to a folder that is being walked would never end.
        return not (
            path.is_symlink()
            and path.is_dir()
            and any(
                (self.root / above).resolve().is_relative_to(path.resolve())
                for above in inside.parents
            )
        )


def natural_key(name: str) -> tuple[list[str | int], str]:
    """Sorts s2 before s10, without regard to case."""
    parts = re.split(r"(\d+)", name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], name
