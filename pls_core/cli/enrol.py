"""pls-core enrol"""

import argparse
from os.path import realpath
from typing import Any

from ..core.progress import Progress
from ..core.text import printable
from ..faces import FaceRecognizer, list_faces, read_image
from ..faces.folder import list_images
from ..storage import save
from .common import (
    DIRECTORY_HELP,
    add_descriptor,
    add_exclude,
    add_false_accept,
    listed,
    load_recogniser,
    new_file,
)
from .outcome import Output, UsageError

_SETTINGS = ("descriptor", "false_accept")
_KEPT = {
    "gradients": "a coarse grid of edge directions for each image and known stranger; no pixels",
    "pixels": "a small grey copy of each image and known stranger",
}
_MOST_NAMED = 50


def add_arguments(command: argparse.ArgumentParser) -> None:
    command.add_argument("directory", nargs="?", metavar="DIR", help=DIRECTORY_HELP)
    command.add_argument(
        "-o",
        "--output",
        required=True,
        type=new_file,
        metavar="MODEL",
        help="the file to write, or to change",
    )
    command.add_argument(
        "--add", action="store_true", help="add the people and images in DIR to those in MODEL"
    )
    command.add_argument(
        "--remove",
        action="append",
        default=[],
        metavar="NAME",
        help="delete this person from MODEL, before any --add; may be repeated",
    )
    command.add_argument(
        "--strangers",
        metavar="DIR",
        help="images of people who are not enrolled, to learn whom to turn away",
    )
    add_false_accept(command, argparse.SUPPRESS, str(FaceRecognizer.false_accept))
    add_descriptor(command, argparse.SUPPRESS)
    add_exclude(command)


def run(arguments: argparse.Namespace) -> Output:
    _check(arguments)
    changing = arguments.add or arguments.remove
    model = load_recogniser(arguments.output) if changing else FaceRecognizer(**_given(arguments))
    done, images = [], 0
    if removed := list(dict.fromkeys(arguments.remove)):
        known = {str(name): name for name in model.classes_.tolist()}  # Python may enrol numbers
        model.remove([known.get(name, name) for name in removed])
        done.append(f"Removed {listed(removed)}.")
    if arguments.directory is not None:
        people, images = _learn(model, arguments)
        whom = "1 person" if people == 1 else f"{people} people"
        done.append(f"Enrolled {whom} from {images} image{'s' * (images > 1)}.")
    save(model, arguments.output)  # last, and whole or not at all
    names = model.classes_.tolist()
    data = {
        "model": str(arguments.output),
        "people": names,
        "images": images,
        "removed": removed,
        "components": model.n_components_,
        "false_accept": model.false_accept,
        "threshold": model.threshold_,
    }
    lines = [
        " ".join(done),
        f"{arguments.output} now holds {len(names)} people: {listed(names, _MOST_NAMED)}.",
        f"Besides their names it keeps {_KEPT[model.descriptor]}.",
        _rejection(model),
    ]
    return Output("\n".join(map(printable, lines)), data)


def _given(arguments: argparse.Namespace) -> dict[str, Any]:
    return {name: getattr(arguments, name) for name in _SETTINGS if name in arguments}


def _check(arguments: argparse.Namespace) -> None:
    if arguments.directory is None and (arguments.add or not arguments.remove):
        raise UsageError("give DIR, the folder of the people to enrol")
    if arguments.directory is not None and arguments.remove and not arguments.add:
        raise UsageError("--remove takes no DIR; leave it out, or pass --add to add its people")
    if (arguments.add or arguments.remove) and (_given(arguments) or arguments.strangers):
        raise UsageError(
            "--add and --remove keep the model's descriptor, strangers and false-accept rate; "
            "leave those options out, or enrol everybody again"
        )


def _learn(model: FaceRecognizer, arguments: argparse.Namespace) -> tuple[int, int]:
    """How many people and images there were."""
    files = list_faces(arguments.directory, exclude=arguments.exclude)
    strangers = None
    if arguments.strangers is not None:
        paths = list_images(arguments.strangers, arguments.exclude)
        if both := sorted({*map(realpath, paths)} & {*map(realpath, files.filenames.tolist())}):
            raise ValueError(
                f"{both[0]} is both in DIR and in --strangers; keep the two folders apart"
            )
        strangers = map(read_image, paths)
    with Progress("enrolling") as bar:
        images, names = files.read(bar.show), files.target_names[files.target]
        if arguments.add:
            model.add(images, names)
        else:
            model.fit(images, names, strangers)
    return len(files.target_names), len(names)


def _rejection(model: FaceRecognizer) -> str:
    if not model.can_reject_:
        return "It cannot judge strangers, so identify needs --false-accept none."
    if model.false_accept is None:
        return "Strangers are not rejected."
    return f"It is set to name at most about {100 * model.false_accept:g}% of strangers."
