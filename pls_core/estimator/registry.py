"""The classes that a saved model may contain. Nothing else is ever built from a file."""

from typing import TypeVar

Class = TypeVar("Class", bound=type)

SAVABLE: dict[str, type] = {}


def register(cls: Class) -> Class:
    """The class's name and fields become part of the file format."""
    SAVABLE[cls.__name__] = cls
    return cls
