"""How a command ends: with its output, or with an error."""

from dataclasses import dataclass, field
from typing import Any


class UsageError(Exception):
    """Arguments that do not go together."""


@dataclass(frozen=True)
class Output:
    text: str
    data: dict[str, Any]  # for --json
    failures: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # kept out of text that may be piped


def explain(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename is not None:
        return f"{error.filename}: {error.strerror}; check the path"
    return str(error)
