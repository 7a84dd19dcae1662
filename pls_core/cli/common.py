"""What the commands share."""

import argparse
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..core.files import replacing
from ..faces.descriptors import DESCRIPTORS
from ..faces.report import Report

DIRECTORY_HELP = "a folder that holds one folder of cropped face images for each person"


@dataclass(frozen=True)
class Output:
    text: str
    data: dict[str, Any]  # for --json
    failures: list[str] = field(default_factory=list)


def explain(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename is not None:
        return f"{error.filename}: {error.strerror}; check the path"
    return str(error)


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number, 1 or more")
    return int(text)


def new_file(text: str) -> Path:
    """Checked now, so that a long run does not end with nowhere to write."""
    path = Path(text)
    if path.is_dir() or not path.parent.is_dir():
        raise argparse.ArgumentTypeError(
            f"cannot write {text}; name a file in a folder that exists"
        )
    return path


def add_descriptor(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--descriptor",
        choices=list(DESCRIPTORS),
        default="gradients",
        help="what is measured in each image (default: gradients)",
    )


def add_report(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--report",
        type=new_file,
        metavar="FILE.html",
        help="also write a page with charts and the mistaken photographs",
    )


def write_report(report: Report, path: Path) -> None:
    with replacing(path) as file:
        file.write(report.html().encode())
