"""pls-core identify"""

import argparse
from dataclasses import asdict

from ..core.progress import Progress
from ..core.text import table
from ..faces import FaceRecognizer, Identification
from ..storage import load
from .common import Output, explain

ABOUT = (
    "Name the face in each image, or call it a stranger. An image that cannot be read is "
    "reported, the others are still identified, and the exit code is 1."
)


def add_arguments(command: argparse.ArgumentParser) -> None:
    command.add_argument("model", metavar="MODEL", help="a file written by enrol")
    command.add_argument("images", nargs="+", metavar="IMAGE", help="a cropped face")


def run(arguments: argparse.Namespace) -> Output:
    model = load(arguments.model)
    if not isinstance(model, FaceRecognizer):
        raise ValueError(
            f"{arguments.model} holds a {type(model).__name__}, not a face "
            "recogniser; make one with pls-core enrol"
        )
    found: list[tuple[str, Identification]] = []
    failures = []
    with Progress("identifying", len(arguments.images)) as bar:
        for path in arguments.images:
            try:
                found.append((path, model.identify([path])[0]))
            except (ValueError, OSError, ImportError) as error:
                failures.append(explain(error))
            bar.advance(1)
    columns = {
        "image": [path for path, _ in found],
        "name": ["(stranger)" if one.name is None else one.name for _, one in found],
        "score": [f"{one.score:.3f}" for _, one in found],
        "runners-up": [
            ", ".join(f"{other.name} {other.score:.3f}" for other in one.runners_up)
            for _, one in found
        ],
    }
    results = [{"image": path, **asdict(one)} for path, one in found]
    data = {"threshold": model.threshold_, "errors": failures, "results": results}
    return Output(table(columns, left=4), data, failures)
