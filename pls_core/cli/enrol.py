"""`pls-core enrol`: fit and save a face recogniser, or change the people in a saved one."""

import argparse
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from ..core.progress import Progress
from ..faces import FaceRecognizer, list_faces, read_image
from ..faces.folder import FaceFiles, list_images
from ..storage import read_saved, save
from .common import Output, UsageError, join_lines, output_path
from .face_options import (
    DIRECTORY_HELP,
    add_descriptor_option,
    add_exclude_option,
    add_false_accept_option,
    format_list,
    list_strangers,
    load_recogniser,
)

_MODEL_PARAMETERS = ("descriptor", "false_accept")
_STORED_DATA = {
    "gradients": "a coarse grid of edge directions for each image and known stranger; no pixels",
    "pixels": "a small grey copy of each image and known stranger",
}
_MAX_NAMES = 50


def add_arguments(command: argparse.ArgumentParser) -> None:
    """Add the arguments of `pls-core enrol` to its parser."""
    command.add_argument(
        "paths",
        nargs="*",
        metavar="DIR",
        help=f"{DIRECTORY_HELP}; with --name, one person's folder or files",
    )
    command.add_argument(
        "-o",
        "--output",
        required=True,
        type=output_path,
        metavar="MODEL",
        help="the file to write, or to change",
    )
    command.add_argument(
        "--add", action="store_true", help="add the people and images in DIR to those in MODEL"
    )
    command.add_argument("--name", help="with --add: the person who is in all the images given")
    command.add_argument(
        "--replace",
        action="store_true",
        help="write over MODEL even if it holds people who are not in DIR",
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
    add_false_accept_option(command, argparse.SUPPRESS, str(FaceRecognizer.false_accept))
    add_descriptor_option(command, argparse.SUPPRESS)
    add_exclude_option(command)


def run(arguments: argparse.Namespace) -> Output:
    """Create or update a face recogniser, save it, and return a summary of whom it holds."""
    _check_arguments(arguments)
    changing = arguments.add or arguments.remove
    model = (
        load_recogniser(arguments.output)
        if changing
        else FaceRecognizer(**_model_parameters(arguments))
    )
    actions, images = [], 0
    if removed := list(dict.fromkeys(arguments.remove)):
        known = {str(name): name for name in model.classes_.tolist()}  # Python may enrol numbers
        model.remove([known.get(name, name) for name in removed])
        actions.append(f"Removed {format_list(removed)}.")
    if arguments.paths:
        files = _list_files(arguments)
        if not (arguments.add or arguments.replace):
            _require_nobody_lost(arguments.output, files)
        _enrol_files(model, files, arguments)
        people, images = len(files.target_names), len(files.target)
        whom = "1 person" if people == 1 else f"{people} people"
        actions.append(f"Enrolled {whom} from {images} image{'s' * (images > 1)}.")
    save(model, arguments.output)  # last, and whole or not at all
    names = model.classes_.tolist()
    strangers_named, turned_away = model.expected_rates()
    data = {
        "model": str(arguments.output),
        "people": names,
        "images": images,
        "removed": removed,
        "components": model.n_components_,
        "false_accept": model.false_accept,
        "threshold": model.threshold_,
        "expected": {"strangers_named": strangers_named, "turned_away": turned_away},
    }
    lines = [
        " ".join(actions),
        f"{arguments.output} now holds {len(names)} people: {format_list(names, _MAX_NAMES)}.",
        f"Besides their names it keeps {_STORED_DATA[model.descriptor]}.",
        *_describe_rejection(model, strangers_named, turned_away),
    ]
    return Output(join_lines(lines), data)


def _model_parameters(arguments: argparse.Namespace) -> dict[str, Any]:
    """Return the `FaceRecognizer` parameters that were given on the command line."""
    return {name: getattr(arguments, name) for name in _MODEL_PARAMETERS if name in arguments}


def _check_arguments(arguments: argparse.Namespace) -> None:
    """Raise UsageError if the arguments do not go together."""
    if arguments.name is not None:
        if not arguments.add:
            raise UsageError("--name adds one person to a saved model; pass --add too")
        if not arguments.name.strip():
            raise UsageError("--name is empty; give the person's name")
        if not arguments.paths:
            raise UsageError("give the folder or the files of the person to add")
    elif len(arguments.paths) > 1:
        raise UsageError("give one DIR, or pass --add --name NAME for the files of one person")
    if arguments.replace and (arguments.add or arguments.remove):
        raise UsageError("--replace starts a new model, and --add and --remove change one; choose")
    if not arguments.paths and (arguments.add or not arguments.remove):
        raise UsageError("give DIR, the folder of the people to enrol")
    if arguments.paths and arguments.remove and not arguments.add:
        raise UsageError("--remove takes no DIR; leave it out, or pass --add to add its people")
    if (arguments.add or arguments.remove) and (
        _model_parameters(arguments) or arguments.strangers
    ):
        raise UsageError(
            "--add and --remove keep the model's descriptor, strangers and false-accept rate; "
            "leave those options out, or enrol everybody again"
        )


def _list_files(arguments: argparse.Namespace) -> FaceFiles:
    """Return the images to enrol: those of the people in DIR, or all those given for `--name`."""
    if arguments.name is not None:
        paths = [file for path in arguments.paths for file in list_images(path, arguments.exclude)]
        return FaceFiles(np.zeros(len(paths), np.intp), np.array([arguments.name]), np.array(paths))
    try:
        return list_faces(arguments.paths[0], exclude=arguments.exclude)
    except (ValueError, NotADirectoryError) as error:
        if not arguments.add:
            raise
        fault = error if isinstance(error, ValueError) else f"{error.filename} is not a folder"
        raise ValueError(f"{fault}; for the images of one person, pass --name NAME") from error


def _require_nobody_lost(path: Path, files: FaceFiles) -> None:
    """Raise ValueError if the file at `path` holds, or may hold, people who are not in `files`."""
    if not (path.is_file() and zipfile.is_zipfile(path)):  # every saved model is a zip archive
        return
    try:
        earlier = read_saved(path)
    except ValueError as error:
        raise ValueError(
            f"cannot tell whom {path} holds ({error}); pass --replace to write over it"
        ) from error
    if not isinstance(earlier, FaceRecognizer):
        return
    kept = set(files.target_names.tolist())
    if lost := [name for name in earlier.classes_.tolist() if str(name) not in kept]:
        raise ValueError(
            f"{path} holds people who would be lost ({format_list(lost)}); pass --add to keep "
            "them, or --replace to start again"
        )


def _enrol_files(model: FaceRecognizer, files: FaceFiles, arguments: argparse.Namespace) -> None:
    """Add the files' faces to `model`, or fit it to them."""
    strangers = list_strangers(arguments, files)
    with Progress("enrolling") as bar:
        images, names = files.read(bar.show), files.target_names[files.target]
        if arguments.add:
            model.add(images, names)
        else:
            model.fit(images, names, map(read_image, strangers) if strangers else None)


def _describe_rejection(
    model: FaceRecognizer, strangers_named: float | None, turned_away: float | None
) -> list[str]:
    """Return lines on how many strangers the model will name, and of the enrolled turn away."""
    if strangers_named is None or not model.can_reject_:
        return ["It cannot judge strangers, so identify needs --false-accept none."]
    if model.false_accept is None:
        return ["Strangers are not rejected."]
    if turned_away is None:
        enrolled = "cannot tell; add a second image of each person"
    else:
        enrolled = "few" if turned_away < 0.01 else f"about {turned_away:.0%}"
        enrolled += ", judging by their own images held out"
    return [
        "What to expect of this gallery:",
        f"  strangers named: about {100 * strangers_named:.2g}%, which is its aim and is not "
        "measured; the fewer the people, the further it may be from that",
        f"  enrolled people turned away: {enrolled}",
        "Photographs from another day or camera usually do worse; measure them with "
        "pls-core evaluate DIR --test LATER --strangers OTHERS.",
    ]
