"""What the commands share."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from ..faces import FaceRecognizer
from ..faces.descriptors import DESCRIPTORS
from ..storage import load

DIRECTORY_HELP = (
    "cropped face images: a folder for each person, or one flat folder whose file names begin "
    "with the person's, as subject01.happy or Ada_Name_0001.jpg"
)


def listed(items: Sequence[object], most: int = 5) -> str:
    more = f"; and {len(items) - most} more" if len(items) > most else ""
    return "; ".join(map(str, items[:most])) + more


def load_recogniser(path: str | Path) -> FaceRecognizer:
    model = load(path)
    if not isinstance(model, FaceRecognizer):
        raise ValueError(
            f"{path} holds a {type(model).__name__}, not a face "
            "recogniser; make one with pls-core enrol"
        )
    return model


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


def _rate(text: str) -> float | None:
    if text == "none":
        return None
    try:
        if 0 < float(text) < 1:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f'{text!r} is not between 0 and 1, such as 0.05, or "none"')


def add_false_accept(command: argparse.ArgumentParser, default: object, shown: str) -> None:
    command.add_argument(
        "--false-accept",
        type=_rate,
        default=default,
        metavar="RATE|none",
        help="the share of strangers that may be given a name, or none to name "
        f"everybody (default: {shown})",
    )


def add_exclude(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--exclude",
        action="append",
        default=[],
        metavar="GLOB",
        help="pass over the files and folders that match, as '*Ambient*'; may be repeated",
    )


def add_descriptor(command: argparse.ArgumentParser, default: str) -> None:
    command.add_argument(
        "--descriptor",
        choices=list(DESCRIPTORS),
        default=default,
        help="what is measured in each image (default: gradients)",
    )


def add_report(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--report",
        type=new_file,
        metavar="FILE.html",
        help="also write a page with charts and the mistaken photographs (needs matplotlib)",
    )
