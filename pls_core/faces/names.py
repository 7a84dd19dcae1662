"""Who is in each image of a flat folder, told from the file names."""

import re
from pathlib import Path

from .images import IMAGE_SUFFIXES

_LETTERS = r"[^\W\d_]+"
# Tried in order on the name without its image suffix.
_PATTERNS = (
    re.compile(rf"(.*?\d)\.{_LETTERS}.*"),  # subject01.happy
    re.compile(r"(.+?)(?:[ _.-]+\d+| ?\(\d+\))"),  # Ada_Name_0001, Ada (2)
    re.compile(f"({_LETTERS})"),  # Ada
)
# Only where there is no image suffix, as ada.name.jpg may well be a whole name.
_NAME_AND_CONDITION = re.compile(rf"([^.]+)\.{_LETTERS}")
# What cameras and scripts call their files. Such a word is nobody's name.
_NOBODY = re.compile(
    r"(?:img|image|dsc[fn]?|pxl|pic|picture|photo|scan|frame|screenshot|whatsapp)(?:[\W\d_].*)?"
    r"|face|crop|person|subject|user|[\W\d_].*",
    re.IGNORECASE,
)


def names_from_files(files: list[Path]) -> list[str | None]:
    """The person in each file, or None where its name could be read in more than one way."""
    told = [_name(file) for file in files]
    known = set(told)
    # "Ada Name.jpg" is clear beside "Ada Name (2).jpg"; alone it is like "ada smiling.jpg".
    return [_stem(file) if _stem(file) in known else name for file, name in zip(files, told)]


def _name(file: Path) -> str | None:
    stem = _stem(file)
    for pattern in (*_PATTERNS, _NAME_AND_CONDITION) if stem == file.name else _PATTERNS:
        if match := pattern.fullmatch(stem):
            return None if _NOBODY.fullmatch(match[1]) else match[1]
    return None


def _stem(file: Path) -> str:
    return file.stem if file.suffix.lower() in IMAGE_SUFFIXES else file.name
