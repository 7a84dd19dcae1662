"""What every command shares: its output, its errors and its argument types.

`main` imports this for `--help`, so it must not import NumPy.
"""

import argparse
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ..core.text import escape_control_characters


class UsageError(Exception):
    """Raised for command-line arguments that do not go together."""


@dataclass(frozen=True)
class Output:
    """What a command returns for `main` to print."""

    text: str
    data: Mapping[str, object]  # for --json
    failures: list[str] = field(default_factory=list)  # any of these makes the exit code 1
    notes: list[str] = field(default_factory=list)  # for stderr, since the text may be piped
    is_csv: bool = False  # a file's content, so UTF-8 wherever it is redirected
    exit_code: int = 0  # if there are no failures


def join_lines(lines: Iterable[str]) -> str:
    """Join lines into one text, with their control characters made printable."""
    return "\n".join(map(escape_control_characters, lines))


def error_message(error: Exception) -> str:
    """Return an exception's message for the user, with the path if a file was at fault."""
    if isinstance(error, OSError) and error.filename is not None:
        return f"{error.filename}: {error.strerror}; check the path"
    return str(error)


def positive_integer(text: str) -> int:
    """Parse an argument as a whole number, 1 or more."""
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number, 1 or more")
    return int(text)


def output_path(text: str) -> Path:
    """Parse an argument as the path of a file to write, in a folder that exists.

    It is checked now, so that a long run does not end with nowhere to write.
    """
    path = Path(text)
    if path.is_dir() or not path.parent.is_dir():
        raise argparse.ArgumentTypeError(
            f"cannot write {text}; name a file in a folder that exists"
        )
    return path
