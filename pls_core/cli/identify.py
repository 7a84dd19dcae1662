"""pls-core identify"""

import argparse
from dataclasses import asdict

from ..core.progress import Progress
from ..core.text import table
from ..faces import Identification, read_image
from ..faces.folder import list_images
from .common import add_exclude, add_false_accept, load_recogniser
from .outcome import Output, explain

_UNREADABLE = ValueError, OSError, ImportError


def add_arguments(command: argparse.ArgumentParser) -> None:
    command.add_argument("model", metavar="MODEL", help="a file written by enrol")
    command.add_argument(
        "images", nargs="+", metavar="IMAGE|DIR", help="a cropped face, or a folder of them"
    )
    add_false_accept(command, argparse.SUPPRESS, "as enrolled")
    add_exclude(command)


def run(arguments: argparse.Namespace) -> Output:
    model = load_recogniser(arguments.model)
    given = "false_accept" in arguments
    rate = arguments.false_accept if given else model.false_accept
    paths, failures = [], []
    for path in arguments.images:
        try:
            paths += list_images(path, arguments.exclude)
        except _UNREADABLE as error:
            failures.append(explain(error))
    found: list[tuple[str, Identification]] = []
    with Progress("identifying", len(paths)) as bar:
        for path in paths:
            try:
                image = read_image(path)
            except _UNREADABLE as error:
                failures.append(explain(error))
            else:
                (one,) = model.identify([image], false_accept=rate if given else "fitted")
                found.append((path, one))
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
    data = {
        "false_accept": rate,
        "threshold": model.threshold_ if rate == model.false_accept else None,
        "errors": failures,
        "results": results,
    }
    return Output(table(columns, left=4), data, failures)
