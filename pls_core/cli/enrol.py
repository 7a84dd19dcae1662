"""pls-core enrol"""

import argparse

from ..core.progress import Progress
from ..core.text import printable
from ..faces import FaceRecognizer, list_faces
from ..storage import save
from .common import DIRECTORY_HELP, Output, add_descriptor, new_file

ABOUT = (
    "Learn the people in a folder and save a model. Each person's folder gives their name, "
    "and one image each is enough."
)


def add_arguments(command: argparse.ArgumentParser) -> None:
    command.add_argument("directory", metavar="DIR", help=DIRECTORY_HELP)
    command.add_argument(
        "-o", "--output", required=True, type=new_file, metavar="MODEL", help="the file to write"
    )
    command.add_argument(
        "--false-accept",
        type=_rate,
        default=0.05,
        metavar="RATE",
        help='the share of strangers that may be given a name, or "none" to name '
        "everybody (default: 0.05)",
    )
    add_descriptor(command)


def run(arguments: argparse.Namespace) -> Output:
    files = list_faces(arguments.directory)
    model = FaceRecognizer(arguments.descriptor, arguments.false_accept)
    with Progress("enrolling") as bar:
        model.fit(files.read(bar.show), files.target_names[files.target])
    save(model, arguments.output)
    rejection = "Strangers are not rejected."
    if model.threshold_ is not None:
        rejection = f"A face that scores {model.threshold_:.3f} or less is a stranger."
    enrolled = f"Enrolled {len(model.classes_)} people from {len(files.target)} images"
    data = {
        "model": str(arguments.output),
        "people": files.target_names.tolist(),
        "images": len(files.target),
        "components": model.n_components_,
        "false_accept": arguments.false_accept,
        "threshold": model.threshold_,
    }
    return Output(f"{enrolled} in {printable(arguments.output)}.\n{rejection}", data)


def _rate(text: str) -> float | None:
    if text == "none":
        return None
    try:
        if 0 < float(text) < 1:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f'{text!r} is not between 0 and 1, such as 0.05, or "none"')
